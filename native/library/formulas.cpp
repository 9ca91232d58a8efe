// Mathematics and activations. Those whose steps are published follow them, and the rest are rounded once from float.
#include <cmath>

#include "api/vector/lanes.h"
#include "library/routine.h"

namespace ascsim::library {

namespace {

using F = Function;

float digamma(double x) {
    if (x <= 0 && x == std::floor(x)) return x == 0 ? -std::copysign(INFINITY, x) : NAN;
    double sum = 0;
    if (x < 0) {
        sum = -M_PI / std::tan(M_PI * (x - std::floor(x)));
        x = 1 - x;
    }
    for (; x < 10; ++x) sum -= 1 / x;
    const double s = 1 / (x * x);
    return sum + std::log(x) - 0.5 / x - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s / 240)));
}

// The whole part of x goes through exp, and the rest through so many terms of the series.
float seriesExp(float x, int terms) {
    if (terms == 0 || !std::isfinite(x)) return std::exp(x);
    const double whole = std::floor(x), rest = x - whole;
    double sum = 1;
    for (int i = std::min(terms, 20); i > 0; --i) sum = 1 + sum * rest / i;
    return std::exp(whole) * sum;
}

// The published formula, which loses digits near 0. Beyond the limit it gives 1 anyway.
float hyperbolicTangent(float x) {
    const float power = std::exp(2 * std::clamp(x, -20.0f, 20.0f));
    return (power - 1) / (power + 1);
}

float swish(float x, float beta) { return x / (1 + std::exp(-beta * x)); }
float gelu(float x) { return x / (1 + std::exp(-1.5957691216f * (x + 0.044715f * x * x * x))); }

// Replaces each x. Every constant and every step is rounded to `type`, and the last step by the caller.
void activate(Function function, Type type, float* xs, float beta, uint64_t count) {
    float* ts = room(1, count).data;
    const auto step = [&](float constant, auto next) {
        roundTo(type, &constant, 1);
        for (uint64_t i = 0; i < count; ++i) ts[i] = next(ts[i], xs[i], constant);
        roundTo(type, ts, count);
    };
    const auto times = [](float t, float, float c) { return t * c; };
    const auto plus = [](float t, float, float c) { return t + c; };
    if (function == F::FasterGeluV2) {
        step(0.7071f, [](float, float x, float c) { return std::fabs(x * c); });
        step(1.769f, [](float t, float, float c) { return std::min(t, c) - c; });
        step(0, [](float t, float, float) { return t * t; });
        step(-0.1444f, times);
        step(0.5f, plus);
        step(0.5f, [](float t, float x, float c) { return std::copysign(t, x) + c; });
        for (uint64_t i = 0; i < count; ++i) xs[i] *= ts[i];
        return;
    }
    if (function == F::Gelu) {
        step(0, [](float, float x, float) { return x * x; });
        step(0, [](float t, float x, float) { return t * x; });
        step(0.044715f, times);
        step(0, [](float t, float x, float) { return t + x; });
        step(-1.595769122f, times);
    } else {
        const float slope = function == F::Swish ? beta : function == F::FasterGelu ? 1.702f : 1;
        step(-slope, [](float, float x, float c) { return x * c; });
    }
    step(0, [](float t, float, float) { return std::exp(t); });
    step(1, plus);
    for (uint64_t i = 0; i < count; ++i) xs[i] = (function == F::Sigmoid ? 1 : xs[i]) / ts[i];
}

int32_t wholePower(int32_t base, int32_t exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
    uint32_t result = 1, factor = base;
    for (; exponent != 0; exponent /= 2, factor *= factor) result *= exponent % 2 == 0 ? 1 : factor;
    return result;
}

// Replaces each x. The second sources are in `y`, and `c` is the scalar.
void apply(Function function, float* xs, const float* y, float c, uint64_t count) {
#define FORMULA(Name, value)                   \
    case F::Name:                              \
        for (uint64_t i = 0; i < count; ++i) { \
            const float x = xs[i];             \
            xs[i] = value;                     \
        }                                      \
        return
    int sign;
    switch (function) {
        FORMULA(Acos, std::acos(x));
        FORMULA(Acosh, std::acosh(x));
        FORMULA(Asin, std::asin(x));
        FORMULA(Asinh, std::asinh(x));
        FORMULA(Atan, std::atan(x));
        FORMULA(Atanh, std::atanh(x));
        FORMULA(Ceil, std::ceil(x));
        FORMULA(ClampMax, x > c ? c : x);
        FORMULA(ClampMin, x < c ? c : x);
        FORMULA(Cos, std::cos(x));
        FORMULA(Cosh, std::cosh(x));
        FORMULA(Digamma, digamma(x));
        FORMULA(Erf, std::erf(x));
        FORMULA(Erfc, std::erfc(x));
        FORMULA(Exp, seriesExp(x, static_cast<int>(c)));
        FORMULA(Floor, std::floor(x));
        FORMULA(Frac, x - std::trunc(x));
        FORMULA(Lgamma, lgammaf_r(x, &sign));
        FORMULA(Log, std::log(x));
        FORMULA(Log10, std::log10(x));
        FORMULA(Log2, std::log2(x));
        FORMULA(Round, std::rint(x));
        FORMULA(Sign, (x > 0) - (x < 0));
        FORMULA(Sin, std::sin(x));
        FORMULA(Sinh, std::sinh(x));
        FORMULA(Tan, std::tan(x));
        FORMULA(Tanh, hyperbolicTangent(x));
        FORMULA(Trunc, std::trunc(x));
        FORMULA(Axpy, x * c + y[i]);
        FORMULA(Fmod, x - std::trunc(x / y[i]) * y[i]);
        FORMULA(GeGLU, x * gelu(y[i]));
        FORMULA(Power, std::pow(x, y[i]));
        FORMULA(ReGlu, x * (y[i] < 0 ? 0 : y[i]));
        FORMULA(SwiGLU, x * swish(y[i], c));
        default:
            return;
    }
#undef FORMULA
}

uint32_t passesOf(Function function, double scalar) {
    const auto isAny = [&](auto... others) { return ((function == others) || ...); };
    if (function == F::Exp) return scalar == 0 ? 1 : 5 + 3 * static_cast<uint32_t>(scalar);
    if (isAny(F::Ceil, F::Floor, F::Round, F::Trunc, F::Log)) return 1;
    if (isAny(F::Axpy, F::ClampMax, F::ClampMin, F::Frac, F::Log10, F::Log2, F::ReGlu)) return 2;
    if (isAny(F::FasterGelu, F::Sigmoid, F::Silu, F::Swish, F::SwiGLU, F::Xor, F::Atanh, F::Acosh)) return 5;
    if (isAny(F::Cosh, F::Sinh, F::Tanh, F::Sign, F::Gelu, F::GeGLU, F::FasterGeluV2, F::Fmod)) return 9;
    return isAny(F::Digamma, F::Lgamma) ? 120 : 30;
}

Sharing sharingOf(Function function) {
    const auto isAny = [&](auto... others) { return ((function == others) || ...); };
    if (isAny(F::Round, F::Trunc, F::Gelu, F::FasterGelu, F::FasterGeluV2)) return Sharing::InPlace;
    // With no temporary space, these must build the denominator in the destination.
    return isAny(F::Silu, F::Swish) ? Sharing::None : Sharing::Discouraged;
}

template <typename T, typename Combine>
void applyToIntegers(const Matrix& dst, const Matrix& first, const Matrix& second, double scalar, Combine combine) {
    const auto element = [&](const Matrix& source, uint64_t i) {
        return source ? vector::loadAs<T>(source.at(0, i)) : static_cast<T>(scalar);
    };
    for (uint64_t i = 0; i < dst.columns; ++i) {
        const T result = combine(element(first, i), element(second, i));
        std::memcpy(dst.at(0, i), &result, sizeof(T));
    }
}

Values valuesOf(const Matrix& source, double scalar, uint64_t count) {
    if (source) return source.load();
    const Values values = room(1, count);
    std::fill_n(values.data, count, scalar);
    return values;
}

}  // namespace

}  // namespace ascsim::library

using namespace ascsim;
using namespace ascsim::library;

void ascsim_formula(const Request& request, const Formula& formula) {
    if (!runsHere(request)) return;
    const Function function = request.function;
    const auto isAny = [&](auto... others) { return ((function == others) || ...); };
    const bool isPair = function > F::Axpy, isFloat = request.type == Type::Float;
    const uint64_t count = formula.count;

    if (isAny(F::Fmod, F::Xor) && formula.isWhole) {
        checkConstraints(request.call,
                         constraints::WholeSources{.bytesOfSrc0 = static_cast<int64_t>(formula.src0->bytes),
                                                   .bytesOfSrc1 = static_cast<int64_t>(formula.src1->bytes)});
    }
    Routine routine(request, Op::HighLevelVector, sharingOf(function), formula.sourceType);
    routine.takes(formula.scalar);
    const Matrix dst = routine.use("dst", formula.dst, function == F::Axpy ? Access::Update : Access::Write,
                                   line(count), request.type);
    const Matrix first = routine.read(isPair ? "src0" : "src", formula.src0, line(count), formula.sourceType);
    const Matrix second = routine.read("src1", formula.src1, line(count));
    if (function != F::Exp || formula.scalar != 0) routine.useSpace(1, count);
    const bool isPlainExp = function == F::Exp && formula.scalar == 0;
    if (isFloat && !isPlainExp && isAny(F::Sin, F::Cos, F::Exp, F::Lgamma, F::Digamma)) routine.mayReuse(first);
    if (isAny(F::Digamma, F::Lgamma, F::Power, F::Sign)) routine.useReservedSpace();

    routine.run(passesOf(function, formula.scalar), [&] {
        if (function == F::Xor) {
            for (uint64_t i = 0; i < dst.operand->bytes; ++i) dst.at(0)[i] = first.at(0)[i] ^ second.at(0)[i];
        } else if (function == F::Power && request.type == Type::Int32) {
            applyToIntegers<int32_t>(dst, first, second, formula.scalar, wholePower);
        } else {
            const Values x = valuesOf(first, formula.scalar, count);
            const Values y = function == F::Axpy ? dst.load() : valuesOf(second, formula.scalar, isPair ? count : 0);
            checkDomain(request, first, x);
            if (isAny(F::Sigmoid, F::Silu, F::Swish, F::Gelu, F::FasterGelu, F::FasterGeluV2)) {
                activate(function, formula.isPrecise ? Type::Float : request.type, x.data, formula.scalar, count);
            } else {
                apply(function, x.data, y.data, formula.scalar, count);
            }
            dst.store(x);
        }
    });
}
