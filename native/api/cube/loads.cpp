// Loads of whole fractals, plain and transposed, and the filling of the cube's memories.
#include <cstring>

#include "api/copy/mover.h"
#include "api/cube/fractals.h"
#include "api/vector/convert.h"
#include "machine/constraint.h"

using namespace ascsim;
using namespace ascsim::cube;

namespace {

constexpr int64_t indexFractalBytes = fractalBytes / 4;

uint16_t alignmentIn(Memory memory) {
    return memory == Memory::GM ? 1 : memory == Memory::L1 ? blockBytes : fractalBytes;
}

Tensor advanced(Tensor tensor, int64_t bytes) {
    tensor.address = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(tensor.address) + bytes);
    return tensor;
}

// A table is copied in units larger than those that its buffers are rounded up to, and the excess is never used.
uint64_t withinTensor(const Tensor& tensor, uint64_t bytes, uint64_t unit) {
    return tensor.bytes != 0 && tensor.bytes < bytes && bytes - tensor.bytes < unit ? tensor.bytes : bytes;
}

}  // namespace

void ascsim_load_2d(Call call, Type type, const Tensor* dst, const Tensor* src,
                    const AscendC::LoadData2DParams* params) {
    const AscendC::LoadData2DParams& p = *params;
    if (!hasCube(call) || p.repeatTimes == 0) return;
    const bool isFromGlobal = src->memory == Memory::GM;
    requireIn(call, "src", *src, {Memory::L1, Memory::GM});
    if (isFromGlobal && chip().coresShareMemories) requireIn(call, "dst", *dst, {Memory::L1});
    if (!isFromGlobal || dst->memory != Memory::L1) requireIn(call, "dst", *dst, {Memory::L0A, Memory::L0B});
    checkConstraints(call, constraints::LoadFractals{.ifTranspose = p.ifTranspose, .isFromGlobal = isFromGlobal});
    const bool transposes = p.ifTranspose && !isFromGlobal;
    if (transposes && widthInBits(type) != 16)
        refuseTypes(call, type, Type::None, "16-bit types with ifTranspose; LoadDataWithTranspose takes the others");

    const Tensor first = advanced(*src, p.startIndex * fractalBytes);
    Instruction load(call, Op::LoadMatrix, isFromGlobal ? Pipe::MTE2 : Pipe::MTE1, type);
    load.work = p.repeatTimes;
    Operand& to = load.write("dst", *dst, fractalBytes).strided(p.repeatTimes, (p.dstGap + 1) * fractalBytes);
    Operand& from = load.read("src", first, fractalBytes)
                        .strided(p.repeatTimes, p.srcStride * (p.addrMode == 0 ? fractalBytes : -fractalBytes));
    to.aligned(alignmentIn(dst->memory));
    const auto forEachFractal = [&](auto&& visit) {
        for (int64_t i = 0; i < p.repeatTimes; ++i) visit(to.start + i * to.stride, from.start + i * from.stride);
    };
    if (!transposes) {
        return load.issue(
            [&] { forEachFractal([](uint8_t* out, const uint8_t* in) { std::memcpy(out, in, fractalBytes); }); });
    }
    load.issue([&] { forEachFractal([](uint8_t* out, const uint8_t* in) { transposeSquare(out, in, 16); }); },
               [&](Link link) {
                   forEachFractal([&](const uint8_t* out, const uint8_t* in) {
                       linkSquare(
                           link, from, 16, [&](int64_t row) { return in + row * rowBytes; },
                           [&](int64_t row) { return out + row * rowBytes; });
                   });
               });
}

void ascsim_load_transposed(Call call, Type type, const Tensor* dst, const Tensor* src,
                            const AscendC::LoadData2dTransposeParams* params) {
    const AscendC::LoadData2dTransposeParams& p = *params;
    if (!hasCube(call) || p.repeatTimes == 0) return;
    requireIn(call, "src", *src, {Memory::L1});
    requireIn(call, "dst", *dst, {Memory::L0A, Memory::L0B});
    const uint32_t bits = widthInBits(type);
    if (bits == 0 || bits > 32) refuseTypes(call, type, Type::None, "types of 4 to 32 bits");
    if (bits == 4 || chip().cubeHasSmallReals) requireIn(call, "dst", *dst, {Memory::L0B});
    const int64_t side = rowElements(type), fractals = bits == 32 ? 2 : side / fractalRows;
    checkConstraints(call, constraints::LoadTransposed{.repeatTimes = p.repeatTimes,
                                                       .dstGap = p.dstGap,
                                                       .dstFracGap = p.dstFracGap,
                                                       .fractalsPerRepeat = fractals});
    const int64_t blockStride = p.srcStride * fractals * (p.addrMode == 0 ? fractalBytes : -fractalBytes);
    const auto placeOf = [&](int64_t repeat, int64_t fractal) {
        return (repeat * (p.dstGap + 1) + fractal * (p.dstFracGap + 1)) * fractalBytes;
    };

    const Tensor first = advanced(*src, p.startIndex * fractals * fractalBytes);
    Instruction load(call, Op::LoadMatrix, Pipe::MTE1, type);
    load.work = p.repeatTimes * fractals;
    Operand& to = load.write("dst", *dst).aligned(fractalBytes);
    Operand& from = load.read("src", first, fractals * fractalBytes).strided(p.repeatTimes, blockStride);
    for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
        for (int64_t fractal = 0; fractal < fractals; ++fractal) to.add(placeOf(repeat, fractal), fractalBytes);
    }

    // With 32-bit elements, two fractals side by side hold four squares. Otherwise they are stacked into one.
    const auto forEachSquare = [&](auto&& visit) {
        for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
            for (int64_t square = 0; square < (bits == 32 ? 4 : 1); ++square) {
                visit(from.start + repeat * blockStride + square * side * rowBytes, [&](int64_t row) {
                    const int64_t overall = square % 2 * fractalRows + square / 2 * side + row;
                    return to.start + placeOf(repeat, overall / fractalRows) + overall % fractalRows * rowBytes;
                });
            }
        }
    };
    load.issue(
        [&] {
            forEachSquare([&](const uint8_t* in, auto&& rowAt) {
                uint8_t turned[2 * rowBytes * rowBytes];
                transposeSquare(turned, in, bits);
                for (int64_t row = 0; row < side; ++row) std::memcpy(rowAt(row), turned + row * rowBytes, rowBytes);
            });
        },
        [&](Link link) {
            forEachSquare([&](const uint8_t* in, auto&& rowAt) {
                linkSquare(
                    link, from, bits, [&](int64_t row) { return in + row * rowBytes; },
                    [&](int64_t row) -> const uint8_t* { return rowAt(row); });
            });
        });
}

void ascsim_load_sparse(Call call, Type type, const Tensor* dst, const Tensor* src, const Tensor* indices,
                        const AscendC::LoadData2DParams* params) {
    const int64_t count = params->repeatTimes;
    if (!hasCube(call) || count == 0) return;
    if (chip().cubeHasSmallReals) refuseTypes(call, type, Type::None, "no sparse matrices on this chip");
    requireIn(call, "dst", *dst, {Memory::L0B});
    requireIn(call, "src", *src, {Memory::L1});
    requireIn(call, "idx", *indices, {Memory::L1});
    checkConstraints(call, constraints::LoadSparse{.srcStride = count > 1 ? params->srcStride : 0,
                                                   .dstGap = count > 1 ? params->dstGap : 0,
                                                   .ifTranspose = params->ifTranspose});
    const Tensor first = advanced(*src, params->startIndex * fractalBytes);
    const Tensor firstIndex = advanced(*indices, params->startIndex * indexFractalBytes);
    Instruction load(call, Op::LoadMatrix, Pipe::MTE1, type);
    load.work = count;
    Operand& to = load.write("dst", *dst, count * fractalBytes).aligned(fractalBytes);
    Operand& from = load.read("src", first, count * fractalBytes);
    Operand& index = load.read("idx", firstIndex, count * indexFractalBytes).holds(Content::Separate);
    load.issue([&] {
        std::vector<uint8_t>& table = core().cube.sparseIndices;
        table.resize(to.region->paddedBytes / 4);
        std::memcpy(to.start, from.start, to.bytes);
        std::memcpy(&table[to.region->offsetOf(to.start) / 4], index.start, index.bytes);
    });
}

void ascsim_fill_matrix(Call call, Type type, const Tensor* dst, const Bursts* bursts, uint64_t bits) {
    if (!hasCube(call) || bursts->count == 0 || bursts->length == 0) return;
    requireIn(call, "dst", *dst, {Memory::L1, Memory::L0A, Memory::L0B});
    if (chip().cubeHasSmallReals) requireIn(call, "dst", *dst, {Memory::L1});
    if (widthInBits(type) != 16 && widthInBits(type) != 32)
        refuseTypes(call, type, Type::None, "16-bit and 32-bit types");
    requireRange(call, "repeatTimes", bursts->count, 0, INT16_MAX);
    requireRange(call, "blockNum", bursts->length, 0, INT16_MAX);
    if (bursts->count > 1) requireRange(call, "dstGap", bursts->destinationGap, 0, INT16_MAX);
    const int64_t unit = alignmentIn(dst->memory);
    Instruction fill(call, Op::FillMatrix, dst->memory == Memory::L1 ? Pipe::MTE2 : Pipe::MTE1, type);
    fill.work = bursts->count;
    Operand& to = fill.write("dst", *dst, bursts->length * unit).aligned(unit).holds(Content::Separate);
    to.strided(bursts->count, (bursts->length + bursts->destinationGap) * unit);
    fill.issue([&] {
        to.forEachRun([&](uint8_t* run, uint64_t bytes) { copy::fillWith(run, bytes, &bits, widthInBits(type) / 8); });
    });
}

void ascsim_load_table(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* src,
                       const Bursts* bursts) {
    const bool isBias = dst->memory == Memory::Bias;
    if (!isBias && dst->memory != Memory::Fixpipe) unsupported(call, std::string(call.api) + " between element types");
    if (!hasCube(call)) return;
    if (bursts->count == 0 || bursts->length == 0)
        return checkConstraints(call, constraints::EmptyCopy{.isFromUbToL1 = false, .isToFixpipe = !isBias});
    requireIn(call, "src", *src, {Memory::L1});
    // The table holds floats, whatever the tensor's type.
    const bool widens = isBias && vector::isFloating(sourceType) && sourceType != Type::Float;
    if (isBias && sourceType == Type::BFloat16 && !chip().cubeHasSmallReals)
        refuseTypes(call, type, sourceType, "half, float and int32_t for the bias buffer");
    const int64_t unit = tableUnit(dst->memory), wholeUnit = isBias ? 64 : 128, length = bursts->length * unit,
                  scale = widens ? 2 : 1;
    const bool isSingle = bursts->count == 1;
    const uint64_t bytes = isSingle ? std::min(withinTensor(*src, length, wholeUnit),
                                               withinTensor(*dst, length * scale, wholeUnit * scale) / scale)
                                    : length;

    if (!isBias) core().order.link(Pipe::Fix, Pipe::Fix);
    Instruction load(call, Op::LoadTable, isBias ? Pipe::MTE1 : Pipe::Fix, Type::None);
    load.work = bursts->count;
    Operand& to = load.write("dst", *dst, bytes * scale).aligned(unit).grain(8 * scale);
    Operand& from = load.read("src", *src, bytes).strided(bursts->count, length + bursts->sourceGap * blockBytes);
    to.strided(bursts->count, length * scale + bursts->destinationGap * unit);
    load.issue([&] {
        for (int64_t burst = 0; burst < bursts->count; ++burst) {
            uint8_t* out = to.start + burst * to.stride;
            const uint8_t* in = from.start + burst * from.stride;
            if (!widens) {
                std::memcpy(out, in, bytes);
                continue;
            }
            for (uint64_t done = 0; done < bytes / 2; done += vector::chunkElements) {
                vector::toFloats(reinterpret_cast<float*>(out) + done, sourceType, in + done * 2,
                                 std::min<uint64_t>(bytes / 2 - done, vector::chunkElements));
            }
        }
    });
}
