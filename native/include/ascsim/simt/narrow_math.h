// The threads' mathematics on half and bfloat16_t, alone and in pairs, and their conversions.
#pragma once

#include "ascsim/simt/math.h"
#include "ascsim/simt/vectors.h"

#define ASCSIM_IF_NARROW(T) typename T, std::enable_if_t<sizeof(T) == 2 && !std::is_integral_v<T>, int> = 0

// Each is computed as a float, from `a`, `b` and `c`.
#define ASCSIM_NARROW_1(name, pair, ...)                  \
    template <ASCSIM_IF_NARROW(T)>                        \
    ASCSIM_HELPER T name(T x) {                           \
        const float a = x;                                \
        return static_cast<T>(__VA_ARGS__);               \
    }                                                     \
    template <typename T>                                 \
    ASCSIM_HELPER ascsim::Two<T> pair(ascsim::Two<T> x) { \
        return {name(x.x), name(x.y)};                    \
    }
#define ASCSIM_NARROW_2(name, pair, ...)                                    \
    template <ASCSIM_IF_NARROW(T)>                                          \
    ASCSIM_HELPER T name(T x, ascsim::Plain<T> y) {                         \
        const float a = x, b = y;                                           \
        return static_cast<T>(__VA_ARGS__);                                 \
    }                                                                       \
    template <typename T>                                                   \
    ASCSIM_HELPER ascsim::Two<T> pair(ascsim::Two<T> x, ascsim::Two<T> y) { \
        return {name(x.x, y.x), name(x.y, y.y)};                            \
    }
#define ASCSIM_NARROW_3(name, pair, ...)                                                      \
    template <ASCSIM_IF_NARROW(T)>                                                            \
    ASCSIM_HELPER T name(T x, ascsim::Plain<T> y, ascsim::Plain<T> z) {                       \
        const float a = x, b = y, c = z;                                                      \
        return static_cast<T>(__VA_ARGS__);                                                   \
    }                                                                                         \
    template <typename T>                                                                     \
    ASCSIM_HELPER ascsim::Two<T> pair(ascsim::Two<T> x, ascsim::Two<T> y, ascsim::Two<T> z) { \
        return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)};                                    \
    }
#define ASCSIM_NARROW_TEST(name, ...)                                                       \
    template <ASCSIM_IF_NARROW(T)>                                                          \
    ASCSIM_HELPER bool __h##name(T x, ascsim::Plain<T> y) {                                 \
        const float a = x, b = y;                                                           \
        return __VA_ARGS__;                                                                 \
    }                                                                                       \
    template <typename T>                                                                   \
    ASCSIM_HELPER bool __hb##name##x2(ascsim::Two<T> x, ascsim::Two<T> y) {                 \
        return __h##name(x.x, y.x) && __h##name(x.y, y.y);                                  \
    }                                                                                       \
    template <typename T>                                                                   \
    ASCSIM_HELPER ascsim::Two<T> __h##name##x2(ascsim::Two<T> x, ascsim::Two<T> y) {        \
        return {T(float(__h##name(x.x, y.x))), T(float(__h##name(x.y, y.y)))};              \
    }                                                                                       \
    template <typename T>                                                                   \
    ASCSIM_HELPER unsigned __h##name##x2_mask(ascsim::Two<T> x, ascsim::Two<T> y) {         \
        return (__h##name(x.x, y.x) ? 0xFFFF : 0) | (__h##name(x.y, y.y) ? 0xFFFF0000 : 0); \
    }
#define ASCSIM_CONVERSION(name, To, From, mode, saturates) \
    ASCSIM_FUNCTION(To, name, (From x), ascsim::converted<To>(x, AscendC::RoundMode::mode, saturates))
#define ASCSIM_PAIR_CONVERSION(name, To, From, mode, saturates)                                      \
    ASCSIM_FUNCTION(ascsim::Two<To>, name, (ascsim::Two<From> x),                                    \
                    ascsim::Two<To>{ascsim::converted<To>(x.x, AscendC::RoundMode::mode, saturates), \
                                    ascsim::converted<To>(x.y, AscendC::RoundMode::mode, saturates)})
ASCSIM_NARROW_MATHEMATICS

template <ASCSIM_IF_NARROW(T)>
ASCSIM_HELPER bool __hisnan(T x) {
    return __builtin_isnan(static_cast<float>(x));
}
template <ASCSIM_IF_NARROW(T)>
ASCSIM_HELPER bool __hisinf(T x) {
    return __builtin_isinf(static_cast<float>(x));
}
template <typename T>
ASCSIM_HELPER ascsim::Two<T> __isnanx2(ascsim::Two<T> x) {
    return {T(float(__hisnan(x.x))), T(float(__hisnan(x.y)))};
}
template <typename T>
ASCSIM_HELPER ascsim::Two<T> __hcmadd(ascsim::Two<T> a, ascsim::Two<T> b, ascsim::Two<T> c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.x, b.y, __hfma(a.y, b.x, c.y))};
}

#define ASCSIM_PAIRS(word, T, Pair)                                                    \
    ASCSIM_FUNCTION(T, __low2##word, (Pair x), x.x)                                    \
    ASCSIM_FUNCTION(T, __high2##word, (Pair x), x.y)                                   \
    ASCSIM_FUNCTION(float, __low2float, (Pair x), x.x)                                 \
    ASCSIM_FUNCTION(float, __high2float, (Pair x), x.y)                                \
    ASCSIM_FUNCTION(float, __##word##2float, (T x), x)                                 \
    ASCSIM_FUNCTION(T, __float2##word, (float x), x)                                   \
    ASCSIM_FUNCTION(T, __ushort_as_##word, (unsigned short x), ascsim::fromBits<T>(x)) \
    ASCSIM_FUNCTION(float2, __##word##22float2, (Pair x), float2{x.x, x.y})            \
    ASCSIM_FUNCTION(Pair, __low2##word##2, (Pair x), Pair{x.x, x.x})                   \
    ASCSIM_FUNCTION(Pair, __high2##word##2, (Pair x), Pair{x.y, x.y})                  \
    ASCSIM_FUNCTION(Pair, __lowhigh2highlow, (Pair x), Pair{x.y, x.x})                 \
    ASCSIM_FUNCTION(Pair, __lows2##word##2, (Pair x, Pair y), Pair{x.x, y.x})          \
    ASCSIM_FUNCTION(Pair, __highs2##word##2, (Pair x, Pair y), Pair{x.y, y.y})         \
    ASCSIM_FUNCTION(Pair, __halves2##word##2, (T x, T y), Pair{x, y})                  \
    ASCSIM_FUNCTION(Pair, __##word##2##word##2, (T x), Pair{x, x})                     \
    ASCSIM_FUNCTION(Pair, __float2##word##2_rn, (float x), Pair{T(x), T(x)})           \
    ASCSIM_FUNCTION(Pair, __floats2##word##2_rn, (float x, float y), Pair{T(x), T(y)})
ASCSIM_PAIRS(half, half, half2)
ASCSIM_PAIRS(bfloat16, bfloat16_t, bfloat16x2_t)

ASCSIM_FUNCTION(float2, __hif822float2, (hifloat8x2_t x), float2{x.x, x.y})
ASCSIM_FUNCTION(half2, __hif822half2, (hifloat8x2_t x), half2{half(float(x.x)), half(float(x.y))})
ASCSIM_FUNCTION(float2, __e4m3x22float2, (float8_e4m3x2_t x), float2{x.x, x.y})
ASCSIM_FUNCTION(float2, __e5m2x22float2, (float8_e5m2x2_t x), float2{x.x, x.y})

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

ASCSIM_HELPER __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturate,
                                                              __asc_fp8_interpretation_t interpretation) {
    const auto narrowed = [&](float value) ASCSIM_UNCHECKED {
        return ascsim_convert_bits(interpretation == __ASC_E4M3 ? ascsim::Type::Float8E4M3 : ascsim::Type::Float8E5M2,
                                   ascsim::Type::Float, ascsim::toBits(value), AscendC::RoundMode::CAST_RINT,
                                   saturate == __ASC_SATFINITE);
    };
    return static_cast<__asc_fp8x2_storage_t>(narrowed(x.x) | narrowed(x.y) << 8);
}
