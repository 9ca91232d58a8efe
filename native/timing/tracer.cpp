#include "timing/tracer.h"

#include <algorithm>

#include "machine/worker.h"
#include "timing/pricing.h"

namespace ascsim::timing {

using namespace machine;
using Role = Meaning::Role;

namespace {

// Each pair of pipes has a slot for each event id, and one for an order that is made on the spot or has no real id.
constexpr uint32_t slotsPerPair = eventsPerPair + 1, firstHandoverSlot = pipeCount * pipeCount * slotsPerPair;

uint32_t slotOf(PipePair pipes, int64_t id) {
    return (indexOf(pipes.from) * pipeCount + indexOf(pipes.to)) * slotsPerPair + std::min<uint64_t>(id, eventsPerPair);
}

Fingerprint fingerprintOf(const Core& core, const Instruction& instruction, bool ignoresPlaces) {
    Fingerprint print;
    print << instruction.call.site << instruction.work
          << (uint64_t{core.region} << 32 | indexOf(instruction.pipe) << 28 | indexOf(instruction.kind) << 24 |
              indexOf(instruction.type) << 16 | indexOf(instruction.pace) << 8 | core.cube.registers.usesHf32);
    for (const Operand& operand : instruction) {
        if (operand.empty()) continue;
        // Each by itself, so that the host can work on them side by side.
        Fingerprint part;
        part << (operand.bytes << 32 ^ operand.count << 8 ^ indexOf(operand.memory)) << operand.high - operand.low;
        if (operand.memory != Memory::GM && !ignoresPlaces)
            part << operand.region->offsetOf(operand.start) + operand.low;
        if (operand.marks != nullptr) part << operand.marks->size();
        if (operand.listed != nullptr) part << operand.listed->size() << operand.listed->front().bytes;
        print << part.value;
    }
    return print;
}

struct Mark {
    Role role;
    Action action;
    PipePair pipes;
    uint32_t slot;
    double issue;
};

void describeMark(Entry& entry, Meaning& meaning, Call call, uint32_t region, Mark mark) {
    entry.issue = mark.issue;
    entry.slot = mark.slot;
    entry.action = mark.action;
    entry.pipe = mark.action == Action::Set ? mark.pipes.from : mark.pipes.to;
    meaning.call = call;
    entry.region = region;
    meaning.role = mark.role;
    meaning.setter = mark.pipes.from;
}

// Bursts of one length, evenly spaced.
struct Stretch {
    uint64_t address;
    int64_t bursts, bytes, stride;
};

struct CoreState {
    Notebook* notebook = nullptr;
    CoreTrace* trace = nullptr;
    Steps* steps = nullptr;
    size_t stepsCounted = 0;
    std::vector<const void*> handovers;
    std::vector<uint32_t> awaited;                       // The last signal of each other core.
    std::vector<uint64_t> cachedLines;                   // Of the scalar unit,
    std::vector<const Region*> cachedAllocations;        // and what they have been of.
    std::vector<const void*> vectorReads, vectorWrites;  // Buffers, since the vector pipe's last barrier.
    size_t stepsBeforeRepeats = 0, payloadsBeforeRepeats = 0;

    void keepSteps() { stepsBeforeRepeats = steps->size(), payloadsBeforeRepeats = trace->payloads.size(); }
};

// A worker's cores in one launch. Cores are mostly like the last of their place in a block, and a list that grows is
// copied again and again.
struct TracedCores {
    std::vector<CoreState*> running;
    struct Place {
        const CoreTrace* last = nullptr;
        std::shared_ptr<Steps> spare;
    } places[3];
};

CoreState& stateOf(Core& core) { return *core.parts.find<CoreState>(); }

// Four bytes each, unless cores share them.
void countSteps(Core& core, CoreState& state) {
    constexpr uint64_t mostSteps = 1000000000;
    std::atomic<uint64_t>& steps = core.worker->launch->parts.get<TracedLaunch>().steps;
    if ((steps += state.steps->size() - std::exchange(state.stepsCounted, state.steps->size())) >= mostSteps)
        unsupported(core.lastCall, "a profile of a launch with a billion instructions and flags");
}

__attribute__((noinline)) void growAndAdd(Core& core, CoreState& state, uint32_t entry) {
    countSteps(core, state);
    state.steps->push_back(entry);
}

__attribute__((always_inline)) inline void add(Core& core, CoreState& state, uint32_t entry) {
    Steps& steps = *state.steps;
    if (steps.size() == steps.capacity()) return growAndAdd(core, state, entry);
    steps.push_back(entry);
}

void addScalar(Core& core, CoreState& state, Call call, Role role, uint64_t operations, uint64_t coldBytes) {
    Fingerprint print;
    print << call.site << (uint64_t{core.region} << 32 | indexOf(role)) << operations << coldBytes;
    add(core, state, state.notebook->catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
        describeMark(entry, meaning, call, core.region, {role, Action::Issue, {Pipe::S, Pipe::S}, 0, 0});
        entry.arithmetic = operations;
        entry.coldBytes = coldBytes;
    }));
}

// Fewer operations than this go with the next instruction, so that a loop's turns have the same steps.
constexpr uint64_t fewOperations = 128;

__attribute__((noinline)) void addOwnWork(Core& core, CoreState& state, Call next, uint64_t least) {
    constexpr uint64_t instructionBytes = 4, keptBits = 6;
    OwnWork& work = core.ownWork;
    if (work.newInstructions != 0)
        addScalar(core, state, next, Role::Code, 0, std::exchange(work.newInstructions, 0) * instructionBytes);
    if (work.operations < least) return;
    const Site site = work.loop != nullptr ? std::exchange(work.loop, nullptr) : next.site;
    while (work.operations >= least) {
        // A few bits at a time, so that few entries are distinct.
        const int cut = std::max<int>(64 - __builtin_clzll(work.operations) - keptBits, 0);
        const uint64_t operations = work.operations >> cut << cut;
        work.operations -= operations;
        addScalar(core, state, {site, "scalar code"}, Role::Arithmetic, operations, 0);
    }
}

// What the kernel's own code has done before the call `next`.
__attribute__((always_inline)) inline void catchUp(Core& core, CoreState& state, Call next) {
    const OwnWork& work = core.ownWork;
    if ((work.operations / fewOperations | work.newInstructions) != 0 && core.task == nullptr)
        addOwnWork(core, state, next, fewOperations);
}

uint64_t takeArithmetic(Core& core, CoreState& state, Call next) {
    if (core.task != nullptr) return 0;
    catchUp(core, state, next);
    core.ownWork.loop = nullptr;
    return core.ownWork.operations < fewOperations ? std::exchange(core.ownWork.operations, 0) : 0;
}

__attribute__((always_inline)) inline void addMark(Core& core, CoreState& state, Call call, Mark mark) {
    catchUp(core, state, call);
    Fingerprint print;
    print << call.site
          << (uint64_t{core.region} << 48 | uint64_t{mark.slot} << 32 |
              static_cast<uint32_t>(mark.issue) % 0x8000 << 16 | indexOf(mark.role) << 12 | indexOf(mark.action) << 8 |
              indexOf(mark.pipes.from) << 4 | indexOf(mark.pipes.to));
    add(core, state, state.notebook->catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
        describeMark(entry, meaning, call, core.region, mark);
    }));
}

uint64_t addressIn(std::vector<const Region*>& allocations, const Operand& global) {
    return ((placeIn<const Region*>(allocations, global.region) + 1) << allocationShift) +
           global.region->offsetOf(global.start);
}

// How long a core polls for another's store is for the replay to say, so only the first turn of its loop is kept.
void dropSpins(CoreState& state) {
    Steps& steps = *state.steps;
    std::vector<uint64_t>& payloads = state.trace->payloads;
    size_t kept = state.stepsBeforeRepeats, keptPayloads = state.payloadsBeforeRepeats, payload = keptPayloads;
    for (size_t step = kept; step < steps.size(); ++step) {
        const Action action = state.notebook->catalogue.entries[steps[step]].action;
        if (action == Action::Await) payloads[keptPayloads++] = payloads[payload];
        if (action == Action::Await || action == Action::Signal) steps[kept++] = steps[step];
        payload += hasPayload(action);
    }
    steps.resize(kept);
    payloads.resize(keptPayloads);
    state.keepSteps();
}

}  // namespace

void Tracer::launchBegins(Launch& launch) {
    const LaunchShape& shape = launch.task.shape;
    TracedLaunch& traced = launch.parts.get<TracedLaunch>();
    traced.trace = {nullptr, std::vector<CoreTrace>(shape.cores()), shape.coresPerBlock(), launch.residentBlocks()};
    traced.notebooks.resize(shape.cores());
    for (uint32_t i = 0; i < shape.cores(); ++i) traced.trace.cores[i].isCube = shape.identity(i).isCube;
}

void Tracer::coreBegins(Core& core) {
    Launch& launch = *core.worker->launch;
    Notebook& notebook = core.worker->scratch.get<Notebook>();
    if (std::exchange(notebook.attempt, launch.attempt) != launch.attempt) {
        if (std::exchange(notebook.pricedFor, core.chip) != core.chip || notebook.catalogue.isCrowded())
            notebook.catalogue = {};
        notebook.allocations.clear();
    }
    TracedLaunch& traced = launch.parts.get<TracedLaunch>();
    CoreTrace& own = traced.trace.cores[core.index];
    TracedCores& cores = core.worker->state.get<TracedCores>();
    auto& [last, spare] = cores.places[core.index % traced.trace.coresPerBlock];
    own.steps = spare != nullptr ? std::move(spare) : std::make_shared<Steps>();
    if (last != nullptr) own.steps->reserve(last->steps->size()), own.payloads.reserve(last->payloads.size());
    CoreState& state = *cores.running.emplace_back(&core.parts.get<CoreState>());
    state.notebook = traced.notebooks[core.index] = &notebook;
    state.trace = &own;
    state.steps = own.steps.get();
    core.ownWork = {}, core.countsOwnWork = true;
    ascsim_own_work = &core.ownWork;
}

void Tracer::coreEnds(Core& core) {
    CoreState& state = stateOf(core);
    CoreTrace& own = *state.trace;
    addOwnWork(core, state, core.lastCall.site != nullptr ? core.lastCall : currentTask().call, 1);
    countSteps(core, state);
    own.hasEnded = true;
    TracedCores& cores = core.worker->state.get<TracedCores>();
    cores.running.erase(std::find(cores.running.begin(), cores.running.end(), &state));
    auto& [last, spare] = cores.places[core.index % core.worker->launch->task.shape.coresPerBlock()];
    if (last != nullptr && *last->steps == *own.steps) (spare = std::exchange(own.steps, last->steps))->clear();
    last = &own;
}

const Trace& Tracer::keptTrace(Core& core) {
    for (CoreState* state : core.worker->state.get<TracedCores>().running) state->keepSteps();
    Trace& trace = core.worker->launch->parts.get<TracedLaunch>().trace;
    trace.entries = &stateOf(core).notebook->catalogue.entries;
    return trace;
}

void Tracer::after(Core& core, const Instruction& instruction) {
    CoreState& state = stateOf(core);
    const Operand* global = std::find_if(instruction.begin(), instruction.end(), [](const Operand& operand) {
        return operand.memory == Memory::GM && !operand.empty();
    });
    if (instruction.pipe == Pipe::V) orderVectorPipe(core, instruction);
    const bool isCrowded = state.notebook->catalogue.isCrowded();
    if (isCrowded) needsOneThread();
    const uint64_t arithmetic = takeArithmetic(core, state, instruction.call);
    const Fingerprint print = fingerprintOf(core, instruction, isCrowded) << arithmetic;
    if (global != instruction.end() && instruction.kind != Kind::ScalarAccess) {
        addCopy(core, instruction, *global, print, arithmetic);
    } else {
        if (global != instruction.end()) addScalarMisses(core, instruction, *global);
        add(core, state, state.notebook->catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
            entry.action = Action::Work;
            meaning.call = instruction.call;
            entry.region = core.region;
            entry.arithmetic = arithmetic;
            price(core, instruction, hardware.costs, entry, meaning);
        }));
    }
    if (global != instruction.end() && !core.polling.isRepeating()) state.keepSteps();
}

void Tracer::addCopy(Core& core, const Instruction& instruction, const Operand& global, Fingerprint print,
                     uint64_t arithmetic) {
    CoreState& state = stateOf(core);
    const uint64_t start = addressIn(state.notebook->allocations, global);
    const auto addStretch = [&](const Stretch& stretch, bool continues) {
        Fingerprint part = print;
        part << (stretch.bytes << 32 ^ stretch.bursts << 2 ^ continues << 1 ^ global.tensor->bypassesL2)
             << stretch.stride;
        add(core, state, state.notebook->catalogue.find(part, [&](Entry& entry, Meaning& meaning) {
            entry.action = global.writes() ? Action::Write : Action::Read;
            meaning.call = instruction.call;
            entry.region = core.region;
            price(core, instruction, hardware.costs, entry, meaning);
            entry.bursts = stretch.bursts;
            entry.burstBytes = stretch.bytes;
            entry.stride = stretch.stride;
            entry.bypassesL2 = global.tensor->bypassesL2;
            entry.continues = continues;
            const uint64_t bytes = stretch.bursts * stretch.bytes;
            entry.busy *= 1.0 * bytes / std::max(meaning.moved, bytes);
            meaning.moved = bytes;
            entry.arithmetic = arithmetic;
            if (continues) entry.issue = entry.arithmetic = entry.fixed = 0;
        }));
        state.trace->payloads.push_back(stretch.address);
    };
    if (global.listed == nullptr) {
        return addStretch(
            {start, static_cast<int64_t>(global.count), static_cast<int64_t>(global.bytes), global.stride}, false);
    }
    Stretch open{};
    bool continues = false;
    int64_t fetchedBegin = 0, fetchedEnd = 0;
    for (Run run : *global.listed) {
        // A copy that repeats its source, to broadcast it, fetches it once.
        const int64_t end = run.offset + run.bytes;
        if (!global.writes() && run.offset >= fetchedBegin && run.offset < fetchedEnd) {
            if (end <= fetchedEnd) continue;
            run.bytes = end - fetchedEnd, run.offset = std::exchange(fetchedEnd, end);
        } else {
            fetchedBegin = run.offset, fetchedEnd = end;
        }
        const uint64_t address = start + run.offset;
        if (open.bytes == static_cast<int64_t>(run.bytes)) {
            if (open.bursts == 1) open.stride = address - open.address;
            if (address == open.address + open.bursts * open.stride) {
                ++open.bursts;
                continue;
            }
        }
        if (open.bursts != 0) addStretch(open, std::exchange(continues, true));
        open = {address, 1, static_cast<int64_t>(run.bytes), 0};
    }
    addStretch(open, continues);
}

// The scalar unit waits for each line that its cache lacks.
void Tracer::addScalarMisses(Core& core, const Instruction& instruction, const Operand& global) {
    CoreState& state = stateOf(core);
    std::vector<uint64_t>& lines = state.cachedLines;
    lines.resize(std::max<size_t>(hardware.costs.scalarCacheBytes / cacheLineBytes / (core.isCube ? 2 : 1), 1));
    const uint64_t start = addressIn(state.cachedAllocations, global);
    int64_t misses = 0;
    uint64_t first = 0, last = 0, bytesTouched = 0;
    global.forEachRun([&](const uint8_t* place, uint64_t bytes) {
        bytesTouched += bytes;
        const uint64_t address = start + (place - global.start);
        for (uint64_t line = address / cacheLineBytes; line * cacheLineBytes < address + bytes; ++line) {
            // The allocation's number is mixed in, or arrays that are walked together would drive each other out.
            uint64_t& held = lines[(line + (line >> 34) * 67) % lines.size()];
            if (held == line && instruction.caching != Caching::Bypassed) continue;
            held = last = line;
            if (misses++ == 0) first = line;
        }
    });
    if (misses == 0) return;
    int64_t stride = misses == 1 ? 0 : (last - first) / (misses - 1) * cacheLineBytes;
    // A batch may stand for many passes, each of which finds the cache too small.
    if (instruction.isBatch && static_cast<size_t>(misses) > lines.size()) {
        const uint64_t passes = instruction.work * instruction.variant / bytesTouched;
        if (passes > 1) misses *= passes, stride = 0;
    }
    Fingerprint print;
    print << instruction.call.site << (uint64_t{core.region} << 32 | misses) << stride << uint64_t{global.writes()};
    add(core, state, state.notebook->catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
        entry.action = Action::Read;
        entry.bursts = misses;
        entry.burstBytes = cacheLineBytes;
        entry.stride = stride;
        entry.continues = true;
        meaning.from = global.writes() ? Memory::UB : Memory::GM;
        meaning.call = instruction.call;
        entry.region = core.region;
    }));
    state.trace->payloads.push_back(first * cacheLineBytes - start + addressIn(state.notebook->allocations, global));
}

// The compiler cannot tell the parts of a buffer apart, so it puts a barrier between any two uses that may conflict.
void Tracer::orderVectorPipe(Core& core, const Instruction& instruction) {
    CoreState& state = stateOf(core);
    const auto isIn = [](const std::vector<const void*>& buffers, const Operand& operand) {
        return std::find(buffers.begin(), buffers.end(), operand.buffer) != buffers.end();
    };
    const auto isFollowed = [&](const Operand& operand) { return core.autoSync && !operand.tensor->raw; };
    if (std::any_of(instruction.begin(), instruction.end(), [&](const Operand& operand) {
            return isFollowed(operand) &&
                   (isIn(state.vectorWrites, operand) || (operand.writes() && isIn(state.vectorReads, operand)));
        })) {
        implied(core, instruction.call, {Pipe::V, Pipe::V}, Implied::ByCompiler);
    }
    for (const Operand& operand : instruction) {
        if (isFollowed(operand))
            placeIn<const void*>(operand.writes() ? state.vectorWrites : state.vectorReads, operand.buffer);
    }
}

void Tracer::sync(Core& core, const SyncEvent& event) {
    // Most steps are flags, so these are first looked for by the event as it is.
    Fingerprint print;
    print << event.call.site
          << (uint64_t{1} << 63 | uint64_t{core.region} << 32 | std::min<uint64_t>(event.id, eventsPerPair) << 24 |
              indexOf(event.action) << 16 | indexOf(event.pipes.from) << 12 | indexOf(event.pipes.to) << 8 |
              event.isUnitFlag << 1 | event.isQueueCall);
    CoreState& state = stateOf(core);
    catchUp(core, state, event.call);
    const uint32_t* entry = state.notebook->catalogue.findRecent(print);
    if (entry == nullptr || event.handover != nullptr) return addSync(core, event, print);
    add(core, state, *entry);
}

__attribute__((noinline)) void Tracer::addSync(Core& core, const SyncEvent& event, Fingerprint print) {
    using Kind = SyncEvent::Action;
    if (event.action == Kind::Signal || event.action == Kind::Await) return;
    CoreState& state = stateOf(core);
    if (event.action == Kind::Barrier) {
        if (event.pipes.to == Pipe::V || event.pipes.to == Pipe::All)
            state.vectorReads.clear(), state.vectorWrites.clear();
        return addMark(core, state, event.call,
                       {Role::Sync, Action::Barrier, event.pipes, 0, hardware.costs.flagCycles});
    }
    const uint32_t slot = event.handover == nullptr ? slotOf(event.pipes, event.id)
                                                    : firstHandoverSlot + placeIn(state.handovers, event.handover);
    const Action action = event.action == Kind::Set ? Action::Set : event.isUnitFlag ? Action::Trail : Action::Wait;
    const double issue = hardware.costs.flagCycles + (event.isQueueCall ? hardware.costs.queueCallCycles : 0);
    if (event.handover != nullptr) print << uint64_t{slot};
    add(core, state, state.notebook->catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
        describeMark(entry, meaning, event.call, core.region, {Role::Sync, action, event.pipes, slot, issue});
    }));
}

void Tracer::implied(Core& core, Call call, PipePair pipes, Implied how) {
    CoreState& state = stateOf(core);
    const double issue = how == Implied::ByCompiler ? hardware.costs.flagCycles : 0;
    if (pipes.from == pipes.to) {
        state.vectorReads.clear();
        state.vectorWrites.clear();
        return addMark(core, state, call, {Role::Implied, Action::Barrier, pipes, 0, issue});
    }
    addMark(core, state, call, {Role::Implied, Action::Set, pipes, slotOf(pipes, -1), issue});
    addMark(
        core, state, call,
        {Role::Implied, how == Implied::ByUnitFlag ? Action::Trail : Action::Wait, pipes, slotOf(pipes, -1), issue});
}

void Tracer::published(Core& core, Call call, Pipe pipe) {
    CoreState& state = stateOf(core);
    addMark(core, state, call, {Role::Sync, Action::Signal, {pipe, pipe}, 0, hardware.costs.flagCycles});
}

void Tracer::learned(Core& core, Call call, const Knowledge& news) {
    CoreState& state = stateOf(core);
    state.awaited.resize(std::max(state.awaited.size(), news.cores.size()));
    for (uint32_t sender = 0; sender < news.cores.size(); ++sender) {
        const uint32_t number = news.cores[sender][scalarLoads];
        if (number == 0 || std::exchange(state.awaited[sender], number) == number) continue;
        if (core.issuing != nullptr) dropSpins(state), core.ownWork.operations = 0;
        addMark(core, state, call, {Role::Sync, Action::Await, {Pipe::S, Pipe::S}, 0, 0});
        state.trace->payloads.push_back(uint64_t{sender} << 32 | number);
    }
}

void Tracer::scalarWork(Core& core, Call call, ScalarWork which) {
    CoreState& state = stateOf(core);
    const spec::Costs& costs = hardware.costs;
    const std::pair<Role, double> costsOfWork[] = {{Role::Region, 0},
                                                   {Role::Clock, 1},
                                                   {Role::Matmul, costs.matmulSetUpCycles},
                                                   {Role::Matmul, costs.matmulCallCycles},
                                                   {Role::Matmul, costs.matmulCallCycles},
                                                   {Role::Matmul, costs.matmulStepCycles},
                                                   {Role::QueueCall, costs.queueCallCycles}};
    const auto [role, cycles] = costsOfWork[indexOf(which)];
    if (role == Role::Region || role == Role::Clock) addOwnWork(core, state, call, 1);
    addMark(core, state, call, {role, Action::Issue, {Pipe::S, Pipe::S}, 0, cycles});
}

void Tracer::tilingRead(Core& core, Call call, uint64_t bytes) {
    addScalar(core, stateOf(core), call, Role::Tiling, 0, roundUp(bytes, cacheLineBytes));
}

}  // namespace ascsim::timing
