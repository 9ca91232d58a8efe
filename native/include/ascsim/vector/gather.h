// Calls that move elements to other places: gathers, scatters and broadcasts.
#pragma once

#include "ascsim/vector/params.h"

// `lanes` is the operand that the sweep walks; `table` is the one that `offsets` index, from `base` bytes on.
ASCSIM_EXPORT void ascsim_gather(ascsim::Call call, ascsim::Type type, const ascsim::Strided& lanes,
                                 const ascsim::Tensor* table, const ascsim::Tensor* offsets, uint32_t base,
                                 const ascsim::Sweep& sweep);
ASCSIM_EXPORT void ascsim_scatter(ascsim::Call call, ascsim::Type type, const ascsim::Strided& lanes,
                                  const ascsim::Tensor* table, const ascsim::Tensor* offsets, uint32_t base,
                                  const ascsim::Sweep& sweep);
ASCSIM_EXPORT void ascsim_gather_blocks(ascsim::Call call, ascsim::Type type, const ascsim::Strided& dst,
                                        const ascsim::Tensor* src, const ascsim::Tensor* offsets, int64_t repeats);
ASCSIM_EXPORT void ascsim_broadcast_blocks(ascsim::Call call, ascsim::Type type, const ascsim::Strided& dst,
                                           const ascsim::Tensor* src, int64_t repeats);
// The pattern is src1, or else the built-in one that the scalar numbers. Returns how many elements are kept.
ASCSIM_EXPORT uint64_t ascsim_gather_mask(ascsim::Call call, ascsim::Type type, const ascsim::Operands& operands,
                                          const ascsim::Sweep& sweep);

namespace ascsim {

struct Interpolation {
    Strided dst;
    const Tensor *source, *offsets, *weights, *work;
    int64_t terms, rows, rowStep;
    bool weightPerBlock;
};

}  // namespace ascsim

ASCSIM_EXPORT void ascsim_bilinear(ascsim::Call call, ascsim::Type type, const ascsim::Interpolation& shape,
                                   const ascsim::Mask& mask);

namespace ascsim {

ASCSIM_HELPER uint64_t gatherMask(Call call, Type type, const Tensor* dst, const Tensor* src, const Tensor* pattern,
                                  uint64_t builtIn, bool counted, uint32_t count,
                                  const AscendC::GatherMaskParams& params) {
    const Strided source{src, params.src0BlockStride, params.src0RepeatStride, UINT8_MAX};
    const Strided bits{pattern, 1, params.src1RepeatStride, UINT8_MAX, UINT8_MAX};
    return ascsim_gather_mask(call, type, {{dst}, source, bits, builtIn},
                              {counted ? Form::Count : Form::Masked, count, params.repeatTimes});
}

}  // namespace ascsim

namespace AscendC {

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;  // The older, misspelt name.

template <typename T>
ASCSIM_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                       uint32_t srcBaseOffset, int64_t count) {
    ascsim_gather(ASCSIM_CALL("Gather"), ascsim::elementOf<T>, {&dst.view}, &src.view, &srcOffset.view, srcBaseOffset,
                  ascsim::firstElements(count));
}
template <typename T>
ASCSIM_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                       uint32_t srcBaseOffset, ascsim::Mask mask, int64_t repeatTime, int64_t dstRepStride) {
    ascsim_gather(ASCSIM_CALL("Gather"), ascsim::elementOf<T>, {&dst.view, 1, dstRepStride}, &src.view, &srcOffset.view,
                  srcBaseOffset, ascsim::repeated(true, mask, repeatTime));
}

template <typename T>
ASCSIM_API void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
                        uint32_t dstBaseAddr, int64_t count) {
    ascsim_scatter(ASCSIM_CALL("Scatter"), ascsim::elementOf<T>, {&src.view}, &dst.view, &dstOffset.view, dstBaseAddr,
                   ascsim::firstElements(count));
}
template <typename T>
ASCSIM_API void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
                        uint32_t dstBaseAddr, ascsim::Mask mask, int64_t repeatTime, int64_t srcRepStride) {
    ascsim_scatter(ASCSIM_CALL("Scatter"), ascsim::elementOf<T>, {&src.view, 1, srcRepStride, UINT8_MAX, UINT8_MAX},
                   &dst.view, &dstOffset.view, dstBaseAddr, ascsim::repeated(true, mask, repeatTime));
}

template <typename T>
ASCSIM_API void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
                        int64_t repeatTime, const GatherRepeatParams& repeatParams) {
    ascsim_gather_blocks(ASCSIM_CALL("Gatherb"), ascsim::elementOf<T>,
                         {&dst.view, repeatParams.dstBlkStride, repeatParams.dstRepStride, UINT8_MAX}, &src.view,
                         &offset.view, repeatTime);
}

template <typename T>
ASCSIM_API void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime,
                     const BrcbRepeatParams& repeatParams) {
    ascsim_broadcast_blocks(ASCSIM_CALL("Brcb"), ascsim::elementOf<T>,
                            {&dst.view, repeatParams.dstBlkStride, repeatParams.dstRepStride}, &src.view, repeatTime);
}

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
ASCSIM_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                           bool reduceMode, uint32_t mask, const GatherMaskParams& gatherMaskParams,
                           uint64_t& rsvdCnt) {
    rsvdCnt = ascsim::gatherMask(ASCSIM_CALL("GatherMask"), ascsim::elementOf<T>, &dst.view, &src0.view,
                                 &src1Pattern.view, 0, reduceMode, mask, gatherMaskParams);
}
template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
ASCSIM_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                           uint32_t mask, const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt) {
    rsvdCnt = ascsim::gatherMask(ASCSIM_CALL("GatherMask"), ascsim::elementOf<T>, &dst.view, &src0.view, nullptr,
                                 src1Pattern, reduceMode, mask, gatherMaskParams);
}

template <typename T>
ASCSIM_API void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                      const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                                      ascsim::Mask mask, int64_t hRepeat, bool repeatMode, int64_t dstBlkStride,
                                      int64_t vROffset, int64_t vRepeat, const LocalTensor<uint8_t>& sharedTmpBuffer) {
    ascsim_bilinear(ASCSIM_CALL("BilinearInterpolation"), ascsim::elementOf<T>,
                    {{&dst.view, dstBlkStride},
                     &src0.view,
                     &src0Offset.view,
                     &src1.view,
                     &sharedTmpBuffer.view,
                     hRepeat,
                     vRepeat,
                     vROffset,
                     repeatMode},
                    mask);
}

}  // namespace AscendC
