// Host memory from aclrtMallocHost, or registered. Only copies to and from it are really asynchronous.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

bool isPinned(const void* address);
// The end of the aclrtMallocHost allocation that holds the address, which has its pages to itself. Null if none does.
const char* endOfOwnPages(const void* address);

// If the address is pinned, refuses the call unless all the bytes are in that allocation.
void requireInsidePinned(Call call, const char* parameter, const void* address, uint64_t bytes);

void reportPinnedLeaks();

}  // namespace ascsim::runtime
