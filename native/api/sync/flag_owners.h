// The cross-core flags that SyncAll and Matmul use for themselves, which a kernel's own must avoid.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

// Both ends are included.
void reserveFlags(Core& core, Call call, uint32_t first, uint32_t last);
void useFlag(Core& core, Call call, uint32_t id);

}  // namespace ascsim::machine
