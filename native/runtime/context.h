// Devices and contexts. All devices are the same chip, and share the one arena of global memory.
#pragma once

#include <array>
#include <bitset>
#include <optional>

#include "runtime/handles.h"

namespace ascsim::runtime {

constexpr int maxDevices = 64;

// By aclrtDevResLimitType.
using CoreLimits = std::array<std::optional<uint32_t>, 2>;

struct DeviceState {
    void* defaultContext = nullptr;
    uint64_t users = 0;
    uint64_t bytesInUse = 0;
    std::bitset<maxDevices> peers;  // The devices whose memory it may use.
    CoreLimits limits;
    bool saturates = false;
    bool kernelFailed = false;
};

struct Context : Handle {
    static constexpr HandleKind kind{"context", "aclrtDestroyContext"};

    int32_t device = 0;
    bool isDefault = false;
    void* defaultStream = nullptr;
    Failure stoppedBy{};  // Set when a task fails on a stream in ACL_STOP_ON_FAILURE mode.
    std::map<aclSysParamOpt, int64_t> options;
};

// This thread's context, or null.
std::shared_ptr<Context> findCurrentContext();
// The same, but refuses the call if there is none.
std::shared_ptr<Context> currentContext(Call call);

// For each device that the process sees, its number in the machine.
const std::vector<int32_t>& visibleDevices();
DeviceState& deviceState(int32_t deviceId);
uint32_t coresOfChip(aclrtDevResLimitType type);
// Refuses the call if there is no such device.
DeviceState& requireDevice(Call call, int64_t deviceId);

}  // namespace ascsim::runtime
