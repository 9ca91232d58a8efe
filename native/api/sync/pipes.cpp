// Flags and barriers between the pipes of a core, and the scalar cache's flush.
#include "api/sync/pipes.h"

#include "ascsim/core/sync.h"
#include "machine/finding.h"
#include "machine/observer.h"

namespace ascsim::machine {

using Action = SyncEvent::Action;

namespace {

PipePair pipesOfEvent(AscendC::HardEvent event) {
    return {static_cast<Pipe>(indexOf(event) >> 3 & 7), static_cast<Pipe>(indexOf(event) & 7)};
}

int lastId(const FlagPair& pair) { return (pair.hasRunOut ? idsPerPair : eventsPerPair) - 1; }

bool isUsable(Core& core, Call call, PipePair pipes, int64_t id) {
    if (pipes.from == Pipe::All || pipes.to == Pipe::All) {
        Finding(call, "invalid-argument/flag-pipe", Outcome::Exception).stop();
    }
    return existsOn(core, pipes) &&
           requireRange(call, "eventID", id, 0, lastId(core.flags.pair(pipes)), Outcome::Exception);
}

// The reference calls this undefined, and shipped kernels do it. Both one wait and two are taken to match it.
__attribute__((cold, noinline)) void setAgain(Core& core, Call call, PipePair pipes, int64_t id) {
    const UserFlag& first = core.flags.userFlag(pipes, id);
    Finding(call, "flag-misuse/set-twice", Outcome::Hang)
        .warning()
        .goesOn()
        .fact("event", eventName(pipes))
        .fact("id", id)
        .related("first", first.setBy)
        .report();
    core.flags.pair(pipes).setTwice |= 1 << id;
    UserFlag& second = core.flags.secondSets[&first];
    second.setBy = call;
    core.order.release(pipes.from, second.ended);
}

// With a barrier on all pipes before the wait, the reference says that it hangs.
__attribute__((cold, noinline)) void reportBarrierAfterSecondSet(Core& core, Call call) {
    core.flags.forEachPair([&](PipePair pipes, const FlagPair& pair) {
        if (pair.setTwice == 0) return;
        const int id = __builtin_ctz(pair.setTwice);
        const UserFlag& first = core.flags.userFlag(pipes, id);
        Finding(core.flags.secondSets.at(&first).setBy, "flag-misuse/set-twice-then-barrier", Outcome::Hang)
            .goesOn()
            .fact("event", eventName(pipes))
            .fact("id", id)
            .related("first", first.setBy)
            .related("barrier", call)
            .report();
    });
}

}  // namespace

bool existsOn(const Core& core, PipePair pipes) {
    const auto exists = [&](Pipe pipe) {
        return core.isCube ? pipe != Pipe::V : pipe != Pipe::M && pipe != Pipe::MTE1 && pipe != Pipe::Fix;
    };
    return chip().unifiedCore || (exists(pipes.from) && exists(pipes.to));
}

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

void runOutOfIds(Core& core, Call call, PipePair pipes) {
    FlagPair& pair = core.flags.pair(pipes);
    pair.hasRunOut = true;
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
    Finding finding(call, "flag-misuse/no-id-left", Outcome::Hang);
    finding.fact("event", eventName(pipes))
        .fact("queued", __builtin_popcount(pair.setByQueue))
        .fact("allocated", __builtin_popcount(pair.taken & ~pair.setByQueue));
    // So many come only from AllocEventID in a loop that releases none.
    if (pair.taken == UINT16_MAX) finding.stop();
    finding.warning().goesOn().report();
}

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

void ascsim_set_flag(Call call, PipePair pipes, int64_t id) {
    Core& current = enter(call);
    if (!isUsable(current, call, pipes, id)) return;
    FlagPair& pair = current.flags.pair(pipes);
    UserFlag& flag = current.flags.userFlag(pipes, id);
    if ((pair.setByUser >> id & 1) != 0) return setAgain(current, call, pipes, id);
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
    if (((pair.setByUser | pair.mayStaySet) >> id & 1) == 0) {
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
    UserFlag& flag = current.flags.userFlag(pipes, id);
    current.order.acquire(pipes.to, flag.ended);
    // A set that was left over outlasts later pairs of a set and a wait.
    if ((pair.setByUser >> id & 1) == 0) pair.mayStaySet &= ~(1 << id);
    pair.setByUser &= ~(1 << id);
    if ((pair.setTwice >> id & 1) != 0) {
        flag = current.flags.secondSets.extract(&flag).mapped();
        pair.setTwice &= ~(1 << id);
        pair.mayStaySet |= 1 << id;
    }
    tell(current, {call, Action::Wait, pipes, id});
}

void ascsim_pipe_barrier(Call call, Pipe pipe) {
    if (pipe == Pipe::S) Finding(call, "invalid-argument/scalar-barrier", Outcome::Exception).stop();
    if (pipe == Pipe::All && !core(call).flags.secondSets.empty()) reportBarrierAfterSecondSet(enter(call), call);
    pipeBarrier(call, pipe);
}

// Stalls S until every access to memory has ended.
void ascsim_data_barrier(Call call) {
    enterIfSupported(call);
    pipeBarrier(call, Pipe::All);
}

void ascsim_clean_cache(Call call, const void* address, bool entire) {
    Core& current = enterIfSupported(call);
    for (Observer* observer : current.observers->all) observer->cacheCleaned(current, entire ? nullptr : address);
    pipeBarrier(call, Pipe::S);
}

AscendC::TEventID ascsim_free_event(Call call, AscendC::HardEvent event, bool take) {
    Core& current = core(call);
    FlagPair& pair = current.flags.pair(pipesOfEvent(event));
    if (pair.isFull()) runOutOfIds(current, call, pipesOfEvent(event));
    const int id = __builtin_ctz(~pair.taken);
    if (take) pair.taken |= 1 << id;
    return static_cast<AscendC::TEventID>(id);
}

void ascsim_release_event(Call call, AscendC::HardEvent event, int32_t id) {
    FlagPair& pair = core(call).flags.pair(pipesOfEvent(event));
    if (!requireRange(call, "id", id, 0, lastId(pair))) return;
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
