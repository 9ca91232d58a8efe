// Exact conversions of one value, in each rounding mode.
#pragma once

#include <cstdint>

#include "ascsim/core/round_mode.h"

namespace ascsim::vector {

using AscendC::RoundMode;

inline uint32_t bitsOfFloat(float value) { return __builtin_bit_cast(uint32_t, value); }
inline float floatOfBits(uint32_t bits) { return __builtin_bit_cast(float, bits); }

// A magnitude without its `shift` lowest bits.
inline uint64_t shiftRounded(uint64_t magnitude, uint32_t shift, bool negative, RoundMode mode) {
    const uint64_t kept = magnitude >> shift;
    const uint64_t lost = magnitude - (kept << shift);
    if (lost == 0) return kept;
    const uint64_t tie = uint64_t{1} << (shift - 1);
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return kept + negative;
        case RoundMode::CAST_CEIL:
            return kept + !negative;
        case RoundMode::CAST_ROUND:
            return kept + (lost >= tie);
        case RoundMode::CAST_TRUNC:
            return kept;
        case RoundMode::CAST_ODD:
            return kept | 1;
        default:
            return kept + (lost > tie || (lost == tie && (kept & 1) != 0));
    }
}

inline uint16_t roundToHalf(float value, RoundMode mode) {
    constexpr uint32_t infinity = 0x7F800000, twoTo16 = 0x47800000, smallestNormal = 0x38800000;
    const bool negative = (bitsOfFloat(value) >> 31) != 0;
    const uint16_t sign = negative ? 0x8000 : 0;
    uint32_t magnitude = bitsOfFloat(value) & 0x7FFFFFFF;
    if (magnitude >= infinity) return sign | (magnitude == infinity ? 0x7C00 : 0x7E00 | ((magnitude >> 13) & 0x3FF));
    // Anything larger rounds as the float just below 2^16 does: to infinity, or to the largest half.
    if (magnitude >= twoTo16) magnitude = twoTo16 - 1;
    if (magnitude >= smallestNormal) return sign | shiftRounded(magnitude - (112u << 23), 13, negative, mode);
    const uint32_t exponent = magnitude >> 23;
    const uint32_t significand = (magnitude & 0x7FFFFF) | (exponent != 0 ? 0x800000 : 0);
    return sign | shiftRounded(significand, exponent < 96 ? 30 : 126 - exponent, negative, mode);
}

inline float widenHalf(uint16_t bits) {
    const uint32_t sign = static_cast<uint32_t>(bits & 0x8000) << 16;
    const uint32_t shifted = static_cast<uint32_t>(bits & 0x7FFF) << 13;
    const bool finite = (bits & 0x7C00) != 0x7C00;
    return floatOfBits(sign | (finite ? bitsOfFloat(floatOfBits(shifted) * 0x1p112f) : shifted | 0x7F800000));
}

inline uint16_t roundToBFloat16(float value, RoundMode mode) {
    const uint32_t bits = bitsOfFloat(value), magnitude = bits & 0x7FFFFFFF;
    if (magnitude > 0x7F800000) return (bits >> 16) | 0x40;
    return ((bits >> 16) & 0x8000) | shiftRounded(magnitude, 16, bits != magnitude, mode);
}

inline float roundToFloat(__int128 value, RoundMode mode) {
    const auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
    const uint32_t shift = magnitude >> 24 == 0 ? 0 : 40 - __builtin_clzll(magnitude);
    const float rounded = static_cast<float>(shiftRounded(magnitude, shift, value < 0, mode)) * (uint64_t{1} << shift);
    return value < 0 ? -rounded : rounded;
}

}  // namespace ascsim::vector
