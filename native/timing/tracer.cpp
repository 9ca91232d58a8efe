#include "timing/tracer.h"

#include <algorithm>

#include "machine/launch.h"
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

template <typename T>
size_t placeIn(std::vector<T>& items, T item) {
    const size_t place = std::find(items.begin(), items.end(), item) - items.begin();
    if (place == items.size()) items.push_back(item);
    return place;
}

Fingerprint fingerprintOf(const Core& core, const Instruction& instruction, bool ignoresPlaces) {
    Fingerprint print;
    print << instruction.call.site << instruction.work
          << (uint64_t{core.region} << 32 | indexOf(instruction.pipe) << 28 | indexOf(instruction.kind) << 24 |
              indexOf(instruction.type) << 16 | indexOf(instruction.pace) << 8 | core.cube.registers.usesHf32);
    for (const Operand& operand : instruction) {
        if (operand.empty()) continue;
        print << (operand.bytes << 32 ^ operand.count << 8 ^ indexOf(operand.memory)) << operand.high - operand.low;
        if (operand.memory != Memory::GM && !ignoresPlaces)
            print << operand.region->offsetOf(operand.start) + operand.low;
        if (operand.marks != nullptr) print << operand.marks->size();
        if (operand.listed != nullptr) print << operand.listed->size() << operand.listed->front().bytes;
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

[[noreturn]] __attribute__((cold, noinline)) void refuseLength(const Core& core) {
    unsupported(core.lastCall, "a profile of a launch with a billion instructions and flags");
}

}  // namespace

void Tracer::launchBegins(Launch& launch) {
    const LaunchShape& shape = launch.task.shape;
    running = {
        {&catalogue.entries, std::vector<CoreTrace>(shape.cores()), shape.coresPerBlock(), launch.residentBlocks()},
        std::vector<CoreState>(shape.cores()),
        {}};
    for (uint32_t i = 0; i < shape.cores(); ++i) running.trace.cores[i].isCube = shape.identity(i).isCube;
}

void Tracer::coreBegins(Core& core) {
    Trace& trace = running.trace;
    running.states[core.index].trace = &trace.cores[core.index];
    // Cores are mostly alike, and a list that grows is copied again and again.
    if (core.index >= trace.coresPerBlock) {
        const CoreTrace& earlier = trace.cores[core.index - trace.coresPerBlock];
        trace.cores[core.index].steps.reserve(earlier.steps.size());
        trace.cores[core.index].payloads.reserve(earlier.payloads.size());
    }
}

void Tracer::coreEnds(Core& core) {
    running.trace.cores[core.index].hasEnded = true;
    running.states[core.index] = {};
}

__attribute__((always_inline)) inline void Tracer::add(Core& core, uint32_t entry) {
    if (__builtin_expect(++running.steps == mostSteps, 0)) refuseLength(core);
    running.trace.cores[core.index].steps.push_back(entry);
}

__attribute__((always_inline)) inline void Tracer::addMark(Core& core, Call call, Role role, Action action,
                                                           PipePair pipes, uint32_t slot, double issue) {
    Fingerprint print;
    print << call.site
          << (uint64_t{core.region} << 48 | uint64_t{slot} << 32 | static_cast<uint32_t>(issue) % 0x8000 << 16 |
              indexOf(role) << 12 | indexOf(action) << 8 | indexOf(pipes.from) << 4 | indexOf(pipes.to));
    add(core, catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
        describeMark(entry, meaning, call, core.region, {role, action, pipes, slot, issue});
    }));
}

uint64_t Tracer::addressIn(const Operand& global, const uint8_t* place) {
    return ((placeIn<const Region*>(running.allocations, global.region) + 1) << allocationShift) +
           global.region->offsetOf(place);
}

void Tracer::after(Core& core, const Instruction& instruction) {
    const Operand* global = std::find_if(instruction.begin(), instruction.end(), [](const Operand& operand) {
        return operand.memory == Memory::GM && !operand.empty();
    });
    if (instruction.pipe == Pipe::V) orderVectorPipe(core, instruction);
    const Fingerprint print = fingerprintOf(core, instruction, catalogue.isCrowded());
    if (global != instruction.end() && instruction.kind != Kind::ScalarAccess) {
        addCopy(core, instruction, *global, print);
    } else {
        if (global != instruction.end()) addScalarMisses(core, instruction, *global);
        add(core, catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
            entry.action = Action::Work;
            meaning.call = instruction.call;
            entry.region = core.region;
            price(core, instruction, hardware.costs, entry, meaning);
        }));
    }
    if (global != instruction.end() && !core.polling.isRepeating()) running.states[core.index].keepSteps();
}

void Tracer::addCopy(Core& core, const Instruction& instruction, const Operand& global, Fingerprint print) {
    const uint64_t start = addressIn(global, global.start);
    stretches.clear();
    if (global.listed == nullptr) {
        stretches.push_back(
            {start, static_cast<int64_t>(global.count), static_cast<int64_t>(global.bytes), global.stride});
    } else {
        for (const Run& run : *global.listed) {
            const uint64_t address = start + run.offset;
            Stretch* last = stretches.empty() ? nullptr : &stretches.back();
            if (last != nullptr && last->bytes == static_cast<int64_t>(run.bytes)) {
                if (last->bursts == 1) last->stride = address - last->address;
                if (address == last->address + last->bursts * last->stride) {
                    ++last->bursts;
                    continue;
                }
            }
            stretches.push_back({address, 1, static_cast<int64_t>(run.bytes), 0});
        }
    }
    for (const Stretch& stretch : stretches) {
        const bool continues = &stretch != &stretches.front();
        Fingerprint part = print;
        part << (stretch.bytes << 32 ^ stretch.bursts << 2 ^ continues << 1 ^ global.tensor->bypassesL2)
             << stretch.stride;
        add(core, catalogue.find(part, [&](Entry& entry, Meaning& meaning) {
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
            if (continues) entry.issue = entry.fixed = 0;
        }));
        running.states[core.index].trace->payloads.push_back(stretch.address);
    }
}

// The scalar unit waits for each line that its cache lacks.
void Tracer::addScalarMisses(Core& core, const Instruction& instruction, const Operand& global) {
    std::vector<uint64_t>& lines = running.states[core.index].cachedLines;
    lines.resize(std::max<size_t>(hardware.costs.scalarCacheBytes / cacheLineBytes / (core.isCube ? 2 : 1), 1));
    const uint64_t start = addressIn(global, global.start);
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
    add(core, catalogue.find(print, [&](Entry& entry, Meaning& meaning) {
        entry.action = Action::Read;
        entry.bursts = misses;
        entry.burstBytes = cacheLineBytes;
        entry.stride = stride;
        entry.continues = true;
        meaning.from = global.writes() ? Memory::UB : Memory::GM;
        meaning.call = instruction.call;
        entry.region = core.region;
    }));
    running.states[core.index].trace->payloads.push_back(first * cacheLineBytes);
}

// The compiler cannot tell the parts of a buffer apart, so it puts a barrier between any two uses that may conflict.
void Tracer::orderVectorPipe(Core& core, const Instruction& instruction) {
    CoreState& state = running.states[core.index];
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

// How long a core polls for another's store is for the replay to say, so only the first turn of its loop is kept.
void Tracer::dropSpins(CoreState& state) {
    CoreTrace& own = *state.trace;
    size_t kept = state.stepsBeforeRepeats, keptPayloads = state.payloadsBeforeRepeats, payload = keptPayloads;
    for (size_t step = kept; step < own.steps.size(); ++step) {
        const Action action = catalogue.entries[own.steps[step]].action;
        if (action == Action::Await) own.payloads[keptPayloads++] = own.payloads[payload];
        if (action == Action::Await || action == Action::Signal) own.steps[kept++] = own.steps[step];
        payload += hasPayload(action);
    }
    running.steps -= own.steps.size() - kept;
    own.steps.resize(kept);
    own.payloads.resize(keptPayloads);
    state.keepSteps();
}

void Tracer::sync(Core& core, const SyncEvent& event) {
    using Kind = SyncEvent::Action;
    if (event.action == Kind::Signal || event.action == Kind::Await) return;
    CoreState& state = running.states[core.index];
    if (event.action == Kind::Barrier) {
        if (event.pipes.to == Pipe::V || event.pipes.to == Pipe::All)
            state.vectorReads.clear(), state.vectorWrites.clear();
        return addMark(core, event.call, Role::Sync, Action::Barrier, event.pipes, 0, hardware.costs.flagCycles);
    }
    const uint32_t slot = event.handover == nullptr ? slotOf(event.pipes, event.id)
                                                    : firstHandoverSlot + placeIn(state.handovers, event.handover);
    const Action action = event.action == Kind::Set ? Action::Set : event.isUnitFlag ? Action::Trail : Action::Wait;
    addMark(core, event.call, Role::Sync, action, event.pipes, slot, hardware.costs.flagCycles);
    state.flagAt = event.call.site;
    state.stepsAtFlag = state.trace->steps.size();
}

void Tracer::implied(Core& core, Call call, PipePair pipes, Implied how) {
    const double issue = how == Implied::ByCompiler ? hardware.costs.flagCycles : 0;
    if (pipes.from == pipes.to) {
        running.states[core.index].vectorReads.clear();
        running.states[core.index].vectorWrites.clear();
        return addMark(core, call, Role::Implied, Action::Barrier, pipes, 0, issue);
    }
    addMark(core, call, Role::Implied, Action::Set, pipes, slotOf(pipes, -1), issue);
    addMark(core, call, Role::Implied, how == Implied::ByUnitFlag ? Action::Trail : Action::Wait, pipes,
            slotOf(pipes, -1), issue);
}

void Tracer::published(Core& core, Call call, Pipe pipe) {
    addMark(core, call, Role::Sync, Action::Signal, {pipe, pipe}, 0, hardware.costs.flagCycles);
}

void Tracer::learned(Core& core, Call call, const Knowledge& news) {
    CoreState& state = running.states[core.index];
    state.awaited.resize(std::max(state.awaited.size(), news.cores.size()));
    for (uint32_t sender = 0; sender < news.cores.size(); ++sender) {
        const uint32_t number = news.cores[sender][scalarLoads];
        if (number == 0 || std::exchange(state.awaited[sender], number) == number) continue;
        if (core.issuing != nullptr) dropSpins(state);
        addMark(core, call, Role::Sync, Action::Await, {Pipe::S, Pipe::S}, 0, 0);
        state.trace->payloads.push_back(uint64_t{sender} << 32 | number);
    }
}

void Tracer::scalarWork(Core& core, Call call, ScalarWork which) {
    const spec::Costs& costs = hardware.costs;
    const std::pair<Role, double> costsOfWork[] = {{Role::Region, 0},
                                                   {Role::Clock, 1},
                                                   {Role::Matmul, costs.matmulSetUpCycles},
                                                   {Role::Matmul, costs.matmulCallCycles},
                                                   {Role::Matmul, costs.matmulCallCycles},
                                                   {Role::Matmul, costs.matmulStepCycles}};
    const auto [role, cycles] = costsOfWork[indexOf(which)];
    addMark(core, call, role, Action::Issue, {Pipe::S, Pipe::S}, 0, cycles);
}

void Tracer::keepSteps() {
    for (CoreState& state : running.states) {
        if (state.trace != nullptr) state.keepSteps();
    }
}

void Tracer::bufferEvent(Core& core, Call call, const Buffer& buffer, BufferEvent) {
    // A tensor at a fixed place is worked out by the compiler.
    if (buffer.kind != BufferKind::Queue && buffer.kind != BufferKind::Plain) return;
    // A queue's call is mostly a flag too, and one step for both makes the trace much shorter.
    std::vector<uint32_t>& own = running.trace.cores[core.index].steps;
    if (running.states[core.index].flagAt == call.site && own.size() == running.states[core.index].stepsAtFlag) {
        running.states[core.index].flagAt = nullptr;
        own.back() = catalogue.withIssue(own.back(), hardware.costs.queueCallCycles);
        return;
    }
    addMark(core, call, Role::QueueCall, Action::Issue, {Pipe::S, Pipe::S}, 0, hardware.costs.queueCallCycles);
}

}  // namespace ascsim::timing
