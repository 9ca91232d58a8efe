// Fixpipe: sums leave L0C, through ReLU, quantisation and a change of layout.
#include <algorithm>
#include <cmath>

#include "api/copy/mover.h"
#include "api/cube/fractals.h"
#include "api/vector/convert.h"
#include "machine/constraint.h"
#include "machine/observer.h"

using namespace ascsim;
using namespace ascsim::cube;
using AscendC::CO2Layout;

namespace {

constexpr int64_t side = fractalRows;
// The most columns that are converted at a time.
constexpr int64_t chunk = vector::chunkElements;

bool takesVector(QuantMode_t mode) { return mode == VREQ8 || mode == VDEQF16 || mode == VQF322B8_PRE; }

void requireMode(Call call, Type type, Type sourceType, QuantMode_t mode) {
    const bool isByte = type == Type::Int8 || type == Type::UInt8, isFloat = sourceType == Type::Float;
    if (mode == SHIFTS322S16 || mode == VSHIFTS322S16) unsupported(call, "Fixpipe's shift from int32_t to int16_t");
    const char* needed = nullptr;
    bool isRight = false;
    if (isFloat || sourceType == Type::Int32) {
        if (type == sourceType) needed = "NoQuant", isRight = mode == NoQuant;
        if (isFloat && type == Type::Half) needed = "F322F16", isRight = mode == F322F16;
        if (isFloat && type == Type::BFloat16) needed = "F322BF16", isRight = mode == F322BF16;
        if (isFloat && isByte)
            needed = "QF322B8_PRE or VQF322B8_PRE", isRight = mode == QF322B8_PRE || mode == VQF322B8_PRE;
        if (!isFloat && type == Type::Half) needed = "DEQF16 or VDEQF16", isRight = mode == DEQF16 || mode == VDEQF16;
        if (!isFloat && isByte) needed = "REQ8 or VREQ8", isRight = mode == REQ8 || mode == VREQ8;
    }
    if (needed == nullptr)
        refuseTypes(call, type, sourceType,
                    "float to float, half, bfloat16_t or 8 bits, and int32_t to int32_t, half or 8 bits");
    if (isRight) return;
    Finding finding(call, "invalid-argument/quantisation", Outcome::Exception);
    finding.fact("type", type).fact("source_type", sourceType).fact("needed", needed).stop();
}

// One parameter of quantisation, as its 64 bits encode it.
struct Quantisation {
    uint64_t bits;

    float scaled(const uint8_t* sum, bool isFloat) const {
        const float scale = fromBits<float>(bits & 0xFFFFE000);  // The hardware keeps 10 bits of its fraction.
        if (isFloat) return *reinterpret_cast<const float*>(sum) * scale;
        const int32_t value = *reinterpret_cast<const int32_t*>(sum);
        const bool shifts = (bits >> 36 & 1) != 0;
        return static_cast<float>(shifts ? std::clamp(value >> ((bits >> 32 & 15) + 1), -32768, 32767) : value) * scale;
    }

    uint8_t byteOf(float value) const {
        const int32_t offset = (static_cast<int32_t>(bits >> 37 & 0x1FF) ^ 0x100) - 0x100;
        const int32_t whole =
            value != value ? 0 : static_cast<int32_t>(std::nearbyint(std::clamp(value, -256.0f, 255.0f)));
        const bool isSigned = (bits >> 46 & 1) != 0;
        return static_cast<uint8_t>(std::clamp(whole + offset, isSigned ? -128 : 0, isSigned ? 127 : 255));
    }
};

struct Conversion {
    Type type, sourceType;
    const AscendC::FixpipeParamsV220& p;
    const uint8_t* scales;

    // `sums` may be changed. Returns the results.
    const uint8_t* apply(uint8_t* out, uint8_t* sums, int64_t firstColumn, int64_t count) const {
        auto* floats = reinterpret_cast<float*>(sums);
        auto* integers = reinterpret_cast<int32_t*>(sums);
        for (int64_t i = 0; p.reluEn && i < count; ++i) {
            if (sourceType == Type::Float ? floats[i] < 0 : integers[i] < 0) integers[i] = 0;
        }
        if (p.quantPre == NoQuant) return sums;
        for (int64_t i = 0; p.quantPre != F322F16 && p.quantPre != F322BF16 && i < count; ++i) {
            const Quantisation quantisation{
                scales == nullptr ? p.deqScalar : reinterpret_cast<const uint64_t*>(scales)[firstColumn + i]};
            floats[i] = quantisation.scaled(sums + i * 4, sourceType == Type::Float);
            out[i] = quantisation.byteOf(floats[i]);
        }
        if (vector::isFloating(type))
            vector::fromFloats(type, out, floats, count,
                               {AscendC::RoundMode::CAST_RINT, core().vector.arithmeticSaturates});
        return out;
    }
};

// The destination, as bands of columns. In ND a band is as wide as the matrix.
struct Layout {
    int64_t width, bandColumns, bandStride, rowStride, matrixStride;

    Layout(Type type, const AscendC::FixpipeParamsV220& p, bool isRowMajor) : width(widthInBits(type) / 8) {
        bandColumns = isRowMajor                                ? p.nSize
                      : width == 1                              ? 2 * side
                      : p.isChannelSplit && type == Type::Float ? side / 2
                                                                : side;
        bandStride = int64_t{p.dstStride} * blockBytes;
        rowStride = isRowMajor ? int64_t{p.dstStride} * width : 0;
        matrixStride = p.dstNdStride * width;
    }
};

}  // namespace

void ascsim_fixpipe(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* src, const Tensor* scales,
                    const AscendC::FixpipeParamsV220* params, CO2Layout format) {
    const AscendC::FixpipeParamsV220& p = *params;
    if (format == CO2Layout::COLUMN_MAJOR) unsupported(call, "Fixpipe to a column-major layout");
    // The path to L1 cannot leave the NZ format.
    const bool isRowMajor = format == CO2Layout::ROW_MAJOR && dst->memory != Memory::L1;
    const int64_t matrices = isRowMajor ? p.ndNum : 1, m = p.mSize,
                  n = isRowMajor ? p.nSize : roundUp(p.nSize, p.isChannelSplit ? side / 2 : side);
    if (!hasCube(call) || m == 0 || n == 0) return;
    if (matrices == 0) return checkConstraints(call, constraints::FixpipeCount{.ndNum = matrices});
    const Tensor source = placedIn(call, "src", *src, Memory::L0C);
    if (dst->memory != Memory::UB || !chip().unifiedCore) requireIn(call, "dst", *dst, {Memory::GM, Memory::L1});
    requireMode(call, type, sourceType, p.quantPre);
    if (dst->memory == Memory::L1 && widthInBits(type) == 32)
        refuseTypes(call, type, sourceType, "16-bit and 8-bit results into L1");
    requireRange(call, "nSize", p.nSize, 0, 4095, Outcome::Exception);
    requireRange(call, "mSize", m, 0, isRowMajor ? 8192 : UINT16_MAX, Outcome::Exception);
    requireRange(call, "dstStride", p.dstStride, 1, UINT32_MAX, Outcome::Exception);
    if (matrices > 1) requireRange(call, "srcNdStride", p.srcNdStride, 1, 512, Outcome::Exception);
    if (takesVector(p.quantPre) && scales == nullptr) {
        scales = &core().cube.registers.quantVector;
        const Region& table = core().memory(Memory::Fixpipe);
        if (options().checks && table.written.none(0, table.paddedBytes))
            Finding(call, "invalid-argument/no-scales", Outcome::Exception).stop();
    }
    if (takesVector(p.quantPre)) requireIn(call, "cbufWorkspace", *scales, {Memory::L1, Memory::Fixpipe});

    const auto sumOffset = [&](int64_t matrix, int64_t row, int64_t column) {
        return matrix * p.srcNdStride * sumFractalBytes + (column / side * p.srcStride + row) * sumRowBytes +
               column % side * 4;
    };
    const Layout layout(type, p, isRowMajor);
    const bool takesScalar = p.quantPre == DEQF16 || p.quantPre == REQ8 || p.quantPre == QF322B8_PRE;
    checkConstraints(call, constraints::Fixpipe{.mSize = m,
                                                .nSize = p.nSize,
                                                .srcStride = p.srcStride,
                                                .dstStride = p.dstStride,
                                                .ndNum = matrices,
                                                .dstNdStride = p.dstNdStride,
                                                .columnsPerBand = layout.bandColumns,
                                                .bytesPerElement = layout.width,
                                                .scaleBits = takesScalar ? static_cast<uint32_t>(p.deqScalar) : 0,
                                                .isRowMajor = isRowMajor,
                                                .isChannelSplit = p.isChannelSplit,
                                                .isFloatToFloat = type == Type::Float && sourceType == Type::Float});
    // Calls visit(offset in the destination, matrix, row, first column, columns) for each row of each band.
    const auto forEachRow = [&](auto&& visit) {
        for (int64_t matrix = 0; matrix < matrices; ++matrix) {
            for (int64_t column = 0; column < n; column += layout.bandColumns) {
                const int64_t count = std::min(n - column, layout.bandColumns);
                const int64_t first = matrix * layout.matrixStride + column / layout.bandColumns * layout.bandStride;
                for (int64_t row = 0; row < m; ++row)
                    visit(first + row * (isRowMajor ? layout.rowStride : count * layout.width), matrix, row, column,
                          count);
            }
        }
    };

    const bool fits = matrices * m * n * 4 <= static_cast<int64_t>(chip().memoryBytes[indexOf(Memory::L0C)]);
    for (int64_t i = 0; fits && p.unitFlag != 0 && i < matrices * divideUp(n, side); ++i) {
        passUnitFlags(call, Pipe::Fix, p.unitFlag, source, sumOffset(i % matrices, 0, i / matrices * side),
                      divideUp(m, side));
    }
    if (p.unitFlag != 0) imply(core(), call, {Pipe::M, Pipe::Fix}, Implied::ByUnitFlag);
    // The scales pass through the fixpipe buffer, which the hardware fills and reads in order.
    if (takesVector(p.quantPre)) core().order.link(Pipe::Fix, Pipe::Fix);

    const copy::Mover mover(call, type, *dst);
    Instruction fixpipe(call, Op::Fixpipe, Pipe::Fix, type, sourceType);
    fixpipe.work = matrices * m * divideUp(n, side);
    Operand& to = fixpipe.use("dst", *dst, mover.access()).aligned(isRowMajor ? 1 : blockBytes);
    Operand& from = fixpipe.read("src", source, fits ? 0 : matrices * m * n * 4).aligned(sumRowBytes);
    const Operand* table = takesVector(p.quantPre)
                               ? &fixpipe.read("cbufWorkspace", *scales, p.nSize * 8).holds(Content::Separate)
                               : nullptr;
    if (fits)
        forEachRow(
            [&](int64_t offset, int64_t, int64_t, int64_t, int64_t count) { to.add(offset, count * layout.width); });
    for (int64_t matrix = 0; fits && matrix < matrices; ++matrix) {
        for (int64_t column = 0; column < n; column += side) from.add(sumOffset(matrix, 0, column), m * sumRowBytes);
    }

    fixpipe.issue(
        [&] {
            std::vector<uint64_t> padded(table != nullptr ? n : 0);
            if (table != nullptr) std::memcpy(padded.data(), table->start, table->bytes);
            const Conversion conversion{type, sourceType, p,
                                        table != nullptr ? reinterpret_cast<uint8_t*>(padded.data()) : nullptr};
            alignas(64) uint8_t sums[chunk * 4], converted[chunk * 2];
            forEachRow([&](int64_t offset, int64_t matrix, int64_t row, int64_t first, int64_t count) {
                for (int64_t done = 0; done < count; done += chunk) {
                    const int64_t columns = std::min(count - done, chunk);
                    for (int64_t i = 0; i < columns; i += side) {
                        const uint8_t* in = from.start + sumOffset(matrix, row, first + done + i);
                        columns < side ? std::memcpy(sums, in, columns * 4)
                                       : std::memcpy(sums + i * 4, in, sumRowBytes);
                    }
                    mover.move(to.start + offset + done * layout.width,
                               conversion.apply(converted, sums, first + done, columns), columns * layout.width);
                }
            });
        },
        [&](Link link) {
            forEachRow([&](int64_t offset, int64_t matrix, int64_t row, int64_t first, int64_t count) {
                uint8_t* out = to.start + offset;
                if (to.reads()) link(out, count * layout.width, out, count * layout.width);
                for (int64_t i = 0; i < count; i += side) {
                    const uint8_t* in = from.start + sumOffset(matrix, row, first + i);
                    const uint64_t columns = std::min(count - i, side);
                    if (link.all != nullptr) {
                        link.all->paired(out + i * layout.width, columns * layout.width, in, columns * 4);
                        if (table == nullptr) continue;
                        link.all->paired(out + i * layout.width, columns * layout.width, table->start + (first + i) * 8,
                                         columns * 8);
                        continue;
                    }
                    forEachUnwritten(from, in, columns * 4, [&](const uint8_t* hole, uint64_t bytes) {
                        link(out + (i + (hole - in) / 4) * layout.width, divideUp(bytes, 4) * layout.width, hole,
                             bytes);
                    });
                }
            });
        });
}

void ascsim_copy_result(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* src,
                        const AscendC::DataCopyCO12DstParams* params) {
    const AscendC::DataCopyCO12DstParams& p = *params;
    if (!hasCube(call)) return;
    if (p.reluPre > 1 || p.clipReluPre != 0 || p.eltWiseOp != 0)
        unsupported(call, "DataCopy from L0C with leaky ReLU, clipping or an elementwise step");
    const CubeRegisters& registers = core().cube.registers;
    if (p.nz2ndEn && registers.ndNum == 0) Finding(call, "invalid-argument/no-nd-flag", Outcome::WrongData).report();
    const AscendC::FixpipeParamsV220 full(p.nSize, p.mSize, p.srcStride, p.dstStride, p.reluPre != 0, p.quantPre,
                                          registers.quantScalar, registers.ndNum, registers.srcNdStride,
                                          registers.dstNdStride, p.unitFlag, p.channelSplit);
    ascsim_fixpipe(call, type, dst, sourceType, src, nullptr, &full, p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ);
}
