// The copies of one pipe start in order and land in any. So without a barrier, a sum of reals that one core adds up
// atomically is rounded differently from run to run.
#include <algorithm>
#include <deque>

#include "checks/checks.h"
#include "machine/finding.h"
#include "machine/memory/byte_set.h"
#include "machine/order/footprint.h"

namespace ascsim::checks {

using namespace machine;

namespace {

// Far more than a pipe has under way at once.
constexpr size_t mostInFlight = 256;

struct Addition {
    Call call;
    Pipe pipe;
    uint32_t clock;
    Hull hull;
    std::vector<Hull> runs;  // In the order of their addresses.

    bool meets(const Addition& other) const {
        if (!hull.meets(other.hull)) return false;
        for (auto own = runs.begin(), theirs = other.runs.begin(); own != runs.end() && theirs != other.runs.end();) {
            if (own->meets(*theirs)) return true;
            own->end <= theirs->begin ? ++own : ++theirs;
        }
        return false;
    }
};

bool addsReals(const CopyRegisters& state) {
    const Type type = state.atomicType;
    return state.atomicMode == AtomicMode::Add && (type == Type::Float || type == Type::Half || type == Type::BFloat16);
}

void add(Core& core, const Instruction& instruction, const Operand& operand) {
    Addition own{instruction.call, instruction.pipe, core.order.now(instruction.pipe), hullOf(operand), {}};
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        own.runs.push_back({reinterpret_cast<uintptr_t>(start), reinterpret_cast<uintptr_t>(start) + bytes});
    });
    std::sort(own.runs.begin(), own.runs.end(), [](const Hull& a, const Hull& b) { return a.begin < b.begin; });

    auto& inFlight = core.parts.get<std::deque<Addition>>();
    const auto hasLanded = [&](const Addition& other) {
        return core.order.before(own.pipe)[other.pipe] >= other.clock;
    };
    while (!inFlight.empty() && (inFlight.size() == mostInFlight || hasLanded(inFlight.front()))) inFlight.pop_front();
    const auto rival = std::find_if(inFlight.rbegin(), inFlight.rend(),
                                    [&](const Addition& other) { return !hasLanded(other) && other.meets(own); });
    if (rival != inFlight.rend()) {
        Finding(own.call, "pipe-race/atomic-order", Outcome::Harmless)
            .warning()
            .fact("type", core.copy.atomicType)
            .fact("pipe", own.pipe)
            .related("other", rival->call)
            .report();
    }
    inFlight.push_back(std::move(own));
}

class Atomics final : public Observer {
    void before(Core& core, const Instruction& instruction) override {
        if (!addsReals(core.copy)) return;
        for (const Operand& operand : instruction) {
            if (operand.access == Access::Atomic && !operand.empty()) add(core, instruction, operand);
        }
    }
};

}  // namespace

void watchAtomics(Machine& machine) { watch<Atomics>(machine, Observer::OnceUnusual); }

}  // namespace ascsim::checks
