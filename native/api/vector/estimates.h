// Reciprocal and Rsqrt, where a chip only estimates them: to 9 bits, as Arm's FRECPE and FRSQRTE do. That gives every
// example in their reference bit for bit.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace ascsim::vector {

// Both tables go from 512ths of a number below 1 to 256ths of its result.
inline constexpr auto reciprocalEstimates = [] {
    std::array<uint16_t, 512> table{};
    for (uint32_t step = 256; step < 512; ++step) table[step] = ((1 << 19) / (2 * step + 1) + 1) / 2;
    return table;
}();

inline constexpr auto rootEstimates = [] {
    std::array<uint16_t, 512> table{};
    uint64_t root = 512;
    for (uint32_t step = 511; step >= 128; --step) {
        const uint64_t middle = step < 256 ? 2 * step + 1 : 2 * (step | 1);
        while (middle * (root + 1) * (root + 1) < 1 << 28) ++root;
        table[step] = (root + 1) / 2;
    }
    return table;
}();

inline float estimateReciprocal(float value) {
    if (value == 0 || !std::isfinite(value)) return 1 / value;
    int exponent;
    const float fraction = std::frexp(std::fabs(value), &exponent);
    return std::copysign(std::ldexp(float(reciprocalEstimates[int(fraction * 512)]), -8 - exponent), value);
}

inline float estimateReciprocalRoot(float value) {
    if (value <= 0 || !std::isfinite(value)) return 1 / std::sqrt(value);
    int exponent;
    const float fraction = std::frexp(value, &exponent);
    const int odd = exponent & 1;
    return std::ldexp(float(rootEstimates[int(fraction * (512 >> odd))]), -8 - (exponent + odd) / 2);
}

}  // namespace ascsim::vector
