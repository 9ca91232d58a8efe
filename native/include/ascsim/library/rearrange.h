// Indices, masks, Broadcast, padding and transposes. A part of library.h.
#pragma once

#define ASCSIM_ARANGE(Name)                                                                        \
    template <typename T>                                                                          \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, const T firstValue, const T diffValue, int32_t count) { \
        ascsim_arange({ASCSIM_CALL(#Name), {}, ascsim::elementOf<T>, nullptr}, &dst.view,          \
                      static_cast<double>(firstValue), static_cast<double>(diffValue), count);     \
    }

#define ASCSIM_SELECT_FORM(Name, scalarIfSet, ...)                                                                  \
    template <typename T, typename U, bool isReuseMask = true>                                                      \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, __VA_ARGS__, ASCSIM_OF(U) mask, ASCSIM_OF(uint8_t) sharedTmpBuffer,      \
                         const SelectWithBytesMaskShapeInfo& info) {                                                \
        ascsim_select_by_bytes(ASCSIM_REQUEST(Select, T, &sharedTmpBuffer.view, isReuseMask), &dst.view, &src.view, \
                               ascsim::toBits(scalar), scalarIfSet, &mask.view, ascsim::elementOf<U>, info);        \
    }
#define ASCSIM_SELECT(Name)                                    \
    ASCSIM_SELECT_FORM(Name, true, ASCSIM_OF(T) src, T scalar) \
    ASCSIM_SELECT_FORM(Name, false, T scalar, ASCSIM_OF(T) src)

#define ASCSIM_BROADCAST_FORM(Name, tmp, ...)                                                                     \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                  \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, const uint32_t dstShape[dim], __VA_ARGS__) {         \
        ascsim_broadcast(ASCSIM_REQUEST(Broadcast, T, tmp), &dst.view, &src.view, dstShape, srcShape, dim, axis); \
    }
#define ASCSIM_BROADCAST(Name)                                         \
    ASCSIM_BROADCAST_FORM(Name, nullptr, const uint32_t srcShape[dim]) \
    ASCSIM_BROADCAST_FORM(Name, &sharedTmpBuffer.view, const uint32_t srcShape[dim], ASCSIM_OF(uint8_t) sharedTmpBuffer)

#define ASCSIM_TRANSPOSE(TMP, tmp, Name)                                                                        \
    template <typename T>                                                                                       \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() TransposeType transposeType,                 \
                         const ConfusionTransposeTiling& tiling) {                                              \
        ascsim_transpose_heads(ASCSIM_REQUEST(Transpose, T, tmp), &dst.view, &src.view, transposeType, tiling); \
    }

#define ASCSIM_REARRANGEMENTS(TMP, tmp, T)                                                                            \
    template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                                       \
    ASCSIM_API void DropOut(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, ASCSIM_OF(uint8_t) mask, TMP() float keepProb,        \
                            const DropOutShapeInfo& info) {                                                           \
        ascsim_drop_out(ASCSIM_REQUEST(DropOut, T, tmp), &dst.view, &src.view, &mask.view, keepProb, info,            \
                        dropOutMode);                                                                                 \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    ASCSIM_API void Pad(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, const PadParams& params, TMP() const PadTiling& tiling) { \
        ascsim_pad(ASCSIM_REQUEST(Pad, T, tmp), &dst.view, &src.view, params, tiling);                                \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    ASCSIM_API void UnPad(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, const UnPadParams& params,                              \
                          TMP() const UnPadTiling& tiling) {                                                          \
        ascsim_unpad(ASCSIM_REQUEST(UnPad, T, tmp), &dst.view, &src.view, params, tiling);                            \
    }                                                                                                                 \
    template <const TransDataConfig& given, typename T, typename U, typename S>                                       \
    ASCSIM_API void TransData(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() const TransDataParams<U, S>& params) {        \
        constexpr auto config = given;                                                                                \
        const auto& shape =                                                                                           \
            std::get<config.srcFormat == DataFormat::NCDHW ? 0 : 1>(std::tie(params.srcLayout, params.dstLayout))     \
                .GetShape();                                                                                          \
        const uint32_t ncdhw[] = {ASCSIM_DIM(0), ASCSIM_DIM(1), ASCSIM_DIM(2), ASCSIM_DIM(3), ASCSIM_DIM(4)};         \
        ascsim_change_format(ASCSIM_REQUEST(TransData, T, tmp), &dst.view, &src.view, config, ncdhw);                 \
    }
#define ASCSIM_DIM(index) static_cast<uint32_t>(std::get<index>(shape))

namespace AscendC {

ASCSIM_ARANGE(Arange)
ASCSIM_ARANGE(ArithProgression)
ASCSIM_SELECT(Select)
ASCSIM_SELECT(SelectWithBytesMask)
ASCSIM_BROADCAST(Broadcast)
ASCSIM_BROADCAST(BroadCast)
ASCSIM_BOTH(ASCSIM_TRANSPOSE, Transpose)
ASCSIM_BOTH(ASCSIM_TRANSPOSE, ConfusionTranspose)
ASCSIM_BOTH(ASCSIM_REARRANGEMENTS, T)

}  // namespace AscendC

#undef ASCSIM_ARANGE
#undef ASCSIM_SELECT_FORM
#undef ASCSIM_SELECT
#undef ASCSIM_BROADCAST_FORM
#undef ASCSIM_BROADCAST
#undef ASCSIM_TRANSPOSE
#undef ASCSIM_REARRANGEMENTS
#undef ASCSIM_DIM
