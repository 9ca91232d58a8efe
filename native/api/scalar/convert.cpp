// The scalar unit's conversions from float.
#include <algorithm>
#include <cmath>

#include "ascsim/core/scalar.h"

using AscendC::RoundMode;

int32_t ascsim_scalar_to_int(float value, RoundMode mode) {
    if (std::isnan(value)) return 0;
    const double whole = mode == RoundMode::CAST_FLOOR   ? std::floor(value)
                         : mode == RoundMode::CAST_CEIL  ? std::ceil(value)
                         : mode == RoundMode::CAST_ROUND ? std::round(value)
                                                         : std::nearbyint(value);
    return static_cast<int32_t>(std::clamp<double>(whole, INT32_MIN, INT32_MAX));
}

// Truncates, and sets the last bit if anything was lost.
uint16_t ascsim_scalar_to_odd_half(float value) {
    const half nearest = static_cast<half>(value);
    const auto bits = static_cast<uint16_t>(ascsim::toBits(nearest));
    if (std::isnan(value) || static_cast<float>(nearest) == value) return bits;
    const bool roundedAway = std::fabs(static_cast<float>(nearest)) > std::fabs(value);
    return static_cast<uint16_t>((bits - roundedAway) | 1);
}
