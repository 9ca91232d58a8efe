// Host memory from aclrtMallocHost. Only copies to and from it are really asynchronous, so only it can be in a race.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

bool isPinned(const void* address);

// If the address is pinned, refuses the call unless all the bytes are in that allocation.
void requireInsidePinned(Call call, const char* parameter, const void* address, uint64_t bytes);

// Tells of a copy or fill that is about to touch these bytes. Does nothing unless they are pinned.
void beforePinnedAccess(Call call, const device::TaskOrder& order, const void* address, uint64_t bytes, bool writes);
// Tells that a stream's task has touched them. The host must leave them alone until it has waited for that task.
void afterPinnedAccess(Call call, const device::TaskOrder& order, const void* address, uint64_t bytes, bool writes);

// Forgets the copies that the host now knows to have ended, and reports those whose bytes it changed meanwhile.
void settlePinnedCopies();

void reportPinnedLeaks();

}  // namespace ascsim::runtime
