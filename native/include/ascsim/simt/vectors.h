// The threads' short vectors. Each is aligned to its size, and one of three elements has the size of four.
#pragma once

#include "ascsim/core/small_types.h"

namespace ascsim {

template <typename T>
struct alignas(2 * sizeof(T)) Two {
    T x, y;
};
template <typename T>
struct alignas(4 * sizeof(T)) Three {
    T x, y, z;
};
template <typename T>
struct alignas(4 * sizeof(T)) Four {
    T x, y, z, w;
};

template <typename T, typename Each>
ASCSIM_HELPER auto onBoth(Two<T> a, Two<T> b, Each each) {
    return Two<decltype(each(a.x, b.x))>{each(a.x, b.x), each(a.y, b.y)};
}

#define ASCSIM_PAIR_OPERATOR(op)                                         \
    template <typename T>                                                \
    ASCSIM_HELPER Two<T> operator op(Two<T> a, Two<T> b) {               \
        return {static_cast<T>(a.x op b.x), static_cast<T>(a.y op b.y)}; \
    }                                                                    \
    template <typename T>                                                \
    inline Two<T>& operator op## = (Two<T> & a, Two<T> b) {              \
        return a = a op b;                                               \
    }
ASCSIM_PAIR_OPERATOR(+)
ASCSIM_PAIR_OPERATOR(-)
ASCSIM_PAIR_OPERATOR(*)
ASCSIM_PAIR_OPERATOR(/)
#undef ASCSIM_PAIR_OPERATOR

template <typename T>
ASCSIM_HELPER Two<T> larger(Two<T> a, Two<T> b) {
    return {a.x != a.x || b.x > a.x ? b.x : a.x, a.y != a.y || b.y > a.y ? b.y : a.y};
}
template <typename T>
ASCSIM_HELPER Two<T> smaller(Two<T> a, Two<T> b) {
    return {a.x != a.x || b.x < a.x ? b.x : a.x, a.y != a.y || b.y < a.y ? b.y : a.y};
}

}  // namespace ascsim

#define ASCSIM_SHORT_VECTORS(name, T)                                         \
    using name##2 = ascsim::Two<T>;                                           \
    using name##3 = ascsim::Three<T>;                                         \
    using name##4 = ascsim::Four<T>;                                          \
    ASCSIM_HELPER name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    ASCSIM_HELPER name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    ASCSIM_HELPER name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCSIM_SHORT_VECTORS(char, signed char)
ASCSIM_SHORT_VECTORS(uchar, unsigned char)
ASCSIM_SHORT_VECTORS(short, short)
ASCSIM_SHORT_VECTORS(ushort, unsigned short)
ASCSIM_SHORT_VECTORS(int, int)
ASCSIM_SHORT_VECTORS(uint, unsigned)
ASCSIM_SHORT_VECTORS(long, long)
ASCSIM_SHORT_VECTORS(ulong, unsigned long)
ASCSIM_SHORT_VECTORS(longlong, long long)
ASCSIM_SHORT_VECTORS(ulonglong, unsigned long long)
ASCSIM_SHORT_VECTORS(float, float)
#undef ASCSIM_SHORT_VECTORS

using half2 = ascsim::Two<half>;
using bfloat16x2_t = ascsim::Two<bfloat16_t>;
using hifloat8x2_t = ascsim::Two<hifloat8_t>;
using float8_e4m3x2_t = ascsim::Two<fp8_e4m3fn_t>;
using float8_e5m2x2_t = ascsim::Two<fp8_e5m2_t>;

ASCSIM_HELPER half2 make_half2(half x, half y) { return {x, y}; }
ASCSIM_HELPER bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
