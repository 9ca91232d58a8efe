// Conversions of arrays. Every floating type, and every conversion to or from one, goes through float.
#pragma once

#include <cstddef>

#include "api/vector/rounding.h"

namespace ascsim::vector {

// The most elements that one call converts.
constexpr size_t chunkElements = 512;

struct Rounding {
    RoundMode mode = RoundMode::CAST_RINT;
    bool saturatesFloats = false;  // Infinity becomes the largest half or bfloat16_t, and NaN zero.
    bool saturatesIntegers = true;
};

constexpr bool isFloating(Type type) { return type == Type::Half || type == Type::BFloat16 || type == Type::Float; }
constexpr bool isInteger(Type type) { return type >= Type::Int4 && type <= Type::UInt64; }
constexpr bool isSmallReal(Type type) { return type >= Type::Float8E4M3 && type <= Type::Float4E1M2; }
constexpr bool isComplex(Type type) { return type == Type::Complex32 || type == Type::Complex64; }
constexpr bool isConvertible(Type type) { return isFloating(type) || isInteger(type) || isSmallReal(type); }

// Calls visit(T{}) with the C++ type of an integer of whole bytes.
template <typename Visit>
void withInteger(Type type, Visit visit) {
    switch (type) {
        case Type::Int8:
            return visit(int8_t{});
        case Type::UInt8:
            return visit(uint8_t{});
        case Type::Int16:
            return visit(int16_t{});
        case Type::UInt16:
            return visit(uint16_t{});
        case Type::Int32:
            return visit(int32_t{});
        case Type::UInt32:
            return visit(uint32_t{});
        case Type::Int64:
            return visit(int64_t{});
        default:
            return visit(uint64_t{});
    }
}

void toFloats(float* dst, Type from, const void* src, size_t count, RoundMode mode = RoundMode::CAST_RINT);
void fromFloats(Type to, void* dst, const float* src, size_t count, const Rounding& rounding);
// Rounds floats to the values that a floating type can hold.
void roundAs(Type type, float* values, size_t count, const Rounding& rounding);
// What Cast does. The arrays must not overlap, unless they are one array of one type.
void convert(Type to, void* dst, Type from, const void* src, size_t count, const Rounding& rounding);

}  // namespace ascsim::vector
