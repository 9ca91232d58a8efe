// The 950's copies of its own: NDDMA, compact rows, and the loop mode around ordinary copies.
#pragma once

#include "ascsim/copy/copy.h"
#include "ascsim/core/sync.h"

namespace ascsim {

// In elements.
struct Dimension {
    int64_t size, sourceStride, destinationStride, left, right;
};

// The innermost comes first.
struct Dimensions {
    Dimension each[5];
    uint32_t count;
    bool padsWithNearest;
    uint64_t constant;
};

}  // namespace ascsim

namespace AscendC {

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    ASCSIM_HELPER LoopModeParams() {}
    ASCSIM_HELPER LoopModeParams(uint32_t inner, uint32_t outer, uint64_t innerSource, uint64_t innerDestination,
                                 uint64_t outerSource, uint64_t outerDestination)
        : loop1Size(inner),
          loop2Size(outer),
          loop1SrcStride(innerSource),
          loop1DstStride(innerDestination),
          loop2SrcStride(outerSource),
          loop2DstStride(outerDestination) {}

    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

}  // namespace AscendC

ASCSIM_EXPORT void ascsim_copy_dimensions(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                          const ascsim::Tensor* src, const ascsim::Dimensions* dimensions);
ASCSIM_EXPORT void ascsim_require_whole_blocks(ascsim::Call call, int64_t stride);
// Null ends the mode.
ASCSIM_EXPORT void ascsim_set_copy_loops(ascsim::Call call, AscendC::DataCopyMVType way,
                                         const AscendC::LoopModeParams* loops);

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;

    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};

template <uint8_t dim>
struct NdDmaLoopInfo {
    static_assert(dim >= 1 && dim <= 5, "NDDMA has 1 to 5 dimensions");

    uint64_t loopSrcStride[dim] = {};
    uint32_t loopDstStride[dim] = {}, loopSize[dim] = {};
    uint8_t loopLpSize[dim] = {}, loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct NdDmaParams {
    NdDmaLoopInfo<dim> loopInfo;
    T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <typename T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

inline constexpr NdDmaConfig kDefaultNdDmaConfig{}, kDefaultMultiCopyConfig{};

template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const NdDmaParams<T, dim>& params) {
    const NdDmaLoopInfo<dim>& loops = params.loopInfo;
    ascsim::Dimensions all{{}, dim, config.isNearestValueMode, ascsim::toBits(params.constantValue)};
    for (uint8_t i = 0; i < dim; ++i) {
        all.each[i] = {loops.loopSize[i], static_cast<int64_t>(loops.loopSrcStride[i]), loops.loopDstStride[i],
                       config.loopLpSize == NdDmaConfig::unsetPad ? loops.loopLpSize[i] : config.loopLpSize,
                       config.loopRpSize == NdDmaConfig::unsetPad ? loops.loopRpSize[i] : config.loopRpSize};
    }
    ascsim_copy_dimensions(ASCSIM_CALL("DataCopy"), ascsim::movedAs<T>, &dst.view, &src.view, &all);
}

template <typename T, PaddingMode mode>
ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                            const DataCopyPadParams& pad) {
    const ascsim::Padding padding{pad.leftPadding, pad.rightPadding, pad.isPad, pad.paddingValue};
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, &padding,
                          mode == PaddingMode::Compact);
}
template <typename T, PaddingMode mode>
ASCSIM_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                            const DataCopyPadExtParams<T>& pad) {
    const ascsim::Padding padding{pad.leftPadding, pad.rightPadding, pad.isPad, ascsim::toBits(pad.paddingValue)};
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, &padding,
                          mode == PaddingMode::Compact);
}
template <typename T, PaddingMode mode>
ASCSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, nullptr,
                          mode == PaddingMode::Compact);
}
template <typename T, PaddingMode mode>
ASCSIM_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPad"), dst.view, src.view, params, nullptr,
                          mode == PaddingMode::Compact);
}

ASCSIM_API void NdDmaDci() { ascsim_hint(ASCSIM_CALL("NdDmaDci")); }

ASCSIM_API void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type) {
    ascsim_set_copy_loops(ASCSIM_CALL("SetLoopModePara"), type, &loopParams);
}
ASCSIM_API void ResetLoopModePara(DataCopyMVType type) {
    ascsim_set_copy_loops(ASCSIM_CALL("ResetLoopModePara"), type, nullptr);
}

}  // namespace AscendC
