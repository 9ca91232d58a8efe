// bfloat16 for host code. Arithmetic on it is done in float.
#pragma once

#include <cmath>
#include <complex>
#include <limits>

#include "ascsim/scalar_types.h"

namespace op {

struct bfloat16 {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    constexpr bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <typename T, typename = decltype(static_cast<float>(std::declval<const T&>()))>
    bfloat16(const T& number) : value(bfloat16_t(static_cast<float>(number)).bits) {}

    operator float() const { return ascsim::fromBits<bfloat16_t>(value); }
    bfloat16& operator+=(float other) { return *this = *this + other; }
    bfloat16& operator-=(float other) { return *this = *this - other; }
    bfloat16& operator*=(float other) { return *this = *this * other; }
    bfloat16& operator/=(float other) { return *this = *this / other; }

    uint16_t value = 0;
};

}  // namespace op
