// The element types of the device.
#pragma once

#include "ascsim/core/narrow_reals.h"

using half = ascsim::Binary16;

// For a real that is built into the device's compiler. Templates leave the type trivial to copy.
#define ASCSIM_MAY_BE_VOLATILE(Real, member)                                 \
    template <typename = void>                                               \
    ASCSIM_UNSEEN Real(const volatile Real& other) : member(other.member) {} \
    template <typename = void>                                               \
    ASCSIM_UNSEEN void operator=(Real other) volatile {                      \
        member = other.member;                                               \
    }                                                                        \
    ASCSIM_UNSEEN operator float() const volatile { return Real(*this); }

struct bfloat16_t {
    uint16_t bits;

    bfloat16_t() = default;
    ASCSIM_UNCHECKED constexpr bfloat16_t(float value) : bits(ascsim::bfloat16Bits(value)) {}
    constexpr operator float() const { return __builtin_bit_cast(float, static_cast<uint32_t>(bits) << 16); }

    ASCSIM_MAY_BE_VOLATILE(bfloat16_t, bits)

#if __NPU_ARCH__ == 3510
    bfloat16_t& operator+=(float other) { return *this = *this + other; }
    bfloat16_t& operator-=(float other) { return *this = *this - other; }
    bfloat16_t& operator*=(float other) { return *this = *this * other; }
    bfloat16_t& operator/=(float other) { return *this = *this / other; }
#endif
};

namespace AscendC {

// Two of these share a byte in a tensor, the first in the low half.
struct int4b_t {
    int8_t value;

    int4b_t() = default;
    constexpr int4b_t(int wide) : value(static_cast<int8_t>(((wide & 0xF) ^ 8) - 8)) {}
    constexpr operator int() const { return value; }
};

}  // namespace AscendC

using AscendC::int4b_t;

namespace ascsim {

template <typename T>
inline constexpr Type typeOf = Type::Other;
template <typename T>
inline constexpr Type typeOf<const T> = typeOf<T>;
#define ASCSIM_TYPE(T, name) \
    template <>              \
    inline constexpr Type typeOf<T> = Type::name
ASCSIM_TYPE(bool, Bool);
ASCSIM_TYPE(int4b_t, Int4);
ASCSIM_TYPE(char, Int8);
ASCSIM_TYPE(int8_t, Int8);
ASCSIM_TYPE(uint8_t, UInt8);
ASCSIM_TYPE(int16_t, Int16);
ASCSIM_TYPE(uint16_t, UInt16);
ASCSIM_TYPE(int32_t, Int32);
ASCSIM_TYPE(uint32_t, UInt32);
ASCSIM_TYPE(long, Int64);
ASCSIM_TYPE(unsigned long, UInt64);
ASCSIM_TYPE(long long, Int64);
ASCSIM_TYPE(unsigned long long, UInt64);
ASCSIM_TYPE(half, Half);
ASCSIM_TYPE(bfloat16_t, BFloat16);
ASCSIM_TYPE(float, Float);
ASCSIM_TYPE(double, Double);
#undef ASCSIM_TYPE

template <typename T>
inline constexpr uint32_t bitsOf =
    typeOf<T> == Type::Int4 || typeOf<T> == Type::Float4E2M1 || typeOf<T> == Type::Float4E1M2 ? 4 : 8 * sizeof(T);

// What the driver makes of `ext_vector_type`, which g++ would ignore.
template <typename T, int count>
struct ExtendedVector {
#ifdef __clang__
    typedef T Type __attribute__((ext_vector_type(count)));
#else
    typedef T Type __attribute__((vector_size((count == 3 ? 4 : count) * sizeof(T))));
#endif
};

// A scalar operand crosses the ABI as its bits, in the low end of a word.
template <typename T>
ASCSIM_HELPER uint64_t toBits(const T& value) {
    static_assert(sizeof(T) <= sizeof(uint64_t), "a scalar operand has at most 64 bits");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

template <typename T>
ASCSIM_HELPER T fromBits(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

}  // namespace ascsim
