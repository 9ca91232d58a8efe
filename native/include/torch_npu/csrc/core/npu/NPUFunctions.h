// The current device, which is also Python's.
#pragma once

#include <c10/core/Device.h>

#include "ascsim/embedding.h"
#include "torch_npu/csrc/core/npu/NPUException.h"

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept {
    uint32_t count = 0;
    aclrtGetDeviceCount(&count);
    return static_cast<c10::DeviceIndex>(count);
}

inline c10::DeviceIndex current_device() { return static_cast<c10::DeviceIndex>(ascsim_current_device()); }

inline int ExchangeDevice(int device) {
    const int previous = ascsim_exchange_device(device);
    TORCH_CHECK(previous >= 0, "there is no device npu:", device);
    return previous;
}

inline void set_device(c10::DeviceIndex device) { ExchangeDevice(device); }

inline aclError GetDevice(int32_t* device) { return *device = current_device(), ACL_SUCCESS; }

inline aclError SetDevice(c10::DeviceIndex device) {
    return ascsim_exchange_device(device) < 0 ? ACL_ERROR_RT_INVALID_DEVICEID : ACL_SUCCESS;
}

inline bool npuSynchronizeDevice(bool checks = true) {
    current_device();
    const aclError synchronisation = aclrtSynchronizeDevice();
    if (checks) NPU_CHECK_ERROR(synchronisation);
    return synchronisation == ACL_SUCCESS;
}

inline void device_synchronize() { npuSynchronizeDevice(); }

}  // namespace c10_npu
