// The part of the runtime below ACL that launchers of fused kernels call.
#pragma once

#include <cstdint>

#include "acl/acl_rt.h"

typedef int32_t rtError_t;
typedef void* rtStream_t;

static const rtError_t RT_ERROR_NONE = 0;

// Where the cores' signals to each other are kept, for set_ffts_base_addr.
inline rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len) {
    if (addr == nullptr || len == nullptr) return ACL_ERROR_RT_PARAM_INVALID;
    void* start = nullptr;
    const aclError status = aclrtGetHardwareSyncAddr(&start);
    *addr = reinterpret_cast<uint64_t>(start);
    *len = 32;
    return status;
}
