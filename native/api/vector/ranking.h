// The order of scores in every sort.
#pragma once

#include <cmath>

namespace ascsim::vector {

// NaN lies beyond the infinity of its sign. The reference does not say so, but the vendor's Sort operator pads with
// NaN, and flips the signs to sort upwards.
inline bool ranksAbove(float a, float b) {
    if (a == a && b == b) return a > b;
    const auto side = [](float score) { return score == score ? 0 : std::signbit(score) ? -1 : 1; };
    return side(a) > side(b);
}

}  // namespace ascsim::vector
