// Copies from the ND format to NZ: each 32 bytes of a row go to another band.
#include "api/copy/to_nz.h"

#include <algorithm>

#include "api/copy/mover.h"
#include "ascsim/copy/copy.h"
#include "machine/constraint.h"

using namespace ascsim;
using namespace ascsim::copy;

void copy::copyToBands(Call call, Type type, const Tensor& dst, const Tensor& src, const Banding& b,
                       const char* sourceName) {
    const int64_t bands = roundUp(b.rowBytes, blockBytes) / blockBytes,
                  total = b.matrices * b.rows * bands * blockBytes;
    const bool fits = static_cast<uint64_t>(total) <= chip().memoryBytes[indexOf(dst.memory)];
    if (b.matrices > 1 && b.toMatrix % blockBytes != 0) {
        Finding(call, "misaligned/piece", Outcome::Exception).fact("offset", b.toMatrix).stop();
    }
    Instruction copy(call, Op::CopyToNz, pipeOf(call, dst.memory, src.memory), type);
    copy.work = b.matrices * b.rows;
    Operand& to = copy.write("dst", dst, fits ? 0 : total);
    const bool isStrided = fits && b.matrices == 1 && b.rows > 1 && b.fromRow > b.rowBytes;
    Operand& from =
        isStrided ? copy.read(sourceName, src, b.rowBytes).strided(b.rows, b.fromRow) : copy.read(sourceName, src);
    const bool isDense = b.toRow == blockBytes;
    for (int64_t matrix = 0; fits && matrix < b.matrices; ++matrix) {
        for (int64_t row = 0; row < b.rows && !isStrided; ++row)
            from.add(matrix * b.fromMatrix + row * b.fromRow, b.rowBytes);
        for (int64_t band = 0; band < bands; ++band) {
            const int64_t first = matrix * b.toMatrix + band * b.toBand;
            for (int64_t row = 0; row < (isDense ? 1 : b.rows); ++row)
                to.add(first + row * b.toRow, (isDense ? b.rows : 1) * blockBytes);
        }
    }
    constexpr int64_t rowsAhead = 6;
    const auto forEachPiece = [&](auto&& visit) {
        for (int64_t matrix = 0; matrix < b.matrices; ++matrix) {
            for (int64_t row = 0; row < b.rows; ++row) {
                uint8_t* out = to.start + matrix * b.toMatrix + row * b.toRow;
                const uint8_t* in = from.start + matrix * b.fromMatrix + row * b.fromRow;
                // The host's processor foresees no row that lies in another page.
                for (int64_t byte = 0; byte < b.rowBytes; byte += cacheLineBytes)
                    __builtin_prefetch(in + rowsAhead * b.fromRow + byte);
                for (int64_t left = b.rowBytes; left > 0; left -= blockBytes, in += blockBytes, out += b.toBand) {
                    visit(out, in, std::min<int64_t>(left, blockBytes));
                }
            }
        }
    };
    copy.issue(
        [&] {
            forEachPiece([](uint8_t* out, const uint8_t* in, int64_t bytes) {
                if (bytes == blockBytes) {
                    std::memcpy(out, in, blockBytes);
                } else {
                    std::memset(out, 0, blockBytes);
                    std::memcpy(out, in, bytes);
                }
            });
        },
        [&](Link link) {
            forEachPiece([&](const uint8_t* out, const uint8_t* in, int64_t bytes) { link(out, bytes, in, bytes); });
        });
}

namespace {

void copyWithPitch(Call call, Type type, const Tensor& dst, const Tensor& src, const AscendC::WideNd2NzParams& p,
                   int64_t pitch) {
    if (dst.memory == src.memory) unsupported(call, std::string(call.api) + " to NZ within " + nameOf(dst.memory));
    const int64_t width = elementBytes(type), rowBytes = p.dValue * width;
    if (p.ndNum == 0 || p.nValue == 0 || p.dValue == 0)
        return checkConstraints(call,
                                constraints::EmptyCopy{.isFromUbToL1 = src.memory == Memory::UB, .isToFixpipe = false});
    if (!requireRange(call, "ndNum", p.ndNum, 0, 4095) || !requireRange(call, "nValue", p.nValue, 0, 16384)) return;
    // A stride that is never taken may be anything.
    if (p.nValue > 1) requireRange(call, "dstNzNStride", p.dstNzNStride, 1, 16384);
    if (rowBytes > blockBytes) requireRange(call, "dstNzC0Stride", p.dstNzC0Stride, 1, 16384);
    checkConstraints(call, constraints::CopyToNz{.ndNum = p.ndNum,
                                                 .nValue = p.nValue,
                                                 .srcDValue = p.srcDValue,
                                                 .dstNzC0Stride = p.dstNzC0Stride,
                                                 .dstNzNStride = p.dstNzNStride,
                                                 .dstNzMatrixStride = p.dstNzMatrixStride,
                                                 .blocksPerRow = divideUp(rowBytes, blockBytes),
                                                 .blocksBetweenMatrices = p.dstNzMatrixStride * width / blockBytes,
                                                 .isFromUb = src.memory == Memory::UB,
                                                 .isToL1 = dst.memory == Memory::L1});
    copyToBands(call, type, dst, src,
                {p.ndNum, p.nValue, rowBytes, p.srcNdMatrixStride * width, pitch, p.dstNzMatrixStride * width,
                 int64_t{p.dstNzC0Stride} * blockBytes, int64_t{p.dstNzNStride} * blockBytes});
}

}  // namespace

void ascsim_copy_to_nz(Call call, Type type, const Tensor* dst, const Tensor* src,
                       const AscendC::WideNd2NzParams& params) {
    copyWithPitch(call, type, *dst, *src, params, params.srcDValue * elementBytes(type));
}

// The device stores the bursts in global memory, and loads the matrix from there.
void ascsim_copy_padded_to_nz(Call call, Type type, const Tensor* dst, const Tensor* src, const Bursts* bursts,
                              const AscendC::WideNd2NzParams& params) {
    requireWholeElements(call, type, bursts->length);
    if (bursts->count == 0 || bursts->length == 0)
        return checkConstraints(call, constraints::EmptyCopy{.isFromUbToL1 = true, .isToFixpipe = false});
    const int64_t storedPitch = bursts->length + bursts->destinationGap,
                  rowPitch = params.srcDValue * elementBytes(type);
    const int64_t pitch = roundUp(bursts->length, blockBytes) + bursts->sourceGap * blockBytes;
    if (bursts->count == 1 || storedPitch == pitch) return copyWithPitch(call, type, *dst, *src, params, rowPitch);
    if (storedPitch != rowPitch) unsupported(call, "DataCopyPad from UB to L1 whose bursts are not the matrix's rows");
    copyWithPitch(call, type, *dst, *src, params, pitch);
}

void ascsim_copy_columns_to_nz(Call call, Type type, const Tensor* dst, const Tensor* src,
                               const AscendC::WideNd2NzParams& p) {
    if (p.ndNum == 0 || p.nValue == 0 || p.dValue == 0) return;
    if (!requireRange(call, "dnNum", p.ndNum, 0, 4095) || !requireRange(call, "nValue", p.nValue, 0, 16384)) return;
    const int64_t width = elementBytes(type), c0 = blockBytes / width, bands = divideUp(p.dValue, c0);
    const int64_t total = p.ndNum * p.nValue * bands * blockBytes;
    const bool fits = static_cast<uint64_t>(total) <= chip().memoryBytes[indexOf(dst->memory)];
    const auto placeOf = [&](int64_t matrix, int64_t row, int64_t band) {
        return matrix * p.dstNzMatrixStride * width + (band * p.dstNzC0Stride + row * p.dstNzNStride) * blockBytes;
    };
    const auto columnAt = [&](int64_t matrix, int64_t column) {
        return (matrix * p.srcNdMatrixStride + column * p.srcDValue) * width;
    };
    Instruction copy(call, Op::CopyToNz, pipeOf(call, dst->memory, src->memory), type);
    copy.work = p.ndNum * p.dValue;
    Operand& to = copy.write("dst", *dst, fits ? 0 : total);
    Operand& from = copy.read("src", *src);
    for (int64_t matrix = 0; fits && matrix < p.ndNum; ++matrix) {
        for (int64_t column = 0; column < p.dValue; ++column) from.add(columnAt(matrix, column), p.nValue * width);
        for (int64_t i = 0; i < bands * p.nValue; ++i) to.add(placeOf(matrix, i % p.nValue, i / p.nValue), blockBytes);
    }
    const auto forEachElement = [&](auto&& visit) {
        for (int64_t matrix = 0; matrix < p.ndNum; ++matrix) {
            for (int64_t column = 0; column < p.dValue; ++column) {
                uint8_t* out = to.start + placeOf(matrix, 0, column / c0) + column % c0 * width;
                const uint8_t* in = from.start + columnAt(matrix, column);
                for (int64_t row = 0; row < p.nValue; ++row)
                    visit(out + row * p.dstNzNStride * blockBytes, in + row * width);
            }
        }
    };
    copy.issue(
        [&] {
            to.forEachRun([](uint8_t* run, uint64_t bytes) { std::memset(run, 0, bytes); });
            forEachElement([&](uint8_t* out, const uint8_t* in) { std::memcpy(out, in, width); });
        },
        [&](Link link) {
            forEachElement([&](const uint8_t* out, const uint8_t* in) { link(out, width, in, width); });
        });
}
