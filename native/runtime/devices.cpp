// What a program can ask of a device and set on it: its state, its peers and its limits.
#include <algorithm>

#include "machine/chip.h"
#include "runtime/memory/memory.h"
#include "runtime/streams/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;
using machine::chip;

uint32_t runtime::coresOfChip(aclrtDevResLimitType type) {
    if (type == ACL_RT_DEV_RES_CUBE_CORE) return chip().cubeCores;
    return chip().extraVectorCores != 0 ? chip().extraVectorCores : chip().vectorCores;
}

namespace {

thread_local void* limitingStream = nullptr;

aclrtDevResLimitType typeOf(Call call, aclrtDevResLimitType type) {
    if (static_cast<uint32_t>(type) > ACL_RT_DEV_RES_VECTOR_CORE) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "type is not an aclrtDevResLimitType");
    }
    return type;
}

void setLimit(Call call, CoreLimits& limits, aclrtDevResLimitType type, uint32_t value) {
    if (value > coresOfChip(typeOf(call, type))) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID,
               format("the chip has %u such cores, not %u", coresOfChip(type), value));
    }
    limits[type] = value;
}

uint32_t limitOf(Call call, const DeviceState& device, const Stream* stream, aclrtDevResLimitType type) {
    const uint32_t ofDevice = device.limits[typeOf(call, type)].value_or(coresOfChip(type));
    return stream == nullptr ? ofDevice : stream->limits[type].value_or(ofDevice);
}

DeviceState& currentDevice(Call call) { return deviceState(currentContext(call)->device); }

void requirePair(Call call, int64_t deviceId, int64_t peerDeviceId) {
    requireDevice(call, deviceId);
    requireDevice(call, peerDeviceId);
    if (deviceId == peerDeviceId) refuse(call, ACL_ERROR_INVALID_PARAM, "a device is not its own peer");
}

void toMachineId(Call call, int32_t userId, int32_t* result) {
    requireDevice(call, userId);
    output(call, result, "the result") = visibleDevices()[userId];
}

void toUserId(Call call, int32_t machineId, int32_t* result) {
    const auto& visible = visibleDevices();
    const auto found = std::find(visible.begin(), visible.end(), machineId);
    if (found == visible.end())
        refuse(call, ACL_ERROR_RT_INVALID_DEVICEID, format("device %d is not visible", machineId));
    output(call, result, "the result") = static_cast<int32_t>(found - visible.begin());
}

}  // namespace

aclError aclrtQueryDeviceStatus(int32_t deviceId, aclrtDeviceStatus* deviceStatus) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        output(call, deviceStatus, "deviceStatus") = ACL_RT_DEVICE_STATUS_NORMAL;
    });
}

aclError aclrtGetDeviceUtilizationRate(int32_t deviceId, aclrtUtilizationInfo* utilizationInfo) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        if (output(call, utilizationInfo, "utilizationInfo").utilizationExtend != nullptr) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "utilizationExtend is reserved, and must be null");
        }
        // No kernel runs during a call. The figure for memory is documented as -1.
        *utilizationInfo = {0, 0, 0, -1, nullptr};
    });
}

aclError aclrtGetErrorVerbose(int32_t deviceId, aclrtErrorInfo* errorInfo) {
    return ACL_CALL([&](Call call) {
        const bool failed = requireDevice(call, deviceId).kernelFailed;
        aclrtErrorInfo& info = output(call, errorInfo, "errorInfo") = {};
        if (!failed) return;
        info.errorType = ACL_RT_ERROR_AICORE;
        info.hasDetail = 1;
        info.detail.aicoreErrType = ACL_RT_AICORE_ERROR_SW;
    });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
    return ACL_CALL([&](Call call) {
        if (static_cast<uint32_t>(mode) >= ACL_RT_OVERFLOW_MODE_UNDEF) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "mode is not an overflow mode");
        }
        currentDevice(call).saturates = mode == ACL_RT_OVERFLOW_MODE_SATURATION;
    });
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
    return ACL_CALL([&](Call call) {
        output(call, mode, "mode") =
            currentDevice(call).saturates ? ACL_RT_OVERFLOW_MODE_SATURATION : ACL_RT_OVERFLOW_MODE_INFNAN;
    });
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
    return ACL_CALL([&](Call call) {
        requirePair(call, deviceId, peerDeviceId);
        output(call, canAccessPeer, "canAccessPeer") = 1;
    });
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
    return ACL_CALL([&](Call call) {
        requirePair(call, currentContext(call)->device, peerDeviceId);
        if (flags != 0) refuse(call, ACL_ERROR_FEATURE_UNSUPPORTED, "flags is reserved, and must be 0");
        currentDevice(call).peers.set(peerDeviceId);
    });
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
    return ACL_CALL([&](Call call) {
        requirePair(call, currentContext(call)->device, peerDeviceId);
        currentDevice(call).peers.reset(peerDeviceId);
    });
}

aclError aclrtDevicePeerAccessStatus(int32_t deviceId, int32_t peerDeviceId, int32_t* status) {
    return ACL_CALL([&](Call call) {
        requirePair(call, deviceId, peerDeviceId);
        output(call, status, "status") = deviceState(deviceId).peers.test(peerDeviceId);
    });
}

aclError aclrtGetDevicesTopo(uint32_t deviceId, uint32_t otherDeviceId, uint64_t* value) {
    return ACL_CALL([&](Call call) {
        requirePair(call, deviceId, otherDeviceId);
        output(call, value, "value") = ACL_RT_DEVS_TOPOLOGY_HCCS;
    });
}

// A device's logical and physical ids are the same here.
aclError aclrtGetLogicDevIdByUserDevId(const int32_t userDevid, int32_t* const logicDevId) {
    return ACL_CALL([&](Call call) { toMachineId(call, userDevid, logicDevId); });
}

aclError aclrtGetUserDevIdByLogicDevId(const int32_t logicDevId, int32_t* const userDevid) {
    return ACL_CALL([&](Call call) { toUserId(call, logicDevId, userDevid); });
}

aclError aclrtGetPhyDevIdByUserDevId(const int32_t userDevId, int32_t* const phyDevId) {
    return ACL_CALL([&](Call call) { toMachineId(call, userDevId, phyDevId); });
}

aclError aclrtGetUserDevIdByPhyDevId(const int32_t phyDevId, int32_t* const userDevId) {
    return ACL_CALL([&](Call call) { toUserId(call, phyDevId, userDevId); });
}

// The reference says that these two take and give the user's id, in spite of their names.
aclError aclrtGetLogicDevIdByPhyDevId(const int32_t phyDevId, int32_t* const logicDevId) {
    return ACL_CALL([&](Call call) { toUserId(call, phyDevId, logicDevId); });
}

aclError aclrtGetPhyDevIdByLogicDevId(const int32_t logicDevId, int32_t* const phyDevId) {
    return ACL_CALL([&](Call call) { toMachineId(call, logicDevId, phyDevId); });
}

// Kernels pass it to SetSyncBaseAddr. The flags between cores are not kept there, so any address of the device serves.
aclError aclrtGetHardwareSyncAddr(void** addr) {
    return ACL_CALL([&](Call call) {
        static void* const address = allocate(call, 4096, Use::Internal, currentContext(call)->device).start;
        output(call, addr, "addr") = address;
    });
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value) {
    return ACL_CALL(
        [&](Call call) { output(call, value, "value") = limitOf(call, requireDevice(call, deviceId), nullptr, type); });
}

aclError aclrtSetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t value) {
    return ACL_CALL([&](Call call) { setLimit(call, requireDevice(call, deviceId).limits, type, value); });
}

aclError aclrtResetDeviceResLimit(int32_t deviceId) {
    return ACL_CALL([&](Call call) { requireDevice(call, deviceId).limits = {}; });
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* value) {
    return ACL_CALL([&](Call call) {
        output(call, value, "value") = limitOf(call, currentDevice(call), streamOf(call, stream).get(), type);
    });
}

aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t value) {
    return ACL_CALL([&](Call call) { setLimit(call, streamOf(call, stream)->limits, type, value); });
}

aclError aclrtResetStreamResLimit(aclrtStream stream) {
    return ACL_CALL([&](Call call) { streamOf(call, stream)->limits = {}; });
}

aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) {
    return ACL_CALL([&](Call call) { limitingStream = streamOf(call, stream)->handle; });
}

aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        if (limitingStream == streamOf(call, stream)->handle) limitingStream = nullptr;
    });
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
    return ACL_CALL([&](Call call) {
        const auto context = findCurrentContext();
        const DeviceState& device = deviceState(context == nullptr ? 0 : context->device);
        output(call, value, "value") = limitOf(call, device, lookUp<Stream>(limitingStream).get(), type);
    });
}
