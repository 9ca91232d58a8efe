// What a core leaves behind when its kernel ends. Flags and modes outlive the kernel, and disturb the next.
#include "checks/checks.h"
#include "machine/memory/placement.h"
#include "machine/order/signals.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

namespace {

void checkBuffer(const Buffer& buffer) {
    if (buffer.kind != BufferKind::Queue || buffer.state == BufferState::Free) return;
    const bool isEnqueued = buffer.state == BufferState::Enqueued;
    const bool leavesFlag = isEnqueued && buffer.flag.id >= 0;
    // Kernels park a table in its queue. Their own result is right, and only the flag is left.
    const bool isParked = buffer.consumedLease == buffer.lease;
    Finding finding(buffer.lastChange, isEnqueued ? "queue-misuse/never-dequeued" : "leak/tensor",
                    leavesFlag ? Outcome::WrongData : Outcome::Harmless);
    relateBuffer(finding, buffer).warning(!leavesFlag || isParked).report();
}

// The first flag of each place that sets one, in an order that does not depend on the workers.
struct UnawaitedFlags : std::map<std::pair<Site, uint64_t>, Call> {
    void add(const Channel& channel, const std::deque<Signal>& pending) {
        if (!isFlag(channel) || pending.empty()) return;
        emplace(std::pair(pending.front()->sentBy.site, std::get<1>(channel)), pending.front()->sentBy);
    }
};

class Leftovers final : public Observer {
    void workerEnds(Worker& worker) override {
        const Signals* signals = worker.state.find<Signals>();
        if (signals == nullptr) return;
        UnawaitedFlags& flags = worker.launch->parts.get<UnawaitedFlags>();
        for (const auto& [channel, inbox] : signals->inboxes) flags.add(channel, inbox.pending);
        for (const auto& [channel, bySender] : signals->meetings) {
            for (const auto& [sender, pending] : bySender) flags.add(channel, pending);
        }
    }

    void launchEnds(Launch& launch, Worker&, bool isWhole) override {
        const UnawaitedFlags* flags = launch.parts.find<UnawaitedFlags>();
        if (flags == nullptr || !isWhole) return;
        for (const auto& [key, call] : *flags)
            Finding(call, "flag-misuse/cross-core-left", Outcome::WrongData).warning().fact("id", key.second).report();
    }

    void coreEnds(Core& core) override {
        core.flags.forEachPair([&](PipePair pipes, const FlagPair& pair) {
            for (unsigned left = pair.setByUser; left != 0; left &= left - 1) {
                const int id = __builtin_ctz(left);
                Finding(core.flags.userFlag(pipes, id).setBy, "flag-misuse/never-waited", Outcome::WrongData)
                    .fact("event", eventName(pipes))
                    .fact("id", id)
                    .report();
            }
        });
        for (uint32_t id = 1; id <= core.buffers.buffers.size(); ++id) checkBuffer(core.buffers.buffers[id]);
        if (core.copy.atomicMode != AtomicMode::None) {
            Finding(core.copy.atomicSetBy, "state-leak/atomic", Outcome::WrongData).warning().report();
        }
        for (const CopyLoops* loops : {&core.copy.loadLoops, &core.copy.storeLoops}) {
            if (loops->setBy.site != nullptr)
                Finding(loops->setBy, "state-leak/copy-loops", Outcome::WrongData).warning().report();
        }
        if (core.vector.counterMode) {
            Finding(core.vector.modeSetBy, "state-leak/counter-mode", Outcome::WrongData).warning().report();
        } else if (core.vector.maskSetBy.site != nullptr && core.vector.mask[0] != UINT64_MAX) {
            Finding(core.vector.maskSetBy, "state-leak/mask", Outcome::Harmless).warning().report();
        }
    }
};

}  // namespace

void watchLeftovers(Machine& machine) { watch<Leftovers>(machine, 0); }

}  // namespace ascsim::checks
