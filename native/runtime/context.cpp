#include "runtime/context.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "device/chip.h"
#include "runtime/stream.h"

namespace ascsim::runtime {
namespace {

constexpr int maxDevices = 16;

struct Device {
    void* defaultContext = nullptr;
    uint64_t users = 0;
};

Device devices[maxDevices];
uint64_t initialisations = 0;
thread_local void* current = nullptr;

int deviceCount() {
    const char* setting = std::getenv("ASCSIM_DEVICE_COUNT");
    return setting == nullptr ? 1 : std::clamp(std::atoi(setting), 1, maxDevices);
}

void* createContext(int32_t deviceId, bool isDefault) {
    const auto context = create<Context>();
    context->device = deviceId;
    context->isDefault = isDefault;
    context->defaultStream = createStream(context)->handle;
    return context->handle;
}

void destroyContext(void* handle) {
    for (const auto& stream : allStreams()) {
        if (stream->context->handle == handle) destroyStream(*stream);
    }
    handles<Context>().erase(handle);
}

std::shared_ptr<Context> contextOf(Call call, aclrtContext handle) {
    if (handle == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the context is null");
    const auto context = lookUp<Context>(handle);
    if (context == nullptr) refuse(call, ACL_ERROR_RT_CONTEXT_NULL, "the context is destroyed, or was never created");
    return context;
}

void resetDevice(Call call, int32_t deviceId, bool force) {
    requireDevice(call, deviceId);
    Device& device = devices[deviceId];
    // A program that only creates contexts still ends with a reset.
    if (device.users == 0) return;
    device.users = force ? 0 : device.users - 1;
    if (device.users == 0) destroyContext(device.defaultContext);
}

}  // namespace

std::shared_ptr<Context> findCurrentContext() { return lookUp<Context>(current); }

std::shared_ptr<Context> currentContext(Call call) {
    const auto context = findCurrentContext();
    if (context != nullptr) return context;
    refuse(call, ACL_ERROR_RT_CONTEXT_NULL,
           current == nullptr ? "this thread has no context; call aclrtSetDevice first"
                              : "this thread's context is gone: the device was reset, or the context destroyed");
}

void requireDevice(Call call, int64_t deviceId) {
    if (deviceId >= 0 && deviceId < deviceCount()) return;
    refuse(call, ACL_ERROR_RT_INVALID_DEVICEID,
           format("there is no device %ld; the device count is %d, and ASCSIM_DEVICE_COUNT changes it", deviceId,
                  deviceCount()));
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclInit(const char* configPath) {
    return ACL_CALL([&](Call call) {
        if (initialisations > 0) {
            ++initialisations;
            refuse(call, ACL_ERROR_REPEAT_INITIALIZE, "ACL is already initialised");
        }
        if (configPath != nullptr && *configPath != '\0' && access(configPath, R_OK) != 0) {
            refuse(call, ACL_ERROR_INVALID_FILE, format("the configuration file %s cannot be read", configPath));
        }
        initialisations = 1;
        logEvent(format("ACL is initialised on a simulated %s", device::chip().name));
    });
}

aclError aclFinalize() {
    return ACL_CALL([&](Call) {
        initialisations = 0;
        logEvent("ACL is finalised");
    });
}

aclError aclFinalizeReference(uint64_t* refCount) {
    return ACL_CALL([&](Call) {
        if (initialisations > 0) --initialisations;
        if (refCount != nullptr) *refCount = initialisations;
    });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
    return ACL_CALL([&](Call call) { output(call, count, "count") = static_cast<uint32_t>(deviceCount()); });
}

aclError aclrtSetDevice(int32_t deviceId) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        Device& device = devices[deviceId];
        if (device.users++ == 0) device.defaultContext = createContext(deviceId, true);
        current = device.defaultContext;
        log(LogModule::Runtime, LogLevel::Info, format("device %d is set", deviceId));
    });
}

aclError aclrtGetDevice(int32_t* deviceId) {
    return ACL_CALL([&](Call call) { output(call, deviceId, "deviceId") = currentContext(call)->device; });
}

aclError aclrtResetDevice(int32_t deviceId) {
    return ACL_CALL([&](Call call) { resetDevice(call, deviceId, false); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
    return ACL_CALL([&](Call call) { resetDevice(call, deviceId, true); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    return ACL_CALL([&](Call call) {
        aclrtContext& result = output(call, context, "context");
        requireDevice(call, deviceId);
        result = current = createContext(deviceId, false);
    });
}

aclError aclrtDestroyContext(aclrtContext context) {
    return ACL_CALL([&](Call call) {
        const auto destroyed = contextOf(call, context);
        if (destroyed->isDefault) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "a device's default context is destroyed by aclrtResetDevice");
        }
        destroyContext(context);
    });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    return ACL_CALL([&](Call call) { current = contextOf(call, context)->handle; });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    return ACL_CALL([&](Call call) { output(call, context, "context") = currentContext(call)->handle; });
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
    return ACL_CALL([&](Call call) { output(call, stream, "stream") = currentContext(call)->defaultStream; });
}
