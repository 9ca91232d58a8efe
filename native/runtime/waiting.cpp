#include "runtime/waiting.h"

#include <sys/stat.h>

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "runtime/stream.h"

namespace ascsim::runtime {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock;

// For a thread that has been woken to get going.
constexpr auto grace = 250ms;
// A thread that is outside ACL might yet give the signal. It may also be a library's idle worker.
constexpr auto patience = 30s;
// A time limit that nothing can meet is not waited out past this.
constexpr auto longestFutileWait = 3s;

auto& changed = *new std::condition_variable_any;
uint64_t changes = 0;
uint32_t waiters = 0;
uint32_t waitersWithoutLimit = 0;
uint32_t callbacksRunning = 0;
bool watchingOutside = false;

struct Counted {
    explicit Counted(uint32_t& counter, bool counts = true) : count(counter), step(counts) { count += step; }
    ~Counted() { count -= step; }

    uint32_t& count;
    uint32_t step;
};

void sleepUntilChange(std::chrono::milliseconds atMost) {
    const Counted waiting(waiters);
    changed.wait_for(device::lock(), atMost);
}

bool anyWaitEndsByItself() {
    return std::any_of(busyStreams().begin(), busyStreams().end(), [](const auto& stream) {
        return stream->hasTasks() && (stream->front().waitsOutside || stream->front().waitSeconds != 0);
    });
}

bool everyThreadWaits() {
    struct stat threads;
    // The folder has a link for each thread, besides its own two.
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == waitersWithoutLimit + 2;
}

[[noreturn]] void reportDeadlock(Call call, aclError code) {
    device::Finding finding(call, "deadlock/stream", device::Outcome::Hang);
    for (const auto& stream : busyStreams()) {
        if (stream->hasTasks()) finding.related("waits", stream->front().call);
    }
    refuse(finding, code, "a stream waits for a signal that nothing will give");
}

}  // namespace

void noteProgress() { ++changes; }

void wakeWaiters() {
    ++changes;
    if (waiters != 0) changed.notify_all();
}

void waitUntil(Call call, device::FunctionRef<bool()> done, int32_t milliseconds, aclError timeoutCode) {
    if (milliseconds < noTimeLimit) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the timeout is %d, and must be -1 or more", milliseconds));
    }
    if (done()) return;
    const auto limit = std::chrono::milliseconds(milliseconds);
    const bool limited = milliseconds != noTimeLimit;
    const Counted waiting(waitersWithoutLimit, !limited || limit > longestFutileWait);
    const Time::time_point start = Time::now();
    Time::time_point lastChange = start, lastActive = start;
    for (uint64_t seen = changes; !done(); sleepUntilChange(2ms)) {
        const Time::time_point now = Time::now();
        if (changes != seen || callbacksRunning != 0 || anyWaitEndsByItself()) lastChange = lastActive = now;
        if (!everyThreadWaits()) lastActive = now;
        seen = changes;
        if (limited && (now - start >= limit || now - lastActive > longestFutileWait)) {
            throw Failure{timeoutCode, format("EE1002: the wait timed out after %d ms.", milliseconds)};
        }
        if (!limited && (now - lastActive > grace || now - lastChange > patience)) reportDeadlock(call, timeoutCode);
    }
}

bool waitForWork(device::FunctionRef<bool()> done, int32_t milliseconds) {
    const Counted waiting(waitersWithoutLimit, milliseconds < 0);
    const Time::time_point deadline = Time::now() + std::chrono::milliseconds(milliseconds);
    while (!done()) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Time::now());
        if (milliseconds >= 0 && left <= 0ms) return false;
        sleepUntilChange(milliseconds < 0 ? 1000ms : left);
    }
    return true;
}

void watchOutsideWaits() {
    if (watchingOutside) return;
    watchingOutside = true;
    startThread([] {
        while (anyWaitEndsByItself()) {
            runReadyTasks();
            sleepUntilChange(1ms);
        }
        watchingOutside = false;
    });
}

void startThread(std::function<void()> body) {
    std::thread([body = std::move(body)] {
        const std::lock_guard guard(device::lock());
        body();
    }).detach();
}

void callUser(device::FunctionRef<void()> body) {
    const Counted running(callbacksRunning);
    struct Unlocked {
        Unlocked() { device::lock().unlock(); }
        ~Unlocked() { device::lock().lock(); }
    } unlocked;
    body();
}

void finishStream(Call call, Stream& stream, int32_t milliseconds) {
    waitUntil(call, [&] { return stream.idle(); }, milliseconds, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    hostLearns(stream.order.known);
}

void finishDevice(Call call, int32_t milliseconds) {
    const int32_t deviceId = currentContext(call)->device;
    for (const auto& stream : allStreams()) {
        if (stream->context->device == deviceId && !stream->isLane) finishStream(call, *stream, milliseconds);
    }
}

void deliver(const Failure& failure, int32_t milliseconds, aclError timeoutCode) {
    if (failure.code == ACL_SUCCESS) return;
    device::printNewFindings();
    // On a device, the host's own time limit would end long before the kernel's.
    const bool hung = failure.code == ACL_ERROR_RT_VECTOR_CORE_TIMEOUT || failure.code == ACL_ERROR_RT_AICORE_TIMEOUT;
    throw Failure{hung && milliseconds > 0 ? timeoutCode : failure.code, failure.message};
}

}  // namespace ascsim::runtime
