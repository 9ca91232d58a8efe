#include "runtime/streams/waiting.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <thread>
#include <utility>

#include "runtime/streams/stream.h"
#include "runtime/streams/threads.h"

namespace ascsim::runtime {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock;

// How often a thread that waits looks for a proof that it will do so for ever.
constexpr auto proofPeriod = 100ms;
// A time limit that nothing can meet is not waited out past this.
constexpr auto longestFutileWait = 3s;

auto& changed = *new std::condition_variable_any;
uint64_t changes = 0;
uint32_t waiters = 0;
uint32_t callbacksRunning = 0;
bool watchingOutside = false;

struct Counted {
    explicit Counted(uint32_t& counter) : count(counter) { ++count; }
    ~Counted() { --count; }

    uint32_t& count;
};

// A thread that waits in this file with no limit. Only a change made by another can end its wait.
class OpenWait {
public:
    explicit OpenWait(bool hasNoLimit) {
        if (hasNoLimit) looks[threadId()] = 0;
    }
    ~OpenWait() { looks.erase(threadId()); }

    // It has found that it must wait on.
    void look() const {
        if (const auto own = looks.find(threadId()); own != looks.end()) own->second = ++lookCount;
    }

    // By thread, the number of its last look.
    static inline auto& looks = *new std::map<uint32_t, uint64_t>;
    static inline uint64_t lookCount = 0;
};

void sleepUntilChange(std::chrono::milliseconds atMost) {
    const Counted waiting(waiters);
    changed.wait_for(machine::lock(), atMost);
}

bool anyWaitEndsByItself() {
    return std::any_of(busyStreams().begin(), busyStreams().end(), [](const auto& stream) {
        return stream->hasTasks() && (stream->front().waitsOutside || stream->front().waitSeconds != 0);
    });
}

// Proves that no thread can go on: between two inspections nothing has changed, each thread that waits here has found
// that it must wait on, and each of the others has slept with no time limit. A slow thread is never taken for stuck.
class Standstill {
public:
    bool isProved() {
        if (Time::now() < nextInspection) return false;
        nextInspection = Time::now() + proofPeriod;
        std::optional<std::string> now;
        if (callbacksRunning == 0 && !anyWaitEndsByItself()) {
            now =
                describeSleepers([](uint32_t thread) { return thread == threadId() || OpenWait::looks.count(thread); });
        }
        if (!now || now != sleepers || changes != changesSeen) {
            sleepers = now, changesSeen = changes, looksSeen = OpenWait::lookCount;
            changed.notify_all();
            return false;
        }
        return std::all_of(OpenWait::looks.begin(), OpenWait::looks.end(),
                           [&](const auto& look) { return look.second > looksSeen; });
    }

private:
    Time::time_point nextInspection = Time::now() + proofPeriod;
    std::optional<std::string> sleepers;
    uint64_t changesSeen = 0, looksSeen = 0;
};

[[noreturn]] void reportDeadlock(Call call, aclError code) {
    machine::Finding finding(call, "deadlock/stream", machine::Outcome::Hang);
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

void waitUntil(Call call, FunctionRef<bool()> done, int32_t milliseconds, aclError timeoutCode) {
    if (milliseconds < noTimeLimit) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("the timeout is %d, and must be -1 or more", milliseconds));
    }
    if (done()) return;
    const auto limit = std::chrono::milliseconds(milliseconds);
    const bool limited = milliseconds != noTimeLimit;
    const OpenWait waiting(!limited);
    const Time::time_point start = Time::now();
    for (Standstill standstill; !done();) {
        if (pressSuspendedLaunch(false)) continue;
        waiting.look();
        const auto waited = Time::now() - start;
        if (limited && (waited >= limit || (waited > longestFutileWait && standstill.isProved()))) {
            if (pressSuspendedLaunch(true)) continue;
            throw Failure{timeoutCode, format("EE1002: the wait timed out after %d ms.", milliseconds)};
        }
        if (!limited && standstill.isProved() && !pressSuspendedLaunch(true)) reportDeadlock(call, timeoutCode);
        sleepUntilChange(2ms);
    }
}

bool waitForWork(FunctionRef<bool()> done, int32_t milliseconds) {
    const OpenWait waiting(milliseconds < 0);
    const Time::time_point deadline = Time::now() + std::chrono::milliseconds(milliseconds);
    while (!done()) {
        waiting.look();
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
        const std::lock_guard guard(machine::lock());
        body();
    }).detach();
}

void callUser(FunctionRef<void()> body) {
    const Counted running(callbacksRunning);
    struct Unlocked {
        Unlocked() { machine::lock().unlock(); }
        ~Unlocked() { machine::lock().lock(); }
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
        if (stream->context->device == deviceId && !stream->isTrack) finishStream(call, *stream, milliseconds);
    }
}

void deliver(const Failure& failure, int32_t milliseconds, aclError timeoutCode) {
    if (failure.code == ACL_SUCCESS) return;
    printNewFindings();
    // On a device, the host's own time limit would end long before the kernel's.
    const bool hung = failure.code == ACL_ERROR_RT_VECTOR_CORE_TIMEOUT || failure.code == ACL_ERROR_RT_AICORE_TIMEOUT;
    throw Failure{hung && milliseconds > 0 ? timeoutCode : failure.code, failure.message};
}

}  // namespace ascsim::runtime
