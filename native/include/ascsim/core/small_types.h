// The element types that the 950 adds: reals of 8 and 4 bits, and complex numbers.
#pragma once

#include "ascsim/core/round_mode.h"
#include "ascsim/core/scalar_types.h"

// One value's bits as another type's. Between equal types it rounds to a whole number.
ASCSIM_EXPORT uint64_t ascsim_convert_bits(ascsim::Type to, ascsim::Type from, uint64_t bits, AscendC::RoundMode mode,
                                           bool saturates);

namespace ascsim {

template <typename To, typename From>
ASCSIM_HELPER To converted(From value, AscendC::RoundMode mode, bool saturates) {
    return fromBits<To>(ascsim_convert_bits(typeOf<To>, typeOf<From>, toBits(value), mode, saturates));
}

// With 4 bits, a byte holds two, and the conversions are of the first.
template <Type type>
struct SmallReal {
    uint8_t data;

    SmallReal() = default;
    ASCSIM_UNCHECKED constexpr SmallReal(float value) : data(value == 0 ? 0 : narrowed(value)) {}
    ASCSIM_HELPER operator float() const {
        return fromBits<float>(ascsim_convert_bits(Type::Float, type, data, AscendC::RoundMode::CAST_NONE, false));
    }

    ASCSIM_MAY_BE_VOLATILE(SmallReal, data)

private:
    ASCSIM_HELPER static uint8_t narrowed(float value) {
        return static_cast<uint8_t>(
            ascsim_convert_bits(type, Type::Float, toBits(value), AscendC::RoundMode::CAST_NONE, false));
    }
};

template <Type type>
inline constexpr Type typeOf<SmallReal<type>> = type;

}  // namespace ascsim

using fp8_e4m3fn_t = ascsim::SmallReal<ascsim::Type::Float8E4M3>;
using fp8_e5m2_t = ascsim::SmallReal<ascsim::Type::Float8E5M2>;
using fp8_e8m0_t = ascsim::SmallReal<ascsim::Type::Float8E8M0>;
using hifloat8_t = ascsim::SmallReal<ascsim::Type::HiFloat8>;
using fp4x2_e2m1_t = ascsim::SmallReal<ascsim::Type::Float4E2M1>;
using fp4x2_e1m2_t = ascsim::SmallReal<ascsim::Type::Float4E1M2>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

struct int4x2_t {
    uint8_t data;
};

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t, ::int4x2_t;

template <ascsim::Type type>
ASCSIM_HELPER float Cast(const ascsim::SmallReal<type>& value) {
    return value;
}
template <typename T, typename = std::enable_if_t<std::is_same_v<T, bfloat16_t> ||
                                                  std::is_same_v<T, ascsim::SmallReal<ascsim::typeOf<T>>>>>
ASCSIM_HELPER float ToFloat(const T& value) {
    return value;
}

template <typename T>
struct Complex {
    using EleType = T;

    T real, imag;

    Complex() = default;
    template <typename Real, typename Imaginary = int, typename = decltype(static_cast<T>(Real{}))>
    ASCSIM_UNCHECKED constexpr Complex(Real realPart, Imaginary imaginaryPart = 0)
        : real(static_cast<T>(realPart)), imag(static_cast<T>(imaginaryPart)) {}

    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
};

using complex32 = Complex<half>;
using complex64 = Complex<float>;

}  // namespace AscendC

using AscendC::complex32, AscendC::complex64;

namespace ascsim {

template <>
inline constexpr Type typeOf<int4x2_t> = Type::Int4;
template <>
inline constexpr Type typeOf<complex32> = Type::Complex32;
template <>
inline constexpr Type typeOf<complex64> = Type::Complex64;

}  // namespace ascsim
