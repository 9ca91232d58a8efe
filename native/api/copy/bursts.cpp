// Copies of evenly spaced rows: DataCopy, DataCopyPad and the filling of global memory.
#include <algorithm>

#include "api/copy/mover.h"
#include "api/cube/fractals.h"
#include "api/sync/pipes.h"
#include "ascsim/copy/dimensions.h"
#include "ascsim/cube/abi.h"
#include "machine/constraint.h"

using namespace ascsim;
using namespace ascsim::copy;

namespace {

constexpr int64_t maxBursts = 4095;
constexpr int64_t maxPaddedBytes = 2097151;
constexpr uint8_t junkByte = 0xA5;

struct Rows {
    uint64_t count, bytes;
    int64_t toStride, fromStride;
};

// Keeps the bits that the instruction has room for. `maximum` is one less than a power of two.
int64_t field(Call call, const char* name, int64_t value, int64_t maximum) {
    requireRange(call, name, value, 0, maximum);
    return value & maximum;
}

// One burst has no gaps, so theirs may be anything.
Bursts encoded(Call call, const Bursts& given, int64_t maxLength, int64_t maxGap) {
    const int64_t count = field(call, "blockCount", given.count, maxBursts);
    const int64_t length = field(call, "blockLen", given.length, maxLength);
    if (count <= 1) return {count, length, 0, 0};
    // The 950's strides are wide, and run from start to start, so a gap may be negative.
    if (maxGap == UINT32_MAX && chip().hasRegisters)
        return {count, length, given.sourceGap, given.destinationGap, given.isCompact};
    return {count, length, field(call, "srcStride", given.sourceGap, maxGap),
            field(call, "dstStride", given.destinationGap, maxGap)};
}

bool isTable(const Tensor& tensor) { return tensor.memory == Memory::Bias || tensor.memory == Memory::Fixpipe; }

// Within UB, a copy to a higher address overwrites its own source before reading it.
void checkWithinUb(Call call, const uint8_t* to, const uint8_t* from, uint64_t bytes) {
    if (to > from && to < from + bytes) {
        Finding(call, "operand-overlap/copy", Outcome::WrongData).fact("distance", to - from).report();
    }
}

inline void alignGlobalSide(Operand& to, Operand& from, uint16_t unit) {
    if (to.memory == Memory::GM) to.aligned(unit);
    if (from.memory == Memory::GM) from.aligned(unit);
}

void copyRows(Call call, Type type, const Tensor& dst, const Tensor& src, Rows rows, uint16_t globalAlignment,
              uint8_t subBlock = 0) {
    const Pipe pipe = pipeOf(call, dst.memory, src.memory);
    if (rows.count == 0 || rows.bytes == 0) return;
    const Mover mover(call, type, dst);
    Instruction copy(call, Op::Copy, pipe, type);
    copy.work = rows.count;
    copy.subBlock = subBlock;
    if (rows.toStride == rows.fromStride && rows.toStride == static_cast<int64_t>(rows.bytes)) {
        rows = {1, rows.count * rows.bytes, 0, 0};
    }
    Operand& to = copy.use("dst", dst, mover.access(), rows.bytes).strided(rows.count, rows.toStride);
    Operand& from = copy.read("src", src, rows.bytes).strided(rows.count, rows.fromStride);
    alignGlobalSide(to, from, globalAlignment);
    copy.issue([&] {
        if (pipe == Pipe::V) checkWithinUb(call, to.start, from.start, rows.bytes);
        for (uint64_t row = 0; row < rows.count; ++row) {
            mover.move(to.start + row * rows.toStride, from.start + row * rows.fromStride, rows.bytes);
        }
    });
}

[[gnu::cold]] void reportTruncation(Call call, Type type, uint64_t bytes) {
    Finding finding(call, "truncated-copy/count", Outcome::WrongData);
    finding.fact("bytes", bytes).fact("copied", bytes / blockBytes * blockBytes).fact("lost", bytes % blockBytes);
    finding.fact("type", type).fact("multiple", blockBytes * 8 / widthInBits(type)).report();
}

// What goes around the rows of a padded load.
struct Filler {
    enum class Source { FirstElement, Value, Junk } source;
    uint64_t bits;

    void write(uint8_t* to, uint64_t bytes, const uint8_t* row, uint32_t width) const {
        if (source == Source::Junk) {
            std::memset(to, junkByte, bytes);
        } else {
            fillWith(to, bytes, source == Source::Value ? static_cast<const void*>(&bits) : row, width);
        }
    }
};

Filler fillerOf(Call call, Type type, const Padding& padding) {
    if (padding.left == 0 && padding.right == 0) return {Filler::Source::FirstElement, 0};
    const CopyRegisters& state = registers(call);
    if (!padding.hasValue && !state.hasPadValue) return {Filler::Source::Junk, 0};
    const uint64_t bits = padding.hasValue ? padding.bits : state.padBits;
    if (widthInBits(type) == 64 && bits != 0) {
        Finding(call, "invalid-argument/wide-padding", Outcome::WrongData).fact("type", type).report();
    }
    return {Filler::Source::Value, bits};
}

Tensor advanced(Tensor tensor, uint64_t bytes) {
    advance(tensor, static_cast<int64_t>(bytes));
    return tensor;
}

void loadPadded(Call call, Type type, const Tensor& dst, const Tensor& src, const Bursts& bursts,
                const Padding& padding) {
    const uint32_t width = elementBytes(type);
    requireRange(call, "leftPadding", padding.left, 0, blockBytes / width);
    requireRange(call, "rightPadding", padding.right, 0, blockBytes / width);
    const uint64_t length = bursts.length, left = static_cast<uint8_t>(padding.left) * width;
    const uint64_t rowBytes = roundUp(left + length + static_cast<uint8_t>(padding.right) * width, blockBytes);
    const uint64_t right = rowBytes - left - length;
    const int64_t toStride = rowBytes + bursts.destinationGap * blockBytes, fromStride = length + bursts.sourceGap;
    if (rowBytes == length) {
        return copyRows(call, type, dst, src, {static_cast<uint64_t>(bursts.count), length, toStride, fromStride}, 1);
    }

    const Filler filler = fillerOf(call, type, padding);
    const Content content = filler.source == Filler::Source::Junk ? Content::Junk : Content::Separate;
    const Tensor data = advanced(dst, left), tail = advanced(dst, left + length);
    Instruction copy(call, Op::Copy, Pipe::MTE2, type);
    copy.work = bursts.count;
    if (left != 0) copy.write("dst", dst, left).strided(bursts.count, toStride).holds(content);
    Operand& to = copy.write("dst", data, length).strided(bursts.count, toStride).aligned(left == 0 ? blockBytes : 1);
    if (right != 0) copy.write("dst", tail, right).strided(bursts.count, toStride).holds(content).aligned(1);
    Operand& from = copy.read("src", src, length).strided(bursts.count, fromStride);
    copy.issue([&] {
        for (int64_t index = 0; index < bursts.count; ++index) {
            uint8_t* row = to.start + index * toStride;
            std::memmove(row, from.start + index * fromStride, length);
            filler.write(row - left, left, row, width);
            filler.write(row + length, right, row, width);
        }
    });
}

void loadCompactly(Call call, Type type, const Tensor& dst, const Tensor& src, const Bursts& bursts) {
    const uint64_t length = bursts.length, bytes = bursts.count * length, rest = -bytes % blockBytes;
    const int64_t fromStride = bursts.length + bursts.sourceGap;
    const Tensor tail = advanced(dst, bytes);
    Instruction copy(call, Op::Copy, Pipe::MTE2, type);
    copy.work = bursts.count;
    Operand& to = copy.write("dst", dst, bytes);
    if (rest != 0) copy.write("dst", tail, rest).holds(Content::Junk).aligned(1);
    Operand& from = copy.read("src", src, length).strided(bursts.count, fromStride);
    copy.issue([&] {
        for (int64_t row = 0; row < bursts.count; ++row)
            std::memmove(to.start + row * length, from.start + row * fromStride, length);
        std::memset(to.start + bytes, junkByte, rest);
    });
}

// Calls copy(dst, src) for each pass of the loop mode. False if that is off.
template <typename Copy>
bool copyInLoops(Call call, Pipe pipe, const Tensor& dst, const Tensor& src, Copy copy) {
    CopyLoops& own = pipe == Pipe::MTE2 ? registers(call).loadLoops : registers(call).storeLoops;
    if (own.setBy.site == nullptr || pipe == Pipe::V || dst.memory > Memory::UB) return false;
    const CopyLoops loops = std::exchange(own, {});
    for (int64_t outer = 0; outer < loops.counts[1]; ++outer) {
        for (int64_t inner = 0; inner < loops.counts[0]; ++inner) {
            copy(advanced(dst, inner * loops.destinationStrides[0] + outer * loops.destinationStrides[1]),
                 advanced(src, inner * loops.sourceStrides[0] + outer * loops.sourceStrides[1]));
        }
    }
    own = loops;
    return true;
}

// A fill of global memory writes its value to one piece of UB, and copies it out from there.
struct LastFill {
    Call call{};
    uint64_t pattern = 0;
    uint32_t clock = 0;  // Of MTE3.
};

void stageFill(Call call, uint64_t bits, uint32_t width) {
    Core& current = core();
    LastFill own{call, 0, current.order.now(Pipe::MTE3)};
    fillWith(reinterpret_cast<uint8_t*>(&own.pattern), sizeof own.pattern, &bits, width);
    const LastFill last = std::exchange(current.parts.get<LastFill>(), own);
    if (last.pattern == own.pattern || current.order.before(Pipe::V)[Pipe::MTE3] >= last.clock) return;
    Finding(call, "pipe-race/two-fills", Outcome::WrongData).related("other", last.call).report();
}

}  // namespace

void ascsim_bursts_wrap(Call call, const Bursts* given, int64_t limit) {
    requireRange(call, "blockCount", given->count, 0, maxBursts);
    if (given->count == 0) return;
    requireRange(call, "blockLen", given->length, 0, limit);
    if (given->count == 1 || given->length == 0) return;
    requireRange(call, "srcStride", given->sourceGap, 0, limit);
    requireRange(call, "dstStride", given->destinationGap, 0, limit);
}

void ascsim_copy(Call call, Type type, const Tensor* dst, const Tensor* src, uint64_t bytes) {
    if (isTable(*dst)) {
        const uint64_t unit = cube::tableUnit(dst->memory);
        const Bursts bursts{1, static_cast<int64_t>(roundUp(bytes, unit) / unit), 0, 0};
        return ascsim_load_table(call, type, dst, type, src, &bursts);
    }
    const Pipe pipe = pipeOf(call, dst->memory, src->memory);
    if (copyInLoops(call, pipe, *dst, *src,
                    [&](Tensor to, Tensor from) { ascsim_copy(call, type, &to, &from, bytes); }))
        return;
    if (bytes % blockBytes != 0) {
        reportTruncation(call, type, bytes);
        bytes -= bytes % blockBytes;
    }
    if (bytes == 0) return;
    const Mover mover(call, type, *dst);
    Instruction copy(call, Op::Copy, pipe, type);
    copy.work = 1;
    Operand& to = copy.use("dst", *dst, mover.access(), bytes);
    Operand& from = copy.read("src", *src, bytes);
    alignGlobalSide(to, from, elementBytes(type));
    copy.issue([&] {
        if (pipe == Pipe::V) checkWithinUb(call, to.start, from.start, bytes);
        mover.move(to.start, from.start, bytes);
    });
}

void ascsim_copy_blocks(Call call, Type type, const Tensor* dst, const Tensor* src, const Bursts* given) {
    const Bursts bursts = encoded(call, *given, UINT16_MAX, UINT16_MAX);
    if (isTable(*dst)) return ascsim_load_table(call, type, dst, type, src, &bursts);
    const auto again = [&](Tensor to, Tensor from) { ascsim_copy_blocks(call, type, &to, &from, given); };
    if (copyInLoops(call, pipeOf(call, dst->memory, src->memory), *dst, *src, again)) return;
    const Rows rows{static_cast<uint64_t>(bursts.count), static_cast<uint64_t>(bursts.length) * blockBytes,
                    (bursts.length + bursts.destinationGap) * blockBytes,
                    (bursts.length + bursts.sourceGap) * blockBytes};
    copyRows(call, type, *dst, *src, rows, elementBytes(type));
}

void ascsim_copy_l1_to_ub(Call call, Type type, const Tensor* dst, const Tensor* src, const Bursts& given,
                          uint8_t subBlock) {
    const Bursts bursts = encoded(call, given, UINT16_MAX, UINT16_MAX);
    const Rows rows{static_cast<uint64_t>(bursts.count), static_cast<uint64_t>(bursts.length) * blockBytes,
                    (bursts.length + bursts.destinationGap) * blockBytes,
                    (bursts.length + bursts.sourceGap) * blockBytes};
    copyRows(call, type, *dst, *src, rows, 1, subBlock);
}

void ascsim_copy_padded(Call call, Type type, const Tensor* dst, const Tensor* src, const Bursts* given,
                        const Padding* padding) {
    const Pipe pipe = pipeOf(call, dst->memory, src->memory);
    const Bursts bursts = encoded(call, *given, maxPaddedBytes, UINT32_MAX);
    if (bursts.count == 0 || bursts.length == 0) return;
    requireWholeElements(call, type, bursts.length);
    const auto again = [&](Tensor to, Tensor from) { ascsim_copy_padded(call, type, &to, &from, given, padding); };
    if (copyInLoops(call, pipe, *dst, *src, again)) return;
    if (pipe == Pipe::MTE2)
        return bursts.isCompact ? loadCompactly(call, type, *dst, *src, bursts)
                                : loadPadded(call, type, *dst, *src, bursts, *padding);
    const int64_t fromStride =
        bursts.isCompact ? bursts.length : roundUp(bursts.length, blockBytes) + bursts.sourceGap * blockBytes;
    const Rows rows{static_cast<uint64_t>(bursts.count), static_cast<uint64_t>(bursts.length),
                    bursts.length + bursts.destinationGap, fromStride};
    copyRows(call, type, *dst, *src, rows, 1);
}

void ascsim_set_copy_loops(Call call, AscendC::DataCopyMVType way, const AscendC::LoopModeParams* given) {
    CopyRegisters& state = enterIfSupported(call).copy;
    CopyLoops& loops = way == AscendC::DataCopyMVType::OUT_TO_UB ? state.loadLoops : state.storeLoops;
    if (given == nullptr) return void(loops = {});
    loops = {call,
             {field(call, "loop1Size", given->loop1Size, maxPaddedBytes),
              field(call, "loop2Size", given->loop2Size, maxPaddedBytes)},
             {int64_t(given->loop1SrcStride), int64_t(given->loop2SrcStride)},
             {int64_t(given->loop1DstStride), int64_t(given->loop2DstStride)}};
}

void ascsim_fill_global(Call call, Type type, const Tensor* dst, uint64_t count, uint64_t bits, bool waits) {
    if (type == Type::Other) unsupported(call, std::string(call.api) + " of a user's type");
    // The values pass through UB, so a cube core leaves the call out.
    if (count == 0 || core(call).isCube) return;
    const uint32_t width = elementBytes(type);
    // Any count beyond this is out of bounds too, and would overflow.
    const uint64_t bytes = std::min(count, uint64_t{1} << 56) * width;
    const Mover mover(call, type, *dst);
    if (waits)
        checkConstraints(call, constraints::FillGlobal{
                                   .bytesOfBuffers = static_cast<int64_t>(core().buffers.used[indexOf(Memory::UB)])});
    stageFill(call, bits, width);
    Instruction fill(call, Op::Fill, Pipe::MTE3, type);
    fill.work = 1;
    fill.scalar = bits;
    Operand& to = fill.use("gmWorkspaceAddr", *dst, mover.access(), bytes).holds(Content::Separate);
    fill.issue([&] {
        uint8_t pattern[4096];
        fillWith(pattern, sizeof pattern, &bits, width);
        for (uint64_t done = 0; done < bytes; done += sizeof pattern) {
            mover.move(to.start + done, pattern, std::min<uint64_t>(sizeof pattern, bytes - done));
        }
    });
    if (!waits) return;
    pipeBarrier(call, Pipe::MTE3);
    if (chip().fillStallsScalar) orderPipes(call, Pipe::MTE3, Pipe::S);
}
