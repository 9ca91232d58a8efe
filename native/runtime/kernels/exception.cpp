// The callbacks that hear of a kernel's exception, and what they can ask about it.
#include <algorithm>

#include "runtime/kernels/launch.h"
#include "runtime/memory/memory.h"
#include "runtime/streams/callback.h"

using namespace ascsim;
using namespace ascsim::runtime;

struct aclrtExceptionInfo {
    uint32_t task, stream, thread, device, code;
    aclrtFuncHandle function;
    void* arguments;
    uint32_t argumentBytes;
};

namespace {

constexpr uint32_t noValue = 0xFFFFFFFF;

aclrtExceptionInfoCallback soleCallback = nullptr;
auto& callbacks = *new std::vector<aclrtExceptionInfoCallback>;

}  // namespace

void runtime::raiseException(Call call, Stream& stream, aclError code, const LaunchRequest& request) {
    std::vector<std::function<void(aclrtExceptionInfo*)>> listeners(callbacks.begin(), callbacks.end());
    if (soleCallback != nullptr) listeners.push_back(soleCallback);
    if (const auto ofBinary = exceptionCallbackOf(request.function)) listeners.push_back(ofBinary);
    if (listeners.empty()) return;
    const std::vector<uint8_t>& bytes = request.arguments.bytes;
    const machine::Allocation& copy = allocate(call, bytes.size() + 1, Use::Internal, stream.context->device);
    machine::transfer(call, stream.order, copy.start, bytes.data(), bytes.size());
    aclrtExceptionInfo info{stream.running->id,
                            stream.order.timeline,
                            stream.running->thread,
                            static_cast<uint32_t>(stream.context->device),
                            static_cast<uint32_t>(code),
                            request.function != nullptr ? request.function : handleOf(request.kernel),
                            copy.start,
                            static_cast<uint32_t>(bytes.size())};
    interrupt(stream, [=, &copy]() mutable {
        for (const auto& listener : listeners) listener(&info);
        hostCall(call, [&](Call) { giveBack(call, nextHostTask(), copy); });
    });
}

aclError aclrtSetExceptionInfoCallback(aclrtExceptionInfoCallback callback) {
    return ACL_CALL([&](Call) { soleCallback = callback; });
}

aclError aclrtExceptionInfoCallbackRegister(aclrtExceptionInfoCallback callback) {
    return ACL_CALL([&](Call call) {
        if (callback == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "callback is null");
        if (std::count(callbacks.begin(), callbacks.end(), callback) == 0) callbacks.push_back(callback);
    });
}

aclError aclrtExceptionInfoCallbackUnregister(aclrtExceptionInfoCallback callback) {
    return ACL_CALL([&](Call call) {
        if (callback == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "callback is null");
        callbacks.erase(std::remove(callbacks.begin(), callbacks.end(), callback), callbacks.end());
    });
}

uint32_t aclrtGetTaskIdFromExceptionInfo(const aclrtExceptionInfo* info) { return info ? info->task : noValue; }

uint32_t aclrtGetStreamIdFromExceptionInfo(const aclrtExceptionInfo* info) { return info ? info->stream : noValue; }

uint32_t aclrtGetThreadIdFromExceptionInfo(const aclrtExceptionInfo* info) { return info ? info->thread : noValue; }

uint32_t aclrtGetDeviceIdFromExceptionInfo(const aclrtExceptionInfo* info) { return info ? info->device : noValue; }

uint32_t aclrtGetErrorCodeFromExceptionInfo(const aclrtExceptionInfo* info) { return info ? info->code : noValue; }

aclError aclrtGetArgsFromExceptionInfo(const aclrtExceptionInfo* info, void** devArgsPtr, uint32_t* devArgsLen) {
    return ACL_CALL([&](Call call) {
        output(call, devArgsPtr, "devArgsPtr") = output(call, info, "info").arguments;
        output(call, devArgsLen, "devArgsLen") = info->argumentBytes;
    });
}

aclError aclrtGetFuncHandleFromExceptionInfo(const aclrtExceptionInfo* info, aclrtFuncHandle* func) {
    return ACL_CALL([&](Call call) { output(call, func, "func") = output(call, info, "info").function; });
}
