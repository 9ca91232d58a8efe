// Addresses and physical memory that the program reserves apart, and maps onto each other.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

// If the bytes are inside a reservation, refuses the call unless they are mapped and allow the access.
void requireMapped(Call call, const char* parameter, const void* address, uint64_t bytes, bool writes);

}  // namespace ascsim::runtime
