// Lowers Transpose and TransDataTo5HD.
#include <array>

#include "api/vector/moves.h"
#include "api/vector/overlap.h"
#include "ascsim/vector/transpose.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

namespace {

using AscendC::TransDataTo5HDParams;
using AscendC::TransposeType;

constexpr uint32_t listLength = AscendC::NCHW_CONV_ADDR_LIST_SIZE;

struct Matrices {
    uint64_t count, rows, columns;
};

void transposeMatrices(Call call, Type type, const Tensor& dst, const Tensor& src, const Matrices& shape,
                       const Tensor* work, uint64_t workBytes) {
    const uint32_t size = movedBytes(call, type);
    const uint64_t matrixBytes = shape.rows * shape.columns * size, bytes = shape.count * matrixBytes;
    Instruction instruction(call, Op::Transpose, Pipe::V, type);
    instruction.work = (bytes + 2 * repeatBytes - 1) / (2 * repeatBytes);
    if (work != nullptr && bytes != 0) instruction.write("sharedTmpBuffer", *work, workBytes).holds(Content::Junk);
    Operand& to = instruction.write("dst", dst, bytes);
    Operand& from = instruction.read("src", src, bytes);
    const auto forEachMove = [&](auto move) {
        for (uint64_t matrix = 0; matrix < bytes; matrix += matrixBytes) {
            for (uint64_t row = 0; row < shape.rows; ++row) {
                for (uint64_t column = 0; column < shape.columns; ++column) {
                    move(to.start + matrix + (column * shape.rows + row) * size,
                         from.start + matrix + (row * shape.columns + column) * size, size);
                }
            }
        }
    };
    issueMoves(instruction, forEachMove, [&] {
        if (work != nullptr || to.start != from.start) requireDisjoint(call, to, from);
    });
}

// Sixteen blocks, as offsets from the first.
struct BlockList {
    Tensor first;
    std::array<int64_t, listLength> offsets;

    // The blocks may lie in different buffers, which only a bare address can span.
    template <typename TensorAt>
    explicit BlockList(TensorAt tensorAt) : first(tensorAt(0)) {
        for (uint32_t i = 0; i < listLength; ++i) {
            const Tensor tensor = tensorAt(i);
            offsets[i] = static_cast<int32_t>(reinterpret_cast<uintptr_t>(tensor.address) -
                                              reinterpret_cast<uintptr_t>(first.address));
            if (tensor.buffer != first.buffer) first.buffer = first.lease = 0;
        }
    }
};

BlockList addressList(Call call, const void* addresses) {
    uint8_t* ub = core(call).memory(Memory::UB).start;
    return BlockList([&](uint32_t i) {
        const uint64_t address = loadAs<uint64_t>(static_cast<const uint8_t*>(addresses) + i * sizeof(uint64_t));
        Tensor tensor = rawTensor(ub + (address & UINT32_MAX), Memory::UB);
        tensor.raw = false;  // The compiler's synchronisation is told about this call's operands.
        return tensor;
    });
}

void requireAlignedBlocks(Call call, const char* name, const BlockList& list) {
    for (uint32_t i = 0; i < listLength; ++i) {
        if (list.offsets[i] % blockBytes == 0) continue;
        Finding(call, "misaligned/block-list", Outcome::Exception)
            .fact("operand", name)
            .fact("index", i)
            .fact("offset", list.offsets[i])
            .report();
    }
}

void transposeBlocks(Call call, Type type, const BlockList& dst, const BlockList& src,
                     const TransDataTo5HDParams& params, const Tensor* const* tables = nullptr) {
    const uint32_t size = movedBytes(call, type);
    if (size > 4) unsupportedTypes(call, type);
    requireAlignedBlocks(call, "dstList", dst);
    requireAlignedBlocks(call, "srcList", src);
    const int64_t repeats = narrowed(call, "repeatTimes", params.repeatTimes, maxRepeats);
    const int64_t dstStep = narrowed(call, "dstRepStride", params.dstRepStride, UINT16_MAX) * blockBytes;
    const int64_t srcStep = narrowed(call, "srcRepStride", params.srcRepStride, UINT16_MAX) * blockBytes;
    checkConstraints(call, constraints::TransposeLists{.bytesPerElement = size,
                                                       .usesHighHalf = params.dstHighHalf || params.srcHighHalf});
    // A single repeat starts one stride in.
    const int64_t firstRepeat = repeats == 1 ? 1 : 0;
    // Bytes use half of each block.
    const uint32_t used = size == 1 ? blockBytes / 2 : blockBytes;
    const uint32_t dstSkip = size == 1 && params.dstHighHalf ? used : 0,
                   srcSkip = size == 1 && params.srcHighHalf ? used : 0;

    Instruction instruction(call, Op::Transpose, Pipe::V, type);
    instruction.work = repeats;
    Operand& to = instruction.write("dstList", dst.first);
    Operand& from = instruction.read("srcList", src.first);
    for (int i = 0; tables != nullptr && i < 2; ++i)
        instruction.read(i == 0 ? "dst" : "src", *tables[i], listLength * sizeof(uint64_t)).holds(Content::Separate);
    for (int64_t repeat = firstRepeat; repeat < firstRepeat + repeats; ++repeat) {
        for (uint32_t i = 0; i < listLength; ++i) {
            to.add(dst.offsets[i] + repeat * dstStep + dstSkip, used);
            from.add(src.offsets[i] + repeat * srcStep + srcSkip, used);
        }
    }
    const auto forEachMove = [&](auto move) {
        for (int64_t repeat = firstRepeat; repeat < firstRepeat + repeats; ++repeat) {
            for (uint32_t column = 0; column < used / size; ++column) {
                for (uint32_t row = 0; row < listLength; ++row) {
                    const uint32_t place = (column * listLength + row) * size;
                    move(to.start + dst.offsets[place / used] + repeat * dstStep + dstSkip + place % used,
                         from.start + src.offsets[row] + repeat * srcStep + srcSkip + column * size, size);
                }
            }
        }
    };
    issueMoves(instruction, forEachMove, [] {});
}

}  // namespace

}  // namespace ascsim::vector

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_transpose(Call call, Type type, const Tensor* dst, const Tensor* src, const Tensor* work,
                      const AscendC::TransposeParamsExt& params) {
    const TransposeType kind = params.transposeType;
    if (kind == TransposeType::TRANSPOSE_TYPE_NONE) return;
    if (kind == TransposeType::TRANSPOSE_ND2ND_B16) {
        if (widthInBits(type) != 16)
            Finding(call, "not-on-device/transpose-type", Outcome::WrongData).fact("type", type).report();
        if (work != nullptr)
            checkConstraints(call, constraints::TransposeBlock{.hSize = params.hSize, .wSize = params.wSize});
        return transposeMatrices(call, type, *dst, *src, {1, 16, 16}, nullptr, 0);
    }
    if (!requireRange(call, "transposeType", indexOf(kind), indexOf(TransposeType::TRANSPOSE_ND2ND_B16),
                      indexOf(TransposeType::TRANSPOSE_NHWC2NCHW)))
        return;

    const uint64_t n = narrowed(call, "nSize", params.nSize, UINT16_MAX),
                   c = narrowed(call, "cSize", params.cSize, 4095);
    const uint64_t plane = narrowed(call, "hSize * wSize", int64_t{params.hSize} * params.wSize, 4095),
                   size = movedBytes(call, type);
    if (plane * size % blockBytes != 0)
        Finding(call, "misaligned/transpose-plane", Outcome::WrongData).fact("bytes", plane * size).report();
    const uint64_t tileBytes = (size == 1 ? 32 : 16) * blockBytes;
    if (kind == TransposeType::TRANSPOSE_NCHW2NHWC) {
        transposeMatrices(call, type, *dst, *src, {n, c, plane}, work, (c + 2) * tileBytes);
    } else {
        transposeMatrices(call, type, *dst, *src, {n, plane, c}, work, (2 * c + 1) * tileBytes);
    }
}

void ascsim_transpose_tensors(Call call, Type type, const Tensor* dst, const Tensor* src, size_t spacing,
                              const TransDataTo5HDParams& params) {
    const auto listOf = [&](const Tensor* first) {
        return BlockList(
            [&](uint32_t i) { return loadAs<Tensor>(reinterpret_cast<const uint8_t*>(first) + i * spacing); });
    };
    transposeBlocks(call, type, listOf(dst), listOf(src), params);
}

void ascsim_transpose_addresses(Call call, Type type, const uint64_t* dst, const uint64_t* src,
                                const TransDataTo5HDParams& params) {
    transposeBlocks(call, type, addressList(call, dst), addressList(call, src), params);
}

void ascsim_transpose_tables(Call call, Type type, const Tensor* dst, const Tensor* src,
                             const TransDataTo5HDParams& params) {
    constexpr uint64_t bytes = listLength * sizeof(uint64_t);
    const Tensor* tables[] = {dst, src};
    transposeBlocks(call, type, addressList(call, peek(call, "dst", *dst, bytes)),
                    addressList(call, peek(call, "src", *src, bytes)), params, tables);
}
