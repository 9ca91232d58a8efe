// Lowers BilinearInterpolation: each row of the result is a weighted sum of gathered blocks.
#include "api/vector/convert.h"
#include "api/vector/lanes.h"
#include "ascsim/vector/gather.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_bilinear(Call call, Type type, const Interpolation& shape, const Mask& mask) {
    constexpr uint32_t size = sizeof(uint16_t), lanesPerBlock = blockBytes / size;
    if (type != Type::Half) unsupportedTypes(call, type);
    if (!requireRange(call, "hRepeat", shape.terms, 1, maxRepeats) ||
        !requireRange(call, "vRepeat", shape.rows, 1, maxRepeats))
        return;
    requireRange(call, "vROffset", shape.rowStep, maxLanes, UINT16_MAX - 1);
    const Lanes lanes = Lanes::of(call, repeated(true, mask, shape.rows), maxLanes);
    Layout dst(call, "dst", shape.dst, 8 * size, maxLanes, Form::Masked);
    dst.repeatStep = (shape.rowStep & UINT16_MAX) * size;
    const uint64_t blocks = lanes.repeats * shape.terms * blocksPerRepeat;
    const uint64_t weightCount = shape.weightPerBlock ? blocks : blocks / blocksPerRepeat;
    const uint8_t* offsets = peek(call, "src0Offset", *shape.offsets, blocks * sizeof(uint32_t));
    const auto offsetOf = [&](uint64_t block) { return loadAs<uint32_t>(offsets + block * sizeof(uint32_t)); };

    Instruction instruction(call, Op::Interpolate, Pipe::V, type);
    instruction.work = blocks / blocksPerRepeat;
    instruction.write("sharedTmpBuffer", *shape.work, (blocks + weightCount) * blockBytes).holds(Content::Junk);
    dst.declare(instruction, Access::Write, lanes);
    Operand& source = instruction.read("src0", *shape.source);
    uint32_t offsetBits = 0;
    for (uint64_t block = 0; block < blocks; ++block)
        source.add(offsetOf(block), blockBytes), offsetBits |= offsetOf(block);
    instruction.read("src0Offset", *shape.offsets, blocks * sizeof(uint32_t));
    const uint8_t* weights = instruction.read("src1", *shape.weights, weightCount * size).start;
    const auto meet = [](const uint8_t* a, uint64_t aBytes, const uint8_t* b, uint64_t bBytes) {
        return a < b + bBytes && b < a + aBytes;
    };
    bool overlap = meet(weights, weightCount * size, offsets, blocks * sizeof(uint32_t));
    source.forEachRun([&](const uint8_t* start, uint64_t bytes) {
        overlap |=
            meet(start, bytes, weights, weightCount * size) || meet(start, bytes, offsets, blocks * sizeof(uint32_t));
    });
    checkConstraints(call, constraints::Bilinear{.vROffset = shape.rowStep,
                                                 .vRepeat = shape.rows,
                                                 .offsetBits = offsetBits,
                                                 .dstBlkStride = static_cast<int64_t>(dst.blockStep / blockBytes),
                                                 .blocksPerRow = divideUp(laneCount(lanes.mask), lanesPerBlock),
                                                 .sourcesOverlap = overlap});

    const auto forEachTerm = [&](uint64_t row, uint32_t lane, auto visit) {
        for (int64_t term = 0; term < shape.terms; ++term) {
            const uint64_t block = (row * shape.terms + term) * blocksPerRepeat + lane / lanesPerBlock;
            visit(source.start + offsetOf(block) + lane % lanesPerBlock * size,
                  weights + (shape.weightPerBlock ? block : block / blocksPerRepeat) * size);
        }
    };
    const auto forEachResult = [&](auto visit) {
        for (uint64_t row = 0; row < lanes.repeats; ++row) {
            for (uint32_t lane = 0; lane < maxLanes; ++lane) {
                if (has(lanes.at(row), lane)) visit(row, lane);
            }
        }
    };
    const auto links = [&](Link link) {
        forEachResult([&](uint64_t row, uint32_t lane) {
            forEachTerm(row, lane, [&](const uint8_t* value, const uint8_t* weight) {
                link(dst.at(row, lane), size, value, size);
                link(dst.at(row, lane), size, weight, size);
            });
        });
    };
    const auto body = [&] {
        const Rounding rounding{RoundMode::CAST_RINT, core().vector.arithmeticSaturates};
        forEachResult([&](uint64_t row, uint32_t lane) {
            float sum = -0.0f;
            forEachTerm(row, lane, [&](const uint8_t* value, const uint8_t* weight) {
                float product = widenHalf(loadAs<uint16_t>(value)) * widenHalf(loadAs<uint16_t>(weight));
                roundAs(type, &product, 1, rounding);
                sum += product;
                roundAs(type, &sum, 1, rounding);
            });
            fromFloats(type, dst.at(row, lane), &sum, 1, rounding);
        });
    };
    instruction.issue(body, links);
}
