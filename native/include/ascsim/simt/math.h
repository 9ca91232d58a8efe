// The threads' mathematics on floats and integers. What the C library has is the host's own, and rounds at least as
// well.
#pragma once

#include <math.h>
#include <stdlib.h>

#include "ascsim/core/debug.h"
#include "ascsim/simt/regular_calls.h"
#include "ascsim/simt/threads.h"

namespace ascsim {

ASCSIM_HELPER bool isFinite(float x) { return __builtin_isfinite(x); }
ASCSIM_HELPER bool isNan(float x) { return __builtin_isnan(x); }
ASCSIM_HELPER bool isInfinite(float x) { return __builtin_isinf(x); }

}  // namespace ascsim

// Templates, so that they give way where a newer C library has the name.
#define ASCSIM_FUNCTION(Result, name, parameters, ...) \
    template <typename = void>                         \
    ASCSIM_HELPER Result name parameters {             \
        return static_cast<Result>(__VA_ARGS__);       \
    }
#define ASCSIM_SPECIAL(function, x) ascsim_special_function(ascsim::SpecialFunction::function, x)

ASCSIM_FUNCTION(float, rsqrtf, (float x), 1 / sqrt(double{x}))
ASCSIM_FUNCTION(float, rcbrtf, (float x), 1 / cbrt(double{x}))
ASCSIM_FUNCTION(float, sinpif, (float x), ASCSIM_SPECIAL(SinPi, x))
ASCSIM_FUNCTION(float, cospif, (float x), ASCSIM_SPECIAL(CosPi, x))
ASCSIM_FUNCTION(float, tanpif, (float x), ASCSIM_SPECIAL(SinPi, x) / ASCSIM_SPECIAL(CosPi, x))
ASCSIM_FUNCTION(float, erfinvf, (float x), ASCSIM_SPECIAL(InverseErf, x))
ASCSIM_FUNCTION(float, erfcinvf, (float x), ASCSIM_SPECIAL(InverseErfc, x))
ASCSIM_FUNCTION(float, erfcxf, (float x), ASCSIM_SPECIAL(ScaledErfc, x))
ASCSIM_FUNCTION(float, normcdff, (float x), erfc(-x* M_SQRT1_2) / 2)
ASCSIM_FUNCTION(float, normcdfinvf, (float x), -M_SQRT2* ASCSIM_SPECIAL(InverseErfc, 2.0 * x))
ASCSIM_FUNCTION(float, cyl_bessel_i0f, (float x), ASCSIM_SPECIAL(BesselI0, x))
ASCSIM_FUNCTION(float, cyl_bessel_i1f, (float x), ASCSIM_SPECIAL(BesselI1, x))
ASCSIM_FUNCTION(float, rhypotf, (float x, float y), 1 / hypot(double{x}, double{y}))
ASCSIM_FUNCTION(float, norm3df, (float a, float b, float c), hypot(hypot(double{a}, double{b}), double{c}))
ASCSIM_FUNCTION(float, rnorm3df, (float a, float b, float c), 1 / hypot(hypot(double{a}, double{b}), double{c}))
ASCSIM_FUNCTION(float, norm4df, (float a, float b, float c, float d),
                hypot(hypot(double{a}, double{b}), hypot(double{c}, double{d})))
ASCSIM_FUNCTION(float, rnorm4df, (float a, float b, float c, float d),
                1 / hypot(hypot(double{a}, double{b}), hypot(double{c}, double{d})))
ASCSIM_FUNCTION(float, fdividef, (float x, float y), x / y)
ASCSIM_FUNCTION(float, __fdividef, (float x, float y), x / y)
ASCSIM_FUNCTION(float, __saturatef, (float x), x > 0 ? fminf(x, 1) : 0)
ASCSIM_FUNCTION(float, __int_as_float, (int x), __builtin_bit_cast(float, x))
ASCSIM_FUNCTION(float, __uint_as_float, (unsigned x), __builtin_bit_cast(float, x))
ASCSIM_FUNCTION(int, __float_as_int, (float x), __builtin_bit_cast(int, x))
ASCSIM_FUNCTION(unsigned, __float_as_uint, (float x), __builtin_bit_cast(unsigned, x))

// These touch the caller's memory, so their accesses are checked.
template <typename = void>
void sincospif(float x, float* s, float* c) {
    *s = sinpif(x), *c = cospif(x);
}
template <typename = void>
float normf(int n, const float* a) {
    double norm = n > 0 ? 0 : fabs(*a);
    for (int i = 0; i < n; ++i) norm = hypot(norm, double{a[i]});
    return static_cast<float>(norm);
}
template <typename = void>
float rnormf(int n, const float* a) {
    return 1 / normf(n, a);
}

ASCSIM_FUNCTION(long long, llmax, (long long x, long long y), x > y ? x : y)
ASCSIM_FUNCTION(long long, llmin, (long long x, long long y), x < y ? x : y)
ASCSIM_FUNCTION(unsigned long long, ullmax, (unsigned long long x, unsigned long long y), x > y ? x : y)
ASCSIM_FUNCTION(unsigned long long, ullmin, (unsigned long long x, unsigned long long y), x < y ? x : y)
ASCSIM_FUNCTION(unsigned, umax, (unsigned x, unsigned y), x > y ? x : y)
ASCSIM_FUNCTION(unsigned, umin, (unsigned x, unsigned y), x < y ? x : y)
ASCSIM_FUNCTION(int, __mulhi, (int x, int y), int64_t{x} * y >> 32)
ASCSIM_FUNCTION(unsigned, __umulhi, (unsigned x, unsigned y), uint64_t{x} * y >> 32)
ASCSIM_FUNCTION(long long, __mul64hi, (long long x, long long y), static_cast<__int128>(x) * y >> 64)
ASCSIM_FUNCTION(unsigned long long, __umul64hi, (unsigned long long x, unsigned long long y),
                static_cast<unsigned __int128>(x) * y >> 64)
ASCSIM_FUNCTION(long long, __mul_i32toi64, (int x, int y), int64_t{x} * y)
ASCSIM_FUNCTION(unsigned long long, __mul_i32toi64, (unsigned x, unsigned y), uint64_t{x} * y)
ASCSIM_FUNCTION(unsigned, __umul24, (unsigned x, unsigned y), (x & 0xFFFFFF) * (y & 0xFFFFFF))
ASCSIM_FUNCTION(int, __mul24, (int x, int y),
                int64_t{((x & 0xFFFFFF) ^ 0x800000) - 0x800000} * (((y & 0xFFFFFF) ^ 0x800000) - 0x800000))
ASCSIM_FUNCTION(unsigned, __sad, (int x, int y, unsigned z), llabs(int64_t{x} - y) + z)
ASCSIM_FUNCTION(unsigned, __usad, (unsigned x, unsigned y, unsigned z), (x > y ? x - y : y - x) + z)
ASCSIM_FUNCTION(int, __hadd, (int x, int y), (int64_t{x} + y) >> 1)
ASCSIM_FUNCTION(int, __rhadd, (int x, int y), (int64_t{x} + y + 1) >> 1)
ASCSIM_FUNCTION(unsigned, __uhadd, (unsigned x, unsigned y), (uint64_t{x} + y) >> 1)
ASCSIM_FUNCTION(unsigned, __urhadd, (unsigned x, unsigned y), (uint64_t{x} + y + 1) >> 1)
#undef ASCSIM_SPECIAL

template <typename T>
ASCSIM_HELPER int __popc(T x) {
    return __builtin_popcountll(ascsim::toBits(x));
}
template <typename T>
ASCSIM_HELPER int __clz(T x) {
    return x == 0 ? 8 * sizeof(T) : __builtin_clzll(ascsim::toBits(x)) - 8 * (8 - sizeof(T));
}
template <typename T>
ASCSIM_HELPER int __ffs(T x) {
    return __builtin_ffsll(ascsim::toBits(x));
}
template <typename T>
ASCSIM_HELPER T __brev(T x) {
    uint64_t reversed = 0;
    for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (x >> bit & 1);
    return static_cast<T>(reversed);
}
ASCSIM_HELPER unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
    unsigned result = 0;
    for (int byte = 0; byte < 4; ++byte)
        result |= ((uint64_t{y} << 32 | x) >> 8 * (s >> 4 * byte & 7) & 0xFF) << 8 * byte;
    return result;
}

namespace AscendC {

// For Simt::UintDiv, whose dividend must be below half the type's range.
template <typename T>
ASCSIM_HELPER void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    using Wide = unsigned __int128;
    for (shift = 0; (Wide{1} << shift) < divisor;) ++shift;
    magic = divisor == 0 ? 0 : static_cast<T>((((Wide{1} << shift) - divisor) << 8 * sizeof(T)) / divisor + 1);
}

namespace Simt {

enum class SatMode { NO_SAT, SAT };

// A narrower real is computed as a float.
#define ASCSIM_OF_REALS(Name, function)                                    \
    template <typename T, typename... Others>                              \
    ASCSIM_HELPER T Name(T x, Others... others) {                          \
        return static_cast<T>(function(static_cast<float>(x), others...)); \
    }
#define ASCSIM_OF_FLOATS(Name, function)                \
    template <typename... Types, typename... Arguments> \
    ASCSIM_HELPER auto Name(Arguments... arguments) {   \
        return function(arguments...);                  \
    }
ASCSIM_THREAD_MATHEMATICS

template <typename T>
ASCSIM_HELPER T Abs(T x) {
    if constexpr (std::is_integral_v<T>) {
        return x < 0 ? static_cast<T>(0 - static_cast<uint64_t>(x)) : x;
    } else {
        return static_cast<T>(fabsf(static_cast<float>(x)));
    }
}
template <typename T>
ASCSIM_HELPER T Max(T x, T y) {
    return ascsim::larger(x, y);
}
template <typename T>
ASCSIM_HELPER T Min(T x, T y) {
    return ascsim::smaller(x, y);
}
template <typename T>
ASCSIM_HELPER T MulHi(T x, T y) {
    using Wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
    return static_cast<T>(Wide{x} * y >> 8 * sizeof(T));
}
template <typename T>
ASCSIM_HELPER T UintDiv(T dividend, T magic, T shift) {
    return static_cast<T>(MulHi(dividend, magic) + dividend) >> shift;
}
template <typename T>
void Sincos(T x, T& s, T& c) {
    s = Sin(x), c = Cos(x);
}
template <typename T>
void Sincospi(T x, T& s, T& c) {
    s = Sinpi(x), c = Cospi(x);
}
template <typename T, typename U>
T Frexp(T x, U& exp) {
    int exponent;
    const float fraction = frexpf(x, &exponent);
    return exp = exponent, fraction;
}
template <typename T, typename U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT>
ASCSIM_HELPER T Cast(U x) {
    return ascsim::converted<T>(x, roundMode, satMode == SatMode::SAT || std::is_integral_v<T>);
}

using AscendC::printf, AscendC::PRINTF;

}  // namespace Simt
}  // namespace AscendC
