#include "runtime/host_call.h"

#include <atomic>
#include <cstring>

namespace ascsim::runtime {
namespace {

constexpr size_t messageCapacity = 2048;

// Plain data, because programs call ACL from static destructors.
thread_local aclError lastError = ACL_SUCCESS;
// On the heap, because dlopen has room for little thread-local data. Never freed: destructors at exit still call ACL.
thread_local char* const recentMessage = new char[messageCapacity]();
thread_local char* const returnedMessage = new char[messageCapacity]();
bool failed = false;

std::atomic<int> callingThreads{0};

struct CallingThread {
    CallingThread() { ++callingThreads; }
    ~CallingThread() { --callingThreads; }
};

}  // namespace

aclError hostCall(Call call, device::FunctionRef<void(Call)> body) {
    static thread_local CallingThread counted;
    const std::lock_guard<std::recursive_mutex> guard(device::lock());
    if (logs(LogModule::Acl, LogLevel::Debug)) log(LogModule::Acl, LogLevel::Debug, format("%s is called", call.api));
    try {
        body(call);
        return ACL_SUCCESS;
    } catch (const Failure& failure) {
        failed = failed || failure.code != ACL_ERROR_REPEAT_INITIALIZE;
        lastError = failure.code;
        const std::string text =
            format("%s\n%s failed, error code %d.", failure.message.c_str(), call.api, failure.code);
        std::strncpy(recentMessage, text.c_str(), messageCapacity - 1);
        log(LogModule::Acl, LogLevel::Error,
            format("%s returns %d: %s", call.api, failure.code, failure.message.c_str()));
        return failure.code;
    }
}

void refuse(Call call, aclError code, const std::string& reason) {
    device::Finding finding(call, "invalid-argument/host-call", device::Outcome::Harmless);
    refuse(finding.warning().fact("reason", reason), code, reason);
}

void refuse(device::Finding& finding, aclError code, const std::string& reason) {
    finding.fact("code", code).aclError(code).report();
    throw Failure{code, "EE1001: " + reason + "."};
}

bool anyCallHasFailed() { return failed; }

bool otherThreadsExist() { return callingThreads > 1; }

}  // namespace ascsim::runtime

using namespace ascsim::runtime;

const char* aclGetRecentErrMsg() {
    if (recentMessage[0] == '\0') return nullptr;
    std::memcpy(returnedMessage, recentMessage, messageCapacity);
    recentMessage[0] = '\0';
    return returnedMessage;
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
    return level == ACL_RT_THREAD_LEVEL ? lastError : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
    const aclError code = aclrtPeekAtLastError(level);
    if (level == ACL_RT_THREAD_LEVEL) lastError = ACL_SUCCESS;
    return code;
}
