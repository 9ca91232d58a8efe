// AscendC::Std, which is a part of the standard library, and the older type traits.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ascsim/core/scalar_types.h"

namespace AscendC {
namespace Std {

using std::add_const, std::add_cv, std::add_lvalue_reference, std::add_pointer, std::add_rvalue_reference;
using std::add_const_t, std::add_cv_t, std::add_lvalue_reference_t, std::add_pointer_t, std::add_rvalue_reference_t;
using std::add_volatile, std::add_volatile_t, std::decay, std::decay_t, std::declval, std::forward, std::move;
using std::bool_constant, std::false_type, std::true_type, std::void_t;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::get, std::make_tuple, std::tie, std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;
using std::is_array, std::is_base_of, std::is_const, std::is_convertible, std::is_pointer;
using std::is_array_v, std::is_base_of_v, std::is_const_v, std::is_convertible_v, std::is_pointer_v;
using std::is_reference, std::is_reference_v, std::is_same, std::is_same_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_cv, std::remove_pointer, std::remove_reference, std::remove_volatile;
using std::remove_const_t, std::remove_cv_t, std::remove_pointer_t, std::remove_reference_t, std::remove_volatile_t;

template <typename T, T number>
struct integral_constant : std::integral_constant<T, number> {
    using type = integral_constant;
};

template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;

template <typename T, typename... Others>
inline constexpr bool is_one_of_v = (is_same_v<T, Others> || ...);

template <typename T, typename U>
using IsSame = is_same<T, U>;

template <typename T, T value, T... others>
struct is_one_of_value : bool_constant<((value == others) || ...)> {};
template <typename T, T... values>
inline constexpr bool is_one_of_value_v = is_one_of_value<T, values...>::value;

template <typename T>
struct is_integral : std::is_integral<T> {};
template <typename T, T value>
struct is_integral<integral_constant<T, value>> : true_type {};
template <typename T>
inline constexpr bool is_integral_v = is_integral<remove_cv_t<T>>::value;

template <typename T>
struct is_floating_point : bool_constant<std::is_floating_point_v<T> || is_one_of_v<remove_cv_t<T>, half, bfloat16_t>> {
};
template <typename T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <typename T>
struct is_tuple : false_type {};
template <typename... T>
struct is_tuple<tuple<T...>> : true_type {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

template <size_t value>
using Int = integral_constant<size_t, value>;

// Layouts count on constants staying constants.
#define ASCSIM_OF_CONSTANTS(sign)                             \
    template <size_t a, size_t b>                             \
    constexpr Int<(a sign b)> operator sign(Int<a>, Int<b>) { \
        return {};                                            \
    }
ASCSIM_OF_CONSTANTS(+)
ASCSIM_OF_CONSTANTS(-)
ASCSIM_OF_CONSTANTS(*)
ASCSIM_OF_CONSTANTS(/)
ASCSIM_OF_CONSTANTS(%)
#undef ASCSIM_OF_CONSTANTS

template <auto wanted, typename T, typename Plain = remove_cvref_t<T>>
struct is_constant : false_type {};
template <auto wanted, typename T, typename Value, Value value>
struct is_constant<wanted, T, integral_constant<Value, value>> : bool_constant<value == wanted> {};

using std::ignore;
using ignore_t = remove_cv_t<decltype(ignore)>;

template <typename T, typename U>
constexpr auto ceil_division(const T& number, const U& divisor) {
    return (number + divisor - 1) / divisor;
}

template <typename T, typename U>
constexpr auto ceil_align(const T& number, const U& unit) {
    return ceil_division(number, unit) * unit;
}

template <typename T, typename U>
constexpr auto min(const T& a, const U& b) {
    using Common = std::common_type_t<T, U>;
    return static_cast<Common>(b) < static_cast<Common>(a) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename T, typename U>
constexpr auto max(const T& a, const U& b) {
    using Common = std::common_type_t<T, U>;
    return static_cast<Common>(a) < static_cast<Common>(b) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <typename T>
ASCSIM_HELPER T sqrt(T value) {
    return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}

template <typename T>
ASCSIM_HELPER T abs(T value) {
    if constexpr (is_integral_v<T>) {
        return value > 0 ? value : static_cast<T>(0 - static_cast<uint64_t>(value));
    } else {
        return static_cast<T>(__builtin_fabs(static_cast<double>(value)));
    }
}

}  // namespace Std

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <bool condition, typename T, typename F>
struct Conditional : std::conditional<condition, T, F> {};

template <typename T, typename... Others>
constexpr bool SupportType() {
    return Std::is_one_of_v<T, Others...>;
}

template <typename T, int... sizes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == sizes) || ...);
}

}  // namespace AscendC
