#include "api/vector/lanes.h"

#include <string>

#include "machine/chip.h"
#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

namespace {

int64_t checkedStride(Call call, const char* operand, const char* kind, int64_t stride, int64_t maximum) {
    if (stride >= 0 && stride <= maximum) return stride;
    Finding(call, "invalid-argument/stride", Outcome::WrongData)
        .fact("operand", operand)
        .fact("kind", kind)
        .fact("value", stride)
        .fact("maximum", maximum)
        .fact("wrapped", stride & maximum)
        .report();
    return stride & maximum;
}

Lanes checkedCount(Call call, uint32_t perRepeat, uint64_t count) {
    const bool fits =
        requireRange(call, "count", static_cast<int64_t>(count), 0, maxWideRepeats * perRepeat, Outcome::Exception);
    return Lanes::counted(perRepeat, fits ? count : 0);
}

}  // namespace

int64_t narrowed(Call call, const char* parameter, int64_t value, int64_t maximum) {
    if (value >= 0 && value <= maximum) return value;
    Finding(call, "invalid-argument/wraps", Outcome::WrongData)
        .fact("parameter", parameter)
        .fact("value", value)
        .fact("maximum", maximum)
        .fact("wrapped", value & maximum)
        .report();
    return value & maximum;
}

void loadMask(Call call, const Mask& mask, uint32_t perRepeat) {
    VectorRegisters& registers = core(call).vector;
    LaneSet set = 0;
    if (mask.bits != nullptr) {
        // The array has only as many words as the type needs.
        set = mask.bits[0] | (perRepeat > 64 && !registers.counterMode ? LaneSet{mask.bits[1]} << 64 : 0);
    } else if (registers.counterMode) {
        set = mask.lanes;
    } else {
        if (mask.lanes > perRepeat) {
            Finding(call, "invalid-argument/mask", Outcome::WrongData)
                .warning(mask.lanes <= maxLanes)
                .fact("value", static_cast<int64_t>(mask.lanes))
                .fact("lanes", perRepeat)
                .report();
        }
        set = firstLanes(mask.lanes);
    }
    registers.mask[0] = static_cast<uint64_t>(set);
    registers.mask[1] = static_cast<uint64_t>(set >> 64);
    registers.maskSetBy = {};
}

void unsupportedTypes(Call call, Type to, Type from) {
    const std::string types =
        from == Type::None || from == to ? std::string(" on ") : std::string(" from ") + nameOf(from) + " to ";
    unsupported(call, call.api + types + nameOf(to));
}

uint32_t movedBytes(Call call, Type type) {
    if (widthInBits(type) < 8) unsupportedTypes(call, type);
    return widthInBits(type) / 8;
}

Lanes Lanes::counted(uint32_t perRepeat, uint64_t count) {
    const uint64_t repeats = (count + perRepeat - 1) / perRepeat;
    const LaneSet last = count == 0 ? 0 : firstLanes(count - (repeats - 1) * perRepeat);
    return {perRepeat, repeats, repeats > 1 ? firstLanes(perRepeat) : last, last};
}

Lanes Lanes::of(Call call, const Sweep& sweep, uint32_t perRepeat, int64_t repeatLimit) {
    VectorRegisters& registers = core(call).vector;
    if (sweep.form == Form::Count) {
        registers.resetMask();
        return checkedCount(call, perRepeat, sweep.mask.lanes);
    }
    if (sweep.form == Form::Masked) loadMask(call, sweep.mask, perRepeat);
    if (registers.counterMode) return checkedCount(call, perRepeat, registers.mask[0]);

    const uint64_t repeats = narrowed(call, "repeatTime", sweep.repeats, repeatLimit);
    const LaneSet set = (registers.mask[0] | LaneSet{registers.mask[1]} << 64) & firstLanes(perRepeat);
    return {perRepeat, set == 0 ? 0 : repeats, set, set};
}

Layout::Layout(Call call, const char* name, const Strided& operand, uint32_t bits, uint32_t perRepeat, Form form)
    : name(name),
      tensor(operand.tensor),
      bits(bits),
      lanesPerBlock(blockBytes * 8 / bits),
      blockStep(blockBytes),
      repeatStep(perRepeat * bits / 8) {
    if (form == Form::Count || tensor == nullptr) return;
    blockStep = blockBytes * checkedStride(call, name, "block", operand.block, operand.maxBlock);
    repeatStep = blockBytes * checkedStride(call, name, "repeat", operand.repeat, operand.maxRepeat);
}

bool Layout::isPacked(const Lanes& lanes) const {
    if (!blocksAdjoin() || !isPrefix(lanes.mask)) return false;
    return lanes.repeats <= 1 || repeatStep == static_cast<int64_t>(bytes(laneCount(lanes.mask)));
}

Operand& Layout::declare(Instruction& instruction, Access access, const Lanes& lanes) {
    const bool packed = isPacked(lanes);
    const bool regular = blocksAdjoin() && isPrefix(lanes.mask) && lanes.mask == lanes.lastMask;
    const uint64_t run = packed ? bytes(lanes.count()) : regular ? bytes(laneCount(lanes.mask)) : 0;
    Operand& operand = instruction.use(name, *tensor, access, run).grain(bits);
    start = operand.start;
    if (packed) return operand;
    if (regular) return operand.strided(lanes.repeats, repeatStep);
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        forEachSpan(lanes.at(repeat),
                    [&](uint32_t lane, uint32_t count) { operand.add(offset(repeat, lane), bytes(count)); });
    }
    return operand;
}

void Layout::load(uint64_t repeat, LaneSet set, void* lanes) const {
    forEachSpan(set, [&](uint32_t lane, uint32_t count) {
        std::memcpy(static_cast<uint8_t*>(lanes) + lane * bits / 8, at(repeat, lane), bytes(count));
    });
}

void Layout::store(uint64_t repeat, LaneSet set, const void* lanes) const {
    forEachSpan(set, [&](uint32_t lane, uint32_t count) {
        std::memcpy(at(repeat, lane), static_cast<const uint8_t*>(lanes) + lane * bits / 8, bytes(count));
    });
}

}  // namespace ascsim::vector
