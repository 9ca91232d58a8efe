// Softmax, with its flash and gradient forms. A part of library.h.
#pragma once

#define ASCSIM_SHAPED const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define ASCSIM_OPTIONS                                                                  \
    bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
         const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define ASCSIM_RUN(Name, Data, Statistic, tmp, updates, ...)                                                  \
    constexpr auto fixed = config;                                                                            \
    ascsim_softmax(ASCSIM_REQUEST(Name, Data, tmp, false, isBasicBlock), {&dst.view, &src.view, __VA_ARGS__}, \
                   ascsim::elementOf<Statistic>, {shape, src.shape, &tiling, isDataFormatNZ, fixed}, updates, nullptr)
#define ASCSIM_FLASH_TENSORS(Data, Statistic)                                                               \
    ASCSIM_OF(Statistic)                                                                                    \
    sum, ASCSIM_OF(Statistic) max, ASCSIM_OF(Data) src, ASCSIM_OF(Data) expMax, ASCSIM_OF(Statistic) inSum, \
        ASCSIM_OF(Statistic) inMax
#define ASCSIM_FLASH_VIEWS &sum.view, &max.view, &expMax.view, &inSum.view, &inMax.view

// Each of these also takes half data with float sums and maxima.
#define ASCSIM_MIXED(TMP, tmp, Data, Statistic)                                                                       \
    template <typename T, ASCSIM_OPTIONS>                                                                             \
    ASCSIM_API void SoftMax(ASCSIM_OF(Data) dst, ASCSIM_OF(Statistic) sum, ASCSIM_OF(Statistic) max,                  \
                            ASCSIM_OF(Data) src, TMP() ASCSIM_SHAPED) {                                               \
        ASCSIM_RUN(SoftMax, Data, Statistic, tmp, false, &sum.view, &max.view);                                       \
    }                                                                                                                 \
    template <typename T, ASCSIM_OPTIONS>                                                                             \
    ASCSIM_API void SimpleSoftMax(ASCSIM_OF(Data) dst, ASCSIM_OF(Statistic) inSum, ASCSIM_OF(Statistic) inMax,        \
                                  ASCSIM_OF(Data) src, TMP() ASCSIM_SHAPED) {                                         \
        ASCSIM_RUN(SimpleSoftMax, Data, Statistic, tmp, true, nullptr, nullptr, nullptr, &inSum.view, &inMax.view);   \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                      \
    ASCSIM_API void SoftmaxFlash(ASCSIM_OF(Data) dst, ASCSIM_FLASH_TENSORS(Data, Statistic),                          \
                                 TMP() const SoftMaxTiling& tiling, bool isUpdate = false,                            \
                                 const SoftMaxShapeInfo& shape = {}) {                                                \
        ascsim_softmax(ASCSIM_REQUEST(SoftmaxFlash, Data, tmp, false, isBasicBlock),                                  \
                       {&dst.view, &src.view, ASCSIM_FLASH_VIEWS}, ascsim::elementOf<Statistic>,                      \
                       {shape, src.shape, &tiling}, isUpdate, nullptr);                                               \
    }                                                                                                                 \
    template <typename T, bool isUpdate = false, ASCSIM_OPTIONS>                                                      \
    ASCSIM_API void SoftmaxFlashV2(ASCSIM_OF(Data) dst, ASCSIM_FLASH_TENSORS(Data, Statistic), TMP() ASCSIM_SHAPED) { \
        ASCSIM_RUN(SoftmaxFlashV2, Data, Statistic, tmp, isUpdate, ASCSIM_FLASH_VIEWS);                               \
    }

#define ASCSIM_UNIFORM(TMP, tmp, T)                                                                                   \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false,                                      \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                      \
    ASCSIM_API void SoftMax(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() ASCSIM_SHAPED) {                                \
        constexpr bool isDataFormatNZ = false;                                                                        \
        ASCSIM_RUN(SoftMax, T, T, tmp, false, nullptr);                                                               \
    }                                                                                                                 \
    template <typename T, bool isUpdate = false, ASCSIM_OPTIONS>                                                      \
    ASCSIM_API void SoftmaxFlashV2(ASCSIM_OF(T) dst, ASCSIM_OF(T) outReduceMax, ASCSIM_FLASH_TENSORS(T, T),           \
                                   TMP() ASCSIM_SHAPED) {                                                             \
        ASCSIM_RUN(SoftmaxFlashV2, T, T, tmp, isUpdate, ASCSIM_FLASH_VIEWS, &outReduceMax.view);                      \
    }                                                                                                                 \
    template <typename T, typename U, bool isUpdate = false, ASCSIM_OPTIONS>                                          \
    ASCSIM_API void SoftmaxFlashV3(ASCSIM_OF(T) dst, ASCSIM_OF(U) mean, ASCSIM_OF(U) sum, ASCSIM_OF(U) max,           \
                                   ASCSIM_OF(T) src, ASCSIM_OF(T) expMax, ASCSIM_OF(U) inMean, ASCSIM_OF(U) inSum,    \
                                   ASCSIM_OF(U) inMax, TMP() const SoftMaxTiling& tiling,                             \
                                   const SoftMaxParams& params) {                                                     \
        ascsim_softmax(                                                                                               \
            ASCSIM_REQUEST(SoftmaxFlashV3, T, tmp),                                                                   \
            {&dst.view, &src.view, ASCSIM_FLASH_VIEWS, nullptr, &mean.view, &inMean.view}, ascsim::elementOf<U>,      \
            {{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, src.shape, &tiling}, isUpdate, &params);     \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                    \
    ASCSIM_API void SoftmaxGrad(ASCSIM_OF(T) dst, ASCSIM_OF(T) grad, ASCSIM_OF(T) src,                                \
                                TMP() const SoftMaxTiling& tiling, bool isFront = false,                              \
                                const SoftMaxShapeInfo& shape = {}) {                                                 \
        ascsim_softmax_gradient(ASCSIM_REQUEST(SoftmaxGrad, T, tmp), &dst.view, &grad.view, &src.view,                \
                                {shape, src.shape, &tiling, isDataFormatNZ}, isFront);                                \
    }                                                                                                                 \
    template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                     \
    ASCSIM_API void SoftmaxGradFront(ASCSIM_OF(T) dst, ASCSIM_OF(T) grad, ASCSIM_OF(T) src, TMP() ASCSIM_SHAPED) {    \
        ascsim_softmax_gradient(ASCSIM_REQUEST(SoftmaxGradFront, T, tmp, false, isBasicBlock), &dst.view, &grad.view, \
                                &src.view, {shape, src.shape, &tiling, isDataFormatNZ}, true);                        \
    }

namespace AscendC {

ASCSIM_BOTH(ASCSIM_MIXED, T, T)
ASCSIM_BOTH(ASCSIM_MIXED, half, float)
ASCSIM_BOTH(ASCSIM_UNIFORM, T)

template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
ASCSIM_API void LogSoftMax(ASCSIM_OF(T) dst, ASCSIM_OF(T) sum, ASCSIM_OF(T) max, ASCSIM_OF(T) src,
                           ASCSIM_OF(uint8_t) sharedTmpBuffer, const LogSoftMaxTiling& tiling,
                           const SoftMaxShapeInfo& shape = {}) {
    const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG;
    constexpr bool isBasicBlock = false;
    ASCSIM_RUN(LogSoftMax, T, T, &sharedTmpBuffer.view, false, &sum.view, &max.view);
}

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
ASCSIM_API bool AdjustSoftMaxRes(ASCSIM_OF(T1) softMaxRes, ASCSIM_OF(T2) maxTensor, uint32_t from, const T1 to,
                                 const SoftMaxShapeInfo& shape) {
    return ascsim_adjust_softmax({ASCSIM_CALL("AdjustSoftMaxRes"), {}, ascsim::elementOf<T1>, nullptr},
                                 &softMaxRes.view, &maxTensor.view, ascsim::elementOf<T2>, from, static_cast<float>(to),
                                 {shape, softMaxRes.shape, nullptr, isDataFormatNZ}, stepSizeMode != 0);
}

ASCSIM_HELPER constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shapeInfo, uint32_t,
                                                               uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                               bool = false, bool = false, bool = false,
                                                               bool isFlashOutputBrc = false) {
    return ascsim::softmaxTiling<SoftMaxTiling>(shapeInfo.srcM, shapeInfo.srcK, dataTypeSize2, localWorkSpaceSize,
                                                !isFlashOutputBrc);
}

ASCSIM_HELPER constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t,
                                                                   uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                                                   bool = false, bool = false, bool = false,
                                                                   bool isFlashOutputBrc = false) {
    return ascsim::softmaxTiling<SoftMaxTiling>(srcM, srcK, dataTypeSize2, localWorkSpaceSize, !isFlashOutputBrc);
}

}  // namespace AscendC

#undef ASCSIM_SHAPED
#undef ASCSIM_OPTIONS
#undef ASCSIM_RUN
#undef ASCSIM_FLASH_TENSORS
#undef ASCSIM_FLASH_VIEWS
#undef ASCSIM_MIXED
#undef ASCSIM_UNIFORM
