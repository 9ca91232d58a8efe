// How much temporary space each high-level function takes.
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

inline SpaceQuery queryOf(Function function, uint32_t elementBytes, uint64_t rows, uint64_t columns,
                          bool reusesSource = false, int form = 0) {
    return {function, elementBytes == 0 ? 1 : elementBytes, rows, columns, reusesSource, static_cast<uint8_t>(form)};
}
inline SpaceQuery queryOf(Function function, uint32_t elementBytes, const ge::Shape& shape, bool reusesSource = false,
                          int form = 0) {
    return queryOf(function, elementBytes, rowsOf(shape), columnsOf(shape), reusesSource, form);
}

inline SpaceQuery selectQuery(const ge::Shape& first, const ge::Shape& second, uint32_t elementBytes,
                              const ge::Shape& mask, bool reusesMask) {
    const ge::Shape& source = first.GetShapeSize() >= second.GetShapeSize() ? first : second;
    const bool copiesMask = !reusesMask && columnsOf(mask) != columnsOf(source);
    return queryOf(Function::Select, elementBytes, source, false, copiesMask * SpaceQuery::copiesMask);
}
inline SpaceQuery antiquantQuery(const ge::Shape& source, bool transposes, ge::DataType output) {
    return queryOf(Function::AscendAntiQuant, 2, source, false,
                   (output == ge::DT_BF16) * SpaceQuery::widens | transposes * SpaceQuery::transposes);
}

inline bool giveSpace(const SpaceQuery& query, uint32_t& most, uint32_t& least) {
    const Space space = ascsim_temporary_space(query);
    least = space.least;
    most = space.most;
    return query.rows != 0 && query.columns != 0;
}
inline void giveFactor(Function function, uint32_t elementBytes, uint32_t& factor, uint32_t& extra, int form = 0) {
    const Space space = ascsim_temporary_factor(queryOf(function, elementBytes, 1, 1, false, form));
    factor = space.least;
    extra = space.most;
}

}  // namespace ascsim

#define ASCSIM_SHAPE const TensorShape& srcShape
#define ASCSIM_PLATFORM const platform_ascendc::PlatformAscendC&
#define ASCSIM_RANGE uint32_t &maxValue, uint32_t &minValue
#define ASCSIM_FACTORS uint32_t &maxLiveNodeCount, uint32_t &extraBuf
#define ASCSIM_QUERY(function, ...) ascsim::queryOf(ascsim::Function::function, __VA_ARGS__)
#define ASCSIM_GIVE(...) ascsim::giveSpace(ASCSIM_QUERY(__VA_ARGS__), maxValue, minValue)
#define ASCSIM_SIZES(Name, function, ...) \
    inline void Get##Name##MaxMinTmpSize(__VA_ARGS__) { ASCSIM_GIVE(function, typeSize, srcShape); }
#define ASCSIM_USUAL(Name, function)                                                                          \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool isReuseSource, ASCSIM_RANGE) { \
        ASCSIM_GIVE(function, typeSize, srcShape, isReuseSource);                                             \
    }
#define ASCSIM_FACTOR(Name, function, ...)                                                    \
    inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, ASCSIM_FACTORS) {                 \
        ascsim::giveFactor(ascsim::Function::function, typeSize, maxLiveNodeCount, extraBuf); \
    }
#define ASCSIM_MATH(Name) ASCSIM_USUAL(Name, Name) ASCSIM_FACTOR(Name, Name, uint32_t typeSize)
#define ASCSIM_ENDS_OF(Name, query, ...)                                                               \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return ascsim_temporary_space(query).least; } \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return ascsim_temporary_space(query).most; }
#define ASCSIM_EACH_END(Name, function, ...) \
    ASCSIM_ENDS_OF(Name, ASCSIM_QUERY(function, typeSize, srcShape), __VA_ARGS__)
#define ASCSIM_REDUCE(Name)                                                                                        \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SHAPE, TensorDataType dataType, ReducePattern pattern, bool,       \
                                         bool isReuseSource, ASCSIM_RANGE) {                                       \
        ASCSIM_GIVE(Name, ge::GetSizeByDataType(dataType), srcShape, isReuseSource, pattern == ReducePattern::RA); \
    }
#define ASCSIM_SELECTED                                                                                          \
    const TensorShape &src0Shape, const TensorShape &src1Shape, uint32_t typeSize, const TensorShape &maskShape, \
        uint32_t, bool isReuseMask
#define ASCSIM_SELECT_QUERY ascsim::selectQuery(src0Shape, src1Shape, typeSize, maskShape, isReuseMask)
#define ASCSIM_SELECT(Name)                                               \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SELECTED, ASCSIM_RANGE) { \
        ascsim::giveSpace(ASCSIM_SELECT_QUERY, maxValue, minValue);       \
    }                                                                     \
    ASCSIM_ENDS_OF(Name, ASCSIM_SELECT_QUERY, ASCSIM_SELECTED)
// These shapes are {B, S, H, H before padding}.
#define ASCSIM_LAYER(Name)                                                                                       \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool isReuseSource, ASCSIM_RANGE) {    \
        ASCSIM_GIVE(Name, typeSize, srcShape.GetDim(0) * srcShape.GetDim(1), srcShape.GetDim(2), isReuseSource); \
    }

namespace AscendC {

// clang-format off
ASCSIM_MATH(Acos) ASCSIM_MATH(Acosh) ASCSIM_MATH(Asin) ASCSIM_MATH(Asinh) ASCSIM_MATH(Atan) ASCSIM_MATH(Atanh)
ASCSIM_MATH(Axpy) ASCSIM_MATH(Ceil) ASCSIM_MATH(Cos) ASCSIM_MATH(Cosh) ASCSIM_MATH(Digamma) ASCSIM_MATH(Erf)
ASCSIM_MATH(Erfc) ASCSIM_MATH(Floor) ASCSIM_MATH(Fmod) ASCSIM_MATH(Frac) ASCSIM_MATH(GeGLU) ASCSIM_MATH(Lgamma)
ASCSIM_MATH(Log2) ASCSIM_MATH(Sign) ASCSIM_MATH(Sin) ASCSIM_MATH(Sinh) ASCSIM_MATH(Tan) ASCSIM_MATH(Tanh)
ASCSIM_MATH(Trunc) ASCSIM_MATH(Xor) ASCSIM_MATH(Log) ASCSIM_MATH(Log10)
ASCSIM_USUAL(Clamp, ClampMax) ASCSIM_USUAL(Sigmoid, Sigmoid) ASCSIM_USUAL(ReGlu, ReGlu) ASCSIM_USUAL(DropOut, DropOut)
ASCSIM_USUAL(ReduceXorSum, ReduceXorSum) ASCSIM_USUAL(WelfordFinalize, WelfordFinalize)
ASCSIM_REDUCE(ReduceSum) ASCSIM_REDUCE(ReduceMean) ASCSIM_REDUCE(ReduceProd) ASCSIM_REDUCE(ReduceMax)
ASCSIM_REDUCE(ReduceMin) ASCSIM_REDUCE(ReduceAny) ASCSIM_REDUCE(ReduceAll)
ASCSIM_SELECT(Select) ASCSIM_SELECT(SelectWithBytesMask)
ASCSIM_LAYER(LayerNorm) ASCSIM_LAYER(LayerNormGrad) ASCSIM_LAYER(LayerNormGradBeta)

// The 950's own functions work in registers, and need none.
#define ASCSIM_NO_SPACE(Name)                                                                                          \
    inline void Get##Name##MaxMinTmpSize(ASCSIM_PLATFORM, const TensorShape&, uint32_t, bool, uint32_t& most,          \
                                         uint32_t& least) { most = least = 0; }                                        \
    inline void Get##Name##TmpBufferFactorSize(ASCSIM_PLATFORM, uint32_t, uint32_t& factor, uint32_t& extra) {         \
        factor = extra = 0;                                                                                            \
    }
ASCSIM_NO_SPACE(Rint) ASCSIM_NO_SPACE(Fma) ASCSIM_NO_SPACE(IsNan) ASCSIM_NO_SPACE(IsInf) ASCSIM_NO_SPACE(SinCos)
#undef ASCSIM_NO_SPACE

ASCSIM_FACTOR(Clamp, ClampMax, uint32_t typeSize)
ASCSIM_FACTOR(Exp, Exp, uint32_t typeSize)
ASCSIM_FACTOR(Mean, Mean, uint32_t typeSize)
ASCSIM_FACTOR(SwiGLU, SwiGLU, uint32_t typeSize)
ASCSIM_FACTOR(Round, Round, ASCSIM_PLATFORM, uint32_t typeSize)

ASCSIM_SIZES(Round, Round, ASCSIM_PLATFORM, ASCSIM_SHAPE, uint32_t typeSize, bool, ASCSIM_RANGE)
ASCSIM_SIZES(SwiGLU, SwiGLU, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE, bool)
ASCSIM_SIZES(Gelu, Gelu, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(AscendQuant, AscendQuant, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(AscendDequant, AscendDequant, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(Quantize, AscendQuant, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(Dequantize, AscendDequant, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(Pad, Pad, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(UnPad, UnPad, ASCSIM_PLATFORM, ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE)
ASCSIM_SIZES(Transpose, Transpose, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, ASCSIM_RANGE)
ASCSIM_SIZES(ConfusionTranspose, Transpose, ASCSIM_SHAPE, uint32_t typeSize, uint32_t, ASCSIM_RANGE)

ASCSIM_EACH_END(Gelu, Gelu, ASCSIM_SHAPE, uint32_t typeSize)
ASCSIM_EACH_END(DropOut, DropOut, ASCSIM_SHAPE, uint32_t typeSize, bool)
ASCSIM_EACH_END(SoftMax, SoftMax, ASCSIM_SHAPE, uint32_t typeSize, bool)
ASCSIM_EACH_END(LogSoftMax, LogSoftMax, ASCSIM_SHAPE, uint32_t typeSize, bool)
ASCSIM_ENDS_OF(SoftMaxFlash, ASCSIM_QUERY(SoftmaxFlash, typeSize, srcShape, false, isUpdate),
               ASCSIM_SHAPE, uint32_t typeSize, bool isUpdate, bool)
ASCSIM_ENDS_OF(SoftMaxGrad, isFront ? ASCSIM_QUERY(SoftmaxGradFront, typeSize, srcShape) : ASCSIM_QUERY(SoftmaxGrad, typeSize, srcShape),
               ASCSIM_SHAPE, uint32_t typeSize, bool isFront, bool)
ASCSIM_ENDS_OF(SoftMaxFlashV2, ASCSIM_QUERY(SoftmaxFlashV2, typeSize, srcShape, false, statisticSize == 2),
               ASCSIM_SHAPE, uint32_t typeSize, uint32_t statisticSize, bool, bool = false, bool = false)
    // clang-format on

    inline void GetSiluTmpSize(const TensorShape&, uint32_t, bool, ASCSIM_RANGE) {
    maxValue = minValue = 0;
}
inline void GetSwishTmpSize(const TensorShape&, uint32_t, bool, ASCSIM_RANGE) { maxValue = minValue = 0; }
inline void GetArangeMaxMinTmpSize(ASCSIM_RANGE) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(ASCSIM_RANGE) { maxValue = minValue = 0; }

inline bool GetExpMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool isReuseSource, ASCSIM_RANGE) {
    return ASCSIM_GIVE(Exp, typeSize, srcShape, isReuseSource);
}
inline void GetPowerMaxMinTmpSize(const TensorShape& base, const TensorShape& exponent, bool typeIsInt,
                                  uint32_t typeSize, bool, ASCSIM_RANGE) {
    const bool hasScalar = base.GetShapeSize() == 1 || exponent.GetShapeSize() == 1;
    ASCSIM_GIVE(Power, typeSize, base.GetShapeSize() > exponent.GetShapeSize() ? base : exponent, false,
                hasScalar | typeIsInt * ascsim::SpaceQuery::ofIntegers);
}
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                        ASCSIM_FACTORS) {
    const bool hasScalar = !baseIsTensor || !expIsTensor;
    ascsim::giveFactor(ascsim::Function::Power, typeSize, maxLiveNodeCount, extraBuf,
                       hasScalar | typeIsInt * ascsim::SpaceQuery::ofIntegers);
}
inline void GetCumSumMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool isLastAxis, bool, ASCSIM_RANGE) {
    ASCSIM_GIVE(CumSum, typeSize, srcShape, false, !isLastAxis);
}

ASCSIM_API void GetSoftMaxFlashV3MaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, uint32_t statisticSize, ASCSIM_RANGE,
                                               bool, bool isBasicBlock = false) {
    ascsim_check_flash_v3_sizes(ASCSIM_CALL("GetSoftMaxFlashV3MaxMinTmpSize"), typeSize, statisticSize, isBasicBlock);
    ASCSIM_GIVE(SoftmaxFlashV3, typeSize, srcShape);
}
ASCSIM_API void GetLayerNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool, bool, bool isOnlyOutput,
                                          ASCSIM_RANGE) {
    ascsim_check_norm_outputs(ASCSIM_CALL("GetLayerNormMaxMinTmpSize"), false, isOnlyOutput);
    ASCSIM_GIVE(LayerNorm, typeSize, srcShape, false, ascsim::SpaceQuery::givesRstd);
}
ASCSIM_API void GetNormalizeMaxMinTmpSize(ASCSIM_SHAPE, uint32_t, uint32_t typeSize, bool, bool isComputeRstd,
                                          bool isOnlyOutput, ASCSIM_RANGE) {
    ascsim_check_norm_outputs(ASCSIM_CALL("GetNormalizeMaxMinTmpSize"), !isComputeRstd, isOnlyOutput);
    ASCSIM_GIVE(Normalize, typeSize, srcShape);
}
inline void GetWelfordUpdateMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, uint32_t, bool isReuseSource, bool,
                                          ASCSIM_RANGE) {
    ASCSIM_GIVE(WelfordUpdate, typeSize, srcShape, isReuseSource);
}
inline void GetBroadCastMaxMinTmpSize(ASCSIM_PLATFORM, ASCSIM_SHAPE, const TensorShape& dstShape, uint32_t typeSize,
                                      bool, ASCSIM_RANGE) {
    const bool alongRows = ascsim::columnsOf(srcShape) != ascsim::columnsOf(dstShape);
    ASCSIM_GIVE(Broadcast, typeSize, dstShape, false, alongRows * ascsim::SpaceQuery::alongRows);
}
inline bool GetRmsNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, ASCSIM_RANGE, bool isBasicBlock = false) {
    return ASCSIM_GIVE(RmsNorm, typeSize, srcShape) &&
           (!isBasicBlock || (ascsim::columnsOf(srcShape) % 64 == 0 && ascsim::rowsOf(srcShape) % 8 == 0));
}
inline bool GetDeepNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                                     ASCSIM_RANGE) {
    const bool isValid = GetRmsNormMaxMinTmpSize(srcShape, typeSize, maxValue, minValue, isBasicBlock);
    return ASCSIM_GIVE(DeepNorm, typeSize, srcShape, isReuseSource) && isValid &&
           (!isBasicBlock || ascsim::columnsOf(srcShape) <= 2040);
}
inline bool GetBatchNormMaxMinTmpSize(ASCSIM_SHAPE, const TensorShape& originSrcShape, uint32_t typeSize, bool,
                                      ASCSIM_RANGE, bool isBasicBlock = false) {
    const int64_t batches = originSrcShape.GetDim(0), features = srcShape.GetDim(1) * srcShape.GetDim(2);
    return ASCSIM_GIVE(BatchNorm, typeSize, batches, features) &&
           (!isBasicBlock || (batches % 8 == 0 && features % 64 == 0));
}
inline void GetGroupNormMaxMinTmpSize(ASCSIM_SHAPE, uint32_t typeSize, bool isReuseSource, uint32_t groupNum,
                                      ASCSIM_RANGE) {
    const int64_t channels = groupNum == 0 ? 0 : srcShape.GetDim(1) / groupNum;
    const int64_t unit = typeSize == 2 ? 16 : 8,
                  area = (srcShape.GetDim(2) * srcShape.GetDim(3) + unit - 1) / unit * unit;
    ASCSIM_GIVE(GroupNorm, typeSize, srcShape.GetDim(0) * groupNum, channels * area, isReuseSource);
}

inline void GetAscendQuantTmpBufferFactorSize(ASCSIM_FACTORS) {
    ascsim::giveFactor(ascsim::Function::AscendQuant, 2, maxLiveNodeCount, extraBuf);
}
inline void GetAscendDequantTmpBufferFactorSize(const TensorShape&, ASCSIM_FACTORS) {
    ascsim::giveFactor(ascsim::Function::AscendDequant, 4, maxLiveNodeCount, extraBuf);
}
#define ASCSIM_ANTIQUANT \
    ASCSIM_SHAPE, const TensorShape &, bool isTranspose, TensorDataType, TensorDataType outputDataType
inline uint32_t GetAscendAntiQuantMinTmpSize(ASCSIM_ANTIQUANT) {
    return ascsim_temporary_space(ascsim::antiquantQuery(srcShape, isTranspose, outputDataType)).least;
}
inline uint32_t GetAscendAntiQuantMaxTmpSize(ASCSIM_ANTIQUANT) {
    return ascsim_temporary_space(ascsim::antiquantQuery(srcShape, isTranspose, outputDataType)).most;
}
inline void GetAscendAntiQuantMaxMinTmpSize(ASCSIM_ANTIQUANT, ASCSIM_RANGE) {
    ascsim::giveSpace(ascsim::antiquantQuery(srcShape, isTranspose, outputDataType), maxValue, minValue);
}
inline void GetAntiQuantizeMaxMinTmpSize(ASCSIM_ANTIQUANT, ASCSIM_RANGE) {
    ascsim::giveSpace(ascsim::antiquantQuery(srcShape, isTranspose, outputDataType), maxValue, minValue);
}
inline void GetAscendAntiQuantTmpBufferFactorSize(ASCSIM_ANTIQUANT, ASCSIM_FACTORS) {
    maxLiveNodeCount = 1;
    extraBuf = GetAscendAntiQuantMaxTmpSize(srcShape, srcShape, isTranspose, ge::DT_INT8, outputDataType);
}

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, ASCSIM_RANGE) { ASCSIM_GIVE(Sum, typeSize, 1, n); }
inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t typeSize, uint32_t accTypeSize, bool, ASCSIM_RANGE) {
    ASCSIM_GIVE(Mean, typeSize, 1, n, false, accTypeSize > typeSize);
}

inline uint32_t GetConcatTmpSize(ASCSIM_PLATFORM, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(ASCSIM_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize) {
    return ascsim_temporary_space(ASCSIM_QUERY(Sort, dataTypeSize, 1, elemCount)).least;
}
inline void GetSortMaxMinTmpSize(ASCSIM_SHAPE, TensorDataType valueType, TensorDataType, bool, const SortConfig&,
                                 ASCSIM_RANGE) {
    ASCSIM_GIVE(Sort, ge::GetSizeByDataType(valueType), 1, srcShape.GetShapeSize());
}
inline bool GetTopKMaxMinTmpSize(ASCSIM_PLATFORM, int32_t inner, int32_t outter, bool, bool isInitIndex, TopKMode mode,
                                 bool isLargest, uint32_t dataTypeSize, ASCSIM_RANGE) {
    using Query = ascsim::SpaceQuery;
    const int form = !isInitIndex * Query::makesIndices | (mode == TopKMode::TOPK_NSMALL) * Query::isSmall |
                     !isLargest * Query::takesSmallest;
    return ASCSIM_GIVE(TopK, dataTypeSize, outter, inner, false, form);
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
#undef ASCSIM_QUERY
#undef ASCSIM_ENDS_OF
#undef ASCSIM_REDUCE
#undef ASCSIM_SELECT
#undef ASCSIM_SELECTED
#undef ASCSIM_SELECT_QUERY
#undef ASCSIM_LAYER
#undef ASCSIM_ANTIQUANT
