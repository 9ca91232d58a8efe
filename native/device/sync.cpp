// Flags and barriers between the pipes of a core, and the scalar cache's flush.
#include "device/sync.h"

#include "ascsim/sync.h"
#include "device/finding.h"
#include "device/observer.h"

namespace ascsim::device {

using Action = SyncEvent::Action;

namespace {

PipePair pipesOfEvent(AscendC::HardEvent event) {
    return {static_cast<Pipe>(indexOf(event) >> 3 & 7), static_cast<Pipe>(indexOf(event) & 7)};
}

// A flag for a pipe of the other kind of core does nothing.
bool existsOn(const Core& core, PipePair pipes) {
    const auto exists = [&](Pipe pipe) {
        return core.isCube ? pipe != Pipe::V : pipe != Pipe::M && pipe != Pipe::MTE1 && pipe != Pipe::Fix;
    };
    return chip().unifiedCore || (exists(pipes.from) && exists(pipes.to));
}

bool isUsable(const Core& core, Call call, PipePair pipes, int64_t id) {
    if (pipes.from == Pipe::All || pipes.to == Pipe::All) {
        Finding(call, "invalid-argument/flag-pipe", Outcome::Exception).stop();
    }
    return existsOn(core, pipes) && requireRange(call, "eventID", id, 0, eventsPerPair - 1, Outcome::Exception);
}

}  // namespace

void pipeBarrier(Call call, Pipe pipe) {
    Core& current = enter(call);
    pipe == Pipe::All ? current.order.barrierOnAll() : current.order.link(pipe, pipe);
    tell(current, {call, Action::Barrier, {pipe, pipe}, -1});
}

void orderPipes(Call call, Pipe from, Pipe to) {
    Core& current = enter(call);
    current.order.link(from, to);
    tell(current, {call, Action::Set, {from, to}, -1});
    tell(current, {call, Action::Wait, {from, to}, -1});
}

int freeEventId(Core& core, Call call, PipePair pipes) {
    const FlagPair& pair = core.flags.pair(pipes);
    if (pair.taken == UINT8_MAX) {
        // A queue that is set up on each pass of a loop strands a flag each time, and that is the cause.
        for (uint32_t id = core.buffers.queues.size(); id != 0; --id) {
            const Queue& queue = core.buffers.queues[id];
            if (queue.retired || queue.repeatedSetUps == 0) continue;
            Finding(queue.setUp, "out-of-memory/flags-in-loop", Outcome::Hang)
                .fact("event", eventName(pipes))
                .fact("calls", queue.repeatedSetUps + 1)
                .related("waits", call)
                .stop();
        }
        Finding(call, "flag-misuse/no-id-left", Outcome::Hang)
            .fact("event", eventName(pipes))
            .fact("queued", __builtin_popcount(pair.setByQueue))
            .fact("allocated", __builtin_popcount(pair.taken & ~pair.setByQueue))
            .stop();
    }
    return __builtin_ctz(~pair.taken);
}

}  // namespace ascsim::device

using namespace ascsim;
using namespace ascsim::device;

void ascsim_set_flag(Call call, PipePair pipes, int64_t id) {
    Core& current = enter(call);
    if (!isUsable(current, call, pipes, id)) return;
    FlagPair& pair = current.flags.pair(pipes);
    UserFlag& flag = current.flags.userFlag(pipes, id);
    if ((pair.setByUser >> id & 1) != 0) {
        Finding(call, "flag-misuse/set-twice", Outcome::Hang)
            .fact("event", eventName(pipes))
            .fact("id", id)
            .related("first", flag.setBy)
            .stop();
    }
    if ((pair.setByQueue >> id & 1) != 0) {
        Finding(call, "flag-misuse/id-of-queue", Outcome::WrongData)
            .warning()
            .fact("event", eventName(pipes))
            .fact("id", id)
            .report();
    }
    pair.setByUser |= 1 << id;
    flag.setBy = call;
    current.order.release(pipes.from, flag.ended);
    tell(current, {call, Action::Set, pipes, id});
}

void ascsim_wait_flag(Call call, PipePair pipes, int64_t id) {
    Core& current = enter(call);
    if (!isUsable(current, call, pipes, id)) return;
    FlagPair& pair = current.flags.pair(pipes);
    if ((pair.setByUser >> id & 1) == 0) {
        Finding finding(call, "deadlock/flag", Outcome::Hang);
        finding.fact("event", eventName(pipes)).fact("id", id);
        // A flag that is set and not this one is the likeliest slip.
        current.flags.forEachPair([&](PipePair other, const FlagPair& flags) {
            const bool sharesPipes = (other.from == pipes.from && other.to == pipes.to) ||
                                     (other.from == pipes.to && other.to == pipes.from);
            if (!sharesPipes || flags.setByUser == 0) return;
            const int otherId = __builtin_ctz(flags.setByUser);
            finding.related("other", current.flags.userFlag(other, otherId).setBy,
                            eventName(other) + " with id " + std::to_string(otherId));
        });
        finding.stop();
    }
    pair.setByUser &= ~(1 << id);
    current.order.acquire(pipes.to, current.flags.userFlag(pipes, id).ended);
    tell(current, {call, Action::Wait, pipes, id});
}

void ascsim_pipe_barrier(Call call, Pipe pipe) {
    if (pipe == Pipe::S) Finding(call, "invalid-argument/scalar-barrier", Outcome::Exception).stop();
    pipeBarrier(call, pipe);
}

// Stalls S until every access to memory has ended.
void ascsim_data_barrier(Call call) {
    enterIfSupported(call);
    pipeBarrier(call, Pipe::All);
}

void ascsim_clean_cache(Call call, const void* address, bool entire) {
    Core& current = enterIfSupported(call);
    for (Observer* observer : observers.all) observer->cacheCleaned(current, entire ? nullptr : address);
    pipeBarrier(call, Pipe::S);
}

AscendC::TEventID ascsim_free_event(Call call, AscendC::HardEvent event, bool take) {
    Core& current = core(call);
    const int id = freeEventId(current, call, pipesOfEvent(event));
    if (take) current.flags.pair(pipesOfEvent(event)).taken |= 1 << id;
    return static_cast<AscendC::TEventID>(id);
}

void ascsim_release_event(Call call, AscendC::HardEvent event, int32_t id) {
    FlagPair& pair = core(call).flags.pair(pipesOfEvent(event));
    if (!requireRange(call, "id", id, 0, eventsPerPair - 1)) return;
    if (((pair.taken & ~pair.setByQueue) >> id & 1) == 0) {
        Finding(call, "flag-misuse/release", Outcome::WrongData)
            .warning()
            .fact("event", eventName(pipesOfEvent(event)))
            .fact("id", id)
            .report();
        return;
    }
    pair.taken &= ~(1 << id);
}
