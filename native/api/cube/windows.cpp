// The 3D load. It unfolds a feature map into a matrix with a row for each place of a sliding window, and loads a part.
#include <algorithm>
#include <cstring>

#include "api/copy/mover.h"
#include "api/cube/fractals.h"
#include "machine/constraint.h"

using namespace ascsim;
using namespace ascsim::cube;

namespace {

constexpr int64_t padding = -1;

// The unfolded matrix. Its columns run over groups of C0 channels, then the window's rows and columns, then the group.
class Unfolded {
public:
    Unfolded(const FeatureMap& of, const AscendC::LoadData3DParamsV2Pro& p, int64_t channelBytes)
        : map(of), wholeGroups(channelBytes / rowBytes), lastGroupBytes(channelBytes % rowBytes) {
        const auto field = [&](int index) { return static_cast<int64_t>(p.filterConfig >> 8 * index & 0xFF); };
        across = {map.width, map.pads[0], map.pads[1], field(2) + 256 * p.filterSizeW, field(0), field(4)};
        down = {map.height, map.pads[2], map.pads[3], field(3) + 256 * p.filterSizeH, field(1), field(5)};
    }

    bool isEmpty() const { return map.height == 0 || map.width == 0 || points() == 0; }

    void checkRanges(Call call, int64_t firstRow) const {
        checkConstraints(call, constraints::LoadWindows{.l1H = down.length,
                                                        .l1W = across.length,
                                                        .strideW = across.stride,
                                                        .strideH = down.stride,
                                                        .mStartPt = firstRow});
    }

    // The bytes that are moved at a time. A last group that is not whole is packed.
    int64_t unit() const { return lastGroupBytes == 0 ? rowBytes : lastGroupBytes; }

    // Gives, for `count` rows from `row`, where the unit that starts `column` bytes into each comes from.
    template <typename Visit>
    void forEachSource(int64_t column, int64_t row, int64_t count, Visit&& visit) const {
        const int64_t wholeBytes = wholeGroups * points() * rowBytes;
        const bool isWhole = column < wholeBytes;
        const int64_t group = isWhole ? column / rowBytes / points() : wholeGroups;
        const int64_t groupBytes = isWhole ? rowBytes : unit(), inside = column - group * points() * rowBytes;
        const int64_t point = inside / groupBytes, places = across.places();
        const bool exists = point < points() && (isWhole || lastGroupBytes != 0);
        const int64_t base = group * map.height * map.width * rowBytes + inside % groupBytes;
        const int64_t pointY = point / across.window, pointX = point % across.window;
        for (int64_t i = 0, placeY = row / places, placeX = row % places; i < count; ++i) {
            const int64_t y = down.at(placeY, pointY), x = across.at(placeX, pointX);
            const bool isInside = exists && y >= 0 && y < map.height && x >= 0 && x < map.width;
            visit(isInside ? base + (y * map.width + x) * groupBytes : padding);
            if (++placeX == places) placeX = 0, ++placeY;
        }
    }

private:
    struct Axis {
        int64_t length, before, after, window, stride, dilation;

        int64_t places() const {
            const int64_t slack = length + before + after - (window - 1) * dilation - 1;
            return std::max<int64_t>(slack, 0) / std::max<int64_t>(stride, 1) + 1;
        }

        int64_t at(int64_t place, int64_t point) const { return place * stride + point * dilation - before; }
    };

    int64_t points() const { return across.window * down.window; }

    FeatureMap map;
    int64_t wholeGroups, lastGroupBytes;
    Axis across, down;
};

// The part that is loaded: for each band of 32 bytes, and each unit in it, where each row comes from.
struct Part {
    int64_t rows, bands, unit;
    std::vector<int64_t> sources;

    int64_t units() const { return rowBytes / unit; }
    int64_t source(int64_t band, int64_t row, int64_t index = 0) const {
        return band < bands ? sources[(band * units() + index) * rows + row] : padding;
    }
};

int64_t channelBytesOf(Call call, Type type, int64_t channels) {
    const int64_t rest = channels % rowElements(type), least = type == Type::Int4 ? 8 : 4;
    if (rest == 0 || (rest >= least && (rest & (rest - 1)) == 0)) return channels * widthInBits(type) / 8;
    Finding finding(call, "invalid-argument/channels", Outcome::WrongData);
    finding.warning().fact("channels", channels).fact("type", type).fact("multiple", rowElements(type)).report();
    return divideUp(channels, rowElements(type)) * rowBytes;
}

}  // namespace

void ascsim_load_3d(Call call, Type type, const Tensor* dst, const Tensor* src,
                    const AscendC::LoadData3DParamsV2Pro* params) {
    if (!hasCube(call)) return;
    requireIn(call, "src", *src, {Memory::L1});
    requireIn(call, "dst", *dst, {Memory::L0A, Memory::L0B});
    const CubeRegisters& registers = core().cube.registers;
    const uint32_t bits = widthInBits(type);
    const bool isRight = dst->memory == Memory::L0B, transposes = isRight || params->enTranspose;
    const bool isBanded = isRight || chip().cubeHasSmallReals;
    // The 950's reference refuses bytes too, and the vendor's own sample loads them.
    if (bits == 0 || bits > 32 || (transposes && bits < (chip().cubeHasSmallReals ? 8 : 16)))
        refuseTypes(call, type, Type::None, "16-bit and 32-bit types when it transposes, as it always does into L0B");
    if (params->enSmallK) unsupported(call, "LoadData with enSmallK");
    const auto extent = [&](int index) { return static_cast<int64_t>(params->extConfig >> 16 * index & 0xFFFF); };
    const int64_t side = rowElements(type), columns = extent(0), rows = extent(1),
                  repeats = registers.repeat.repeatTime;
    const Unfolded unfolded(registers.featureMaps[params->fMatrixCtrl], *params,
                            channelBytesOf(call, type, params->channelSize));
    if (unfolded.isEmpty() || params->channelSize == 0 || columns == 0 || rows == 0 || repeats == 0) return;
    unfolded.checkRanges(call, extent(3));
    if (extent(2) % side != 0)
        Finding(call, "misaligned/window-start", Outcome::Exception)
            .fact("start", extent(2))
            .fact("multiple", side)
            .stop();

    if (repeats > 1 && chip().unifiedCore) unsupported(call, std::string("SetLoadDataRepeat on ") + chip().name);
    // The repeats together are one matrix.
    const bool repeatsAcross = registers.repeat.repeatMode != 0;
    const int64_t tileRows = roundUp(rows, transposes ? std::max(side, fractalRows) : fractalRows);
    const int64_t tileBands = divideUp(columns, side);
    Part part{tileRows * (repeatsAcross ? 1 : repeats), tileBands * (repeatsAcross ? repeats : 1), unfolded.unit(), {}};
    // Transposed, a band is C0 rows of the result, and C0 rows are one of its bands.
    const int64_t resultRows = transposes ? roundUp(part.bands * side, fractalRows) : part.rows;
    const int64_t resultBands = !transposes ? part.bands
                                : isBanded  ? divideUp(part.rows - tileRows + rows, side)
                                            : part.rows / side;
    const bool hasStride = chip().cubeHasSmallReals && registers.repeat.dstStride != 0;
    const int64_t bandStride = hasStride ? registers.repeat.dstStride : resultRows / fractalRows;
    const auto placeOf = [&](int64_t row, int64_t band) {
        const int64_t fractal =
            isBanded ? band * bandStride + row / fractalRows : row / fractalRows * resultBands + band;
        return fractal * fractalBytes + row % fractalRows * rowBytes;
    };

    const uint32_t origin = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(src->address));
    const int64_t boundary = registers.boundary;
    Tensor source = *src;
    // A load that wraps at the boundary leaves its buffer on purpose.
    if (boundary != 0) source = rawTensor(reinterpret_cast<void*>(uintptr_t{0}), Memory::L1);
    Instruction load(call, Op::LoadWindows, Pipe::MTE1, type);
    load.work = resultRows / fractalRows * resultBands;
    Operand& to = load.write("dst", *dst, load.work * fractalBytes).aligned(fractalBytes);
    if (hasStride) to.strided(resultBands, bandStride * fractalBytes).bytes = resultRows * rowBytes;
    Operand& from = load.read("src", source);
    const bool fits = load.work * fractalBytes <= chip().memoryBytes[indexOf(dst->memory)];
    for (int64_t index = 0; fits && index < part.bands * part.units(); ++index) {
        const int64_t band = index / part.units(), step = registers.repeat.repeatStride;
        const int64_t column = (extent(2) / side + band / tileBands * step + band % tileBands) * rowBytes +
                               index % part.units() * part.unit;
        for (int64_t tile = 0; tile < part.rows / tileRows; ++tile) {
            unfolded.forEachSource(column, extent(3) + tile * step * fractalRows, rows, [&](int64_t offset) {
                if (offset != padding && boundary != 0) offset = (origin + offset) % boundary;
                if (offset != padding) from.add(offset, part.unit);
                part.sources.push_back(offset);
            });
            part.sources.insert(part.sources.end(), tileRows - rows, padding);
        }
    }

    const uint64_t padBits = bits == 4 ? (registers.padBits & 15) * 0x11 : registers.padBits;
    uint8_t padRow[rowBytes];
    copy::fillWith(padRow, rowBytes, &padBits, copy::elementBytes(type));
    const auto gather = [&](uint8_t* out, int64_t band, int64_t row) {
        for (int64_t index = 0; index < part.units(); ++index) {
            const int64_t offset = part.source(band, row, index);
            const uint8_t* in = offset == padding ? padRow : from.start + offset;
            part.unit == rowBytes ? std::memcpy(out, in, rowBytes)
                                  : std::memcpy(out + index * part.unit, in, part.unit);
        }
    };
    const auto forEachPlace = [&](int64_t step, auto&& visit) {
        for (int64_t band = 0; band < resultBands; ++band) {
            for (int64_t row = 0; row < resultRows; row += step) visit(to.start + placeOf(row, band), row, band);
        }
    };
    if (!transposes) {
        return load.issue(
            [&] { forEachPlace(1, [&](uint8_t* out, int64_t row, int64_t band) { gather(out, band, row); }); },
            [&](Link link) {
                forEachPlace(1, [&](const uint8_t* out, int64_t row, int64_t band) {
                    for (int64_t index = 0; index < part.units(); ++index) {
                        const int64_t offset = part.source(band, row, index);
                        if (offset != padding) link(out + index * part.unit, part.unit, from.start + offset, part.unit);
                    }
                });
            });
    }
    load.issue(
        [&] {
            forEachPlace(side, [&](uint8_t* out, int64_t row, int64_t band) {
                uint8_t square[2 * fractalBytes];
                for (int64_t i = 0; i < side; ++i) gather(square + i * rowBytes, row / side, band * side + i);
                transposeSquare(out, square, bits);
            });
        },
        [&](Link link) {
            forEachPlace(side, [&](const uint8_t* out, int64_t row, int64_t band) {
                const auto rowOf = [&](int64_t i) -> const uint8_t* {
                    const int64_t offset = part.source(row / side, band * side + i);
                    return offset == padding || part.unit != rowBytes ? nullptr : from.start + offset;
                };
                linkSquare(link, from, bits, rowOf, [&](int64_t i) { return out + i * rowBytes; });
            });
        });
}
