// The arithmetic that the operator libraries share among their tiling functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ascsim {

template <typename T>
using IfInteger = typename std::enable_if<std::is_integral<T>::value, T>::type;

}  // namespace ascsim

namespace Ops {
namespace Base {

// A division by 0 gives the dividend, and an alignment to 0 gives 0.
template <typename T>
ascsim::IfInteger<T> FloorDiv(T x, T y) {
    return y == 0 ? x : x / y;
}

template <typename T>
ascsim::IfInteger<T> CeilDiv(T x, T y) {
    return y == 0 ? x : x / y + (x % y != 0 && (x > 0) == (y > 0));
}

template <typename T>
ascsim::IfInteger<T> FloorAlign(T x, T align) {
    return FloorDiv(x, align) * align;
}

template <typename T>
ascsim::IfInteger<T> CeilAlign(T x, T align) {
    return CeilDiv(x, align) * align;
}

template <typename T>
typename std::enable_if<std::is_floating_point<T>::value, bool>::type IsFloatEqual(T a, T b) {
    return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Base
}  // namespace Ops
