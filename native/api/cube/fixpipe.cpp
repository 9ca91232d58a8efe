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

// The modes that scale: each with one scale, and with one for each column.
struct ScaledMode {
    Type from, to;
    QuantMode_t scalar, vector;
    const char* names;
    bool isOf950;
};
constexpr ScaledMode scaledModes[] = {
    {Type::Float, Type::Int8, QF322B8_PRE, VQF322B8_PRE, "QF322B8_PRE or VQF322B8_PRE", false},
    {Type::Int32, Type::Half, DEQF16, VDEQF16, "DEQF16 or VDEQF16", false},
    {Type::Int32, Type::Int8, REQ8, VREQ8, "REQ8 or VREQ8", false},
    {Type::Int32, Type::BFloat16, QS322BF16_PRE, VQS322BF16_PRE, "QS322BF16_PRE or VQS322BF16_PRE", true},
    {Type::Float, Type::Float8E4M3, QF322FP8_PRE, VQF322FP8_PRE, "QF322FP8_PRE or VQF322FP8_PRE", true},
    {Type::Float, Type::HiFloat8, QF322HIF8_PRE, VQF322HIF8_PRE, "QF322HIF8_PRE or VQF322HIF8_PRE", true},
    {Type::Float, Type::HiFloat8, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, "one of their hybrid forms", true},
    {Type::Float, Type::Half, QF322F16_PRE, VQF322F16_PRE, "QF322F16_PRE or VQF322F16_PRE", true},
    {Type::Float, Type::BFloat16, QF322BF16_PRE, VQF322BF16_PRE, "QF322BF16_PRE or VQF322BF16_PRE", true},
    {Type::Float, Type::Float, QF322F32_PRE, VQF322F32_PRE, "QF322F32_PRE or VQF322F32_PRE", true},
};

bool isScaled(QuantMode_t mode) { return mode != NoQuant && mode != F322F16 && mode != F322BF16; }
bool takesVector(QuantMode_t mode) {
    return std::any_of(std::begin(scaledModes), std::end(scaledModes),
                       [&](const auto& each) { return each.vector == mode; });
}

void requireMode(Call call, Type type, Type sourceType, QuantMode_t mode) {
    if (mode == SHIFTS322S16 || mode == VSHIFTS322S16) unsupported(call, "Fixpipe's shift from int32_t to int16_t");
    const bool isFloat = sourceType == Type::Float;
    std::string needed;
    if ((isFloat || sourceType == Type::Int32) && type == sourceType) {
        if (mode == NoQuant) return;
        needed = "NoQuant";
    } else if (isFloat && (type == Type::Half || type == Type::BFloat16)) {
        if (mode == (type == Type::Half ? F322F16 : F322BF16)) return;
        needed = type == Type::Half ? "F322F16" : "F322BF16";
    }
    for (const ScaledMode& each : scaledModes) {
        if (each.from != sourceType || each.to != (type == Type::UInt8 ? Type::Int8 : type)) continue;
        if (each.isOf950 && !chip().cubeHasSmallReals) continue;
        if (mode == each.scalar || mode == each.vector) return;
        needed += (needed.empty() ? "" : ", or ") + std::string(each.names);
    }
    if (needed.empty())
        refuseTypes(call, type, sourceType,
                    "float to float, half, bfloat16_t or 8 bits, and int32_t to int32_t, half or 8 bits");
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
        const bool shifts = (bits >> 36 & 1) != 0 && !chip().cubeHasSmallReals;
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
    const Unloading& p;
    const uint8_t* scales;

    // `sums` may be changed. Returns the results.
    const uint8_t* apply(uint8_t* out, uint8_t* sums, int64_t firstColumn, int64_t count) const {
        auto* floats = reinterpret_cast<float*>(sums);
        auto* integers = reinterpret_cast<int32_t*>(sums);
        for (int64_t i = 0; p.reluEn && i < count; ++i) {
            if (sourceType == Type::Float ? floats[i] < 0 : integers[i] < 0) integers[i] = 0;
        }
        if (p.quantPre == NoQuant) return sums;
        for (int64_t i = 0; isScaled(p.quantPre) && i < count; ++i) {
            const Quantisation quantisation{
                scales == nullptr ? p.deqScalar : reinterpret_cast<const uint64_t*>(scales)[firstColumn + i]};
            floats[i] = quantisation.scaled(sums + i * 4, sourceType == Type::Float);
            out[i] = quantisation.byteOf(floats[i]);
        }
        if (type == Type::Float) return sums;
        const bool isHybrid = p.quantPre == QF322HIF8_PRE_HYBRID || p.quantPre == VQF322HIF8_PRE_HYBRID;
        const auto mode = isHybrid                 ? AscendC::RoundMode::CAST_HYBRID
                          : type == Type::HiFloat8 ? AscendC::RoundMode::CAST_ROUND
                                                   : AscendC::RoundMode::CAST_RINT;
        if (!vector::isInteger(type))
            vector::fromFloats(type, out, floats, count, {mode, core().vector.arithmeticSaturates});
        return out;
    }
};

// The destination, as bands of columns. In ND a band is as wide as the matrix, and in DN it is one column.
struct Layout {
    int64_t width, bandColumns, bandStride, rowStride, matrixStride;

    Layout(Type type, const Unloading& p) : width(widthInBits(type) / 8) {
        bandColumns = p.layout == CO2Layout::ROW_MAJOR          ? p.nSize
                      : p.layout == CO2Layout::COLUMN_MAJOR     ? 1
                      : width == 1                              ? 2 * side
                      : p.isChannelSplit && type == Type::Float ? side / 2
                                                                : side;
        bandStride = rowStride = p.dstStride * width;
        matrixStride = p.dstMatrixStride * width;
    }
};

int64_t columnsOf(const Unloading& p) {
    return p.layout != CO2Layout::NZ ? p.nSize : roundUp(p.nSize, p.isChannelSplit ? side / 2 : side);
}

int64_t sumOffset(const Unloading& p, int64_t matrix, int64_t row, int64_t column) {
    return (matrix * p.srcMatrixStride + column / side * p.srcStride + row * p.srcRowStride) * sumRowBytes +
           column % side * 4;
}

bool fitsInSums(const Unloading& p) {
    return p.matrices * p.mSize * columnsOf(p) * 4 <= static_cast<int64_t>(chip().memoryBytes[indexOf(Memory::L0C)]);
}

void moveSums(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor& source, const Tensor* scales,
              const Unloading& p) {
    const bool isRowMajor = p.layout == CO2Layout::ROW_MAJOR, fits = fitsInSums(p);
    const int64_t matrices = p.matrices, m = p.mSize, n = columnsOf(p);
    const Layout layout(type, p);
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

    const copy::Mover mover(call, type, *dst);
    Instruction fixpipe(call, Op::Fixpipe, Pipe::Fix, type, sourceType);
    fixpipe.work = matrices * m * divideUp(n, side);
    fixpipe.subBlock = p.subBlock;
    Operand& to = fixpipe.use("dst", *dst, mover.access()).aligned(p.layout != CO2Layout::NZ ? 1 : blockBytes);
    Operand& from = fixpipe.read("src", source, fits ? 0 : matrices * m * n * 4).aligned(sumRowBytes);
    const Operand* table = takesVector(p.quantPre)
                               ? &fixpipe.read("cbufWorkspace", *scales, p.nSize * 8).holds(Content::Separate)
                               : nullptr;
    if (fits)
        forEachRow(
            [&](int64_t offset, int64_t, int64_t, int64_t, int64_t count) { to.add(offset, count * layout.width); });
    for (int64_t matrix = 0; fits && matrix < matrices; ++matrix) {
        for (int64_t column = 0; column < n; column += side)
            from.add(sumOffset(p, matrix, 0, column), ((m - 1) * p.srcRowStride + 1) * sumRowBytes);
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
                        const uint8_t* in = from.start + sumOffset(p, matrix, row, first + done + i);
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
                    const uint8_t* in = from.start + sumOffset(p, matrix, row, first + i);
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

}  // namespace

void ascsim_unload(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* src, const Tensor* scales,
                   const Unloading& p) {
    const bool isRowMajor = p.layout == CO2Layout::ROW_MAJOR, isOf950 = chip().coresShareMemories;
    const int64_t matrices = p.matrices, m = p.mSize, n = columnsOf(p);
    if (!hasCube(call) || m == 0 || n == 0) return;
    if (matrices == 0) return checkConstraints(call, constraints::FixpipeCount{.ndNum = matrices});
    const Tensor source = placedIn(call, "src", *src, Memory::L0C);
    if (dst->memory != Memory::UB || !(chip().unifiedCore || isOf950))
        requireIn(call, "dst", *dst, {Memory::GM, Memory::L1});
    requireMode(call, type, sourceType, p.quantPre);
    if (dst->memory == Memory::L1 && widthInBits(type) == 32 && !isOf950)
        refuseTypes(call, type, sourceType, "16-bit and 8-bit results into L1");
    requireRange(call, "nSize", p.nSize, 0, 4095, Outcome::Exception);
    requireRange(call, "mSize", m, 0, isRowMajor && !isOf950 ? 8192 : UINT16_MAX, Outcome::Exception);
    const Layout layout(type, p);
    requireRange(call, "dstStride", p.dstStride, 1, int64_t{UINT32_MAX} * blockBytes, Outcome::Exception);
    requireRange(call, "srcNzC0Stride", p.srcRowStride, 1, UINT16_MAX, Outcome::Exception);
    if (takesVector(p.quantPre) && scales == nullptr) {
        scales = &core().cube.registers.quantVector;
        const Region& table = core().memory(Memory::Fixpipe);
        if (options().checks && table.written.none(0, table.paddedBytes))
            Finding(call, "invalid-argument/no-scales", Outcome::Exception).stop();
    }
    if (takesVector(p.quantPre)) requireIn(call, "cbufWorkspace", *scales, {Memory::L1, Memory::Fixpipe});

    const auto halving = dst->memory == Memory::UB && isOf950 ? static_cast<Halving>(p.halving) : Halving::None;
    Unloading part = p;
    if (halving != Halving::None) {
        requireRange(call, "dualDstCtl", p.halving, 0, p.layout == CO2Layout::COLUMN_MAJOR ? 0 : 2, Outcome::Exception);
        if (halving == Halving::ByRows) requireMultiple(call, "mSize", m, 2, "to halve the rows");
        if (halving == Halving::ByColumns) requireMultiple(call, "nSize", p.nSize, 2 * side, "to halve the columns");
        (halving == Halving::ByRows ? part.mSize : part.nSize) /= 2;
    }
    const bool takesScalar = isScaled(p.quantPre) && !takesVector(p.quantPre);
    if (p.layout != CO2Layout::COLUMN_MAJOR) {
        checkConstraints(call,
                         constraints::Fixpipe{.mSize = part.mSize,
                                              .nSize = part.nSize,
                                              .srcStride = p.srcStride,
                                              .dstStride = isRowMajor ? p.dstStride : layout.bandStride / blockBytes,
                                              .ndNum = matrices,
                                              .dstNdStride = p.dstMatrixStride,
                                              .columnsPerBand = layout.bandColumns,
                                              .bytesPerElement = layout.width,
                                              .scaleBits = takesScalar ? static_cast<uint32_t>(p.deqScalar) : 0,
                                              .isRowMajor = isRowMajor,
                                              .isChannelSplit = p.isChannelSplit,
                                              .isFloatToFloat = type == Type::Float && sourceType == Type::Float});
    }
    for (int64_t i = 0; fitsInSums(p) && p.unitFlag != 0 && i < matrices * divideUp(n, side); ++i) {
        passUnitFlags(call, Pipe::Fix, p.unitFlag, source, sumOffset(p, i % matrices, 0, i / matrices * side),
                      divideUp(m, side));
    }
    if (p.unitFlag != 0) imply(core(), call, {Pipe::M, Pipe::Fix}, Implied::ByUnitFlag);
    // The scales pass through the fixpipe buffer, which the hardware fills and reads in order.
    if (takesVector(p.quantPre)) core().order.link(Pipe::Fix, Pipe::Fix);

    if (halving == Halving::None) return moveSums(call, type, dst, sourceType, source, scales, p);
    if (isScaled(p.quantPre)) unsupported(call, "Fixpipe that scales, and halves its result");
    Tensor half = source;
    for (part.subBlock = 0; part.subBlock < 2; ++part.subBlock) {
        moveSums(call, type, dst, sourceType, half, scales, part);
        advance(half, halving == Halving::ByRows ? sumOffset(p, 0, part.mSize, 0) : sumOffset(p, 0, 0, part.nSize));
    }
}

void ascsim_fixpipe(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* src, const Tensor* scales,
                    const AscendC::FixpipeParamsV220* params, CO2Layout format) {
    const AscendC::FixpipeParamsV220& p = *params;
    if (format == CO2Layout::COLUMN_MAJOR) unsupported(call, "Fixpipe to a column-major layout");
    // The path to L1 cannot leave the NZ format.
    if (dst->memory == Memory::L1) format = CO2Layout::NZ;
    Unloading how{format,     p.nSize,     p.mSize,  p.srcStride, p.dstStride,
                  p.quantPre, p.deqScalar, p.reluEn, p.unitFlag,  p.isChannelSplit};
    if (format == CO2Layout::NZ) {
        how.dstStride *= rowElements(widthInBits(type) == 0 ? Type::Float : type);
    } else {
        how.matrices = p.ndNum, how.dstMatrixStride = p.dstNdStride;
        // The 950 counts rows, and the others fractals.
        how.srcMatrixStride = p.srcNdStride * (chip().coresShareMemories ? 1 : side);
        if (!chip().coresShareMemories && p.ndNum > 1 && p.mSize != 0 && p.nSize != 0 && hasCube(call))
            requireRange(call, "srcNdStride", p.srcNdStride, 1, 512, Outcome::Exception);
    }
    ascsim_unload(call, type, dst, sourceType, src, scales, how);
}

void ascsim_copy_result(Call call, Type type, const Tensor* dst, Type sourceType, const Tensor* src,
                        const AscendC::DataCopyCO12DstParams* params) {
    const AscendC::DataCopyCO12DstParams& p = *params;
    if (!hasCube(call)) return;
    if (p.reluPre > 1 || p.clipReluPre != 0 || p.eltWiseOp != 0)
        unsupported(call, "DataCopy from L0C with leaky ReLU, clipping or an elementwise step");
    const CubeRegisters& registers = core().cube.registers;
    if (p.nz2ndEn && registers.ndNum == 0) Finding(call, "invalid-argument/no-nd-flag", Outcome::WrongData).report();
    if (chip().coresShareMemories) {
        Unloading how{p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ,
                      p.nSize,
                      p.mSize,
                      p.srcStride,
                      p.dstStride,
                      p.quantPre,
                      registers.quantScalar,
                      p.reluPre != 0,
                      p.unitFlag,
                      p.channelSplit};
        if (p.nz2ndEn) {
            how.matrices = registers.ndNum, how.srcMatrixStride = registers.srcNdStride;
            how.dstMatrixStride = registers.dstNdStride;
        }
        return ascsim_unload(call, type, dst, sourceType, src, nullptr, how);
    }
    const AscendC::FixpipeParamsV220 full(p.nSize, p.mSize, p.srcStride, p.dstStride, p.reluPre != 0, p.quantPre,
                                          registers.quantScalar, registers.ndNum, registers.srcNdStride,
                                          registers.dstNdStride, p.unitFlag, p.channelSplit);
    ascsim_fixpipe(call, type, dst, sourceType, src, nullptr, &full, p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ);
}
