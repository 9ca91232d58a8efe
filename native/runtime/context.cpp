#include "runtime/context.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "machine/chip.h"
#include "machine/constraint.h"
#include "runtime/configuration.h"
#include "runtime/streams/callback.h"
#include "runtime/streams/stream.h"

namespace ascsim::runtime {
namespace {

// As in a server.
constexpr int defaultDeviceCount = 8;

DeviceState devices[maxDevices];
uint64_t initialisations = 0;
thread_local void* current = nullptr;
auto& processOptions = *new std::map<aclSysParamOpt, int64_t>;

std::vector<int32_t> findDevices() {
    const char* setting = std::getenv("ASCSIM_DEVICE_COUNT");
    const bool isSet = setting != nullptr && *setting != '\0';
    const int count = isSet ? std::clamp(std::atoi(setting), 1, maxDevices) : defaultDeviceCount;
    std::vector<int32_t> visible;
    const char* list = std::getenv("ASCEND_RT_VISIBLE_DEVICES");
    if (list == nullptr) {
        for (int32_t id = 0; id < count; ++id) visible.push_back(id);
        return visible;
    }
    // The list ends before the first thing that is not a higher id.
    for (char* end = nullptr; *list >= '0' && *list <= '9'; list = end + 1) {
        const long id = std::strtol(list, &end, 10);
        if (id >= count || (!visible.empty() && id <= visible.back())) break;
        visible.push_back(static_cast<int32_t>(id));
        if (*end != ',') break;
    }
    return visible;
}

aclSysParamOpt optionOf(Call call, aclSysParamOpt option) {
    if (static_cast<uint32_t>(option) > ACL_OPT_ENABLE_KERNEL_EARLY_START) {
        refuse(call, ACL_ERROR_INVALID_PARAM, format("%d is not an aclSysParamOpt", static_cast<int>(option)));
    }
    return option;
}

void* createContext(int32_t deviceId, bool isDefault) {
    const auto context = create<Context>();
    context->device = deviceId;
    context->isDefault = isDefault;
    context->defaultStream = createStream(context)->handle;
    return context->handle;
}

void setDevice(Call call, int32_t deviceId) {
    DeviceState& device = requireDevice(call, deviceId);
    const bool opens = device.users++ == 0;
    if (opens) {
        tellDeviceState(deviceId, ACL_RT_DEVICE_STATE_SET_PRE);
        device.defaultContext = createContext(deviceId, true);
    }
    current = device.defaultContext;
    if (opens) tellDeviceState(deviceId, ACL_RT_DEVICE_STATE_SET_POST);
    log(LogModule::Runtime, LogLevel::Info, format("device %d is set", deviceId));
}

void destroyContext(Call call, void* handle, bool waits) {
    for (const auto& stream : allStreams()) {
        if (waits && stream->context->handle == handle && !stream->isTrack) finishStream(call, *stream);
    }
    for (const auto& stream : allStreams()) {
        if (stream->context->handle == handle) destroyStream(*stream);
    }
    if (const auto context = lookUp<Context>(handle)) destroy(*context);
}

std::shared_ptr<Context> contextOf(Call call, aclrtContext handle) {
    if (handle == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the context is null");
    const auto context = lookUp<Context>(handle);
    if (context == nullptr) refuse(call, ACL_ERROR_RT_CONTEXT_NULL, "the context is destroyed, or was never created");
    return context;
}

void resetDevice(Call call, int32_t deviceId, bool force) {
    DeviceState& device = requireDevice(call, deviceId);
    // A program that only creates contexts still ends with a reset.
    if (device.users == 0) return;
    if (device.users > 1 && !force) {
        --device.users;
        return;
    }
    tellDeviceState(deviceId, ACL_RT_DEVICE_STATE_RESET_PRE);
    destroyContext(call, device.defaultContext, !force);
    const uint64_t bytesInUse = device.bytesInUse;
    device = {};
    device.bytesInUse = bytesInUse;
    tellDeviceState(deviceId, ACL_RT_DEVICE_STATE_RESET_POST);
}

}  // namespace

std::shared_ptr<Context> findCurrentContext() { return lookUp<Context>(current); }

std::shared_ptr<Context> currentContext(Call call) {
    if (current == nullptr && configuration.defaultDevice) setDevice(call, *configuration.defaultDevice);
    const auto context = findCurrentContext();
    if (context != nullptr) return context;
    refuse(call, ACL_ERROR_RT_CONTEXT_NULL,
           current == nullptr ? "this thread has no context; call aclrtSetDevice first"
                              : "this thread's context is gone: the device was reset, or the context destroyed");
}

const std::vector<int32_t>& visibleDevices() {
    static const auto& visible = *new std::vector<int32_t>(findDevices());
    return visible;
}

DeviceState& deviceState(int32_t deviceId) { return devices[deviceId]; }

DeviceState& requireDevice(Call call, int64_t deviceId) {
    if (static_cast<uint64_t>(deviceId) < visibleDevices().size()) return devices[deviceId];
    refuse(call, ACL_ERROR_RT_INVALID_DEVICEID,
           format("there is no device %ld; ASCSIM_DEVICE_COUNT and ASCEND_RT_VISIBLE_DEVICES leave %zu devices",
                  deviceId, visibleDevices().size()));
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
        if (configPath != nullptr && *configPath != '\0') configuration = readConfiguration(call, configPath);
        initialisations = 1;
        logEvent(format("ACL is initialised on a simulated %s", machine::chip().name));
    });
}

aclError aclFinalize() {
    return ACL_CALL([&](Call) {
        initialisations = 0;
        configuration = {};
        logEvent("ACL is finalised");
    });
}

aclError aclFinalizeReference(uint64_t* refCount) {
    return ACL_CALL([&](Call call) {
        machine::checkConstraints(call, constraints::Finalize{.references = static_cast<int64_t>(initialisations)});
        if (initialisations > 0) --initialisations;
        if (refCount != nullptr) *refCount = initialisations;
    });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
    return ACL_CALL([&](Call call) { output(call, count, "count") = visibleDevices().size(); });
}

aclError aclrtSetDevice(int32_t deviceId) {
    return ACL_CALL([&](Call call) { setDevice(call, deviceId); });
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
        owedHandles[result] = {call, Context::kind};
    });
}

aclError aclrtDestroyContext(aclrtContext context) {
    return ACL_CALL([&](Call call) {
        const auto destroyed = contextOf(call, context);
        if (destroyed->isDefault) {
            refuse(call, ACL_ERROR_RT_PARAM_INVALID, "a device's default context is destroyed by aclrtResetDevice");
        }
        destroyContext(call, context, true);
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

aclError aclrtGetPrimaryCtxState(int32_t deviceId, uint32_t*, int32_t* active) {
    return ACL_CALL([&](Call call) { output(call, active, "active") = requireDevice(call, deviceId).users != 0; });
}

// Every run is deterministic and checked, so these options have nothing to change.
aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
    return ACL_CALL([&](Call call) { processOptions[optionOf(call, opt)] = value; });
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
    return ACL_CALL([&](Call call) { output(call, value, "value") = processOptions[optionOf(call, opt)]; });
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
    return ACL_CALL([&](Call call) { currentContext(call)->options[optionOf(call, opt)] = value; });
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
    return ACL_CALL([&](Call call) {
        const auto& options = currentContext(call)->options;
        const auto found = options.find(optionOf(call, opt));
        if (found == options.end())
            refuse(call, ACL_ERROR_RT_SYSPARAMOPT_NOT_SET, "the context has no such option set");
        output(call, value, "value") = found->second;
    });
}
