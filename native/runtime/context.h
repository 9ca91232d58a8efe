// Devices and contexts. All devices are the same chip, and share the one arena of global memory.
#pragma once

#include "runtime/handles.h"
#include "runtime/host_call.h"

namespace ascsim::runtime {

struct Context {
    void* handle = nullptr;
    int32_t device = 0;
    bool isDefault = false;
    void* defaultStream = nullptr;
    Failure stoppedBy{};  // Set when a task fails on a stream in ACL_STOP_ON_FAILURE mode.
};

// This thread's context, or null.
std::shared_ptr<Context> findCurrentContext();
// The same, but refuses the call if there is none.
std::shared_ptr<Context> currentContext(Call call);

void requireDevice(Call call, int64_t deviceId);

}  // namespace ascsim::runtime
