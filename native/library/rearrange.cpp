// Broadcast, padding, transposes and changes of format.
#include "api/vector/convert.h"
#include "api/vector/lanes.h"
#include "library/routine.h"

using namespace ascsim;
using namespace ascsim::library;
using AscendC::DataFormat;
using AscendC::TransposeType;
using Move = Routine::Move;

namespace {

constexpr uint64_t strip = 16;

// A product of sizes that cannot wrap round to one that fits.
template <typename... Sizes>
uint64_t product(Sizes... sizes) {
    return static_cast<uint64_t>(std::min((1.0 * ... * sizes), 0x1p40));
}

// Where an element lies in a batch of matrices.
struct Layout {
    uint64_t rows, columns;
    bool isNz;

    static Layout nz(uint64_t rows, uint64_t columns) { return {roundUp(rows, strip), roundUp(columns, strip), true}; }
    static Layout nd(uint64_t rows, uint64_t columns) { return {rows, roundUp(columns, strip), false}; }

    uint64_t at(uint64_t matrix, uint64_t row, uint64_t column) const {
        return matrix * rows * columns +
               (isNz ? (column / strip * rows + row) * strip + column % strip : row * columns + column);
    }
};

void transposeMatrix(const Request& request, const Tensor* dst, const Tensor* src, uint64_t rows, uint64_t columns) {
    if (!requireMultiple(request.call, "H", rows, strip) || !requireMultiple(request.call, "W", columns, strip)) return;
    Routine routine(request, Op::HighLevelGather);
    const Matrix result = routine.write("dst", dst, line(rows * columns));
    routine.rearrange(result, routine.read("src", src, line(rows * columns)), 1, [&](Move move) {
        for (uint64_t i = 0; i < rows * columns; ++i) move(i % columns * rows + i / columns, i, 1);
    });
}

}  // namespace

void ascsim_broadcast(const Request& request, const Tensor* dst, const Tensor* src, const uint32_t* dstShape,
                      const uint32_t* srcShape, int32_t rank, int32_t axis) {
    const Call call = request.call;
    if (!runsHere(request) || !requireRange(call, "dim", rank, 1, 2) || !requireRange(call, "axis", axis, 0, 1)) return;
    if (bytesOf(request.type) > 4) refuseType(call, request.type, "elements of 1, 2 or 4 bytes");
    const uint64_t rows = rank == 2 ? dstShape[0] : 1, columns = dstShape[rank - 1];
    const uint64_t srcRows = rank == 2 ? srcShape[0] : 1, srcColumns = srcShape[rank - 1];
    const bool isOneValue = srcRows * srcColumns == 1, isCopy = srcRows == rows && srcColumns == columns;
    const bool fits = axis == 0 ? srcRows == 1 && srcColumns == columns : srcColumns == 1 && srcRows == rows;
    if (!requireThat(isOneValue || isCopy || fits, call, "srcShape", "be 1 along `axis`, and dstShape along the other"))
        return;
    const bool isGeneral = !isOneValue && !isCopy;
    if (isGeneral && axis == 0) requireMultiple(call, "srcShape[1]", srcColumns, perBlock(request.type));

    Routine routine(request, Op::HighLevelGather, isGeneral ? Sharing::Discouraged : Sharing::InPlace);
    const Matrix result = routine.write("dst", dst, line(rows * columns));
    const Matrix source = routine.read("src", src, line(srcRows * srcColumns));
    if (isGeneral && axis == 1 && columns != perBlock(request.type))
        routine.useSpace(rows, columns, SpaceQuery::alongRows);
    routine.rearrange(result, source, 1, [&](Move move) {
        for (uint64_t row = 0; row < rows; ++row) {
            const uint64_t from = srcRows == 1 ? 0 : row * srcColumns;
            for (uint64_t i = 0; i < columns; i += srcColumns) move(row * columns + i, from, srcColumns);
        }
    });
}

void ascsim_pad(const Request& request, const Tensor* dst, const Tensor* src, const AscendC::PadParams& params,
                const PadTiling& tiling) {
    const Call call = request.call;
    if (!runsHere(request) || !requireRange(call, "tiling.srcWidth", tiling.srcWidth, 1, UINT32_MAX)) return;
    const uint64_t rows = tiling.srcHeight, width = tiling.srcWidth, pitch = roundUp(width, perBlock(request.type));
    // Rows of whole blocks stay in place, and have what follows their data replaced.
    const bool isAligned = width == pitch;
    const uint64_t data = isAligned ? std::min<uint64_t>(tiling.srcOriWidth, width) : width, left = params.leftPad;
    if (!requireRange(call, "leftPad", left, 0, isAligned ? 0 : pitch - data) ||
        !requireRange(call, "rightPad", params.rightPad, 0, pitch - data - left)) {
        return;
    }
    checkConstraints(call, constraints::Pad{.bytesOfSrc = static_cast<int64_t>(rows * width * bytesOf(request.type))});
    uint64_t filler = static_cast<int64_t>(params.padValue);
    const float number = params.padValue;
    if (vector::isFloating(request.type)) vector::fromFloats(request.type, &filler, &number, 1, {});

    Routine routine(request, Op::HighLevelGather, isAligned ? Sharing::InPlace : Sharing::Discouraged);
    const uint64_t filled = left + data + params.rightPad;
    const Matrix result = routine.write("dst", dst, dataOf(rows, isAligned ? pitch : filled, pitch));
    const Matrix source = routine.read("src", src, line(rows * width));
    if (!isAligned) routine.useSpace(rows, width);
    const auto forEachMove = [&](Move move) {
        for (uint64_t row = 0; row < rows; ++row) {
            move(row * pitch + left, row * width, data);
            if (isAligned) move(row * pitch + filled, row * width + filled, pitch - filled);
        }
    };
    routine.rearrange(result, source, isAligned ? 1 : 3, forEachMove, filler);
}

void ascsim_unpad(const Request& request, const Tensor* dst, const Tensor* src, const AscendC::UnPadParams& params,
                  const UnPadTiling& tiling) {
    const Call call = request.call;
    const uint64_t rows = tiling.srcHeight, pitch = tiling.srcWidth, width = pitch - params.rightPad;
    if (!runsHere(request) || !requireRange(call, "tiling.srcWidth", pitch, 1, UINT32_MAX) ||
        !requireMultiple(call, "tiling.srcWidth", pitch, perBlock(request.type)) ||
        !requireRange(call, "rightPad", params.rightPad, 0, perBlock(request.type) - 1)) {
        return;
    }
    requireThat(params.leftPad == 0, call, "leftPad", "be 0, since the device removes nothing on the left", true);
    Routine routine(request, Op::HighLevelGather, Sharing::InPlace);
    const Matrix result = routine.write("dst", dst, line(rows * width));
    routine.rearrange(result, routine.read("src", src, dataOf(rows, width, pitch)), 1, [&](Move move) {
        for (uint64_t row = 0; row < rows; ++row) move(row * width, row * pitch, width);
    });
}

void ascsim_transpose_heads(const Request& request, const Tensor* dst, const Tensor* src, TransposeType type,
                            const ConfusionTransposeTiling& tiling) {
    if (!runsHere(request) || !requireRange(request.call, "transposeType", indexOf(type), 1, 7)) return;
    if (tiling.param17 != transposeTilingMark)
        unsupported(request.call, "Transpose with a tiling that GetTransposeTilingInfo did not fill");
    if (bytesOf(request.type) != 2 && bytesOf(request.type) != 4)
        refuseType(request.call, request.type, "elements of 2 or 4 bytes");
    if (type == TransposeType::TRANSPOSE_ND2ND_ONLY)
        return transposeMatrix(request, dst, src, tiling.param0, tiling.param1);

    const uint64_t batches = tiling.param0, heads = tiling.param1, length = tiling.param2, depth = tiling.param3;
    const bool swaps = type <= TransposeType::TRANSPOSE_NZ2NZ_0213,
               merges = type >= TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N;
    const bool splits = !swaps && !merges;
    const bool toNz = type == TransposeType::TRANSPOSE_NZ2NZ_0213 ||
                      type == TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N ||
                      type == TransposeType::TRANSPOSE_NZ2NZ_012_WITHOUT_N;
    const Layout from = Layout::nz(length, splits ? heads * depth : depth);
    const Layout to = (toNz ? Layout::nz : Layout::nd)(swaps ? heads : length, merges ? heads * depth : depth);

    Routine routine(request, Op::HighLevelGather);
    const Matrix result = routine.write("dst", dst,
                                        line(product(batches,
                                                     swaps    ? length
                                                     : merges ? 1
                                                              : heads,
                                                     to.rows, to.columns)));
    const Matrix source = routine.read("src", src, line(product(batches, splits ? 1 : heads, from.rows, from.columns)));
    routine.useSpace(length, depth);
    routine.rearrange(result, source, 2, [&](Move move) {
        const uint64_t step = depth % strip == 0 ? strip : 1;
        for (uint64_t matrix = 0; matrix < batches * heads; ++matrix) {
            const uint64_t b = matrix / heads, n = matrix % heads;
            for (uint64_t s = 0; s < length; ++s) {
                for (uint64_t d = 0; d < depth; d += step) {
                    move(swaps    ? to.at(b * length + s, n, d)
                         : merges ? to.at(b, s, n * depth + d)
                                  : to.at(matrix, s, d),
                         splits ? from.at(b, s, n * depth + d) : from.at(matrix, s, d), step);
                }
            }
        }
    });
}

void ascsim_change_format(const Request& request, const Tensor* dst, const Tensor* src,
                          const AscendC::TransDataConfig& config, const uint32_t ncdhw[5]) {
    const bool packs = config.srcFormat == DataFormat::NCDHW;
    const DataFormat other = packs ? config.dstFormat : config.srcFormat;
    const bool isFractal = other == DataFormat::FRACTAL_Z_3D;
    if (!runsHere(request) ||
        !requireThat((packs || config.dstFormat == DataFormat::NCDHW) && (isFractal || other == DataFormat::NDC1HWC0),
                     request.call, "config", "go between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D")) {
        return;
    }
    const uint64_t batches = ncdhw[0], channels = ncdhw[1], depth = ncdhw[2], area = uint64_t{ncdhw[3]} * ncdhw[4];
    const uint64_t strips = roundUp(channels, strip) / strip, slots = isFractal ? roundUp(batches, strip) : batches;
    const Grid plain = dataOf(product(batches, channels, depth), area, roundUp(area, strip));
    const Grid packed = line(product(slots, depth, strips, area, strip));

    Routine routine(request, Op::HighLevelGather);
    const Matrix result = routine.write("dst", dst, packs ? packed : padded(plain.rows, area, plain.pitch));
    const Matrix source = routine.read("src", src, packs ? plain : packed);
    routine.useSpace(plain.rows, area);
    routine.rearrange(result, source, 3, [&](Move move) {
        for (uint64_t row = 0; row < plain.rows; ++row) {
            const uint64_t n = row / depth / channels, c = row / depth % channels,
                           plane = row % depth * strips + c / strip;
            for (uint64_t i = 0; i < area; ++i) {
                const uint64_t block =
                    isFractal ? (plane * area + i) * slots + n : (n * depth * strips + plane) * area + i;
                const uint64_t there = block * strip + c % strip, here = row * plain.pitch + i;
                packs ? move(there, here, 1) : move(here, there, 1);
            }
        }
    });
}
