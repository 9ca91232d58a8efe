// Device memory as the host allocates it.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

// Refuses the call unless the bytes lie inside one live allocation, of the device or of aclrtMallocHost.
// Other host memory cannot be checked.
void requireOwned(Call call, const char* parameter, const void* address, uint64_t bytes,
                  aclError code = ACL_ERROR_RT_PARAM_INVALID);

// Whether the program gets its global memory from GmAlloc, and so has no use for a context.
bool usesGmAlloc();

}  // namespace ascsim::runtime
