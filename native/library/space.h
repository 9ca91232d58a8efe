// The temporary space that each high-level function takes.
#pragma once

#include "ascsim/library/functions.h"

namespace ascsim::library {

// `most` is below `least` for a source so small that the device, too, gets by with less than its stated minimum.
Space spaceUsed(Function function, uint32_t elementBytes, uint64_t rows, uint64_t columns);

}  // namespace ascsim::library
