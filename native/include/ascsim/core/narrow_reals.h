// The 16-bit reals, under no name that host code may have for its own.
#pragma once

#include "ascsim/abi.h"

namespace ascsim {

#if defined(__aarch64__) && !defined(__clang__) && __GNUC__ < 13
using Binary16 = __fp16;
#else
using Binary16 = _Float16;
#endif

// To nearest, ties to even.
ASCSIM_UNCHECKED constexpr uint16_t bfloat16Bits(float value) {
    const auto wide = __builtin_bit_cast(uint32_t, value);
    const bool isNan = (wide & 0x7FFFFFFFu) > 0x7F800000u;
    return static_cast<uint16_t>(isNan ? (wide >> 16) | 0x40u : (wide + 0x7FFFu + ((wide >> 16) & 1u)) >> 16);
}

}  // namespace ascsim
