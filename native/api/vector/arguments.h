// The rules on an element-wise call's own arguments: rounding modes, shifts and scales.
#pragma once

#include "ascsim/vector/abi.h"

namespace ascsim::vector {

void checkArguments(Call call, const Operation& operation, uint64_t scalar);

}  // namespace ascsim::vector
