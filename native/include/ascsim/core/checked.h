// What the driver puts into the scalar code of kernels and tiling functions.
//
//     a * b            product(a, b)
//     a *= f()         a = fitted<unsigned>(productWith(f())(a)), since f may change a
//     narrow = wide    narrow = fitted<unsigned short>(wide)
//     array[i]         array[inside<decltype((array)), ArrayUse::Load>(i)]
//
// Each gives what the plain code would. An instance of a template may give them any type. They take no address, since
// an access to a variable whose address is taken is checked too.
#pragma once

#include <type_traits>

#include "ascsim/abi.h"

namespace ascsim {

enum class Wrap : uint8_t { Product, Sum, Conversion };
enum class ArrayUse : uint8_t { Load, Store, Row };

}  // namespace ascsim

// The exact result does not fit `bits`, which are negative for a signed type. Returns the bits to flip in the result.
ASCSIM_EXPORT __attribute__((cold)) uint32_t ascsim_wrapped(ascsim::Wrap wrap, int64_t left, int64_t right, int bits);
// Returns the index to use.
ASCSIM_EXPORT __attribute__((cold)) int64_t ascsim_left_array(ascsim::ArrayUse use, int64_t index, uint64_t length);

namespace ascsim {

template <typename T>
inline constexpr int signedBitsOf = static_cast<int>(8 * sizeof(T)) * (std::is_signed_v<T> ? -1 : 1);

#define ASCSIM_CHECKED_OPERATION(name, sign, wrap)                                                                 \
    template <typename Left, typename Right>                                                                       \
    ASCSIM_UNSEEN constexpr auto name(Left left, Right right) {                                                    \
        using Result = decltype(left sign right);                                                                  \
        if constexpr (std::is_same_v<Result, int32_t> || std::is_same_v<Result, uint32_t>) {                       \
            using Wide = std::conditional_t<std::is_signed_v<Result>, int64_t, uint64_t>;                          \
            const Wide exact = static_cast<Wide>(static_cast<Result>(left)) sign static_cast<Result>(right);       \
            /* In this form, a compiler tests the carry flag. */                                                   \
            const bool fits = wrap == Wrap::Sum && std::is_unsigned_v<Result>                                      \
                                  ? static_cast<Result>(left sign right) >= static_cast<Result>(left)              \
                                  : exact == static_cast<Result>(exact);                                           \
            if (__builtin_expect(fits, 1) || __builtin_is_constant_evaluated()) return static_cast<Result>(exact); \
            return static_cast<Result>(exact ^ ascsim_wrapped(wrap, static_cast<Result>(left),                     \
                                                              static_cast<Result>(right), signedBitsOf<Result>));  \
        } else {                                                                                                   \
            return left sign right;                                                                                \
        }                                                                                                          \
    }                                                                                                              \
    template <typename Right>                                                                                      \
    struct name##Awaited {                                                                                         \
        Right right;                                                                                               \
        template <typename Left>                                                                                   \
        ASCSIM_UNSEEN constexpr auto operator()(Left left) const {                                                 \
            return name(left, right);                                                                              \
        }                                                                                                          \
    };                                                                                                             \
    template <typename Right>                                                                                      \
    ASCSIM_UNSEEN constexpr name##Awaited<Right> name##With(Right right) {                                         \
        return {right};                                                                                            \
    }
ASCSIM_CHECKED_OPERATION(product, *, Wrap::Product)
ASCSIM_CHECKED_OPERATION(sum, +, Wrap::Sum)
#undef ASCSIM_CHECKED_OPERATION

// The value keeps its type, so the same overload is chosen.
template <typename Target, typename T>
ASCSIM_UNSEEN constexpr T fitted(T value) {
    if constexpr (std::is_integral_v<T> && sizeof(T) > sizeof(Target)) {
        if (__builtin_expect(static_cast<T>(static_cast<Target>(value)) != value, 0) &&
            !__builtin_is_constant_evaluated())
            return static_cast<T>(value ^ static_cast<T>(ascsim_wrapped(Wrap::Conversion, static_cast<int64_t>(value),
                                                                        signedBitsOf<T>, signedBitsOf<Target>)));
    }
    return value;
}

template <typename Array, ArrayUse use, typename Index>
ASCSIM_UNSEEN constexpr auto inside(Index index) {
    constexpr uint64_t length = std::extent_v<std::remove_reference_t<Array>>;
    if constexpr (length > 1 && std::is_integral_v<Index>) {
        if (__builtin_expect(static_cast<uint64_t>(index) >= length, 0) && !__builtin_is_constant_evaluated())
            return ascsim_left_array(use, static_cast<int64_t>(index), length);
        return static_cast<int64_t>(index);
    } else {
        return index;
    }
}

}  // namespace ascsim
