// Lowers every call whose n-th result depends on the n-th element of each source.
#include "api/vector/arguments.h"
#include "api/vector/computation.h"
#include "api/vector/overlap.h"
#include "api/vector/scratch.h"
#include "ascsim/vector/math.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

namespace {

struct alignas(32) Repeat {
    uint8_t bytes[repeatBytes] = {};
};

Access destinationAccess(VectorOp op) { return readsDestination(op) ? Access::Update : Access::Write; }

void setOperation(Instruction& instruction, VectorOp op, uint64_t scalar) {
    instruction.variant = indexOf(op);
    instruction.scalar = scalar;
    const Type type = instruction.type;
    const bool multiplies = op == VectorOp::Exp || op == VectorOp::Mul || readsDestination(op);
    // A sum or a conversion leaves the range of a float only when something else has nearly done so.
    instruction.mayOverflow = type == Type::Half ? multiplies || op == VectorOp::Add || op == VectorOp::Cast
                                                 : type == Type::Float && multiplies;
    instruction.pace = isIterative(op)        ? Pace::Iterative
                       : readsDestination(op) ? Pace::Accumulating
                       : op == VectorOp::Move ? Pace::Moving
                                              : Pace::Plain;
}

// The one way in which a repeat may read an earlier one's result: a running total in src1.
bool accumulates(const Operation& operation, const Layout& dst, const Layout& src1) {
    constexpr VectorOp allowed[] = {VectorOp::Add, VectorOp::Sub,     VectorOp::Mul,    VectorOp::Max,
                                    VectorOp::Min, VectorOp::AddRelu, VectorOp::SubRelu};
    const Type type = operation.to;
    return (dst.repeatStep == 0 || src1.repeatStep == 0) && type == operation.from &&
           (type == Type::Half || type == Type::Float || type == Type::Int32) &&
           std::find(std::begin(allowed), std::end(allowed), operation.op) != std::end(allowed);
}

// Kernels clear integers by subtracting them from themselves. Reals could hold a NaN.
bool givesZero(const Operation& operation, const Layout& src0, const Layout& src1) {
    return operation.op == VectorOp::Sub && (operation.to == Type::Int16 || operation.to == Type::Int32) &&
           src0.tensor != nullptr && src1.tensor != nullptr && src0.tensor->address == src1.tensor->address &&
           src0.blockStep == src1.blockStep && src0.repeatStep == src1.repeatStep;
}

void checkLayout(Call call, const Lanes& lanes, const Layout& dst, const Layout& src) {
    if (lanes.repeats == 0) return;
    if (dst.blockStep == 0 && lanes.mask > firstLanes(dst.lanesPerBlock)) {
        Finding(call, "invalid-argument/zero-block-stride", Outcome::WrongData).report();
    }
    constexpr LaneSet even = ~LaneSet{0} / 3;
    const auto splitsBytes = [&](LaneSet set) { return (set & even) != ((set >> 1) & even); };
    if ((dst.bits == 4 || src.bits == 4) && (splitsBytes(lanes.mask) || splitsBytes(lanes.lastMask))) {
        Finding(call, "invalid-argument/half-byte", Outcome::WrongData).report();
    }
}

// Any mask and strides: each repeat is read whole, computed, then written.
void computeByRepeat(const Computation& compute, VectorOp op, const Lanes& lanes, const Layout& dst, const Layout& src0,
                     const Layout& src1) {
    Repeat result, a, b;
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        const LaneSet set = lanes.at(repeat);
        if (src0.tensor != nullptr) src0.load(repeat, set, &a);
        if (src1.tensor != nullptr) src1.load(repeat, set, &b);
        if (readsDestination(op)) dst.load(repeat, set, &result);
        compute(result.bytes, src0.tensor != nullptr ? a.bytes : nullptr, src1.tensor != nullptr ? b.bytes : nullptr,
                isPrefix(set) ? laneCount(set) : lanes.perRepeat);
        dst.store(repeat, set, &result);
    }
}

void lower(Call call, const Operation& operation, const Operands& operands, const Sweep& sweep) {
    const uint32_t toBits = widthInBits(operation.to), fromBits = widthInBits(operation.from);
    if (toBits == 0 || fromBits == 0) unsupportedTypes(call, operation.to, operation.from);
    checkArguments(call, operation, operands.scalar);
    const Lanes lanes = Lanes::of(call, sweep, lanesPerRepeat(std::max(toBits, fromBits)));
    Layout dst(call, "dst", operands.dst, toBits, lanes.perRepeat, sweep.form);
    Layout src0(call, operands.src1.tensor != nullptr ? "src0" : "src", operands.src0, fromBits, lanes.perRepeat,
                sweep.form);
    Layout src1(call, "src1", operands.src1, fromBits, lanes.perRepeat, sweep.form);
    if (operation.op == VectorOp::CastDeq && toBits == 8) {
        // Each block of results fills only one half of a block.
        dst.lanesPerBlock = src0.lanesPerBlock;
        dst.skip = operation.upperHalf ? blockBytes / 2 : 0;
        if (sweep.form == Form::Count) dst.repeatStep = src0.repeatStep;
    }
    checkLayout(call, lanes, dst, src0);
    if ((operation.op == VectorOp::And || operation.op == VectorOp::Or) && chip().logicHas16BitsOnly)
        checkConstraints(call, constraints::Logic{.bytesPerElement = toBits / 8});
    if (operation.op == VectorOp::AddDeqRelu) useLibraryScratch(call, lanes.count() * sizeof(int32_t));

    Instruction instruction(call, Op::Elementwise, Pipe::V, operation.to, ifDifferent(operation.from, operation.to));
    instruction.work = lanes.repeats;
    setOperation(instruction, operation.op, operands.scalar);
    instruction.zeroWins = operation.op == VectorOp::And;
    dst.declare(instruction, destinationAccess(operation.op), lanes);
    bool packed = dst.isPacked(lanes);
    const Content content = givesZero(operation, src0, src1) ? Content::Separate : Content::Data;
    for (Layout* source : {&src0, &src1}) {
        if (source->tensor == nullptr) continue;
        source->declare(instruction, Access::Read, lanes).holds(content);
        packed = packed && source->isPacked(lanes);
    }
    instruction.issue([&] {
        const Computation compute(operation, operands.scalar, core().vector);
        if (!compute.exists()) unsupportedTypes(call, operation.to, operation.from);
        const bool overlaps0 = checkOverlap(call, lanes, dst, src0);
        const bool overlaps1 = checkOverlap(call, lanes, dst, src1, accumulates(operation, dst, src1));
        if (packed && !overlaps0 && !overlaps1) {
            compute(dst.start, src0.start, src1.start, lanes.count());
        } else {
            computeByRepeat(compute, operation.op, lanes, dst, src0, src1);
        }
    });
}

void lowerCount(Call call, Operation operation, const Operands& operands, int64_t count) {
    const bool bitwise = operation.op == VectorOp::And || operation.op == VectorOp::Or;
    if (bitwise && chip().logicHas16BitsOnly && (operation.to == Type::Int32 || operation.to == Type::UInt32)) {
        Finding(call, "invalid-argument/wide-logic", Outcome::WrongData)
            .warning()
            .fact("type", operation.to)
            .fact("count", count)
            .report();
        operation.to = operation.from = Type::UInt16;
    }
    lower(call, operation, operands, firstElements(count));
}

// Whether a source is absent, the destination itself, or clear of it.
bool isPlain(const Tensor* src, const Tensor* dst, uint64_t bytes) {
    if (src == nullptr) return true;
    // An on-chip address may be given as an offset, so compare those.
    const uint32_t distance =
        static_cast<uint32_t>(reinterpret_cast<uintptr_t>(src->address) - reinterpret_cast<uintptr_t>(dst->address));
    return distance == 0 || (distance >= bytes && 0u - distance >= bytes);
}

}  // namespace

}  // namespace ascsim::vector

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_vector(Call call, Operation operation, const Operands& operands, const Sweep& sweep) {
    lower(call, operation, operands, sweep);
}

// The commonest call of all: arithmetic in one type on plain arrays, which needs no lanes and breaks no rule.
void ascsim_vector_count(Call call, Operation operation, const Tensor* dst, const Tensor* src0, const Tensor* src1,
                         uint64_t scalar, int64_t count) {
    const Type type = operation.to;
    const uint32_t bits = widthInBits(type);
    const uint64_t bytes = static_cast<uint64_t>(count) * (bits / 8);
    const bool ordinary =
        type == operation.from && (type == Type::Float || type == Type::Half) && operation.op != VectorOp::Cast;
    if (!ordinary || count < 0 || count > maxWideRepeats || !isPlain(src0, dst, bytes) || !isPlain(src1, dst, bytes)) {
        return lowerCount(call, operation, {{dst}, {src0}, {src1}, scalar}, count);
    }
    VectorRegisters& registers = core(call).vector;
    registers.resetMask();
    Instruction instruction(call, Op::Elementwise, Pipe::V, type);
    instruction.work = (bytes + repeatBytes - 1) / repeatBytes;
    setOperation(instruction, operation.op, scalar);
    uint8_t* to = instruction.use("dst", *dst, destinationAccess(operation.op), bytes).grain(bits).start;
    const uint8_t* a =
        src0 == nullptr ? nullptr : instruction.read(src1 != nullptr ? "src0" : "src", *src0, bytes).grain(bits).start;
    const uint8_t* b = src1 == nullptr ? nullptr : instruction.read("src1", *src1, bytes).grain(bits).start;
    instruction.issue([&] {
        const Loop loop = findLoop(operation.op, type);
        if (loop != nullptr && (b != nullptr || !hasTwoSources(operation.op))) return loop(to, a, b, count);
        const Computation compute(operation, scalar, registers);
        if (!compute.exists()) unsupportedTypes(call, type);
        compute(to, a, b, count);
    });
}

void ascsim_vector_copy(Call call, Type type, const Operands& operands, const Sweep& sweep) {
    VectorRegisters& registers = core(call).vector;
    if (!registers.counterMode) return lower(call, {VectorOp::Move, type, type}, operands, sweep);

    const uint32_t size = movedBytes(call, type);
    const Lanes row = Lanes::of(call, sweep, lanesPerRepeat(8 * size));
    const uint64_t rows = narrowed(call, "repeatTime", sweep.repeats, maxRepeats), rowBytes = row.count() * size;
    requireRange(call, "mask", rows * row.count(), 0, maxWideRepeats * row.perRepeat, Outcome::Exception);
    const Layout dst(call, "dst", operands.dst, 8 * size, row.perRepeat, sweep.form);
    const Layout src(call, "src", operands.src0, 8 * size, row.perRepeat, sweep.form);
    const uint64_t piece = dst.blocksAdjoin() && src.blocksAdjoin() ? rowBytes : blockBytes;
    const auto forEachPiece = [&](auto visit) {
        for (uint64_t repeat = 0; repeat < rows; ++repeat) {
            for (uint64_t done = 0; done < rowBytes; done += piece) {
                visit(dst.offset(repeat, done / size), src.offset(repeat, done / size),
                      std::min(piece, rowBytes - done));
            }
        }
    };
    Instruction instruction(call, Op::MoveRows, Pipe::V, type);
    instruction.work = rows * row.repeats;
    Operand& to = instruction.write("dst", *dst.tensor);
    Operand& from = instruction.read("src", *src.tensor);
    forEachPiece([&](int64_t written, int64_t read, uint64_t bytes) {
        to.add(written, bytes);
        from.add(read, bytes);
    });
    instruction.issue([&] {
        forEachPiece([&](int64_t written, int64_t read, uint64_t bytes) {
            std::memmove(to.start + written, from.start + read, bytes);
        });
    });
}

void ascsim_vector_index(Call call, Type type, const Strided& operand, uint64_t first, const Sweep& sweep) {
    const uint32_t size = movedBytes(call, type);
    const Lanes lanes = Lanes::of(call, sweep, lanesPerRepeat(8 * size));
    Layout dst(call, "dst", operand, 8 * size, lanes.perRepeat, sweep.form);
    Instruction instruction(call, Op::Indices, Pipe::V, type);
    instruction.scalar = first;
    instruction.work = lanes.repeats;
    dst.declare(instruction, Access::Write, lanes);
    instruction.issue([&] {
        if (!isFloating(type) && !isInteger(type)) unsupportedTypes(call, type);
        Repeat result;
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            const uint64_t base = repeat * lanes.perRepeat;
            if (isFloating(type)) {
                float start, values[maxLanes];
                toFloats(&start, type, &first, 1);
                for (uint32_t lane = 0; lane < lanes.perRepeat; ++lane)
                    values[lane] = start + static_cast<float>(base + lane);
                fromFloats(type, &result, values, lanes.perRepeat, {});
            } else {
                for (uint32_t lane = 0; lane < lanes.perRepeat; ++lane) {
                    const uint64_t value = first + base + lane;
                    std::memcpy(result.bytes + lane * size, &value, size);
                }
            }
            dst.store(repeat, lanes.at(repeat), &result);
        }
    });
}
