// How much temporary space each high-level function takes. The sizes are ascsim's own.
#pragma once

#include "ascsim/library/functions.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

}  // namespace AscendC

namespace ascsim {

inline uint32_t dimOf(const ge::Shape& shape, size_t index) { return static_cast<uint32_t>(shape.GetDim(index)); }
inline uint32_t columnsOf(const ge::Shape& shape) { return dimOf(shape, shape.GetDimNum() - 1); }
inline uint32_t rowsOf(const ge::Shape& shape) {
    uint32_t rows = 1;
    for (size_t i = 0; i + 1 < shape.GetDimNum(); ++i) rows *= dimOf(shape, i);
    return rows;
}

// Programs divide by these sizes and make buffers of them, so none is 0.
inline bool giveSpace(Function function, uint32_t elementBytes, uint64_t rows, uint64_t columns, uint32_t& most,
                      uint32_t& least) {
    const Space space = ascsim_temporary_space(function, elementBytes, rows, columns);
    least = space.least == 0 ? 32 : space.least;
    most = space.most < least ? least : space.most;
    return rows != 0 && columns != 0;
}
inline bool giveSpace(Function function, uint32_t elementBytes, const ge::Shape& shape, uint32_t& most,
                      uint32_t& least) {
    return giveSpace(function, elementBytes, rowsOf(shape), columnsOf(shape), most, least);
}
inline Space spaceFor(Function function, uint32_t elementBytes, const ge::Shape& shape) {
    Space space{};
    giveSpace(function, elementBytes, shape, space.most, space.least);
    return space;
}
inline void giveFactor(Function function, uint32_t elementBytes, uint32_t& factor, uint32_t& extra) {
    const uint32_t least = ascsim_temporary_space(function, elementBytes, 1, 1).least;
    factor = least < 256 ? 1 : least / 256;
    extra = 0;
}

}  // namespace ascsim

#define ASCSIM_SHAPE const TensorShape& srcShape
#define ASCSIM_PLATFORM const platform_ascendc::PlatformAscendC&
#define ASCSIM_RANGE uint32_t &maxValue, uint32_t &minValue
#define ASCSIM_FACTORS uint32_t &maxLiveNodeCount, uint32_t &extraBuf
#define ASCSIM_GIVE(function, ...) ascsim::giveSpace(ascsim::Function::function, __VA_ARGS__, maxValue, minValue)
#define ASCSIM_SIZES(Name, function, ...) \
    inline void Get##Name##MaxMinTmpSize(__VA_ARGS__) { ASCSIM_GIVE(function, typeSize, srcShape); }
#define ASCSIM_USUAL(Name, function) ASCSIM_SIZES(Name, function, ASCSIM_SHAPE, uint32_t typeSize, bool, ASCSIM_RANGE)
#define ASCSIM_FACTOR(Name, function, ...)                                                    \
    inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, ASCSIM_FACTORS) {                 \
        ascsim::giveFactor(ascsim::Function::function, typeSize, maxLiveNodeCount, extraBuf); \
    }
#define ASCSIM_MATH(Name) ASCSIM_USUAL(Name, Name) ASCSIM_FACTOR(Name, Name, uint32_t typeSize)
#define ASCSIM_EACH_END(Name, function, ...)                                           \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) {                               \
        return ascsim::spaceFor(ascsim::Function::function, typeSize, srcShape).least; \
    }                                                                                  \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) {                               \
        return ascsim::spaceFor(ascsim::Function::function, typeSize, srcShape).most;  \
    }
#define ASCSIM_NONE(Name)                                                              \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SHAPE, uint32_t, bool, ASCSIM_RANGE) { \
        static_cast<void>(srcShape);                                                   \
        maxValue = minValue = 0;                                                       \
    }                                                                                  \
    inline void Get##Name##TmpBufferFactorSize(uint32_t, ASCSIM_FACTORS) { maxLiveNodeCount = extraBuf = 0; }
#define ASCSIM_REDUCE(Name)                                                                                \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SHAPE, TensorDataType dataType, ReducePattern, bool, bool, \
                                         ASCSIM_RANGE) {                                                   \
        ASCSIM_GIVE(Name, ge::GetSizeByDataType(dataType), srcShape);                                      \
    }
#define ASCSIM_SELECT(Name)                                                                                          \
    inline void Get##Name##MaxMinTmpSize(const TensorShape&, const TensorShape&, uint32_t typeSize, ASCSIM_SHAPE,    \
                                         uint32_t, bool, ASCSIM_RANGE) {                                             \
        ASCSIM_GIVE(Select, typeSize, srcShape);                                                                     \
    }                                                                                                                \
    ASCSIM_EACH_END(Name, Select, const TensorShape&, const TensorShape&, uint32_t typeSize, ASCSIM_SHAPE, uint32_t, \
                    bool)
// These shapes are {B, S, H, H before padding}.
#define ASCSIM_LAYER(Name)                                                                        \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool, ASCSIM_RANGE) {   \
        ASCSIM_GIVE(Name, typeSize, srcShape.GetDim(0) * srcShape.GetDim(1), srcShape.GetDim(2)); \
    }

namespace AscendC {

// clang-format off
ASCSIM_MATH(Acos) ASCSIM_MATH(Acosh) ASCSIM_MATH(Asin) ASCSIM_MATH(Asinh) ASCSIM_MATH(Atan) ASCSIM_MATH(Atanh)
ASCSIM_MATH(Axpy) ASCSIM_MATH(Ceil) ASCSIM_MATH(Cos) ASCSIM_MATH(Cosh) ASCSIM_MATH(Digamma) ASCSIM_MATH(Erf)
ASCSIM_MATH(Erfc) ASCSIM_MATH(Floor) ASCSIM_MATH(Fmod) ASCSIM_MATH(Frac) ASCSIM_MATH(GeGLU) ASCSIM_MATH(Lgamma)
ASCSIM_MATH(Log2) ASCSIM_MATH(Sign) ASCSIM_MATH(Sin) ASCSIM_MATH(Sinh) ASCSIM_MATH(Tan) ASCSIM_MATH(Tanh)
ASCSIM_MATH(Trunc) ASCSIM_MATH(Xor) ASCSIM_NONE(Log) ASCSIM_NONE(Log10)
ASCSIM_USUAL(Clamp, ClampMax) ASCSIM_USUAL(Sigmoid, Sigmoid) ASCSIM_USUAL(ReGlu, ReGlu) ASCSIM_USUAL(DropOut, DropOut)
ASCSIM_USUAL(ReduceXorSum, ReduceXorSum) ASCSIM_USUAL(WelfordFinalize, WelfordFinalize)
ASCSIM_REDUCE(ReduceSum) ASCSIM_REDUCE(ReduceMean) ASCSIM_REDUCE(ReduceProd) ASCSIM_REDUCE(ReduceMax)
ASCSIM_REDUCE(ReduceMin) ASCSIM_REDUCE(ReduceAny) ASCSIM_REDUCE(ReduceAll)
ASCSIM_SELECT(Select) ASCSIM_SELECT(SelectWithBytesMask)
ASCSIM_LAYER(LayerNorm) ASCSIM_LAYER(LayerNormGrad) ASCSIM_LAYER(LayerNormGradBeta)

ASCSIM_FACTOR(Clamp, ClampMax, uint32_t typeSize)
ASCSIM_FACTOR(Exp, Exp, uint32_t typeSize)
ASCSIM_FACTOR(Mean, Mean, uint32_t typeSize)
ASCSIM_FACTOR(SwiGLU, SwiGLU, uint32_t typeSize)
ASCSIM_FACTOR(Round, Round, ASCSIM_PLATFORM, uint32_t typeSize)
ASCSIM_FACTOR(Power, Power, bool, bool, bool, uint32_t typeSize)

ASCSIM_SIZES(Round, Round, ASCSIM_PLATFORM, ASCSIM_SHAPE, uint32_t typeSize, bool, ASCSIM_RANGE)
ASCSIM_SIZES(SwiGLU, SwiGLU, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE, bool)
ASCSIM_SIZES(Gelu, Gelu, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(CumSum, CumSum, ASCSIM_SHAPE, uint32_t typeSize, bool, bool, ASCSIM_RANGE)
ASCSIM_SIZES(SoftMaxFlashV3, SoftmaxFlashV3, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, ASCSIM_RANGE, bool, bool = false)
ASCSIM_SIZES(LayerNorm, LayerNorm, ASCSIM_SHAPE, uint32_t typeSize, bool, bool, bool, ASCSIM_RANGE)
ASCSIM_SIZES(Normalize, Normalize, ASCSIM_SHAPE, uint32_t, uint32_t typeSize, bool, bool, bool, ASCSIM_RANGE)
ASCSIM_SIZES(WelfordUpdate, WelfordUpdate, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, bool, bool, ASCSIM_RANGE)
ASCSIM_SIZES(AscendQuant, AscendQuant, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(AscendDequant, AscendDequant, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(BroadCast, Broadcast, ASCSIM_PLATFORM, const TensorShape&, ASCSIM_SHAPE, uint32_t typeSize, bool, ASCSIM_RANGE)
ASCSIM_SIZES(Pad, Pad, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(UnPad, UnPad, ASCSIM_PLATFORM, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(Transpose, Transpose, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, ASCSIM_RANGE)
ASCSIM_SIZES(ConfusionTranspose, Transpose, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, ASCSIM_RANGE)

ASCSIM_EACH_END(Gelu, Gelu, ASCSIM_SHAPE, uint32_t typeSize)
ASCSIM_EACH_END(DropOut, DropOut, ASCSIM_SHAPE, uint32_t typeSize, bool)
ASCSIM_EACH_END(SoftMax, SoftMax, ASCSIM_SHAPE, uint32_t typeSize, bool)
ASCSIM_EACH_END(LogSoftMax, LogSoftMax, ASCSIM_SHAPE, uint32_t typeSize, bool)
ASCSIM_EACH_END(SoftMaxFlash, SoftmaxFlash, ASCSIM_SHAPE, uint32_t typeSize, bool, bool)
ASCSIM_EACH_END(SoftMaxGrad, SoftmaxGrad, ASCSIM_SHAPE, uint32_t typeSize, bool, bool)
ASCSIM_EACH_END(SoftMaxFlashV2, SoftmaxFlashV2, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, bool, bool = false, bool = false)
    // clang-format on

    inline void GetSiluTmpSize(const TensorShape&, uint32_t, bool, ASCSIM_RANGE) {
    maxValue = minValue = 0;
}
inline void GetSwishTmpSize(const TensorShape&, uint32_t, bool, ASCSIM_RANGE) { maxValue = minValue = 0; }
inline void GetArangeMaxMinTmpSize(ASCSIM_RANGE) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(ASCSIM_RANGE) { maxValue = minValue = 0; }

inline bool GetExpMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool, ASCSIM_RANGE) {
    return ASCSIM_GIVE(Exp, typeSize, srcShape);
}
inline void GetPowerMaxMinTmpSize(const TensorShape& base, const TensorShape& exponent, bool, uint32_t typeSize, bool,
                                  ASCSIM_RANGE) {
    ASCSIM_GIVE(Power, typeSize, base.GetShapeSize() > exponent.GetShapeSize() ? base : exponent);
}

inline bool GetRmsNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE, bool isBasicBlock = false) {
    return ASCSIM_GIVE(RmsNorm, typeSize, srcShape) &&
           (!isBasicBlock || (ascsim::columnsOf(srcShape) % 64 == 0 && ascsim::rowsOf(srcShape) % 8 == 0));
}
inline bool GetDeepNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool, bool isBasicBlock, ASCSIM_RANGE) {
    return GetRmsNormMaxMinTmpSize(srcShape, typeSize, maxValue, minValue, isBasicBlock);
}
inline bool GetBatchNormMaxMinTmpSize(ASCSIM_SHAPE, const TensorShape& originSrcShape, uint32_t typeSize, bool,
                                      ASCSIM_RANGE, bool isBasicBlock = false) {
    const int64_t batches = originSrcShape.GetDim(0), features = srcShape.GetDim(1) * srcShape.GetDim(2);
    return ASCSIM_GIVE(BatchNorm, typeSize, batches, features) &&
           (!isBasicBlock || (batches % 8 == 0 && features % 64 == 0));
}
inline void GetGroupNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool, uint32_t groupNum, ASCSIM_RANGE) {
    const int64_t channels = groupNum == 0 ? 0 : srcShape.GetDim(1) / groupNum;
    ASCSIM_GIVE(GroupNorm, typeSize, srcShape.GetDim(0) * groupNum, channels * srcShape.GetDim(2) * srcShape.GetDim(3));
}

inline void GetAscendQuantTmpBufferFactorSize(ASCSIM_FACTORS) {
    ascsim::giveFactor(ascsim::Function::AscendQuant, 2, maxLiveNodeCount, extraBuf);
}
inline void GetAscendDequantTmpBufferFactorSize(const TensorShape&, ASCSIM_FACTORS) {
    ascsim::giveFactor(ascsim::Function::AscendDequant, 4, maxLiveNodeCount, extraBuf);
}
#define ASCSIM_ANTIQUANT ASCSIM_SHAPE, const TensorShape&, bool, TensorDataType, TensorDataType
inline uint32_t GetAscendAntiQuantMinTmpSize(ASCSIM_ANTIQUANT) {
    return ascsim::spaceFor(ascsim::Function::AscendAntiQuant, 2, srcShape).least;
}
inline uint32_t GetAscendAntiQuantMaxTmpSize(ASCSIM_ANTIQUANT) {
    return ascsim::spaceFor(ascsim::Function::AscendAntiQuant, 2, srcShape).most;
}
inline void GetAscendAntiQuantMaxMinTmpSize(ASCSIM_ANTIQUANT, ASCSIM_RANGE) {
    ASCSIM_GIVE(AscendAntiQuant, 2, srcShape);
}
inline void GetAscendAntiQuantTmpBufferFactorSize(ASCSIM_ANTIQUANT, ASCSIM_FACTORS) {
    maxLiveNodeCount = 1;
    extraBuf = GetAscendAntiQuantMaxTmpSize(srcShape, srcShape, false, ge::DT_INT8, ge::DT_BF16);
}

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, ASCSIM_RANGE) { ASCSIM_GIVE(Sum, typeSize, 1, n); }
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t, bool, ASCSIM_RANGE) {
    ASCSIM_GIVE(Mean, typeSize, 1, n);
}

inline uint32_t GetConcatTmpSize(ASCSIM_PLATFORM, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(ASCSIM_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize) {
    return ascsim_temporary_space(ascsim::Function::Sort, dataTypeSize, 1, elemCount).least;
}
inline void GetSortMaxMinTmpSize(ASCSIM_SHAPE, TensorDataType valueType, TensorDataType, bool, const SortConfig&,
                                 ASCSIM_RANGE) {
    ASCSIM_GIVE(Sort, ge::GetSizeByDataType(valueType), 1, srcShape.GetShapeSize());
}
inline bool GetTopKMaxMinTmpSize(ASCSIM_PLATFORM, int32_t inner, int32_t outter, bool, bool, TopKMode, bool,
                                 uint32_t dataTypeSize, ASCSIM_RANGE) {
    return ASCSIM_GIVE(TopK, dataTypeSize, outter, inner);
}
inline bool GetTransDataMaxMinTmpSize(ASCSIM_PLATFORM, ASCSIM_SHAPE, const TensorShape&, TensorDataType dataType,
                                      const TransDataConfig& config, ASCSIM_RANGE) {
    const DataFormat other = config.srcFormat == DataFormat::NCDHW ? config.dstFormat : config.srcFormat;
    return ASCSIM_GIVE(TransData, 2, srcShape) && ge::GetSizeByDataType(dataType) == 2 &&
           (config.srcFormat == DataFormat::NCDHW || config.dstFormat == DataFormat::NCDHW) &&
           (other == DataFormat::NDC1HWC0 || other == DataFormat::FRACTAL_Z_3D);
}

}  // namespace AscendC

#undef ASCSIM_SHAPE
#undef ASCSIM_PLATFORM
#undef ASCSIM_RANGE
#undef ASCSIM_FACTORS
#undef ASCSIM_GIVE
#undef ASCSIM_SIZES
#undef ASCSIM_USUAL
#undef ASCSIM_FACTOR
#undef ASCSIM_MATH
#undef ASCSIM_EACH_END
#undef ASCSIM_NONE
#undef ASCSIM_REDUCE
#undef ASCSIM_SELECT
#undef ASCSIM_LAYER
#undef ASCSIM_ANTIQUANT
