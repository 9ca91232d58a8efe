// The reals of 8 and 4 bits, one value at a time.
#pragma once

#include "api/vector/convert.h"

namespace ascsim::vector {

float widenSmallReal(Type type, uint8_t bits);
// By their bits.
const float* valuesOfSmallReal(Type type);
uint8_t roundToSmallReal(Type type, float value, const Rounding& rounding);

}  // namespace ascsim::vector
