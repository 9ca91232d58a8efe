// The threads' functions that the C library lacks. They work in double, so a float result is within its last place.
#include <cmath>

#include "ascsim/simt/abi.h"

namespace {

double sinOfHalfTurns(double x) {
    const double nearest = std::nearbyint(x);
    if (x == nearest && std::isfinite(x)) return std::copysign(0.0, x);
    return std::sin(M_PI * (x - nearest)) * (std::fmod(nearest, 2) == 0 ? 1 : -1);
}

// Of a function that rises between the bounds.
template <typename Rising>
double solve(Rising function, double value, double low, double high) {
    for (int step = 0; step < 64; ++step) (function((low + high) / 2) < value ? low : high) = (low + high) / 2;
    return (low + high) / 2;
}

double inverseErfc(double value) {
    if (!(value > 0 && value < 2)) return value == 0 ? INFINITY : value == 2 ? -INFINITY : NAN;
    return value == 1 ? 0 : -solve([](double x) { return std::erfc(-x); }, value, -28, 6);
}

double inverseErf(double value) {
    // Near 0, its complement has lost the digits that matter.
    if (std::fabs(value) < 1e-4) return value * (1 + M_PI / 12 * value * value) / M_2_SQRTPI;
    return inverseErfc(1 - value);
}

double scaledErfc(double x) {
    if (x < 25) return std::exp(x * x) * std::erfc(x);
    const double step = 1 / (2 * x * x);
    return M_2_SQRTPI / 2 / x * (1 - step * (1 - 3 * step));
}

// By its series, whose terms are all of one sign. A float overflows long before it fails.
double besselI(int order, double x) {
    if (!(std::fabs(x) < 100)) return (order == 0 ? std::fabs(x) : x) * INFINITY;
    double term = order == 0 ? 1 : x / 2, sum = term;
    for (int k = 1; std::fabs(term) > 1e-17 * std::fabs(sum); ++k) sum += term *= x * x / 4 / (k * (k + order));
    return sum;
}

}  // namespace

double ascsim_special_function(ascsim::SpecialFunction function, double x) {
    using F = ascsim::SpecialFunction;
    switch (function) {
        case F::SinPi:
            return sinOfHalfTurns(x);
        case F::CosPi:
            return sinOfHalfTurns(std::fmod(std::fabs(x), 2) + 0.5);
        case F::InverseErfc:
            return inverseErfc(x);
        case F::InverseErf:
            return inverseErf(x);
        case F::ScaledErfc:
            return scaledErfc(x);
        default:
            return besselI(function == F::BesselI1, x);
    }
}
