#include "api/vector/loops.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/vector/estimates.h"
#include "api/vector/rounding.h"
#include "api/vector/simd.h"
#include "machine/core/core.h"
#include "spec/vector_formulas.h"

namespace ascsim::vector {

namespace {

using machine::indexOf;

// Free of branches and calls, so that its loop is vectorised. Working in double keeps it within one unit of float.
ASCSIM_LOOP float exponential(float value) {
    constexpr double ln2 = 0.693147180559945309, shifter = 0x1.8p52;
    const double x = std::min(std::max(value, -110.0f), 90.0f);
    const double shifted = x * (1 / ln2) + shifter;
    const double r = x - (shifted - shifter) * ln2;
    const double tail = 1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880))));
    const double series = 1 + r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * tail))));
    return static_cast<float>(series *
                              __builtin_bit_cast(double, (__builtin_bit_cast(uint64_t, shifted) + 1023) << 52));
}

bool estimates() { return !machine::core().chip->hasExactReciprocals; }

// NaN wins, and +0 is larger than -0.
ASCSIM_LOOP float larger(float a, float b) {
    return a == b ? floatOfBits(bitsOfFloat(a) & bitsOfFloat(b)) : a > b || a != a ? a : b;
}

template <VectorOp op>
ASCSIM_LOOP float onFloats([[maybe_unused]] float a, [[maybe_unused]] float b) {
#define ASCSIM_CASE(name, ...) \
    if constexpr (op == VectorOp::name) return __VA_ARGS__;
    ASCSIM_FORMULAS_OF_REALS(ASCSIM_CASE)
#undef ASCSIM_CASE
}

// The reference does not say what a division by zero gives. Here it sets every bit.
template <typename T>
ASCSIM_LOOP T quotient(T x, T y) {
    return y == 0 ? ~T{0} : std::is_signed_v<T> && y == ~T{0} ? 0 - x : x / y;
}

// This file is compiled so that 64 bits wrap. Narrowing the result wraps it too.
template <VectorOp op, typename T>
ASCSIM_LOOP int64_t onIntegers(T a, T b) {
    [[maybe_unused]] constexpr int64_t signBit = std::numeric_limits<T>::min();
    [[maybe_unused]] const std::conditional_t<std::is_same_v<T, uint64_t>, T, int64_t> x = a, y = b;
    [[maybe_unused]] const uint32_t shift = static_cast<uint32_t>(std::min<uint64_t>(y, 8 * sizeof(T)));
#define ASCSIM_CASE(name, isAlsoUnsigned, saturates, ...) \
    if constexpr (op == VectorOp::name) return __VA_ARGS__;
    ASCSIM_FORMULAS_OF_INTEGERS(ASCSIM_CASE)
#undef ASCSIM_CASE
}

template <VectorOp op, typename T, bool saturates = false>
ASCSIM_LOOP void each(void* dst, const void* src0, const void* src1, size_t count) {
    T* to = static_cast<T*>(dst);
    const T* a = static_cast<const T*>(src0);
    const T* b = static_cast<const T*>(hasTwoSources(op) ? src1 : src0);
    ASCSIM_INDEPENDENT
    for (size_t i = 0; i < count; ++i) {
        if constexpr (std::is_same_v<T, float>) {
            to[i] = onFloats<op>(a[i], b[i]);
        } else if constexpr (saturates && std::is_signed_v<T>) {
            using Limits = std::numeric_limits<T>;
            to[i] = static_cast<T>(std::clamp<int64_t>(onIntegers<op>(a[i], b[i]), Limits::min(), Limits::max()));
        } else {
            to[i] = static_cast<T>(onIntegers<op>(a[i], b[i]));
        }
    }
}

struct Table {
    Loop loops[vectorOpCount][indexOf(Type::Other) + 1][2] = {};

    void set(VectorOp op, Type type, Loop loop) { std::fill_n(loops[indexOf(op)][indexOf(type)], 2, loop); }

    template <VectorOp op, bool saturates, typename... Types>
    void addTypes() {
        (set(op, typeOf<Types>, Versions<each<op, Types>>::portable), ...);
        ((loops[indexOf(op)][indexOf(typeOf<Types>)][1] = Versions<each<op, Types, saturates>>::portable), ...);
    }

    template <VectorOp op, bool isAlsoUnsigned, bool saturates>
    void addIntegers() {
        addTypes<op, saturates, int8_t, int16_t, int32_t, int64_t>();
        if constexpr (isAlsoUnsigned) addTypes<op, false, uint8_t, uint16_t, uint32_t, uint64_t>();
    }

    Table() {
#define ASCSIM_REALS(name, ...) set(VectorOp::name, Type::Float, fastest<each<VectorOp::name, float>>());
#define ASCSIM_INTEGERS(name, isAlsoUnsigned, saturates, ...) addIntegers<VectorOp::name, isAlsoUnsigned, saturates>();
        ASCSIM_FORMULAS_OF_REALS(ASCSIM_REALS)
        ASCSIM_FORMULAS_OF_INTEGERS(ASCSIM_INTEGERS)
    }
};

const Table table;

}  // namespace

Loop findLoop(VectorOp op, Type type, bool saturates) { return table.loops[indexOf(op)][indexOf(type)][saturates]; }

}  // namespace ascsim::vector
