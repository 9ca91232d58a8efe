// Copies that rearrange: slices of a tensor, and the change from the NZ format to ND.
#include <algorithm>

#include "api/copy/mover.h"
#include "ascsim/copy/dimensions.h"
#include "machine/chip.h"

using namespace ascsim;
using namespace ascsim::copy;

namespace {

constexpr uint32_t maxRank = 8;
constexpr int64_t fractalSide = 16;

// A copy given piece by piece.
class Pieces {
public:
    // No piece is listed unless all of them can fit in UB.
    Pieces(Call call, Type type, const Tensor& dst, const Tensor& src, uint64_t totalBytes)
        : mover(call, type, dst),
          copy(call, Op::Copy, pipeOf(call, dst.memory, src.memory), type),
          fits(totalBytes <= chip().memoryBytes[indexOf(Memory::UB)]),
          to(copy.use("dst", dst, mover.access(), fits ? 0 : totalBytes)),
          from(copy.read("src", src, fits ? 0 : totalBytes)) {}

    void add(int64_t toOffset, int64_t fromOffset, uint64_t bytes) {
        to.add(toOffset, bytes);
        from.add(fromOffset, bytes);
        pieces.push_back({toOffset, fromOffset, bytes});
    }

    template <typename List>
    void issue(List&& list) {
        if (fits) list();
        copy.work = pieces.size();
        copy.issue([&] {
            for (const Piece& piece : pieces) mover.move(to.start + piece.to, from.start + piece.from, piece.bytes);
        });
    }

private:
    struct Piece {
        int64_t to, from;
        uint64_t bytes;
    };

    Mover mover;
    Instruction copy;
    bool fits;
    Operand& to;
    Operand& from;
    std::vector<Piece> pieces;
};

bool refuseSlices(Call call, const char* operand, uint32_t dimension, const char* reason) {
    Finding finding(call, "invalid-argument/slice", Outcome::WrongData);
    finding.fact("operand", operand).fact("dimension", dimension).fact("reason", reason).report();
    return false;
}

// The pieces of one side, innermost dimension first.
struct SliceWalk {
    uint64_t counts[maxRank], steps[maxRank];
    uint64_t first = 0, total = 1, pieceBytes = 0;

    bool read(Call call, const char* operand, Slices slices, uint32_t rank, uint32_t width) {
        AscendC::ShapeInfo shape;
        ascsim_shape(slices.shape, &shape);
        pieceBytes = uint64_t{slices.dimensions[0].burstLen} * blockBytes;
        uint64_t unit = width;
        for (uint32_t i = 0; i < rank; ++i) {
            const AscendC::SliceInfo& slice = slices.dimensions[i];
            const uint64_t size = slice.shapeValue != 0 ? slice.shapeValue : i < shape.shapeDim ? shape.shape[i] : 0;
            const uint64_t length = i == 0 ? pieceBytes / width : 1;
            const auto refuse = [&](const char* reason) { return refuseSlices(call, operand, i, reason); };
            if (length == 0) return refuse("burstLen is 0");
            if (i > 0 && slice.burstLen != 1) return refuse("burstLen must be 1 outside the first dimension");
            if (slice.endIndex < slice.startIndex) return refuse("endIndex is before startIndex");
            if (size == 0 && i + 1 < rank) return refuse("neither shapeValue nor SetShapeInfo gives its size");
            if (size != 0 && slice.endIndex > size) return refuse("endIndex is past the dimension's size");
            const uint64_t span = uint64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride;
            if (span % (length + slice.stride) != 0) {
                return refuse("startIndex to endIndex is not a whole number of pieces with their gaps");
            }
            counts[i] = span / (length + slice.stride);
            steps[i] = (length + slice.stride) * unit;
            first += slice.startIndex * unit;
            total = std::min(total * counts[i], uint64_t{1} << 24);
            unit *= size;
        }
        return true;
    }

    int64_t offset(uint64_t piece) const {
        uint64_t bytes = first;
        for (uint32_t i = 0; piece != 0; piece /= counts[i++]) bytes += piece % counts[i] * steps[i];
        return static_cast<int64_t>(bytes);
    }
};

}  // namespace

void ascsim_require_whole_blocks(Call call, int64_t offset) {
    if (offset % blockBytes != 0) Finding(call, "misaligned/piece", Outcome::Exception).fact("offset", offset).stop();
}

void ascsim_copy_slices(Call call, Type type, const Tensor* dst, const Tensor* src, Slices to, Slices from,
                        uint32_t rank) {
    if (!requireRange(call, "dimValue", rank, 1, maxRank)) return;
    SliceWalk target, source;
    if (!target.read(call, "dstSliceInfo", to, rank, elementBytes(type))) return;
    if (!source.read(call, "srcSliceInfo", from, rank, elementBytes(type))) return;
    if (target.pieceBytes != source.pieceBytes || target.total != source.total) {
        refuseSlices(call, "dstSliceInfo", 0, "the two sides differ in the number or the length of their pieces");
        return;
    }
    Pieces pieces(call, type, *dst, *src, source.total * source.pieceBytes);
    pieces.issue([&] {
        for (uint64_t i = 0; i < source.total; ++i) {
            ascsim_require_whole_blocks(call, (dst->memory == Memory::UB ? target : source).offset(i));
            pieces.add(target.offset(i), source.offset(i), source.pieceBytes);
        }
    });
}

void ascsim_copy_to_nd(Call call, Type type, const Tensor* dst, const Tensor* src,
                       const AscendC::Nz2NdParamsFull* params) {
    pipeOf(call, dst->memory, src->memory);
    const AscendC::Nz2NdParamsFull& p = *params;
    const int64_t width = elementBytes(type);
    if (width == 1) unsupported(call, "DataCopy from NZ to ND of 8-bit elements");
    if (p.ndNum == 0 || !requireRange(call, "ndNum", p.ndNum, 0, 4095)) return;
    if (!requireRange(call, "nValue", p.nValue, 1, 8192) || !requireRange(call, "dValue", p.dValue, 1, 8192)) return;
    if (p.ndNum > 1) requireRange(call, "srcNdMatrixStride", p.srcNdMatrixStride, 1, 512);
    if (p.ndNum > 1) requireRange(call, "dstNdMatrixStride", p.dstNdMatrixStride, 1, UINT16_MAX);
    if (p.dValue > fractalSide) requireRange(call, "srcNStride", p.srcNStride, 0, 4096);
    if (p.nValue > 1) requireRange(call, "dstDStride", p.dstDStride, 1, UINT16_MAX);
    if (p.dValue % fractalSide != 0) {
        Finding(call, "truncated-copy/columns", Outcome::WrongData).fact("columns", p.dValue).report();
    }
    const int64_t bands = p.dValue / fractalSide;
    if (bands == 0) return;
    Pieces pieces(call, type, *dst, *src, bands * fractalSide * width * p.nValue * p.ndNum);
    pieces.issue([&] {
        for (int64_t matrix = 0; matrix < p.ndNum; ++matrix) {
            for (int64_t row = 0; row < p.nValue; ++row) {
                for (int64_t band = 0; band < bands; ++band) {
                    const int64_t to = matrix * p.dstNdMatrixStride + row * p.dstDStride + band * fractalSide;
                    const int64_t from = matrix * p.srcNdMatrixStride * fractalSide + band * p.srcNStride + row;
                    pieces.add(to * width, from * fractalSide * width, fractalSide * width);
                }
            }
        }
    });
}
