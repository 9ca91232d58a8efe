// Device memory as the host allocates it.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

// What an allocation is for, which decides the call that frees it.
enum class Use : uint8_t {
    Internal,  // The runtime's own.
    Plain,
    Aligned32,  // Without the usual 32 bytes more.
    GmAlloc,
    Managed,
    MappedHost,
    Imported,
    Reserved,  // Addresses alone, for aclrtMapMem.
};

const machine::Allocation& allocate(Call call, uint64_t bytes, Use use, int32_t deviceId);
void giveBack(Call call, const machine::TaskOrder& order, const machine::Allocation& allocation);
Use useOf(const machine::Allocation& allocation);
// Takes that much of the device's memory, or refuses the call.
void chargeDevice(Call call, int32_t deviceId, uint64_t bytes);
// For memory whose writes cannot all be seen.
void assumeWritten(const void* address, uint64_t bytes, bool written = true);

// Refuses the call unless the bytes lie inside one live allocation, of the device or of aclrtMallocHost.
// Of other host memory, all that can be checked is that it exists.
void requireOwned(Call call, const char* parameter, const void* address, uint64_t bytes,
                  aclError code = ACL_ERROR_RT_PARAM_INVALID);
// The same, but host memory is refused.
void requireOnDevice(Call call, const char* parameter, const void* address, uint64_t bytes);

// The device whose memory this is. -1 for any other address, and for memory that all devices can use.
int32_t deviceOf(const void* address);
// Whether the host's own stores, or another process, can change this device memory.
bool isVisibleOutside(const void* address);
void markExported(const void* address);

// Whether the program gets its global memory from GmAlloc, and so has no use for a context.
bool usesGmAlloc();

void reportDeviceLeaks();

}  // namespace ascsim::runtime
