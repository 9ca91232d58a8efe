// Quantisation and its inverses. A part of library.h.
#pragma once

#define ASCSIM_QUANT(TMP, tmp, scale, offset, count, ...)                                                         \
    template <typename T, bool isReuseSource = false, const AscendQuantConfig& given = ASCEND_QUANT_DEFAULT_CFG>  \
    ASCSIM_API void AscendQuant(ASCSIM_OF(int8_t) dst, ASCSIM_OF(T) src, TMP() __VA_ARGS__) {                     \
        constexpr auto config = given;                                                                            \
        ascsim_quantise(ASCSIM_REQUEST(AscendQuant, T, tmp), &dst.view, &src.view, scale, offset, count, config); \
    }
#define ASCSIM_ONE(value) (::ascsim::Factor{nullptr, 0, static_cast<float>(value)})
#define ASCSIM_SOME(tensor, count) (::ascsim::Factor{&tensor.view, count})
#define ASCSIM_ALL(tensor) (::ascsim::Factor{&tensor.view, tensor.GetSize(), 0, tensor.shape})

#define ASCSIM_DEQUANT_HEAD                                                                            \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>        \
    ASCSIM_API void AscendDequant(ASCSIM_OF(dstT) dst, ASCSIM_OF(int32_t) src,
#define ASCSIM_DEQUANT_BODY(tmp, scale, ...)                                                                     \
    ascsim_dequantise(ASCSIM_REQUEST(AscendDequant, dstT, tmp), &dst.view, &src.view, ascsim::elementOf<scaleT>, \
                      scale, __VA_ARGS__, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW)
#define ASCSIM_DEQUANT(TMP, tmp, scaleT)                                              \
    ASCSIM_DEQUANT_HEAD ASCSIM_OF(scaleT) deqScale, TMP() DequantParams params) {     \
        ASCSIM_DEQUANT_BODY(tmp, ASCSIM_ALL(deqScale), params);                       \
    }                                                                                 \
    ASCSIM_DEQUANT_HEAD ASCSIM_OF(scaleT) deqScale, TMP() uint32_t calCount) {        \
        ASCSIM_DEQUANT_BODY(tmp, ASCSIM_ALL(deqScale), {1, src.GetSize(), calCount}); \
    }                                                                                 \
    ASCSIM_DEQUANT_HEAD const scaleT deqScale, TMP() DequantParams params) {          \
        ASCSIM_DEQUANT_BODY(tmp, ASCSIM_ONE(deqScale), params);                       \
    }

#define ASCSIM_ANTIQUANT(TMP, tmp, offset, scale, ...)                                                              \
    template <typename In, typename Out, bool isTranspose>                                                          \
    ASCSIM_API void AscendAntiQuant(ASCSIM_OF(Out) dst, ASCSIM_OF(In) src, __VA_ARGS__, TMP() uint32_t k,           \
                                    const AntiQuantShapeInfo& shapeInfo = {}) {                                     \
        ascsim_antiquantise(ASCSIM_REQUEST(AscendAntiQuant, Out, tmp), &dst.view, &src.view, ascsim::elementOf<In>, \
                            offset, scale, k, isTranspose, shapeInfo);                                              \
    }

namespace AscendC {

// clang-format off
ASCSIM_BOTH(ASCSIM_QUANT, ASCSIM_ONE(scale), ASCSIM_ONE(offset), calCount, float scale, float offset, uint32_t calCount)
ASCSIM_BOTH(ASCSIM_QUANT, ASCSIM_ONE(scale), ASCSIM_ONE(offset), src.GetSize(), float scale, float offset)
ASCSIM_BOTH(ASCSIM_QUANT, ASCSIM_SOME(scale, scaleCount), ASCSIM_ONE(offset), calCount, ASCSIM_OF(T) scale,
            const T offset, uint32_t scaleCount, uint32_t calCount)
ASCSIM_BOTH(ASCSIM_QUANT, ASCSIM_ALL(scale), ASCSIM_ONE(offset), src.GetSize(), ASCSIM_OF(T) scale, const T offset)
ASCSIM_BOTH(ASCSIM_QUANT, ASCSIM_SOME(scale, scaleCount), ASCSIM_SOME(offset, offsetCount), calCount,
            ASCSIM_OF(T) scale, ASCSIM_OF(T) offset, uint32_t scaleCount, uint32_t offsetCount, uint32_t calCount)
ASCSIM_BOTH(ASCSIM_QUANT, ASCSIM_ALL(scale), ASCSIM_ALL(offset), src.GetSize(), ASCSIM_OF(T) scale, ASCSIM_OF(T) offset)

ASCSIM_BOTH(ASCSIM_DEQUANT, scaleT)
ASCSIM_DEQUANT_HEAD ASCSIM_OF(scaleT) deqScale, ASCSIM_OF(uint8_t) sharedTmpBuffer) {
    ASCSIM_DEQUANT_BODY(&sharedTmpBuffer.view, ASCSIM_ALL(deqScale), {1, src.GetSize(), deqScale.GetSize()});
}
ASCSIM_DEQUANT_HEAD ASCSIM_OF(scaleT) deqScale) {
    ASCSIM_DEQUANT_BODY(nullptr, ASCSIM_ALL(deqScale), {1, src.GetSize(), deqScale.GetSize()});
}

ASCSIM_BOTH(ASCSIM_ANTIQUANT, ASCSIM_ALL(offset), ASCSIM_ALL(scale), ASCSIM_OF(Out) offset, ASCSIM_OF(Out) scale)
ASCSIM_BOTH(ASCSIM_ANTIQUANT, ASCSIM_ONE(offset), ASCSIM_ONE(scale), const Out offset, const Out scale)
ASCSIM_ANTIQUANT(ASCSIM_TMP_GIVEN, &sharedTmpBuffer.view, ASCSIM_ONE(0), ASCSIM_ALL(scale), ASCSIM_OF(Out) scale)
ASCSIM_ANTIQUANT(ASCSIM_TMP_GIVEN, &sharedTmpBuffer.view, ASCSIM_ONE(0), ASCSIM_ONE(scale), const Out scale)
// clang-format on

}  // namespace AscendC

#undef ASCSIM_QUANT
#undef ASCSIM_ONE
#undef ASCSIM_SOME
#undef ASCSIM_ALL
#undef ASCSIM_DEQUANT_HEAD
#undef ASCSIM_DEQUANT_BODY
#undef ASCSIM_DEQUANT
#undef ASCSIM_ANTIQUANT
