// Scalar helpers: rounding, bit counts and conversions.
#pragma once

#include <type_traits>

#include "ascsim/core/round_mode.h"
#include "ascsim/keywords.h"

ASCSIM_EXPORT int32_t ascsim_scalar_to_int(float value, AscendC::RoundMode mode);
ASCSIM_EXPORT uint16_t ascsim_scalar_to_odd_half(float value);

// The compiler's own intrinsics.
constexpr int64_t clz(uint64_t bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }
constexpr int64_t bcnt1(uint64_t bits) { return __builtin_popcountll(bits); }
constexpr int64_t bcnt0(uint64_t bits) { return __builtin_popcountll(~bits); }
constexpr int64_t sff1(uint64_t bits) { return bits == 0 ? -1 : __builtin_ctzll(bits); }
constexpr int64_t sff0(uint64_t bits) { return bits == ~uint64_t{0} ? -1 : __builtin_ctzll(~bits); }
constexpr uint64_t sbitset0(uint64_t bits, int64_t index) { return bits & ~(uint64_t{1} << (index & 63)); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t index) { return bits | uint64_t{1} << (index & 63); }
constexpr int64_t sflbits(int64_t value) { return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value); }

// The compiler has these with no header. The empty packs make each lose to the standard library's and the user's.
namespace ascsim::builtins {

template <typename T>
inline constexpr bool isNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T, typename U, typename... None>
using Common = std::enable_if_t<isNumber<T> && isNumber<U> && sizeof...(None) == 0, std::common_type_t<T, U>>;

template <typename T, typename U, typename... None>
constexpr Common<T, U, None...>(min)(T a, U b, None...) {
    const Common<T, U> left = a, right = b;
    return right < left ? right : left;
}

template <typename T, typename U, typename... None>
constexpr Common<T, U, None...>(max)(T a, U b, None...) {
    const Common<T, U> left = a, right = b;
    return left < right ? right : left;
}

template <typename T, typename... None>
constexpr std::enable_if_t<std::is_signed_v<T> && sizeof...(None) == 0, T>(abs)(T value, None...) {
    return static_cast<T>(value > 0 ? value : 0 - value);
}

template <typename T, typename... None>
inline std::enable_if_t<std::is_same_v<T, float> && sizeof...(None) == 0, T>(sqrt)(T value, None...) {
    return __builtin_sqrtf(value);
}

}  // namespace ascsim::builtins

// The driver opens the namespace only in device functions, which leaves the names free in host code. A CPU
// debug build may have no driver.
#ifdef ASCENDC_CPU_DEBUG
using namespace ascsim::builtins;
#endif

namespace AscendC {

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return b == 0 ? 0 : DivCeil(a, b); }
constexpr int32_t CeilDivision(int32_t a, int32_t b) {
    return b == 0 ? 0 : static_cast<int32_t>((int64_t{a} + b - 1) / b);
}

#define ASCSIM_BIT_QUERY(name, zeros, ones)                                          \
    template <int countValue>                                                        \
    constexpr int64_t name(uint64_t valueIn) {                                       \
        static_assert(countValue == 0 || countValue == 1, "a bit is either 0 or 1"); \
        return countValue == 0 ? ::zeros(valueIn) : ::ones(valueIn);                 \
    }
ASCSIM_BIT_QUERY(GetBitCount, bcnt0, bcnt1)
ASCSIM_BIT_QUERY(ScalarGetCountOfValue, bcnt0, bcnt1)
ASCSIM_BIT_QUERY(GetSFFValue, sff0, sff1)
ASCSIM_BIT_QUERY(ScalarGetSFFValue, sff0, sff1)
#undef ASCSIM_BIT_QUERY

constexpr int64_t CountLeadingZero(uint64_t valueIn) { return ::clz(valueIn); }
constexpr int64_t ScalarCountLeadingZero(uint64_t valueIn) { return ::clz(valueIn); }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t valueIn) { return ::sflbits(valueIn); }

template <typename T, typename U, RoundMode roundMode>
ASCSIM_HELPER U ScalarCast(T valueIn) {
    static_assert(ascsim::typeOf<T> == ascsim::Type::Float, "the scalar unit converts only from float");
    if constexpr (ascsim::typeOf<U> == ascsim::Type::Half) {
        static_assert(roundMode == RoundMode::CAST_ODD, "a scalar float becomes half only with CAST_ODD");
        return ascsim::fromBits<U>(ascsim_scalar_to_odd_half(valueIn));
    } else {
        static_assert(ascsim::typeOf<U> == ascsim::Type::Int32, "a scalar float becomes only half or int32_t");
        static_assert(roundMode == RoundMode::CAST_RINT || roundMode == RoundMode::CAST_ROUND ||
                          roundMode == RoundMode::CAST_FLOOR || roundMode == RoundMode::CAST_CEIL,
                      "a scalar float becomes int32_t only with CAST_RINT, CAST_ROUND, CAST_FLOOR or CAST_CEIL");
        return ascsim_scalar_to_int(valueIn, roundMode);
    }
}

template <typename T, typename U, RoundMode roundMode>
ASCSIM_HELPER U Cast(T valueIn) {
    return ScalarCast<T, U, roundMode>(valueIn);
}

ASCSIM_HELPER bfloat16_t Cast(const float& fVal) { return fVal; }
ASCSIM_HELPER float Cast(const bfloat16_t& bVal) { return bVal; }
ASCSIM_HELPER bfloat16_t ToBfloat16(const float& fVal) { return fVal; }
ASCSIM_HELPER float ToFloat(const bfloat16_t& bVal) { return bVal; }

template <typename T>
ASCSIM_HELPER auto GetScalarBitcodeValue(T value) {
    return ascsim::toBits(value);
}

template <typename T, typename U>
ASCSIM_HELPER U GetScalarBitcodeValue(T value) {
    return ascsim::fromBits<U>(ascsim::toBits(value));
}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType engine, auto function, typename... Arguments>
inline void Async([[maybe_unused]] Arguments... arguments) {
    if ASCSIM_SIDE_TEST (static_cast<int32_t>(engine) == g_coreType) function(arguments...);
}

}  // namespace AscendC

// The compiler's way to make a constant structure from its bytes.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct {
        uint8_t each[sizeof(T)];
    } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) copy.each[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}
