#include "api/vector/loops.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/vector/rounding.h"
#include "api/vector/simd.h"
#include "device/types.h"

namespace ascsim::vector {

namespace {

using device::indexOf;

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

// NaN wins, and +0 is larger than -0.
ASCSIM_LOOP float larger(float a, float b) {
    return a == b ? floatOfBits(bitsOfFloat(a) & bitsOfFloat(b)) : a > b || a != a ? a : b;
}

template <VectorOp op>
ASCSIM_LOOP float onFloats(float a, float b) {
    switch (op) {
        case VectorOp::Abs:
            return std::fabs(a);
        case VectorOp::Exp:
            return exponential(a);
        case VectorOp::Ln:
            return std::log(a);
        case VectorOp::Reciprocal:
            return 1 / a;
        case VectorOp::Relu:
            return a <= 0 ? 0 : a;
        case VectorOp::Rsqrt:
            return 1 / std::sqrt(a);
        case VectorOp::Sqrt:
            return std::sqrt(a);
        case VectorOp::Add:
            return a + b;
        case VectorOp::Sub:
            return a - b;
        case VectorOp::Mul:
            return a * b;
        case VectorOp::Div:
            return a / b;
        case VectorOp::Max:
            return larger(a, b);
        case VectorOp::Min:
            return -larger(-a, -b);
        case VectorOp::LeakyRelu:
            return a < 0 ? a * b : a;
        default:
            __builtin_unreachable();
    }
}

// In 64 bits nothing overflows and every shift is defined. Narrowing the result then wraps it.
template <VectorOp op, typename T>
ASCSIM_LOOP int64_t onIntegers(T a, T b) {
    constexpr int64_t signBit = std::numeric_limits<T>::min();
    const int64_t x = a, y = b;
    const uint32_t shift = static_cast<uint32_t>(std::min<uint64_t>(y, 8 * sizeof(T)));
    switch (op) {
        case VectorOp::Abs:
            return x < 0 ? -x : x;
        case VectorOp::Not:
            return ~x;
        case VectorOp::Relu:
            return std::max<T>(a, 0);
        case VectorOp::Add:
            return x + y;
        case VectorOp::Sub:
            return x - y;
        case VectorOp::Mul:
            return static_cast<int64_t>(static_cast<uint64_t>(x) * y);
        case VectorOp::Max:
            return std::max(a, b);
        case VectorOp::Min:
            return std::min(a, b);
        case VectorOp::And:
            return x & y;
        case VectorOp::Or:
            return x | y;
        case VectorOp::ShiftLeft:
            return (x & signBit) | (static_cast<uint64_t>(x) << shift & ~signBit);  // The sign stays.
        case VectorOp::ShiftRight:
            return x >> shift;
        case VectorOp::ShiftRightRounded:
            return (x >> shift) + (signBit != 0 && shift != 0 ? (x >> (shift - 1)) & 1 : 0);
        default:
            __builtin_unreachable();
    }
}

template <VectorOp op, typename T, bool saturates = false>
ASCSIM_LOOP void each(void* dst, const void* src0, const void* src1, size_t count) {
    T* to = static_cast<T*>(dst);
    const T* a = static_cast<const T*>(src0);
    const T* b = static_cast<const T*>(op < VectorOp::Add ? src0 : src1);
    ASCSIM_INDEPENDENT
    for (size_t i = 0; i < count; ++i) {
        if constexpr (std::is_same_v<T, float>) {
            to[i] = onFloats<op>(a[i], b[i]);
        } else if constexpr (saturates) {
            using Limits = std::numeric_limits<T>;
            to[i] = static_cast<T>(std::clamp<int64_t>(onIntegers<op>(a[i], b[i]), Limits::min(), Limits::max()));
        } else {
            to[i] = static_cast<T>(onIntegers<op>(a[i], b[i]));
        }
    }
}

struct Table {
    Loop loops[indexOf(VectorOp::MulAddRelu) + 1][indexOf(Type::Other) + 1][2] = {};

    void set(VectorOp op, Type type, Loop loop) { std::fill_n(loops[indexOf(op)][indexOf(type)], 2, loop); }

    template <VectorOp... ops>
    void addFloats() {
        (set(ops, Type::Float, fastest<each<ops, float>>()), ...);
    }

    template <typename T, VectorOp... ops>
    void addIntegers() {
        (set(ops, typeOf<T>, Versions<each<ops, T>>::portable), ...);
    }

    template <typename T, VectorOp... ops>
    void addArithmetic() {
        addIntegers<T, ops...>();
        ((loops[indexOf(ops)][indexOf(typeOf<T>)][1] = Versions<each<ops, T, true>>::portable), ...);
    }

    template <typename T>
    void addIntegerType() {
        using Op = VectorOp;
        addIntegers<T, Op::Not, Op::And, Op::Or, Op::ShiftLeft, Op::ShiftRight, Op::ShiftRightRounded>();
        if constexpr (std::is_signed_v<T>) {
            addIntegers<T, Op::Abs, Op::Relu, Op::Max, Op::Min>();
            addArithmetic<T, Op::Add, Op::Sub, Op::Mul>();
        }
    }

    Table() {
        using Op = VectorOp;
        addFloats<Op::Abs, Op::Exp, Op::Ln, Op::Reciprocal, Op::Relu, Op::Rsqrt, Op::Sqrt>();
        addFloats<Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Max, Op::Min, Op::LeakyRelu>();
        addIntegerType<int16_t>();
        addIntegerType<uint16_t>();
        addIntegerType<int32_t>();
        addIntegerType<uint32_t>();
    }
};

const Table table;

}  // namespace

Loop findLoop(VectorOp op, Type type, bool saturates) { return table.loops[indexOf(op)][indexOf(type)][saturates]; }

}  // namespace ascsim::vector
