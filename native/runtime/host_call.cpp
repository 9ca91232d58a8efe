#include "runtime/host_call.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "machine/chip.h"
#include "machine/constraint.h"
#include "runtime/streams/stream.h"
#include "runtime/streams/task_queue.h"

namespace ascsim::runtime {
namespace {

constexpr size_t messageCapacity = 2048;

// Plain data, because programs call ACL from static destructors.
thread_local aclError lastError = ACL_SUCCESS;
// On the heap, because dlopen has room for little thread-local data. Never freed: destructors at exit still call ACL.
thread_local char* const recentMessage = new char[messageCapacity]();
thread_local char* const returnedMessage = new char[messageCapacity]();
thread_local const Call* nextPlace = nullptr;
thread_local uint32_t depth = 0;
bool failed = false;
bool lastCallFailed = false;
int exitStatus = 0;

auto& unnoticedLaunches = *new std::map<Site, uint64_t>;

// The program asks for the last error, and so hears of the launches that were refused.
void notice() {
    const std::lock_guard guard(machine::lock());
    for (const auto& [site, count] : std::exchange(unnoticedLaunches, {})) {
        record(JsonObject().text("type", "noticed").place("at", site).number("count", count));
    }
}

void noteFailure() {
    if (!failed) on_exit([](int status, void*) { exitStatus = status; }, nullptr);
    failed = lastCallFailed = true;
}

struct Entered {
    Entered() { ++depth; }
    ~Entered() { --depth; }
};

// Programs that do nothing wrong meet these.
bool isRoutine(aclError code) {
    return code == ACL_ERROR_REPEAT_INITIALIZE || code == ACL_ERROR_RT_REPORT_TIMEOUT ||
           code == ACL_ERROR_RT_QUEUE_EMPTY || code == ACL_ERROR_RT_QUEUE_FULL;
}

}  // namespace

aclError hostCall(Call call, FunctionRef<void(Call)> body) {
    if (depth == 0) runQueuedHandlers();
    const std::lock_guard<std::recursive_mutex> guard(machine::lock());
    const Entered entered;
    if (const Call* place = std::exchange(nextPlace, nullptr)) call = {place->site, place->api ? place->api : call.api};
    if (logs(LogModule::Acl, LogLevel::Debug)) log(LogModule::Acl, LogLevel::Debug, format("%s is called", call.api));
    try {
        body(call);
        lastCallFailed = false;
        // The call may have written a word that a stream waits for.
        if (!busyStreams().empty()) runReadyTasks();
        return ACL_SUCCESS;
    } catch (const Failure& failure) {
        if (!isRoutine(failure.code)) noteFailure();
        lastError = failure.code;
        const std::string text =
            format("%s\n%s failed, error code %d.", failure.message.c_str(), call.api, failure.code);
        std::strncpy(recentMessage, text.c_str(), messageCapacity - 1);
        log(LogModule::Acl, isRoutine(failure.code) ? LogLevel::Info : LogLevel::Error,
            format("%s returns %d: %s", call.api, failure.code, failure.message.c_str()));
        return failure.code;
    }
}

aclError launchingCall(Call call, FunctionRef<void(Call)> body) {
    return hostCall(call, [&](Call made) {
        try {
            body(made);
        } catch (const Failure& failure) {
            if (failure.isOnlyWarned) {
                ++unnoticedLaunches[made.site];
                machine::Finding finding(made, "invalid-argument/refused-launch", machine::Outcome::WrongData);
                finding.fact("code", failure.code).report();
            }
            throw;
        }
    });
}

bool isInHostCall() { return depth != 0; }

const Call* callFrom(const Call* place) { return std::exchange(nextPlace, place); }

void refuse(Call call, aclError code, const std::string& reason) {
    machine::Finding finding(call, "invalid-argument/host-call", machine::Outcome::Harmless);
    refuse(finding.warning().fact("reason", reason), code, reason);
}

void refuse(machine::Finding& finding, aclError code, const std::string& reason) {
    finding.fact("code", code).aclError(code).report();
    throw Failure{code, "EE1001: " + reason + ".", finding.isWarning()};
}

void checkOnSmallChip(Call call) {
    machine::checkConstraints(call, constraints::SmallChipCall{.isOnChip = !machine::chip().hasServerRuntime});
}

void outputText(Call call, char* buffer, size_t capacity, const std::string& text) {
    if (capacity <= text.size())
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the text needs %zu bytes", text.size() + 1));
    std::memcpy(&output(call, buffer, "the buffer"), text.c_str(), text.size() + 1);
}

void writeFile(Call call, const std::string& path, const void* data, size_t bytes) {
    const std::string draft = format("%s.%d.part", path.c_str(), getpid());
    FILE* file = std::fopen(draft.c_str(), "wbe");
    const bool written = file != nullptr && std::fwrite(data, 1, bytes, file) == bytes;
    if (file != nullptr && std::fclose(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return;
    const std::string reason = format("%s cannot be written: %s", path.c_str(), std::strerror(errno));
    std::remove(draft.c_str());
    refuse(call, ACL_ERROR_RT_FILE_WRITE, reason);
}

bool hasGivenUp() { return failed && (lastCallFailed || exitStatus != 0 || anyErrorFound()); }

uint32_t threadId() {
    static thread_local const auto id = static_cast<uint32_t>(syscall(SYS_gettid));
    return id;
}

}  // namespace ascsim::runtime

using namespace ascsim::runtime;

const char* aclGetRecentErrMsg() {
    if (recentMessage[0] == '\0') return nullptr;
    notice();
    std::memcpy(returnedMessage, recentMessage, messageCapacity);
    recentMessage[0] = '\0';
    return returnedMessage;
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
    if (lastError != ACL_SUCCESS) notice();
    return level == ACL_RT_THREAD_LEVEL ? lastError : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
    const aclError code = aclrtPeekAtLastError(level);
    if (level == ACL_RT_THREAD_LEVEL) lastError = ACL_SUCCESS;
    return code;
}
