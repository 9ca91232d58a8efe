// How a conversion rounds.
#pragma once

#include "ascsim/abi.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE = 0,  // As CAST_RINT where precision is lost.
    CAST_RINT,      // To nearest, ties to even.
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,  // To nearest, ties away from zero.
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN = 0xFF,  // For a conversion of registers that loses nothing.
};

}  // namespace AscendC
