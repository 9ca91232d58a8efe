// Mmad. L0A holds fractals row by row, or on the 950 column by column. L0B holds transposed fractals row by row, and
// L0C holds columns of fractals.
#include <algorithm>
#include <cstring>

#include "api/cube/fractals.h"
#include "api/cube/micro_kernel.h"
#include "api/sync/pipes.h"
#include "api/vector/convert.h"
#include "machine/constraint.h"
#include "machine/observer.h"

using namespace ascsim;
using namespace ascsim::cube;

namespace {

constexpr int64_t side = fractalRows;
constexpr int64_t maxExtent = 4095;
// With this many fractals of sums, the hardware orders one Mmad after another itself.
constexpr int64_t largeProduct = 10;
// A float holds the sum of this many products of int8_t exactly.
constexpr int64_t exactDepth = 1024;

// Floats on whole cache lines. It only grows.
class Scratch {
public:
    float* take(size_t count) {
        if (lines.size() * side < count) lines.resize(divideUp(count, side));
        return lines.data()->floats;
    }

private:
    struct alignas(64) Line {
        float floats[side];
    };

    std::vector<Line> lines;
};

struct Packing {
    Scratch left, right, sums;
};

Packing& packing() { return workersScratch().get<Packing>(); }

void widen(float* to, Type type, const uint8_t* from, int64_t count) {
    for (int64_t done = 0; done < count; done += vector::chunkElements) {
        vector::toFloats(to + done, type, from + done * widthInBits(type) / 8,
                         std::min<int64_t>(count - done, vector::chunkElements));
    }
    const CubeRegisters& registers = core().cube.registers;
    if (type != Type::Float || !registers.usesHf32) return;
    // HF32 keeps 11 bits of the fraction, and 10 on the 950.
    const uint32_t hf32DroppedBits = chip().cubeHasSmallReals ? 13 : 12;
    for (int64_t i = 0; i < count; ++i) {
        const auto bits = static_cast<uint32_t>(toBits(to[i]));
        const uint32_t tie = registers.hf32TiesToZero ? 0 : bits >> hf32DroppedBits & 1;
        const uint32_t rounded = (bits + (1u << (hf32DroppedBits - 1)) - 1 + tie) >> hf32DroppedBits << hf32DroppedBits;
        if (to[i] == to[i]) to[i] = fromBits<float>(rounded);
    }
}

struct Product {
    Product(Type of, const AscendC::MmadParams& p, ProductForm form)
        : type(of),
          rightType(form.rightType == Type::None ? of : form.rightType),
          m(p.m),
          n(p.n),
          k(p.k),
          c0(rowElements(of)),
          isSparse(form.isSparse),
          isBanded(chip().cubeHasSmallReals),
          isVector(m == 1 && !isSparse && !(isBanded && p.disableGemv)),
          rowBlocks(divideUp(m, side)),
          columnBlocks(divideUp(n, side)),
          leftBands(divideUp(k, c0)),
          rightBands(isSparse ? divideUp(k, 2 * c0) : leftBands),
          leftStride(of == Type::Float && p.kDirectionAlign ? roundUp(leftBands, 2) : leftBands),
          depth(roundUp(rightBands * c0 * (isSparse ? 2 : 1), side)) {}

    Type type, rightType;
    int64_t m, n, k, c0;
    bool isSparse;
    bool isBanded;  // The left factor is NZ.
    bool isVector;  // With one row, the left factor is a plain array.
    int64_t rowBlocks, columnBlocks, leftBands, rightBands, leftStride;
    int64_t depth;  // Of the packed factors.
    uint8_t *left = nullptr, *right = nullptr, *sums = nullptr;
    const uint8_t *leftScales = nullptr, *rightScales = nullptr;

    const uint8_t* leftRow(int64_t row, int64_t band) const {
        if (isBanded && !isVector) return left + (band * rowBlocks * side + row) * rowBytes;
        return left + (isVector ? band : (row / side * leftStride + band) * side + row % side) * rowBytes;
    }
    const uint8_t* rightColumn(int64_t column, int64_t band) const {
        return right + (band * columnBlocks * side + column) * rowBytes;
    }
    uint8_t* sumAt(int64_t row, int64_t column) const {
        return sums + (column / side * rowBlocks * side + row) * sumRowBytes + column % side * 4;
    }

    float* packLeft() const {
        float* packed = packing().left.take(rowBlocks * side * depth);
        if (c0 == side && !isVector && !isBanded) return widen(packed, type, left, rowBlocks * side * depth), packed;
        if (isVector) std::fill_n(packed, side * depth, 0.0f);
        float fractal[side * 2 * rowBytes];
        for (int64_t block = 0; block < rowBlocks; ++block) {
            for (int64_t band = 0; band < leftBands; ++band) {
                widen(fractal, type, leftRow(block * side, band), isVector ? c0 : side * c0);
                for (int64_t row = 0; row < (isVector ? 1 : side); ++row) {
                    for (int64_t done = 0; done < c0; done += side / 2) {
                        const int64_t step = band * c0 + done;
                        float* to = packed + (block * depth + step / side * side + row) * side + step % side;
                        std::memcpy(to, fractal + row * c0 + done, side / 2 * sizeof(float));
                    }
                }
            }
        }
        return packed;
    }

    // Each pair of a sparse column stands for two of four steps of k.
    void spread(float* to, const float* fractal, const uint8_t* indices) const {
        std::fill_n(to, 2 * c0 * side, 0.0f);
        for (int64_t i = 0; i < side * c0; ++i) {
            const int64_t step = i % c0 / 2 * 4 + std::min<int64_t>((indices[i / 4] >> i % 4 * 2 & 3) + i % 2, 3);
            to[step * side + i / c0] += fractal[i];
        }
    }

    float* packRight(const uint8_t* indices) const {
        float* packed = packing().right.take(columnBlocks * depth * side);
        float fractal[side * 2 * rowBytes];
        for (int64_t block = 0; block < columnBlocks; ++block) {
            for (int64_t band = 0; band < rightBands; ++band) {
                const uint8_t* from = rightColumn(block * side, band);
                float* to = packed + (block * depth + band * c0 * (isSparse ? 2 : 1)) * side;
                if (c0 == side) {
                    transposeSquare(reinterpret_cast<uint8_t*>(fractal), from, 16);
                    widen(to, rightType, reinterpret_cast<uint8_t*>(fractal), side * side);
                    continue;
                }
                widen(fractal, rightType, from, side * c0);
                if (isSparse) {
                    spread(to, fractal, indices + (from - right) / 4);
                    continue;
                }
                for (int64_t step = 0; step < c0; ++step) {
                    for (int64_t column = 0; column < side; ++column)
                        to[step * side + column] = fractal[column * c0 + step];
                }
            }
        }
        return packed;
    }

    // The strides are those of a packed factor, inside 16 lines and 16 steps.
    void scale(float* packed, const uint8_t* scales, int64_t blocks, int64_t lineStride, int64_t stepStride) const {
        const int64_t pairs = divideUp(k, stepsPerScalePair);
        float fractal[scaleFractalBytes];
        for (int64_t block = 0; block < blocks; ++block) {
            for (int64_t first = 0; first < k; first += side) {
                if (first % stepsPerScalePair == 0)
                    vector::toFloats(fractal, Type::Float8E8M0,
                                     scales + (block * pairs + first / stepsPerScalePair) * scaleFractalBytes,
                                     scaleFractalBytes);
                float* square = packed + (block * depth + first) * side;
                for (int64_t line = 0; line < side; ++line) {
                    const float by = fractal[line * 2 + first / stepsPerScale % 2];
                    for (int64_t step = 0; step < side; ++step) square[line * lineStride + step * stepStride] *= by;
                }
            }
        }
    }

    void add(const uint8_t* indices) const {
        float *leftFloats = packLeft(), *rightFloats = packRight(indices);
        if (leftScales != nullptr) {
            scale(leftFloats, leftScales, rowBlocks, side, 1);
            scale(rightFloats, rightScales, columnBlocks, 1, side);
        }
        PackedProduct packed{leftFloats, rightFloats,      reinterpret_cast<float*>(sums),      depth,
                             depth,      rowBlocks * side, static_cast<int64_t>(roundUp(m, 8)), columnBlocks,
                             k};
        if (!vector::isInteger(type)) return accumulate(packed);
        const int64_t count = rowBlocks * columnBlocks * side * side;
        packed.sums = packing().sums.take(count);
        for (int64_t done = 0; done < k; done += exactDepth) {
            std::fill_n(packed.sums, count, 0.0f);
            packed.depth = std::min(k - done, exactDepth);
            accumulate(packed);
            auto* totals = reinterpret_cast<uint32_t*>(sums);
            for (int64_t i = 0; i < count; ++i) totals[i] += static_cast<int32_t>(packed.sums[i]);
            packed.left += exactDepth * side;
            packed.right += exactDepth * side;
        }
    }
};

// What the m by n sums depend on. The rest of their fractals is padding, and depends on nothing.
class Dependencies {
public:
    Dependencies(const Product& of, Link with) : product(of), link(with) {}

    void onFactors(const Operand& left, const Operand& right) const {
        for (int64_t row = 0; row < product.m; ++row) {
            const uint8_t* hole = firstHole(left, true, row);
            for (int64_t column = 0; hole != nullptr && column < product.n; column += side) {
                link(product.sumAt(row, column), std::min(product.n - column, side) * 4, hole, 1);
            }
        }
        for (int64_t column = 0; column < product.n; ++column) onColumn(column, firstHole(right, false, column));
    }

    void onBias(const Operand& bias) const {
        forEachUnwritten(bias, bias.start, product.n * 4, [&](const uint8_t* hole, uint64_t bytes) {
            for (uint64_t done = 0; done < bytes; done += 4) onColumn((hole + done - bias.start) / 4, hole + done);
        });
    }

    void onEarlierSums(const Operand& sums) const {
        for (int64_t column = 0; column < product.n; column += side) {
            for (int64_t row = 0; row < product.m; ++row) {
                forEachUnwritten(sums, product.sumAt(row, column), std::min(product.n - column, side) * 4,
                                 [&](const uint8_t* hole, uint64_t bytes) { link(hole, bytes, hole, bytes); });
            }
        }
    }

private:
    const uint8_t* lineOf(bool isLeft, int64_t index, int64_t band) const {
        return isLeft ? product.leftRow(index, band) : product.rightColumn(index, band);
    }

    // An integer times zero is zero. A float may be NaN.
    bool meetsOnlyZeros(bool isLeft, int64_t band, int64_t byte) const {
        if (!vector::isInteger(product.type) || product.isSparse) return false;
        for (int64_t index = 0; index < (isLeft ? product.n : product.m); ++index) {
            if (lineOf(!isLeft, index, band)[byte] != 0) return false;
        }
        return true;
    }

    const uint8_t* firstHole(const Operand& factor, bool isLeft, int64_t index) const {
        const int64_t bytes = divideUp(product.k * widthInBits(product.type), product.isSparse && !isLeft ? 16 : 8);
        const uint8_t* found = nullptr;
        for (int64_t band = 0; found == nullptr && band * rowBytes < bytes; ++band) {
            const uint8_t* line = lineOf(isLeft, index, band);
            forEachUnwritten(factor, line, std::min(bytes - band * rowBytes, rowBytes),
                             [&](const uint8_t* hole, uint64_t length) {
                                 for (const uint8_t* at = hole; found == nullptr && at < hole + length; ++at) {
                                     if (!meetsOnlyZeros(isLeft, band, at - line)) found = at;
                                 }
                             });
        }
        return found;
    }

    void onColumn(int64_t column, const uint8_t* hole) const {
        for (int64_t row = 0; hole != nullptr && row < product.m; ++row) link(product.sumAt(row, column), 4, hole, 1);
    }

    const Product& product;
    Link link;
};

// A sum's factors come in the order of the depth, those of its row first.
void linkAll(AllLinks& links, const Product& product, const Operand* bias, bool accumulates) {
    const auto linkLine = [&](Runs to, const uint8_t* first, const uint8_t* second, int64_t bits) {
        const uint64_t bytes = divideUp(bits, 8), bands = bytes / rowBytes;
        if (bands != 0) links.mixed(to, {first, rowBytes, bands, second - first});
        if (bytes % rowBytes != 0) links.mixed(to, {first + bands * (second - first), bytes % rowBytes});
    };
    const int64_t bits = product.k * widthInBits(product.type);
    const uint64_t rows = product.m, whole = product.n / side, rest = product.n % side;
    for (int64_t row = 0; row < product.m; ++row) {
        const Runs parts[] = {{product.sumAt(row, 0), sumRowBytes, whole, product.rowBlocks * sumFractalBytes},
                              {product.sumAt(row, whole * side), rest * 4}};
        for (const Runs& part : parts) {
            if (part.bytes * part.count != 0) linkLine(part, product.leftRow(row, 0), product.leftRow(row, 1), bits);
        }
    }
    for (int64_t column = 0; column < product.n; ++column) {
        const Runs sums{product.sumAt(0, column), 4, rows, sumRowBytes};
        linkLine(sums, product.rightColumn(column, 0), product.rightColumn(column, 1),
                 product.isSparse ? bits / 2 : bits);
        if (bias != nullptr) links.mixed(sums, {bias->start + column * 4, 4});
    }
    const uint64_t bytes = product.rowBlocks * product.columnBlocks * sumFractalBytes;
    if (accumulates) links.paired(product.sums, bytes, product.sums, bytes);
}

void requireTypesOf950(Call call, Type type, Type left, Type right, ProductForm form) {
    const auto isOf = [&](Type one, Type other) {
        return (left == one || left == other) && (right == one || right == other);
    };
    if (form.isSparse) refuseTypes(call, type, left, "no sparse matrices on this chip");
    const bool isFloat8 = isOf(Type::Float8E4M3, Type::Float8E5M2);
    if (form.isScaled) {
        if (type == Type::Float && (isFloat8 || isOf(Type::Float4E2M1, Type::Float4E1M2))) return;
        refuseTypes(call, type, left, "two fp8 or two fp4 factors, to float");
    }
    const bool isReal = isFloat8 || (left == right && (vector::isFloating(left) || left == Type::HiFloat8));
    if (isReal ? type == Type::Float : left == Type::Int8 && right == left && type == Type::Int32) return;
    refuseTypes(call, type, left, "half, bfloat16_t, float, fp8 or hifloat8_t to float, and int8_t to int32_t");
}

void requireTypes(Call call, Type type, Type sourceType, ProductForm form) {
    if (chip().cubeHasSmallReals)
        return requireTypesOf950(call, type, sourceType, form.rightType == Type::None ? sourceType : form.rightType,
                                 form);
    const bool isInteger = sourceType == Type::Int8 || sourceType == Type::Int4;
    if (isInteger ? type == Type::Int32 : vector::isFloating(sourceType) && type == Type::Float) return;
    refuseTypes(call, type, sourceType, "half, bfloat16_t or float to float, and int8_t or int4b_t to int32_t");
}

}  // namespace

void ascsim_multiply(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* left, const Tensor* right,
                     const Tensor* bias, const AscendC::MmadParams* params, ProductForm form) {
    const bool isSparse = form.isSparse;
    const AscendC::MmadParams& p = *params;
    if (!hasCube(call) || p.m == 0 || p.n == 0 || p.k == 0) return;
    requireTypes(call, type, sourceType, form);
    const Tensor result = placedIn(call, "dst", *dst, Memory::L0C);
    requireIn(call, "fm", *left, {Memory::L0A});
    requireIn(call, "filter", *right, {Memory::L0B});
    if (bias != nullptr) requireIn(call, "bias", *bias, {Memory::Bias, Memory::L0C});
    requireRange(call, "m", p.m, 0, maxExtent, Outcome::Exception);
    requireRange(call, "n", p.n, 0, maxExtent, Outcome::Exception);
    requireRange(call, "k", p.k, 0, maxExtent, Outcome::Exception);
    if (isSparse) checkConstraints(call, constraints::SparseProduct{.m = p.m, .kDirectionAlign = p.kDirectionAlign});
    const bool startsAtZero = p.cmatrixInitVal && !p.isBias;
    const bool startsAtBias = !startsAtZero && (bias != nullptr ? bias->memory == Memory::Bias : p.cmatrixSource);
    if (startsAtZero && bias != nullptr)
        Finding(call, "invalid-argument/bias-ignored", Outcome::WrongData).warning().report();

    Product product(sourceType, p, form);
    if (form.isScaled) {
        if (product.isVector) unsupported(call, std::string(call.api) + " of one row without disableGemv");
        const int64_t bytes = divideUp(p.k, stepsPerScalePair) * scaleFractalBytes;
        product.leftScales = scalesOf(call, *left, product.rowBlocks * bytes);
        product.rightScales = scalesOf(call, *right, product.columnBlocks * bytes);
    }
    const int64_t fractals = product.rowBlocks * product.columnBlocks;
    CubeState& state = core().cube;
    const bool isLarge = p.m / side * (p.n / side) >= largeProduct;
    if (isLarge || state.wasLastProductLarge) core().order.link(Pipe::M, Pipe::M);
    state.wasLastProductLarge = isLarge;
    passUnitFlags(call, Pipe::M, p.unitFlag, result, 0, fractals);
    if (p.unitFlag != 0) imply(core(), call, {Pipe::Fix, Pipe::M}, Implied::ByUnitFlag);

    const Tensor table = bias != nullptr ? *bias : rawTensor(nullptr, Memory::Bias);
    Instruction multiply(call, Op::Multiply, Pipe::M, type, sourceType);
    multiply.work = fractals * product.rightBands;
    const Access access = startsAtZero || startsAtBias ? Access::Write : Access::Update;
    Operand& sums = multiply.use("dst", result, access, fractals * sumFractalBytes).aligned(sumFractalBytes);
    Operand& fm = multiply.read("fm", *left, product.leftBands * (product.isVector ? rowBytes : fractalBytes))
                      .aligned(fractalBytes);
    fm.strided(product.rowBlocks, (product.isBanded ? product.leftBands : product.leftStride) * fractalBytes);
    Operand& filter =
        multiply.read("filter", *right, product.rightBands * product.columnBlocks * fractalBytes).aligned(fractalBytes);
    const Operand* start = startsAtBias ? &multiply.read("bias", table, p.n * 4).aligned(sumRowBytes) : nullptr;
    product.left = fm.start;
    product.right = filter.start;
    product.sums = sums.start;
    multiply.issue(
        [&] {
            if (access == Access::Write) std::memset(sums.start, 0, sums.bytes);
            for (int64_t column = 0; start != nullptr && column < p.n; column += side) {
                for (int64_t row = 0; row < product.rowBlocks * side; ++row) {
                    std::memcpy(product.sumAt(row, column), start->start + column * 4,
                                std::min(p.n - column, side) * 4);
                }
            }
            if (isSparse) state.sparseIndices.resize(filter.region->paddedBytes / 4);
            product.add(isSparse ? &state.sparseIndices[filter.region->offsetOf(filter.start) / 4] : nullptr);
        },
        [&](Link link) {
            if (link.all != nullptr) return linkAll(*link.all, product, start, access == Access::Update);
            const Dependencies dependencies(product, link);
            dependencies.onFactors(fm, filter);
            if (start != nullptr) dependencies.onBias(*start);
            if (access == Access::Update) dependencies.onEarlierSums(sums);
        });
}
