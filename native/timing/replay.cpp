#include "timing/replay.h"

#include <algorithm>
#include <utility>

namespace ascsim::timing {

namespace {

constexpr double unknown = -1;
constexpr uint32_t deepestQueue = 1024;

struct Stall {
    double start = 0, end = 0;
    Reason reason;
};

inline double later(double a, double b) { return a > b ? a : b; }

}  // namespace

// A step in its pipe's queue.
struct Replay::Job {
    uint32_t entry;
    uint16_t slot;
    Action action;
    union {
        Pipe setter;  // Of a Wait.
        uint8_t sharers;
    };
    double time;  // When it was issued; then, when it left the queue.
    union {
        double flag;  // When a Wait's flag is raised.
        uint64_t payload;
    };
    Job* waiter;  // For a Set, the first Wait that needs it; for a Wait, the next.
};

struct Replay::Lane {
    double free = 0;   // When it can start another instruction,
    double ended = 0;  // and when all that it has started have ended.
    double leastEnd = 0;
    Reason reason;  // For the last hold since an instruction.
    uint32_t taken = 0, given = 0, mask = 0;
    bool hasWorked = false;
    double copyStart = 0;
    Demand demand;
    // A ring, whose size is a power of two. A timeline also needs the scalar unit's last stall before each job.
    std::vector<Job> jobs;
    std::vector<Stall> stalls;

    Job& at(uint32_t count) { return jobs[count & mask]; }
    bool isEmpty() const { return taken == given; }
};

struct Replay::State {
    struct Flag {
        double raised = 0;
        Job* pending = nullptr;
        Pipe setter = Pipe::S;
    };

    uint32_t index = 0;
    size_t step = 0, payload = 0, read = 0;
    unsigned occupied = 0;  // A bit for each pipe whose queue is not empty.
    unsigned copying = 0;   // The same, for those whose first job waits for its turn.
    std::vector<Flag> flags;
    Stall stall;
    Queues ownQueues;
    Lane lanes[pipeCount];

    Lane& lane(Pipe pipe) { return lanes[indexOf(pipe)]; }
};

Replay::Replay(const Trace& of, const Hardware& on, Mode inMode, double alike)
    : cores(of.cores.size()),
      trace(of),
      hardware(on),
      mode(inMode),
      weight(alike),
      cycle(on.nanoseconds(1)),
      depth(std::clamp<uint32_t>(on.costs.queueDepth, 1, deepestQueue)),
      memory(on),
      states(of.cores.size()),
      signals(of.cores.size()) {
    if (mode == Mode::Whole) sharers = sharersOf(trace);
    for (const AddressRange& range : trace.warm) memory.warm(range);
    nextStart = hardware.costs.dispatchNs / 2;
    for (uint32_t i = 0; i < trace.residentBlocks; ++i) freePlaces.push(0);
}

Replay::~Replay() = default;

double Replay::now(uint32_t core) const {
    return states[core] != nullptr ? states[core]->lane(Pipe::S).free : std::max(cores[core].end, nextStart);
}

double Replay::total() const {
    double end = 0;
    for (const CoreTimes& core : cores) end = std::max(end, core.end);
    return end + hardware.costs.dispatchNs / 2;
}

void Replay::run() {
    entries.resize(trace.entries->size());
    while (scalarTimes.size() < entries.size())
        scalarTimes.push_back(
            hardware.scalarNanoseconds((*trace.entries)[scalarTimes.size()], trace.residentCores() * weight));
    for (uint32_t i = 0; i < coresLeft.size() * trace.coresPerBlock; ++i) {
        if (states[i] != nullptr) woken.push_back(i);
    }
    for (;;) {
        startBlocks();
        if (!woken.empty()) {
            State* core = states[woken.back()].get();
            woken.pop_back();
            if (core != nullptr) advance(*core);
        } else if (!turns.empty()) {
            const Turn turn = turns.top();
            turns.pop();
            serve(turn);
        } else if (mode == Mode::Whole && !awaiting.empty()) {
            // Blocks may start in another order here than they ran. A signal that cannot come is not waited for.
            for (const uint32_t index : awaiting) {
                if (states[index] == nullptr || states[index]->lane(Pipe::S).isEmpty()) continue;
                Lane& scalar = states[index]->lane(Pipe::S);
                scalar.at(scalar.taken).payload = 0;
            }
            woken = std::exchange(awaiting, {});
        } else {
            return;
        }
    }
}

void Replay::startBlocks() {
    // A place that another core's copy is yet to free may come sooner than this one.
    while (!freePlaces.empty() && coresLeft.size() * trace.coresPerBlock < cores.size() &&
           (freePlaces.top() == 0 || (woken.empty() && (turns.empty() || turns.top().start >= freePlaces.top())))) {
        const double start = std::max(nextStart, freePlaces.top());
        freePlaces.pop();
        nextStart = start + hardware.costs.coreStartNs * weight;
        for (uint32_t i = 0; i < trace.coresPerBlock; ++i) {
            const uint32_t index = coresLeft.size() * trace.coresPerBlock + i;
            State& core = *(states[index] = std::make_unique<State>());
            core.index = index;
            if (mode == Mode::Whole || index < trace.residentCores())
                memory.addCores(weight, trace.cores[index].isCube);
            cores[index].start = start;
            for (Lane& lane : core.lanes) {
                lane.free = lane.ended = start + hardware.costs.coreSetUpNs;
                while (lane.mask < depth - 1) lane.mask = 2 * lane.mask + 1;
                lane.jobs.resize(lane.mask + 1);
                if (cores[index].timeline != nullptr) lane.stalls.resize(lane.mask + 1);
            }
            core.stall = {0, start + hardware.costs.coreSetUpNs, {Cause::Launch}};
            woken.push_back(index);
        }
        coresLeft.push_back(trace.coresPerBlock);
    }
}

void Replay::advance(State& core) {
    // What is issued goes as far as it can at once, so only a job that leaves a queue can free another.
    for (bool moved = true; moved;) {
        moved = false;
        for (unsigned left = core.occupied & ~core.copying; left != 0; left &= left - 1)
            moved |= drain(core, static_cast<Pipe>(__builtin_ctz(left)));
    }
    issue(core);
    const CoreTrace& own = trace.cores[core.index];
    if (own.hasEnded && core.step == own.steps->size() && core.occupied == 0) finish(core);
}

void Replay::issue(State& core) {
    const CoreTrace& own = trace.cores[core.index];
    CoreTimes& times = cores[core.index];
    Lane& scalar = core.lane(Pipe::S);
    const uint32_t *const first = own.steps->data(), *const end = first + own.steps->size(), *step = first + core.step;
    if (step == end) return;
    // The cores take turns too often for the host to see where each is going.
    __builtin_prefetch(own.payloads.data() + core.payload + 24);
    const Entry* const table = trace.entries->data();
    Timeline* const timeline = times.timeline.get();
    const Entry* next = table + *step;
    Pipe nextPipe = next->pipe;
    for (; step != end && scalar.isEmpty(); ++step) {
        const uint32_t index = *step;
        const Entry& entry = *next;
        const Pipe pipe = nextPipe == Pipe::All ? Pipe::S : nextPipe;
        Lane& lane = core.lane(pipe);
        const uint32_t given = lane.given, waiting = given - lane.taken;
        if (waiting >= depth) break;
        next = table + step[step + 1 != end];
        nextPipe = next->pipe;
        const Action action = entry.action;
        const uint32_t slot = entry.slot;
        Job& job = lane.at(given);
        const double ready = scalar.free, start = later(lane.at(given - depth).time, ready);
        const double length = scalarTimes[index], issued = start + length;
        times.stalls[indexOf(pipe)] += start - ready;
        times.busy[indexOf(Pipe::S)] += length;
        scalar.ended = scalar.free = issued;
        if (timeline != nullptr) {
            if (start > ready) core.stall = {ready, start, scalar.reason = {causeOf(pipe), index}};
            if (length != 0) {
                const Reason reason = std::exchange(scalar.hasWorked, true) ? scalar.reason : Reason{Cause::Launch};
                // A span is named by its first step, and a wait for code would misname the work after it.
                const int group = entry.coldBytes != 0 ? Timeline::apart : entry.region;
                timeline->add(Pipe::S, {start, issued, index, reason}, group);
                scalar.reason = {};
            }
            if (action != Action::Issue) lane.stalls[&job - lane.jobs.data()] = core.stall;
        }
        if (action == Action::Issue) continue;

        lane.given = given + 1;
        job.entry = index;
        job.action = action;
        job.slot = slot;
        job.time = issued;
        job.waiter = nullptr;
        if (action >= Action::Set && action <= Action::Trail) {
            if (slot >= core.flags.size()) core.flags.resize(slot + 1);
            State::Flag& flag = core.flags[slot];
            if (action == Action::Set) {
                flag = {unknown, &job, pipe};
            } else {
                job.flag = flag.raised;
                job.setter = flag.setter;
                if (flag.raised == unknown) job.waiter = std::exchange(flag.pending->waiter, &job);
            }
        } else if (hasPayload(action)) {
            job.payload = own.payloads[core.payload++];
            if (action == Action::Read)
                job.sharers = sharers.empty() || sharers[core.index].empty() ? 1 : sharers[core.index][core.read++];
        } else if (action == Action::Signal) {
            job.payload = signals[core.index].size();
            signals[core.index].push_back(unknown);
        }
        if (waiting == 0 && perform(core, pipe, job)) {
            lane.taken = given + 1;
        } else {
            core.occupied |= 1u << indexOf(pipe);
        }
    }
    core.step = step - first;
}

inline bool Replay::drain(State& core, Pipe pipe) {
    Lane& lane = core.lane(pipe);
    const uint32_t first = lane.taken, given = lane.given, mask = lane.mask;
    Job* const jobs = lane.jobs.data();
    uint32_t taken = first;
    while (taken != given && perform(core, pipe, jobs[taken & mask])) ++taken;
    lane.taken = taken;
    if (taken == given) core.occupied &= ~(1u << indexOf(pipe));
    return taken != first;
}

// False if the job must stay at the front of its queue.
__attribute__((always_inline)) inline bool Replay::perform(State& core, Pipe pipe, Job& job) {
    const Entry& entry = (*trace.entries)[job.entry];
    Lane& lane = core.lane(pipe);
    const double start = later(lane.free, job.time);
    switch (job.action) {
        case Action::Work: {
            const double held = entry.fixed + entry.busy + entry.conflict;
            const double length = (entry.latency + held) * cycle, begin = later(start, lane.leastEnd - length);
            account(core, pipe, job, begin, begin + length);
            lane.free = begin + (pipe == Pipe::S ? length : later(held, hardware.costs.shortestCycles) * cycle);
            job.time = begin;
            return true;
        }
        case Action::Read:
        case Action::Write: {
            core.copying |= 1u << indexOf(pipe);
            lane.demand.turns = 0;
            turns.push(lane.copyStart = start, core.index, pipe);
            return false;
        }
        case Action::Set: {
            const double raised = later(lane.ended, start);
            State::Flag& flag = core.flags[job.slot];
            if (flag.pending == &job) flag = {raised, nullptr, pipe};
            for (Job* waiter = job.waiter; waiter != nullptr; waiter = waiter->waiter) waiter->flag = raised;
            break;
        }
        case Action::Wait:
        case Action::Trail:
            if (job.flag == unknown) return false;
            if (job.action == Action::Wait) hold(core, pipe, job, job.flag, causeOf(job.setter));
            lane.leastEnd = later(lane.leastEnd, job.flag);
            break;
        case Action::Barrier:
            if (entry.pipe == Pipe::All) return joinPipes(core, job);
            lane.free = later(lane.free, lane.ended);
            break;
        case Action::Signal:
            signals[core.index][job.payload] = later(lane.ended, start) + hardware.costs.signalNs;
            woken.insert(woken.end(), awaiting.begin(), awaiting.end());
            awaiting.clear();
            break;
        case Action::Await:
            return awaitSignal(core, job);
        case Action::Issue:
            break;
    }
    job.time = later(lane.free, job.time);
    return true;
}

bool Replay::awaitSignal(State& core, Job& job) {
    const uint32_t sender = job.payload >> 32, number = static_cast<uint32_t>(job.payload);
    if (number == 0 || sender >= signals.size()) return true;
    if (number > signals[sender].size() || signals[sender][number - 1] == unknown) {
        if (std::find(awaiting.begin(), awaiting.end(), core.index) == awaiting.end()) awaiting.push_back(core.index);
        return false;
    }
    hold(core, Pipe::S, job, signals[sender][number - 1], Cause::Core);
    return true;
}

bool Replay::joinPipes(State& core, Job& job) {
    if ((core.occupied & ~(1u << indexOf(Pipe::S))) != 0) return false;
    const Lane* last = std::max_element(std::begin(core.lanes), std::end(core.lanes),
                                        [](const Lane& a, const Lane& b) { return a.ended < b.ended; });
    hold(core, Pipe::S, job, last->ended, static_cast<Cause>(last - core.lanes));
    return true;
}

inline void Replay::hold(State& core, Pipe pipe, const Job& job, double until, Cause cause) {
    Lane& lane = core.lane(pipe);
    const double from = later(lane.free, job.time);
    if (until <= from) return;
    const double idle = later(until - later(from, lane.ended), 0.0);
    cores[core.index].waits[indexOf(pipe)] += idle;
    entries[job.entry].wait += idle;
    if (cause == Cause::Core) cores[core.index].awaited += idle;
    lane.free = until;
    lane.reason = {cause, job.entry};
    if (pipe == Pipe::S) core.stall = {from, until, lane.reason};
}

// Where instructions overlap, each is charged from the end of the one before it.
void Replay::account(State& core, Pipe pipe, const Job& job, double start, double end) {
    Lane& lane = core.lane(pipe);
    CoreTimes& times = cores[core.index];
    const double idleSince = lane.ended;
    start = later(start, idleSince);
    lane.ended = end = later(end, start);
    times.busy[indexOf(pipe)] += end - start;
    entries[job.entry].busy += end - start;
    if (times.timeline == nullptr) return;
    Reason reason = std::exchange(lane.reason, {});
    const Stall& stall = lane.stalls[&job - lane.jobs.data()];
    if (start == idleSince) {
        reason = {lane.hasWorked ? Cause::None : Cause::Launch};
    } else if (reason.cause == Cause::None || job.time >= start) {
        // It was issued late: for the reason that held the scalar unit, if that fills most of the gap.
        const double since = stall.reason.cause == Cause::Launch && !lane.hasWorked ? 0 : idleSince;
        const double stalled = stall.end - later(stall.start, since);
        reason = 2 * stalled > start - since ? stall.reason : Reason{causeOf(Pipe::S)};
    }
    lane.hasWorked = true;
    times.timeline->add(pipe, {start, end, job.entry, reason}, Timeline::apart);
}

void Replay::serve(const Turn& turn) {
    State& core = *states[turn.core];
    Lane& lane = core.lane(turn.pipe);
    Job& job = lane.at(lane.taken);
    const Entry& entry = (*trace.entries)[job.entry];
    if (lane.demand.turns == 0) {
        const bool writes = entry.action == Action::Write;
        Traffic& traffic = entries[job.entry].traffic;
        const double hits = traffic.hits, misses = traffic.misses;
        const double others = writes ? 1 : entry.missShare >= 0 ? entry.sharers : job.sharers;
        memory.findDemand(entry, job.payload, trace.cores[core.index].isCube, others, lane.demand, traffic);
        cores[core.index].hits[writes] += traffic.hits - hits;
        cores[core.index].misses[writes] += traffic.misses - misses;
    }
    const double served = mode == Mode::Live
                              ? memory.serve(core.ownQueues, lane.demand, turn.start, trace.residentCores())
                              : memory.serve(queues, lane.demand, turn.start, weight);
    const double next = later(turn.start + lane.demand.own, served);
    if (--lane.demand.turns != 0) return turns.push(next, turn.core, turn.pipe);

    const double late = later(lane.leastEnd - next - lane.demand.latency, 0.0);
    account(core, turn.pipe, job, lane.copyStart + late, next + late + lane.demand.latency);
    lane.free = later(next + late, lane.copyStart + entry.fixed * cycle);
    job.time = lane.copyStart;
    core.copying &= ~(1u << indexOf(turn.pipe));
    ++lane.taken;
    drain(core, turn.pipe);
    advance(core);
}

void Replay::finish(State& core) {
    const uint32_t index = core.index, block = index / trace.coresPerBlock;
    for (const Lane& lane : core.lanes) cores[index].end = std::max({cores[index].end, lane.ended, lane.free});
    states[index].reset();
    if (mode == Mode::Whole) memory.addCores(-weight, trace.cores[index].isCube);
    if (--coresLeft[block] != 0) return;
    double end = 0;
    for (uint32_t i = 0; i < trace.coresPerBlock; ++i) end = std::max(end, cores[block * trace.coresPerBlock + i].end);
    freePlaces.push(end);
}

}  // namespace ascsim::timing
