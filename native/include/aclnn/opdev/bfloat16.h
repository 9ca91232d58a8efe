// bfloat16 for host code.
#pragma once

#include <cmath>
#include <complex>
#include <limits>

#include "ascsim/core/narrow_reals.h"

namespace op {

struct fp16_t;

struct bfloat16 {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    constexpr bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <typename T, typename = decltype(static_cast<float>(std::declval<const T&>()))>
    bfloat16(const T& number) : value(ascsim::bfloat16Bits(static_cast<float>(number))) {}

    operator float() const { return __builtin_bit_cast(float, uint32_t{value} << 16); }
    bfloat16& operator+=(float other) { return *this = *this + other; }
    bfloat16& operator-=(float other) { return *this = *this - other; }
    bfloat16& operator*=(float other) { return *this = *this * other; }
    bfloat16& operator/=(float other) { return *this = *this / other; }

    uint16_t value = 0;
};

// Two values of one 16-bit type give a result of that type. With any other operand it is a float.
#define ASCSIM_ROUNDED(sign)                                                                                     \
    template <typename T, typename = std::enable_if_t<std::is_same_v<T, bfloat16> || std::is_same_v<T, fp16_t>>> \
    T operator sign(const T& a, const T& b) {                                                                    \
        return static_cast<float>(a) sign static_cast<float>(b);                                                 \
    }
ASCSIM_ROUNDED(+)
ASCSIM_ROUNDED(-)
ASCSIM_ROUNDED(*)
ASCSIM_ROUNDED(/)
#undef ASCSIM_ROUNDED

}  // namespace op
