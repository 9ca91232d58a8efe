// Lowers comparisons and Select.
#include <functional>

#include "api/sync/pipes.h"
#include "api/vector/convert.h"
#include "api/vector/mapping.h"
#include "api/vector/overlap.h"
#include "api/vector/scratch.h"
#include "ascsim/vector/select.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/rerun.h"

namespace ascsim::vector {

namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

constexpr uint32_t registerBytes = sizeof(VectorRegisters::compare);

// One repeat of a source, or of the scalar that stands in for it.
struct Source {
    Source(const Layout& layout, uint64_t scalar) : layout(layout) {
        const uint32_t size = layout.bits / 8;
        for (uint32_t at = 0; layout.tensor == nullptr && at < repeatBytes; at += size)
            std::memcpy(bytes + at, &scalar, size);
    }

    uint8_t* load(uint64_t repeat, LaneSet set) {
        if (layout.tensor != nullptr) layout.load(repeat, set, bytes);
        return bytes;
    }

    const Layout& layout;
    alignas(32) uint8_t bytes[repeatBytes] = {};
};

template <typename T, typename Holds>
LaneSet lanesWhere(const T* a, const T* b, uint32_t count, Holds holds) {
    uint64_t words[2] = {};
    for (uint32_t lane = 0; lane < count; ++lane)
        words[lane / 64] |= static_cast<uint64_t>(holds(a[lane], b[lane])) << lane % 64;
    return words[0] | LaneSet{words[1]} << 64;
}

template <typename T>
LaneSet compare(CMPMODE mode, const T* a, const T* b, uint32_t count) {
    switch (mode) {
        case CMPMODE::LT:
            return lanesWhere(a, b, count, std::less<T>());
        case CMPMODE::GT:
            return lanesWhere(b, a, count, std::less<T>());
        case CMPMODE::LE:
            return lanesWhere(a, b, count, std::less_equal<T>());
        case CMPMODE::GE:
            return lanesWhere(b, a, count, std::less_equal<T>());
        case CMPMODE::EQ:
            return lanesWhere(a, b, count, std::equal_to<T>());
        default:
            return ~lanesWhere(a, b, count, std::equal_to<T>());
    }
}

LaneSet compare(Type type, CMPMODE mode, const void* a, const void* b, uint32_t count) {
    if (type == Type::Int32)
        return compare(mode, static_cast<const int32_t*>(a), static_cast<const int32_t*>(b), count);
    float x[maxLanes], y[maxLanes];
    toFloats(x, type, a, count);
    toFloats(y, type, b, count);
    return compare(mode, x, y, count);
}

// A comparison into memory takes whole repeats, whatever the mask.
Lanes comparedLanes(Call call, const Sweep& sweep, uint32_t perRepeat) {
    if (sweep.form == Form::Count) {
        const uint64_t count = Lanes::of(call, sweep, perRepeat).count();
        if (count % perRepeat != 0) {
            Finding(call, "invalid-argument/compare-count", Outcome::WrongData)
                .fact("count", count)
                .fact("lanes", perRepeat)
                .fact("ignored", count % perRepeat)
                .fact("rounded", roundUp(count, perRepeat))
                .report();
        }
        return Lanes::whole(perRepeat, count / perRepeat);
    }
    // In counter mode, some kernels give the real repeats and leave any count in the mask, and others give 1.
    if (core().vector.counterMode)
        return Lanes::whole(perRepeat, std::max<uint64_t>(sweep.repeats, Lanes::of(call, sweep, perRepeat).repeats));
    if (sweep.form == Form::Masked)
        loadMask(call, sweep.mask.bits != nullptr ? sweep.mask : Mask(std::min<uint64_t>(sweep.mask.lanes, perRepeat)),
                 perRepeat);
    return Lanes::whole(perRepeat, narrowed(call, "repeatTime", sweep.repeats, maxRepeats));
}

// Where Select finds the bit that decides each lane.
struct Choices {
    const uint8_t* start;
    uint32_t step;  // Bytes for each repeat; none if every repeat uses the first bits.

    const uint8_t* byteOf(uint64_t repeat, uint32_t lane) const { return start + repeat * step + lane / 8; }
    bool takesFirst(uint64_t repeat, uint32_t lane) const { return ((*byteOf(repeat, lane) >> lane % 8) & 1) != 0; }
};

uint64_t choiceBytes(const Lanes& lanes, uint32_t step) {
    if (lanes.repeats == 0) return 0;
    uint32_t bytes = 0;
    for (LaneSet rest = step == 0 ? lanes.mask : lanes.lastMask; rest != 0; rest >>= 8) ++bytes;
    return (lanes.repeats - 1) * step + bytes;
}

template <typename Word>
void blend(uint8_t* result, const uint8_t* other, const Choices& choices, uint64_t repeat, uint32_t first,
           uint32_t count) {
    for (uint32_t lane = first; lane < first + count; ++lane) {
        const uint8_t* from = choices.takesFirst(repeat, lane) ? result : other;
        reinterpret_cast<Word*>(result)[lane] = reinterpret_cast<const Word*>(from)[lane];
    }
}

}  // namespace

}  // namespace ascsim::vector

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_compare(Call call, Type type, CMPMODE mode, const Operands& operands, const Sweep& sweep) {
    const uint32_t size = movedBytes(call, type), perRepeat = lanesPerRepeat(8 * size);
    const bool isUsual = (isFloating(type) || type == Type::Int32) && sweep.mask.lanes % perRepeat == 0;
    if (chip().hasRegisters && sweep.form == Form::Count && !isUsual)
        return compareElements(call, type, mode, operands, sweep.mask.lanes);
    requireRange(call, "cmpMode", indexOf(mode), 0, indexOf(CMPMODE::NE));
    if (type == Type::Int32 && mode != CMPMODE::EQ && chip().comparesIntegersForEqualityOnly)
        Finding(call, "not-on-device/integer-comparison", Outcome::WrongData).report();
    const Tensor* dst = operands.dst.tensor;
    const Lanes lanes = dst != nullptr ? comparedLanes(call, sweep, perRepeat) : Lanes::of(call, sweep, perRepeat);
    Layout src0(call, "src0", operands.src0, 8 * size, perRepeat, sweep.form);
    Layout src1(call, "src1", operands.src1, 8 * size, perRepeat, sweep.form);

    Instruction instruction(call, Op::Compare, Pipe::V, type);
    instruction.scalar = operands.scalar;
    instruction.work = lanes.repeats;
    uint8_t* bits = dst == nullptr ? nullptr : instruction.write("dst", *dst, lanes.count() / 8).grain(1).start;
    src0.declare(instruction, Access::Read, lanes);
    if (src1.tensor != nullptr) src1.declare(instruction, Access::Read, lanes);

    const auto body = [&] {
        if (!isFloating(type) && type != Type::Int32) unsupportedTypes(call, type);
        Source a(src0, 0), b(src1, operands.scalar);
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            const LaneSet set = lanes.at(repeat);
            const LaneSet result = set & compare(type, mode, a.load(repeat, set), b.load(repeat, set), perRepeat);
            if (bits != nullptr) {
                std::memcpy(bits + repeat * perRepeat / 8, &result, perRepeat / 8);
            } else {
                std::memcpy(core().vector.compare, &result, registerBytes);
            }
        }
    };
    instruction.issue(body);
}

void ascsim_select(Call call, Type type, SELMODE mode, const Tensor* bits, const Operands& operands,
                   const Sweep& sweep) {
    const uint32_t size = movedBytes(call, type), perRepeat = lanesPerRepeat(8 * size);
    requireRange(call, "selMode", indexOf(mode), 0, indexOf(SELMODE::VSEL_TENSOR_TENSOR_MODE));
    const bool hasScalar = operands.src1.tensor == nullptr;
    const bool isUsual = (size == 2 || size == 4) && operands.src0.tensor != nullptr;
    if (chip().hasRegisters && sweep.form == Form::Count && !isUsual && mode != SELMODE::VSEL_CMPMASK_SPR)
        return selectElements(call, type, *bits, operands, sweep.mask.lanes);
    if (operands.src0.tensor == nullptr) unsupported(call, "Select of a scalar and a tensor in mode 0");
    if (!hasScalar && mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)
        Finding(call, "invalid-argument/select-mode", Outcome::WrongData).report();
    const Lanes lanes = Lanes::of(call, sweep, perRepeat);
    Layout dst(call, "dst", operands.dst, 8 * size, perRepeat, sweep.form);
    Layout src0(call, "src0", operands.src0, 8 * size, perRepeat, sweep.form);
    Layout src1(call, "src1", operands.src1, 8 * size, perRepeat, sweep.form);

    if (bits != nullptr && !bits->raw) {
        // The library loads the compare register first, through scratch space unless it holds the bits themselves.
        if (mode != SELMODE::VSEL_CMPMASK_SPR && sweep.form != Form::Register) useLibraryScratch(call, blockBytes);
        pipeBarrier(call, Pipe::V);
    }
    const uint64_t* held = core().vector.compare;
    const bool sameBits = mode == SELMODE::VSEL_CMPMASK_SPR && !hasScalar;
    const Tensor addressed = rawTensor(reinterpret_cast<void*>(held[0] & UINT32_MAX), Memory::UB);
    if (bits == nullptr && !sameBits) bits = &addressed;
    Choices choices{reinterpret_cast<const uint8_t*>(held), sameBits ? 0 : perRepeat / 8};

    Instruction instruction(call, Op::Select, Pipe::V, type);
    instruction.scalar = operands.scalar;
    instruction.work = lanes.repeats;
    dst.declare(instruction, Access::Write, lanes);
    if (bits != nullptr) choices.start = instruction.read("selMask", *bits, choiceBytes(lanes, choices.step)).start;
    src0.declare(instruction, Access::Read, lanes);
    if (!hasScalar) src1.declare(instruction, Access::Read, lanes);

    const auto links = [&](Link link) {
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            for (uint32_t lane = 0; lane < perRepeat; ++lane) {
                if (!has(lanes.at(repeat), lane)) continue;
                const Layout& chosen = choices.takesFirst(repeat, lane) ? src0 : src1;
                if (chosen.tensor != nullptr) link(dst.at(repeat, lane), size, chosen.at(repeat, lane), size);
                if (link.all != nullptr) {
                    link.all->chosen({dst.at(repeat, lane), size}, choices.byteOf(repeat, lane), lane % 8, 1);
                } else if (bits != nullptr) {
                    link(dst.at(repeat, lane), size, choices.byteOf(repeat, lane), 1);
                }
            }
        }
    };
    const auto body = [&] {
        if (size != 2 && size != 4) unsupportedTypes(call, type);
        checkOverlap(call, lanes, dst, src0);
        checkOverlap(call, lanes, dst, src1);
        Source a(src0, 0), b(src1, operands.scalar);
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            const LaneSet set = lanes.at(repeat);
            uint8_t *result = a.load(repeat, set), *other = b.load(repeat, set);
            dst.forEachSpan(set, [&](uint32_t first, uint32_t count) {
                (size == 2 ? blend<uint16_t> : blend<uint32_t>)(result, other, choices, repeat, first, count);
            });
            dst.store(repeat, set, result);
        }
    };
    instruction.issue(body, links);
}

void ascsim_load_compare_register(Call call, const Tensor* src) {
    Instruction instruction(call, Op::MoveMask, Pipe::V, Type::None);
    // A mask for 64 lanes, a scalar or an address fills only part of the register.
    const uint8_t* from =
        instruction.read("src", *src, registerBytes).aligned(registerBytes).holds(Content::Separate).start;
    instruction.issue([&] { std::memcpy(core().vector.compare, from, registerBytes); });
}

void ascsim_store_compare_register(Call call, const Tensor* dst) {
    checkConstraints(call, constraints::CompareRegister{.bytesOfDst = static_cast<int64_t>(dst->bytes)});
    Instruction instruction(call, Op::MoveMask, Pipe::V, Type::None);
    uint8_t* to = instruction.write("dst", *dst, registerBytes).aligned(registerBytes).start;
    instruction.issue([&] { std::memcpy(to, core().vector.compare, registerBytes); });
}

uint64_t ascsim_compare_register(Call call) { return readRegister(call, core().vector.compare[0]); }
