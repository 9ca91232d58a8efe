// Programs hard-code sizes that were enough on a device, so each figure here errs low: it is what any vector
// implementation must keep, such as one copy of the source in float.
#include "library/space.h"

#include <algorithm>

#include "machine/host.h"

namespace ascsim::library {

using namespace machine;

namespace {

constexpr uint64_t repeatBytes = 256;

Space between(uint64_t least, uint64_t most) {
    const auto blocks = [](uint64_t bytes) {
        return static_cast<uint32_t>(roundUp(std::min<uint64_t>(bytes, INT32_MAX), blockBytes));
    };
    return {blocks(least), blocks(most)};
}

}  // namespace

Space spaceUsed(Function function, uint32_t elementBytes, uint64_t rows, uint64_t columns) {
    using F = Function;
    const uint64_t count = rows * columns, floatRow = columns * sizeof(float);
    const bool isNarrow = elementBytes == 2;
    // So many copies of the source, a repeat at a time or all at once.
    const auto copies = [&](uint64_t factor) { return between(factor * repeatBytes, factor * count * elementBytes); };
    switch (function) {
        case F::Log:
        case F::Log10:
        case F::Round:
        case F::Silu:
        case F::Swish:
            return {};
        case F::Ceil:
        case F::Floor:
        case F::Fmod:
        case F::Frac:
        case F::GeGLU:
        case F::Log2:
        case F::ReGlu:
        case F::SwiGLU:
        case F::Trunc:
            return copies(isNarrow ? 2 : 0);
        case F::Axpy:
        case F::FasterGelu:
        case F::FasterGeluV2:
        case F::Gelu:
        case F::Power:
        case F::Sigmoid:
        case F::Sign:
        case F::Xor:
        case F::ReduceXorSum:
        case F::WelfordUpdate:
        case F::WelfordFinalize:
            return copies(1);
        case F::ClampMax:
        case F::ClampMin:
            return between(blockBytes, count / 8);
        case F::SimpleSoftMax:
            return isNarrow ? between(softmaxBytesPerRow, rows * softmaxBytesPerRow) : Space{};
        case F::SoftMax:
        case F::LogSoftMax:
        case F::SoftmaxFlash:
        case F::SoftmaxFlashV2:
        case F::SoftmaxFlashV3:
        case F::SoftmaxGrad:
        case F::SoftmaxGradFront:
            return between(softmaxBytesPerRow, rows * softmaxBytesPerRow);
        case F::LayerNorm:
        case F::LayerNormGrad:
        case F::LayerNormGradBeta:
        case F::RmsNorm:
        case F::DeepNorm:
        case F::GroupNorm:
            return between(floatRow, floatRow);
        case F::BatchNorm:
            return between(rows * blockBytes, rows * blockBytes);
        case F::Normalize:
            return isNarrow ? between(floatRow, floatRow) : Space{};
        case F::AscendQuant:
        case F::AscendAntiQuant:
        case F::DropOut:
        case F::Select:
            return between(repeatBytes, count * 2);
        case F::AscendDequant:
        case F::CumSum:
            return between(std::min(floatRow, repeatBytes), floatRow);
        case F::Sum:
        case F::Mean:
        case F::ReduceSum:
        case F::ReduceMean:
        case F::ReduceProd:
        case F::ReduceMax:
        case F::ReduceMin:
        case F::ReduceAny:
        case F::ReduceAll:
            return between(blockBytes, columns * elementBytes / repeatBytes * elementBytes + 1);
        case F::Sort:
        case F::TopK:
            return between(columns * 8, columns * 8);
        case F::Broadcast:
            return between(repeatBytes, repeatBytes);
        case F::Pad:
        case F::UnPad:
        case F::Transpose:
        case F::TransData:
            return between(2 * repeatBytes, 2 * repeatBytes);
        default:
            return copies(isNarrow ? 2 : 1);
    }
}

}  // namespace ascsim::library

using namespace ascsim;

Space ascsim_temporary_space(Function function, uint32_t elementBytes, uint64_t rows, uint64_t columns) {
    return library::spaceUsed(function, elementBytes, rows, columns);
}
