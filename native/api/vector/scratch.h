// The end of UB, which a few calls of the device's library use without asking.
#pragma once

#include "ascsim/abi.h"

namespace ascsim::vector {

// Spoils the kernel's data there, if it has any, as the device would.
void useLibraryScratch(Call call, uint64_t bytes);

}  // namespace ascsim::vector
