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

void toFloats(float* dst, Type from, const void* src, size_t count, RoundMode mode = RoundMode::CAST_RINT);
void fromFloats(Type to, void* dst, const float* src, size_t count, const Rounding& rounding);
// Rounds floats to the values that a floating type can hold.
void roundAs(Type type, float* values, size_t count, const Rounding& rounding);
// What Cast does. The arrays must not overlap, unless they are one array of one type.
void convert(Type to, void* dst, Type from, const void* src, size_t count, const Rounding& rounding);

}  // namespace ascsim::vector
