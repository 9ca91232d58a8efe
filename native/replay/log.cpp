#include "replay/log.h"

#include <algorithm>
#include <cstring>

#include "ascsim/vector/reduce.h"

namespace ascsim::replay {

namespace {

using How = LoggedLink::How;

struct StepCount {
    int32_t steps = 0;
};

uint8_t numberOfName(const char* name) {
    std::vector<const char*>& names = Log::names();
    auto found = std::find(names.begin(), names.end(), name);
    const auto isEqual = [&](const char* other) { return std::strcmp(name, other) == 0; };
    if (found == names.end()) found = std::find_if(names.begin(), names.end(), isEqual);
    if (found == names.end()) found = names.insert(found, name);
    return found - names.begin();
}

}  // namespace

bool Outline::isWritten(const uint8_t* address) const {
    const auto use = launch.uses.find(isDeviceAddress(address) ? allocationNear(address) : nullptr);
    return use != launch.uses.end() && use->second.writes;
}

// A scalar loop's loads and stores alternate.
void Outline::add(const GlobalAccess& access, bool joins) {
    constexpr size_t mostLookedAt = 4;
    for (size_t back = 1; joins && back <= std::min(accesses.size(), mostLookedAt); ++back) {
        GlobalAccess& last = accesses[accesses.size() - back];
        if (last.site == access.site && last.core == access.core && last.end == access.begin)
            return void(last.end = access.end);
    }
    accesses.push_back(access);
    sites.insert(access.site);
}

void Outline::scalarStep(const ScalarStep& step, uint8_t*) {
    if (!isWritten(step.address)) return;
    const auto begin = reinterpret_cast<int64_t>(step.address);
    add({begin, begin + static_cast<int64_t>(step.bytes), static_cast<int32_t>(step.core->index),
         static_cast<int32_t>(step.site), !step.loads(), 0},
        true);
}

void Outline::ends(Core& core, const Instruction& instruction) {
    for (const Operand& operand : instruction) {
        if (operand.memory != Memory::GM || operand.empty() || !isWritten(operand.start + operand.low)) continue;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            const auto begin = reinterpret_cast<int64_t>(start);
            GlobalAccess access{begin,
                                begin + static_cast<int64_t>(bytes),
                                static_cast<int32_t>(core.index),
                                static_cast<int32_t>(instruction.site),
                                0,
                                static_cast<int32_t>(instruction.type)};
            if (operand.reads()) add(access, false);
            access.writes = 1;
            if (operand.writes()) add(access, false);
        });
    }
}

std::vector<const char*>& Log::names() {
    static auto& all = *new std::vector<const char*>;
    return all;
}

void Log::clear() { steps.clear(), operands.clear(), runs.clear(), links.clear(), values.clear(); }

bool Log::lists(uint32_t site) const {
    return wanted.visit ? wanted.sites.count(site) + wanted.indices.count(counted) != 0 : counted >= wanted.first;
}

void Log::beginStep(Core& core, uint32_t site, Op operation) {
    issuer = &core;
    sites.insert(site);
    LoggedStep& step = steps.emplace_back();
    step.site = site;
    step.core = core.index;
    step.number = core.parts.get<StepCount>().steps;
    step.firstOperand = operands.size();
    step.firstLink = links.size();
    step.linkCount = -1;
    step.operation = indexOf(operation);
}

void Log::endStep(bool isListed) {
    ++core().parts.get<StepCount>().steps;
    if (isListed) steps.back().operandCount = operands.size() - steps.back().firstOperand;
    if (isListed && wanted.visit) wanted.visit(*this);
    if (++counted == wanted.end) stop();
}

int64_t Log::keepValues(const Operand& operand) {
    if (!wanted.hasDetails || operand.content == Content::Junk) return -1;
    const int64_t at = values.size();
    operand.forEachRun(
        [&](const uint8_t* start, uint64_t bytes) { values.insert(values.end(), start, start + bytes); });
    return at;
}

LoggedOperand& Log::addOperand(const Operand& operand) {
    const int64_t start = places.of(*issuer, operand.start + operand.low) - operand.low;
    LoggedOperand& logged = operands.emplace_back();
    logged = {start,
              start + operand.low,
              start + operand.high,
              static_cast<int64_t>(operand.bytes),
              static_cast<int64_t>(operand.count),
              operand.stride,
              -1,
              operand.reads() || wanted.visit ? keepValues(operand) : -1,
              -1,
              operand.grainBits,
              static_cast<int32_t>(steps.size() - 1),
              numberOfName(operand.name),
              operand.reads(),
              operand.writes(),
              static_cast<uint8_t>(operand.content)};
    if (operand.listed == nullptr) return logged;
    logged.firstRun = runs.size();
    logged.count = operand.listed->size();
    runs.insert(runs.end(), operand.listed->begin(), operand.listed->end());
    return logged;
}

LoggedOperand& Log::addRun(const char* name, const void* start, uint64_t bytes, bool writes, uint32_t grainBits) {
    Operand operand;
    operand.prepare(name, rawTensor(start, Memory::GM), writes ? Access::Write : Access::Read, bytes);
    operand.high = bytes;
    LoggedOperand& logged = addOperand(operand.grain(grainBits));
    if (writes) logged.after = keepValues(operand);
    return logged;
}

void Log::scalarStep(const ScalarStep& step, uint8_t* value) {
    if (!follows(*step.core)) return;
    if (wanted.courses != nullptr) (*wanted.courses)[step.core->index].add(places, step);
    const bool isListed = lists(step.site);
    if (isListed) {
        beginStep(*step.core, step.site, step.operation);
        steps.back().scalar = step.firstWord();
        addRun("element", step.address, step.bytes, !step.loads(), 8);
    }
    endStep(isListed);
    // What a visitor has written there is for this load alone.
    if (!std::equal(value, value + step.bytes, step.address)) std::swap_ranges(value, value + step.bytes, step.address);
}

void Log::begins(Core& core, const Instruction& instruction) {
    if (!follows(core) || !lists(instruction.site)) return;
    beginStep(core, instruction.site, instruction.operation);
    LoggedStep& step = steps.back();
    step.scalar = instruction.scalar;
    step.type = indexOf(instruction.type);
    step.sourceType = indexOf(instruction.sourceType == Type::None ? instruction.type : instruction.sourceType);
    step.variant = instruction.variant;
    for (const Operand& operand : instruction) {
        if (!operand.empty()) addOperand(operand);
    }
    if (!wanted.hasDetails || instruction.dependencies == nullptr) return;
    const bool mixes = instruction.kind == Kind::Reduce || instruction.operation == Op::Interpolate;
    const auto plain = [&](const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) {
        mixes || toBytes != fromBytes ? mixed({to, toBytes}, {from, fromBytes}) : paired(to, toBytes, from, fromBytes);
    };
    (*instruction.dependencies)({plain, this});
    step.linkCount = links.size() - step.firstLink;
}

// No check needs to know of these, so they are no operands of the instruction.
void Log::addRegisters(const Instruction& instruction) {
    const VectorRegisters& registers = issuer->vector;
    const auto result = [&](VectorResult which, size_t count = 1) {
        addRun("register", &registers.results[indexOf(which)], count * sizeof(uint64_t), true, 0);
    };
    const Op operation = instruction.operation;
    const bool sums = instruction.variant == indexOf(AscendC::ReduceType::SUM);
    const bool hasResult = std::any_of(instruction.begin(), instruction.end(), std::mem_fn(&Operand::writes));
    if (operation == Op::ReduceAll && sums) result(VectorResult::Sum);
    if ((operation == Op::ReduceAll || operation == Op::ReduceRepeats) && !sums) result(VectorResult::Extreme, 2);
    if (operation == Op::GatherByMask) result(VectorResult::Gathered);
    if (operation == Op::Merge) result(VectorResult::Merged);
    if (operation != Op::Compare && operation != Op::MoveMask) return;
    if (hasResult && operation == Op::MoveMask)
        addRun("register", registers.compare, sizeof registers.compare, false, 8);
    if (hasResult) return;
    if (operation == Op::MoveMask) operands.back().content = indexOf(Content::Data);
    addRun("register", registers.compare, sizeof registers.compare, true, operation == Op::Compare ? 1 : 8);
}

void Log::ends(Core& core, const Instruction& instruction) {
    if (!follows(core)) return;
    if (wanted.courses != nullptr) (*wanted.courses)[core.index].add(places, core, instruction);
    const bool isListed = lists(instruction.site);
    if (isListed) {
        size_t next = steps.back().firstOperand;
        for (const Operand& operand : instruction) {
            if (operand.empty()) continue;
            if (operand.writes()) operands[next].after = keepValues(operand);
            ++next;
        }
        addRegisters(instruction);
    }
    endStep(isListed);
}

// Gathers and transposes link each element, mostly at even steps, and may alternate between two kinds of link.
void Log::addLink(const LoggedLink& link) {
    const size_t own = links.size() - steps.back().firstLink;
    for (size_t back = 1; link.count == 1 && back <= std::min<size_t>(own, 2); ++back) {
        LoggedLink& last = links[links.size() - back];
        if (last.how != link.how || last.toBits != link.toBits || last.sourceBits != link.sourceBits ||
            last.sourceRuns != link.sourceRuns || last.sourceStride != link.sourceStride || link.to <= last.to) {
            continue;
        }
        if (last.count == 1) last.toStep = link.to - last.to, last.sourceStep = link.source - last.source;
        if (link.to == last.to + last.count * last.toStep && link.source == last.source + last.count * last.sourceStep)
            return void(++last.count);
    }
    links.push_back(link);
}

void Log::paired(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) {
    addLink({How::Paired, 1, bitOf(to), static_cast<int64_t>(toBytes * 8), 0, bitOf(from),
             static_cast<int64_t>(fromBytes * 8), 0, 1, 0});
}

void Log::mixed(Runs to, Runs from) {
    addLink({How::Mixed, static_cast<int64_t>(to.count), bitOf(to.start), static_cast<int64_t>(to.bytes * 8),
             to.stride * 8, bitOf(from.start), static_cast<int64_t>(from.bytes * 8), 0,
             static_cast<int64_t>(from.count), from.stride * 8});
}

void Log::chosen(Runs to, const uint8_t* by, uint64_t firstBit, uint64_t bits) {
    addLink({How::Chosen, static_cast<int64_t>(to.count), bitOf(to.start), static_cast<int64_t>(to.bytes * 8),
             to.stride * 8, bitOf(by) + static_cast<int64_t>(firstBit), static_cast<int64_t>(bits), 0, 1, 0});
}

}  // namespace ascsim::replay
