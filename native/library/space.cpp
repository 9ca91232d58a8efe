// What a call overwrites. Programs hard-code sizes that were enough on a device, so where it is not known how the
// device divides the work, the figure errs low.
#include "library/space.h"

#include <algorithm>

#include "machine/host.h"

namespace ascsim::library {

using namespace machine;

namespace {

Space inBlocksBetween(uint64_t least, uint64_t most) {
    const auto blocks = [](uint64_t bytes) {
        return static_cast<uint32_t>(roundUp(std::min<uint64_t>(bytes, INT32_MAX), blockBytes));
    };
    return {blocks(least), blocks(most)};
}

}  // namespace

Space leastSpace(const SpaceQuery& query) {
    using F = Function;
    const uint64_t rows = query.rows, columns = query.columns, elementBytes = query.elementBytes;
    const uint64_t count = rows * columns, floatRow = columns * sizeof(float);
    const bool isNarrow = elementBytes == 2;
    // So many copies of the source, a repeat at a time or all at once.
    const auto copies = [&](uint64_t factor) {
        return inBlocksBetween(factor * repeatBytes, factor * count * elementBytes);
    };
    switch (query.function) {
        case F::FasterGelu:
        case F::FasterGeluV2:
        case F::Power:
        case F::ReduceXorSum:
        case F::WelfordUpdate:
        case F::WelfordFinalize:
            return copies(1);
        case F::ClampMax:
        case F::ClampMin:
            return inBlocksBetween(blockBytes, count / 8);
        case F::SimpleSoftMax:
            return isNarrow ? inBlocksBetween(softmaxBytesPerRow, rows * softmaxBytesPerRow) : Space{};
        case F::SoftMax:
        case F::LogSoftMax:
        case F::SoftmaxFlash:
        case F::SoftmaxFlashV2:
        case F::SoftmaxFlashV3:
        case F::SoftmaxGrad:
        case F::SoftmaxGradFront:
            return inBlocksBetween(softmaxBytesPerRow, rows * softmaxBytesPerRow);
        case F::LayerNorm:
        case F::LayerNormGrad:
        case F::LayerNormGradBeta:
        case F::RmsNorm:
        case F::DeepNorm:
        case F::GroupNorm:
            return inBlocksBetween(floatRow, floatRow);
        case F::BatchNorm:
            return inBlocksBetween(rows * blockBytes, rows * blockBytes);
        case F::Normalize:
            return isNarrow ? inBlocksBetween(floatRow, floatRow) : Space{};
        case F::AscendQuant:
        case F::AscendAntiQuant:
        case F::DropOut:
        case F::Select:
            return inBlocksBetween(repeatBytes, count * 2);
        case F::AscendDequant:
        case F::CumSum:
            return inBlocksBetween(std::min(floatRow, repeatBytes), floatRow);
        case F::Sum:
        case F::Mean:
        case F::ReduceSum:
        case F::ReduceMean:
        case F::ReduceProd:
        case F::ReduceMax:
        case F::ReduceMin:
        case F::ReduceAny:
        case F::ReduceAll:
            return inBlocksBetween(blockBytes, columns * elementBytes / repeatBytes * elementBytes + 1);
        case F::Sort:
        case F::TopK:
            return inBlocksBetween(columns * 8, columns * 8);
        case F::Broadcast:
            return inBlocksBetween(repeatBytes, repeatBytes);
        case F::Pad:
        case F::UnPad:
        case F::Transpose:
        case F::TransData:
            return inBlocksBetween(2 * repeatBytes, 2 * repeatBytes);
        default:
            return copies(isNarrow ? 2 : 1);
    }
}

Space spaceUsed(const SpaceQuery& query) {
    using F = Function;
    const F function = query.function;
    // Floats can be rounded by one conversion, whatever the host asks for.
    const bool isRounding = function == F::Ceil || function == F::Trunc || function == F::Fmod;
    if (function == F::Round || (isRounding && query.elementBytes != 2)) return {};
    if (const std::optional<Copies> copies = copiesOf(query))
        return inBlocksBetween(copies->least * repeatBytes,
                               copies->least * query.rows * query.columns * query.elementBytes);
    const Space estimate = leastSpace(query), asked = spaceAskedFor(query);
    return {std::min(estimate.least, asked.least), std::min(estimate.most, asked.most)};
}

}  // namespace ascsim::library
