// The variables and constants of the loaded program, which the device's compiler would place on the device.
#pragma once

#include "machine/memory/global_memory.h"

namespace ascsim::machine {

bool isProgramData(const void* address, uint64_t bytes);

// The read-only segment that holds the address, as an allocation that is written throughout; null if there is none.
// A kernel's `__gm__ const` table lies in one.
Allocation* constantsAt(const void* address);

}  // namespace ascsim::machine
