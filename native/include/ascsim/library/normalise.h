// The normalisations. A part of library.h.
#pragma once

#define ASCSIM_LAYER_SHAPE \
    ::ascsim::Rows { uint64_t{tiling.bLength} * tiling.sLength, tiling.originalHLength, tiling.hLength }
#define ASCSIM_NORM_TENSORS \
    ASCSIM_OF(T) output, ASCSIM_OF(T) mean, ASCSIM_OF(T) variance, ASCSIM_OF(T) x, ASCSIM_OF(T) gamma, ASCSIM_OF(T) beta
#define ASCSIM_NORM_VIEWS &output.view, &x.view, &gamma.view, &beta.view, &mean.view, &variance.view
#define ASCSIM_WEIGHTS config.isNoGamma ? nullptr : &gamma.view, config.isNoBeta ? nullptr : &beta.view
#define ASCSIM_WELFORD(U) ASCSIM_OF(U) mean, ASCSIM_OF(U) variance, ASCSIM_OF(U) inMean, ASCSIM_OF(U) inVariance
#define ASCSIM_WELFORD_VIEWS &mean.view, &variance.view, &inMean.view, &inVariance.view

#define ASCSIM_NORMS(TMP, tmp, T)                                                                                      \
    template <typename T, bool isReuseSource = false>                                                                  \
    ASCSIM_API void LayerNorm(ASCSIM_NORM_TENSORS, TMP() const T epsilon, const LayerNormTiling& tiling) {             \
        ascsim_normalise_rows(ASCSIM_REQUEST(LayerNorm, T, tmp, isReuseSource), {ASCSIM_NORM_VIEWS},                   \
                              ASCSIM_LAYER_SHAPE, ascsim::elementOf<T>, ascsim::elementOf<T>, epsilon, 1);             \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& given = LNCFG_NORM>           \
    ASCSIM_API void LayerNorm(ASCSIM_OF(T) output, ASCSIM_OF(float) mean, ASCSIM_OF(float) rstd, ASCSIM_OF(T) x,       \
                              ASCSIM_OF(U) gamma, ASCSIM_OF(U) beta, float epsilon, TMP() const LayerNormPara& para,   \
                              const LayerNormSeparateTiling& tiling) {                                                 \
        constexpr auto config = given;                                                                                 \
        ascsim_check_tiled_rows(ASCSIM_CALL("LayerNorm"), para.aLength, tiling.aLength);                               \
        static_assert(!config.isOnlyOutput, "LayerNorm always gives the mean and rstd too");                           \
        ascsim_normalise_rows(                                                                                         \
            ASCSIM_REQUEST(LayerNorm, T, tmp),                                                                         \
            {&output.view, &x.view, ASCSIM_WEIGHTS, &mean.view, config.isOutputRstd ? nullptr : &rstd.view,            \
             config.isOutputRstd ? &rstd.view : nullptr},                                                              \
            {para.aLength, para.rLength, para.rLengthWithPadding}, ascsim::elementOf<U>, ascsim::Type::Float, epsilon, \
            1);                                                                                                        \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& given = NLCFG_NORM>           \
    ASCSIM_API void Normalize(ASCSIM_OF(T) output, ASCSIM_OF(float) rstd, ASCSIM_OF(float) mean,                       \
                              ASCSIM_OF(float) variance, ASCSIM_OF(T) x, ASCSIM_OF(U) gamma, ASCSIM_OF(U) beta,        \
                              TMP() float epsilon, const NormalizePara& para) {                                        \
        constexpr auto config = given;                                                                                 \
        static_assert(!config.isOnlyOutput && config.reducePattern == ReducePattern::AR,                               \
                      "Normalize works along rows, and always gives rstd too");                                        \
        ascsim_normalise_rows(ASCSIM_REQUEST(Normalize, T, tmp),                                                       \
                              {&output.view, &x.view, ASCSIM_WEIGHTS, &mean.view, &variance.view, &rstd.view},         \
                              {para.aLength, para.rLength, para.rLengthWithPadding}, ascsim::elementOf<U>,             \
                              ascsim::Type::Float, epsilon, 1);                                                        \
    }                                                                                                                  \
    template <typename T, bool isBasicBlock = false>                                                                   \
    ASCSIM_API void RmsNorm(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, ASCSIM_OF(T) gamma, TMP() const T epsilon,             \
                            const RmsNormTiling& tiling) {                                                             \
        ascsim_normalise_rows(ASCSIM_REQUEST(RmsNorm, T, tmp, false, isBasicBlock),                                    \
                              {&dst.view, &src.view, &gamma.view}, ASCSIM_LAYER_SHAPE, ascsim::elementOf<T>,           \
                              ascsim::elementOf<T>, epsilon, 1);                                                       \
    }                                                                                                                  \
    template <typename T, bool isReuseSrc = false, bool isBasicBlock = false>                                          \
    ASCSIM_API void DeepNorm(ASCSIM_OF(T) output, ASCSIM_OF(T) mean, ASCSIM_OF(T) variance, ASCSIM_OF(T) x,            \
                             ASCSIM_OF(T) gx, ASCSIM_OF(T) beta, ASCSIM_OF(T) gamma, TMP() const T alpha,              \
                             const T epsilon, const DeepNormTiling& tiling) {                                          \
        ascsim_normalise_rows(ASCSIM_REQUEST(DeepNorm, T, tmp, isReuseSrc, isBasicBlock),                              \
                              {ASCSIM_NORM_VIEWS, nullptr, &gx.view}, ASCSIM_LAYER_SHAPE, ascsim::elementOf<T>,        \
                              ascsim::elementOf<T>, epsilon, alpha);                                                   \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                       \
    ASCSIM_API void BatchNorm(ASCSIM_NORM_TENSORS, TMP() const T epsilon, const BatchNormTiling& tiling) {             \
        ascsim_batch_norm(ASCSIM_REQUEST(BatchNorm, T, tmp, false, isBasicBlock), {ASCSIM_NORM_VIEWS}, tiling,         \
                          epsilon);                                                                                    \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    ASCSIM_API void GroupNorm(ASCSIM_NORM_TENSORS, TMP() const T epsilon, const GroupNormTiling& tiling) {             \
        ascsim_group_norm(ASCSIM_REQUEST(GroupNorm, T, tmp, isReuseSource), {ASCSIM_NORM_VIEWS}, tiling, epsilon);     \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    ASCSIM_API void LayerNormGrad(ASCSIM_OF(T) pdX, ASCSIM_OF(T) resForGamma, ASCSIM_OF(T) dy, ASCSIM_OF(T) x,         \
                                  ASCSIM_OF(T) variance, ASCSIM_OF(T) mean, ASCSIM_OF(T) gamma, TMP() T epsilon,       \
                                  const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}) {             \
        ascsim_layer_norm_gradient(ASCSIM_REQUEST(LayerNormGrad, T, tmp, isReuseSource),                               \
                                   {&pdX.view, &x.view, &gamma.view, nullptr, &mean.view, &variance.view},             \
                                   &resForGamma.view, &dy.view, ASCSIM_LAYER_SHAPE, epsilon);                          \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    ASCSIM_API void LayerNormGradBeta(ASCSIM_OF(T) pdGamma, ASCSIM_OF(T) pdBeta, ASCSIM_OF(T) resForGamma,             \
                                      ASCSIM_OF(T) dy, TMP() const LayerNormGradBetaTiling& tiling) {                  \
        ascsim_weight_gradients(ASCSIM_REQUEST(LayerNormGradBeta, T, tmp, isReuseSource), &pdGamma.view, &pdBeta.view, \
                                &resForGamma.view, &dy.view, ASCSIM_LAYER_SHAPE);                                      \
    }                                                                                                                  \
    template <typename T, typename U, bool isReuseSource = false,                                                      \
              const WelfordUpdateConfig& given = WFUPDATE_DEFAULT_CFG>                                                 \
    ASCSIM_API void WelfordUpdate(ASCSIM_WELFORD(U), ASCSIM_OF(T) x, TMP() const WelfordUpdateParam& para) {           \
        constexpr auto config = given;                                                                                 \
        static_assert(ascsim::elementOf<U> == ascsim::Type::Float, "WelfordUpdate keeps its statistics in float");     \
        ascsim_welford_update(ASCSIM_REQUEST(WelfordUpdate, T, tmp, isReuseSource), ASCSIM_WELFORD_VIEWS, &x.view,     \
                              para, config.isInplace);                                                                 \
    }                                                                                                                  \
    template <bool isReuseSource = false, const WelfordFinalizeConfig& given = WFFINALIZE_DEFAULT_CFG>                 \
    ASCSIM_API void WelfordFinalize(ASCSIM_WELFORD(float), TMP() const WelfordFinalizePara& para) {                    \
        constexpr auto config = given;                                                                                 \
        ascsim_welford_finalise(ASCSIM_REQUEST(WelfordFinalize, float, tmp), ASCSIM_WELFORD_VIEWS, nullptr,            \
                                config.applied(para));                                                                 \
    }                                                                                                                  \
    template <bool isReuseSource = false, const WelfordFinalizeConfig& given = WFFINALIZE_DEFAULT_CFG>                 \
    ASCSIM_API void WelfordFinalize(ASCSIM_WELFORD(float), ASCSIM_OF(int32_t) counts,                                  \
                                    TMP() const WelfordFinalizePara& para) {                                           \
        constexpr auto config = given;                                                                                 \
        ascsim_welford_finalise(ASCSIM_REQUEST(WelfordFinalize, float, tmp), ASCSIM_WELFORD_VIEWS, &counts.view,       \
                                config.applied(para));                                                                 \
    }

namespace AscendC {

ASCSIM_BOTH(ASCSIM_NORMS, T)

}  // namespace AscendC

#undef ASCSIM_LAYER_SHAPE
#undef ASCSIM_NORM_TENSORS
#undef ASCSIM_NORM_VIEWS
#undef ASCSIM_WEIGHTS
#undef ASCSIM_WELFORD
#undef ASCSIM_WELFORD_VIEWS
#undef ASCSIM_NORMS
