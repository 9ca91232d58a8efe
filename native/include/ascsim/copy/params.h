// The parameter structures of DataCopy and DataCopyPad.
#pragma once

#include "ascsim/abi.h"

namespace ascsim {

// `count` bursts of `length`, with gaps from the end of one to the start of the next. Units are the call's.
struct Bursts {
    int64_t count, length, sourceGap, destinationGap;
    bool isCompact = false;  // In UB the bursts follow one another, with no padding between them.
};

}  // namespace ascsim

// Reports the values that do not fit fields whose largest value is `limit`.
ASCSIM_EXPORT void ascsim_bursts_wrap(ascsim::Call call, const ascsim::Bursts* given, int64_t limit);

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };  // the 950's

struct DataCopyParams {
    ASCSIM_HELPER DataCopyParams() {}
    ASCSIM_API DataCopyParams(int64_t count, int64_t length, int64_t sourceGap, int64_t destinationGap)
        : blockCount(static_cast<uint16_t>(count)),
          blockLen(static_cast<uint16_t>(length)),
          srcGap(static_cast<uint16_t>(sourceGap)),
          dstGap(static_cast<uint16_t>(destinationGap)) {
        if (((count | length | sourceGap | destinationGap) >> 16) == 0) return;
        const ascsim::Bursts given{count, length, sourceGap, destinationGap};
        ascsim_bursts_wrap(ASCSIM_CALL("DataCopyParams"), &given, UINT16_MAX);
    }

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };
};

struct DataCopyExtParams {
#if __NPU_ARCH__ == 3510
    using Gap = int64_t;
#else
    using Gap = uint32_t;
#endif

    ASCSIM_HELPER DataCopyExtParams() {}
    ASCSIM_API DataCopyExtParams(int64_t count, int64_t length, int64_t sourceGap, int64_t destinationGap,
                                 uint32_t reserved)
        : blockCount(static_cast<uint16_t>(count)),
          blockLen(static_cast<uint32_t>(length)),
          srcStride(static_cast<Gap>(sourceGap)),
          dstStride(static_cast<Gap>(destinationGap)),
          rsv(reserved) {
        if (((count >> 16) | (length >> 32)) == 0 && srcStride == sourceGap && dstStride == destinationGap) return;
        const ascsim::Bursts given{count, length, sourceGap, destinationGap};
        ascsim_bursts_wrap(ASCSIM_CALL("DataCopyExtParams"), &given, UINT32_MAX);
    }

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0;
    Gap dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    ASCSIM_HELPER DataCopyPadExtParams() {}
    ASCSIM_HELPER DataCopyPadExtParams(bool usesValue, uint8_t left, uint8_t right, T value)
        : isPad(usesValue), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue = T();
};

// Its value is the element's bits.
struct DataCopyPadParams {
    ASCSIM_HELPER DataCopyPadParams() {}
    ASCSIM_HELPER DataCopyPadParams(bool usesValue, uint8_t left, uint8_t right, uint64_t bits)
        : isPad(usesValue), leftPadding(left), rightPadding(right), paddingValue(bits) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    uint64_t paddingValue = 0;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE,
};

enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    ASCSIM_HELPER DataCopyEnhancedParams() {}
    ASCSIM_HELPER DataCopyEnhancedParams(BlockMode mode, DeqScale scale, uint64_t scaleValue, uint8_t storeMode,
                                         bool relu, pad_t padding, uint64_t paddingValue)
        : blockMode(mode),
          deqScale(scale),
          deqValue(scaleValue),
          sidStoreMode(storeMode),
          isRelu(relu),
          padMode(padding),
          padValue(paddingValue) {}

    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

template <typename Count, typename Stride>
struct Nd2NzParamsOf {
    ASCSIM_HELPER Nd2NzParamsOf() {}
    ASCSIM_HELPER Nd2NzParamsOf(uint16_t matrices, uint16_t rows, Count columns, Stride sourceMatrixStride,
                                Stride sourceRowStride, uint16_t blockStride, uint16_t rowStride, Count matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcDValue(sourceRowStride),
          dstNzC0Stride(blockStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    // As the library takes them.
    ASCSIM_HELPER Nd2NzParamsOf<int64_t, int64_t> wide() const {
        return Nd2NzParamsOf<int64_t, int64_t>(ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride,
                                               dstNzNStride, dstNzMatrixStride);
    }

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    Count dValue = 0;
    Stride srcNdMatrixStride = 0;
    Stride srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    Count dstNzMatrixStride = 0;
};
using WideNd2NzParams = Nd2NzParamsOf<int64_t, int64_t>;

#if __NPU_ARCH__ == 3510
struct Nd2NzParams : Nd2NzParamsOf<uint32_t, uint64_t> {
#else
struct Nd2NzParams : Nd2NzParamsOf<uint16_t, uint16_t> {
#endif
    using Nd2NzParamsOf::Nd2NzParamsOf;
};

struct Nz2NdParamsFull {
    ASCSIM_HELPER Nz2NdParamsFull() {}
    ASCSIM_HELPER Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t sourceMatrixStride,
                                  uint16_t sourceBandStride, uint16_t rowStride, uint16_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcNStride(sourceBandStride),
          dstDStride(rowStride),
          dstNdMatrixStride(matrixStride) {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

struct SliceInfo {
    ASCSIM_HELPER SliceInfo() {}
    ASCSIM_HELPER SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t size = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(size) {}

    uint32_t startIndex = 0;
    uint32_t endIndex = 31;
    uint32_t stride = 0;
    uint32_t burstLen = 32;
    uint32_t shapeValue = 0;
};

}  // namespace AscendC
