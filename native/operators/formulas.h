// What the formulas of operators.toml may call. Integer division by zero gives 0.
#pragma once

#include <cmath>

#include "operators/elements.h"

namespace ascsim::operators::formulas {

using std::isfinite;
using std::isinf;

// NaN wins.
template <typename Lane>
Lane maximum(Lane a, Lane b) {
    return a > b || a != a ? a : b;
}

template <typename Lane>
Lane minimum(Lane a, Lane b) {
    return a < b || a != a ? a : b;
}

inline double absolute(double a) { return std::fabs(a); }
inline Integer absolute(Integer a) { return a < 0 ? -a : a; }

inline double whole(double (*rounded)(double), double a) { return rounded(a); }
inline Integer whole(double (*)(double), Integer a) { return a; }

inline double truncatedDivide(double a, double b) { return a / b; }
inline Integer truncatedDivide(Integer a, Integer b) { return b == 0 ? 0 : a / b; }

inline double truncatedRemainder(double a, double b) { return std::fmod(a, b); }
inline Integer truncatedRemainder(Integer a, Integer b) { return b == 0 ? 0 : a % b; }

template <typename Lane>
Lane floorRemainder(Lane a, Lane b) {
    const Lane rest = truncatedRemainder(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline double floorDivide(double a, double b) { return std::floor(a / b); }
inline Integer floorDivide(Integer a, Integer b) { return truncatedDivide(a - floorRemainder(a, b), b); }

// The modes are none, toward zero, and down.
template <typename Lane>
Lane divide(Lane a, Lane b, Lane mode) {
    if (mode == 2) return floorDivide(a, b);
    return mode == 1 ? whole(trunc, truncatedDivide(a, b)) : truncatedDivide(a, b);
}

inline double power(double base, double exponent) { return std::pow(base, exponent); }

inline Integer power(Integer base, Integer exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
    uint64_t result = 1;
    for (auto square = static_cast<uint64_t>(base); exponent != 0; exponent /= 2, square *= square) {
        if (exponent % 2 != 0) result *= square;
    }
    return result;
}

inline double sigmoid(double a) { return 1 / (1 + std::exp(-a)); }
inline double softplus(double a) { return maximum(a, 0.0) + std::log1p(std::exp(-std::fabs(a))); }
inline double hardSigmoid(double a) { return minimum(maximum(a / 6 + 0.5, 0.0), 1.0); }

// Half of 1 + tanh(u) is the sigmoid of 2u, which keeps its precision far below zero.
inline double geluByTanh(double a) { return a * sigmoid(M_2_SQRTPI * M_SQRT2 * (a + 0.044715 * a * a * a)); }

}  // namespace ascsim::operators::formulas
