// The strides of vector calls. Fields are wider than on the device, so that a value which would wrap can be reported.
#pragma once

#include "ascsim/vector/abi.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

struct UnaryRepeatParams {
    ASCSIM_HELPER constexpr UnaryRepeatParams() {}
    ASCSIM_HELPER constexpr UnaryRepeatParams(int64_t dstBlock, int64_t srcBlock, int64_t dstRepeat, int64_t srcRepeat,
                                              bool upperHalf = false)
        : dstBlkStride(dstBlock),
          srcBlkStride(srcBlock),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat),
          halfBlock(upperHalf) {}

    uint32_t blockNumber = 8;
    int32_t dstBlkStride = 1, srcBlkStride = 1;
    int32_t dstRepStride = 8, srcRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
    ASCSIM_HELPER constexpr BinaryRepeatParams() {}
    ASCSIM_HELPER constexpr BinaryRepeatParams(int64_t dstBlock, int64_t src0Block, int64_t src1Block,
                                               int64_t dstRepeat, int64_t src0Repeat, int64_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat) {}

    uint32_t blockNumber = 8;
    int32_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    int32_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct CopyRepeatParams {
    ASCSIM_HELPER constexpr CopyRepeatParams() {}
    ASCSIM_HELPER constexpr CopyRepeatParams(int64_t dstBlock, int64_t srcBlock, int64_t dstRepeat, int64_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

    int32_t dstStride = 1, srcStride = 1;
    int32_t dstRepeatSize = 8, srcRepeatSize = 8;
};

// Only the destination's strides have an effect.
struct BrcbRepeatParams : BinaryRepeatParams {
    ASCSIM_HELPER constexpr BrcbRepeatParams() {}
    ASCSIM_HELPER constexpr BrcbRepeatParams(int64_t dstBlock, int64_t dstRepeat)
        : BinaryRepeatParams(dstBlock, 1, 1, dstRepeat, 8, 8) {}
};

struct GatherRepeatParams : BinaryRepeatParams {
    ASCSIM_HELPER constexpr GatherRepeatParams() {}
    ASCSIM_HELPER constexpr GatherRepeatParams(int64_t dstBlock, int64_t dstRepeat)
        : BinaryRepeatParams(dstBlock, 1, 1, dstRepeat, 8, 8) {}
};

struct GatherMaskParams {
    ASCSIM_HELPER constexpr GatherMaskParams() {}
    ASCSIM_HELPER constexpr GatherMaskParams(int64_t src0Block, int64_t repeats, int64_t src0Repeat, int64_t src1Repeat)
        : src0BlockStride(src0Block),
          repeatTimes(repeats),
          src0RepeatStride(src0Repeat),
          src1RepeatStride(src1Repeat) {}

    int32_t src0BlockStride = 1, repeatTimes = 0, src0RepeatStride = 8, src1RepeatStride = 8;
};

}  // namespace AscendC

namespace ascsim {

ASCSIM_HELPER Operands operandsOf(const Tensor* dst, const Tensor* src, const AscendC::UnaryRepeatParams& strides,
                                  uint64_t scalar = 0) {
    return {{dst, strides.dstBlkStride, strides.dstRepStride, UINT16_MAX, UINT8_MAX},
            {src, strides.srcBlkStride, strides.srcRepStride, UINT16_MAX, UINT8_MAX},
            {nullptr},
            scalar};
}

ASCSIM_HELPER Operands operandsOf(const Tensor* dst, const Tensor* src0, const Tensor* src1,
                                  const AscendC::BinaryRepeatParams& strides, uint64_t scalar = 0) {
    return {{dst, strides.dstBlkStride, strides.dstRepStride, UINT8_MAX, UINT8_MAX},
            {src0, strides.src0BlkStride, strides.src0RepStride, UINT8_MAX, UINT8_MAX},
            {src1, strides.src1BlkStride, strides.src1RepStride, UINT8_MAX, UINT8_MAX},
            scalar};
}

}  // namespace ascsim
