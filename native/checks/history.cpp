#include "checks/history.h"

namespace ascsim::checks {

using namespace device;

namespace {

constexpr uint64_t compactingStep = uint64_t{48} << 20;
// The bound is this, and a multiple of the memory allocated that has room for a history of each block of 32 bytes.
constexpr uint64_t allowance = uint64_t{256} << 20, allowancePerByte = 4;

uint64_t globalBytes = 0;
uint64_t nextCompacting = compactingStep;
auto& endedSilently = *new std::vector<bool>;  // By a core's index in the launch.

template <typename Change>
void changeAll(const std::vector<Allocation*>& live, Change&& change) {
    for (Allocation* allocation : live) {
        if (History* history = allocation->findShadow<History>()) {
            globalBytes -= history->accesses.bytesHeld();
            change(history->accesses);
            globalBytes += history->accesses.bytesHeld();
        }
    }
}

// A clock matters only within its own launch, and only while something may yet be ordered after it.
void dropNeedlessClocks(Accesses& past) {
    const auto simplify = [first = currentTask().firstActor](Stamp& stamp) {
        if (stamp.actor != 0 && !stamp.isList() && (stamp.actor < first || hasEndedSilently(stamp.actor))) {
            stamp.clock = 1;
        }
    };
    simplify(past.write);
    for (Stamp& read : past.reads) simplify(read);
}

}  // namespace

History::~History() { globalBytes -= isGlobal ? accesses.bytesHeld() : 0; }

void noteGrowth(Call call, uint64_t bytes) {
    if ((globalBytes += bytes) <= nextCompacting) return;
    const std::vector<Allocation*> live = liveAllocations();
    changeAll(live, [](RangeMap<Accesses>& accesses) { accesses.compact(dropNeedlessClocks); });
    uint64_t bound = allowance;
    for (const Allocation* allocation : live) bound += allocation->bytes * allowancePerByte;
    if (globalBytes > bound) {
        Finding(call, "unchecked/history", Outcome::Harmless).warning().fact("mebibytes", bound >> 20).report();
        changeAll(live, [](RangeMap<Accesses>& accesses) { accesses.thin(allowancePerByte / 2); });
    }
    nextCompacting = globalBytes + std::max(compactingStep, globalBytes / 4);
}

void noteCoreEnd(const Core& core) {
    if (core.index >= endedSilently.size()) endedSilently.resize(core.index + 1);
    endedSilently[core.index] = core.order.issuedSoFar()[scalarLoads] == 0;
}

void forgetCoreEnds() { endedSilently.clear(); }

bool hasEndedSilently(uint32_t actor) {
    const uint32_t index = actor - currentTask().firstActor;
    return index < endedSilently.size() && endedSilently[index];
}

}  // namespace ascsim::checks
