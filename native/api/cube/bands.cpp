// The 950's loads, which take a matrix in the NZ format band by band, and the loads of its scales.
#include <cstring>

#include "api/cube/fractals.h"

using namespace ascsim;
using namespace ascsim::cube;

namespace {

// Where the fractals of one square come from and go to, in bytes from the operands' starts.
struct Square {
    int64_t from, fromStride, to, toStride;
};

// Transposes squares of C0 rows. With 32-bit elements, a square is half a fractal.
void loadSquares(Call call, Type type, const Tensor& dst, const Tensor& src, const std::vector<Square>& squares) {
    const int64_t side = rowElements(type), pieceRows = std::min(side, fractalRows), pieces = side / pieceRows;
    Instruction load(call, Op::LoadMatrix, Pipe::MTE1, type);
    load.work = divideUp(squares.size() * side, fractalRows);
    Operand& to = load.write("dst", dst).aligned(fractalBytes);
    Operand& from = load.read("src", src);
    for (const Square& square : squares) {
        for (int64_t i = 0; i < pieces; ++i) {
            to.add(square.to + i * square.toStride, pieceRows * rowBytes);
            from.add(square.from + i * square.fromStride, pieceRows * rowBytes);
        }
    }
    load.issue(
        [&] {
            uint8_t whole[2 * rowBytes * rowBytes], turned[2 * rowBytes * rowBytes];
            const int64_t bytes = pieceRows * rowBytes;
            for (const Square& square : squares) {
                for (int64_t i = 0; i < pieces; ++i)
                    std::memcpy(whole + i * bytes, from.start + square.from + i * square.fromStride, bytes);
                transposeSquare(turned, whole, widthInBits(type));
                for (int64_t i = 0; i < pieces; ++i)
                    std::memcpy(to.start + square.to + i * square.toStride, turned + i * bytes, bytes);
            }
        },
        [&](Link link) {
            const auto rowAt = [&](const uint8_t* start, int64_t stride, int64_t row) {
                return start + row / pieceRows * stride + row % pieceRows * rowBytes;
            };
            for (const Square& square : squares) {
                linkSquare(
                    link, from, widthInBits(type),
                    [&](int64_t row) { return rowAt(from.start + square.from, square.fromStride, row); },
                    [&](int64_t row) { return rowAt(to.start + square.to, square.toStride, row); });
            }
        });
}

void requireLoadable(Call call, Type type) {
    if (widthInBits(type) == 0 || widthInBits(type) > 32) refuseTypes(call, type, Type::None, "types of 4 to 32 bits");
}

}  // namespace

void ascsim_load_bands(Call call, Type type, const Tensor* dst, const Tensor* src,
                       const AscendC::LoadData2DParamsV2& p) {
    if (!chip().cubeHasSmallReals) unsupported(call, "LoadData with LoadData2DParamsV2");
    if (!hasCube(call) || p.mStep == 0 || p.kStep == 0) return;
    const bool isFromGlobal = src->memory == Memory::GM;
    requireLoadable(call, type);
    requireIn(call, "src", *src, {Memory::L1, Memory::GM});
    if (isFromGlobal) {
        requireIn(call, "dst", *dst, {Memory::L1});
    } else {
        requireIn(call, "dst", *dst, {Memory::L0A, Memory::L0B});
        requireRange(call, "mStep", p.mStep, 0, UINT8_MAX, Outcome::Exception);
        requireRange(call, "kStep", p.kStep, 0, UINT8_MAX, Outcome::Exception);
    }
    const int64_t fromStride = p.srcStride * fractalBytes, toStride = p.dstStride * fractalBytes;
    const int64_t origin = p.kStartPosition * std::abs(fromStride) + p.mStartPosition * fractalBytes;
    if (!p.ifTranspose || isFromGlobal) {
        Tensor first = *src;
        advance(first, origin);
        const int64_t bytes = p.mStep * fractalBytes;
        Instruction load(call, Op::LoadMatrix, isFromGlobal ? Pipe::MTE2 : Pipe::MTE1, type);
        load.work = p.mStep * p.kStep;
        Operand& to = load.write("dst", *dst, bytes).strided(p.kStep, toStride);
        Operand& from = load.read("src", first, bytes).strided(p.kStep, fromStride);
        if (!isFromGlobal) to.aligned(fractalBytes);
        return load.issue([&] {
            for (int64_t band = 0; band < p.kStep; ++band)
                std::memcpy(to.start + band * toStride, from.start + band * fromStride, bytes);
        });
    }
    const int64_t side = rowElements(type);
    requireMultiple(call, "mStep", p.mStep, std::max<int64_t>(side / fractalRows, 1), "to transpose this type");
    requireMultiple(call, "kStep", p.kStep, std::max<int64_t>(fractalRows / side, 1), "to transpose this type");
    std::vector<Square> squares;
    for (int64_t down = 0; down < p.mStep * fractalRows / side; ++down) {
        for (int64_t band = 0; band < p.kStep; ++band) {
            squares.push_back({origin + band * fromStride + down * side * rowBytes, fractalBytes,
                               down * toStride + band * side * rowBytes, fractalBytes});
        }
    }
    loadSquares(call, type, *dst, *src, squares);
}

void ascsim_load_transposed_apart(Call call, Type type, const Tensor* dst, const Tensor* src,
                                  const AscendC::LoadData2dTransposeParams& p, int64_t sourceFractalGap) {
    if (!hasCube(call) || p.repeatTimes == 0) return;
    requireLoadable(call, type);
    requireIn(call, "src", *src, {Memory::L1});
    requireIn(call, "dst", *dst, {Memory::L0B});
    // The reference says that four fractals are taken at a time, and not how.
    if (widthInBits(type) == 32) unsupported(call, "LoadData2dTransposeParamsV2 with 32-bit types");
    std::vector<Square> squares;
    for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
        squares.push_back({(p.startIndex + repeat * (p.addrMode == 0 ? p.srcStride : -p.srcStride)) * fractalBytes,
                           (sourceFractalGap + 1) * fractalBytes, repeat * (p.dstGap + 1) * fractalBytes,
                           (p.dstFracGap + 1) * fractalBytes});
    }
    loadSquares(call, type, *dst, *src, squares);
}

void ascsim_load_scales(Call call, const Tensor* factor, const Tensor* src, const ScaleFractals& p) {
    if (!hasCube(call) || p.blocks == 0 || p.pairs == 0) return;
    requireIn(call, "srcMx", *src, {Memory::L1});
    uint8_t* to = scalesOf(call, *factor, ((p.blocks - 1) * p.stride + p.pairs) * scaleFractalBytes);
    Tensor first = *src;
    advance(first, (p.firstBlock * p.sourceStride + p.firstPair) * scaleFractalBytes);
    Instruction load(call, Op::LoadTable, Pipe::MTE1, Type::None);
    load.work = p.blocks;
    const Operand& from = load.read("srcMx", first, p.pairs * scaleFractalBytes)
                              .strided(p.blocks, p.sourceStride * scaleFractalBytes)
                              .holds(Content::Separate);
    load.issue([&] {
        for (int64_t block = 0; block < p.blocks; ++block)
            std::memcpy(to + block * p.stride * scaleFractalBytes, from.start + block * from.stride, from.bytes);
    });
}
