// Half precision for host code.
#pragma once

#include "aclnn/opdev/bfloat16.h"

namespace op {

constexpr uint16_t DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3, DIM_4 = 4, DIM_5 = 5, DIM_6 = 6, DIM_7 = 7, DIM_8 = 8,
                   DIM_9 = 9, DIM_10 = 10, DIM_11 = 11, DIM_12 = 12, DIM_13 = 13, DIM_14 = 14, DIM_15 = 15, DIM_16 = 16;

struct fp16_t {
    constexpr fp16_t() = default;
    // This one type gives the bits, and not a number.
    constexpr fp16_t(const uint16_t& bits) : val(bits) {}
    template <typename T, typename = decltype(static_cast<float>(std::declval<const T&>()))>
    fp16_t(const T& number)
        : val(__builtin_bit_cast(uint16_t, static_cast<ascsim::Binary16>(static_cast<float>(number)))) {}

    template <typename T, typename = std::enable_if_t<std::is_same_v<T, uint16_t>>>
    fp16_t& operator=(T number) {
        return *this = fp16_t(static_cast<float>(number));
    }

    operator float() const { return toFloat(); }
    float toFloat() const { return static_cast<float>(__builtin_bit_cast(ascsim::Binary16, val)); }
    fp16_t& operator+=(float other) { return *this = *this + other; }
    fp16_t& operator-=(float other) { return *this = *this - other; }
    fp16_t& operator*=(float other) { return *this = *this * other; }
    fp16_t& operator/=(float other) { return *this = *this / other; }

    uint16_t val = 0;
};

}  // namespace op
