// The trace of a whole launch, from those of the blocks that were chosen to run.
#pragma once

#include "machine/launch.h"
#include "timing/trace.h"

namespace ascsim::timing {

// Each block that was left out does what the nearest chosen block before it did, in its own share of the memory.
void extrapolate(Trace& trace, const machine::Launch& launch, const std::vector<const machine::Region*>& allocations);

}  // namespace ascsim::timing
