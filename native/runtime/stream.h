// Streams: queues whose tasks run as soon as their waits are met, and the clocks that order those tasks and the host's.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "runtime/context.h"

namespace ascsim::runtime {

// For each timeline, the last task that is known to have ended.
using Clock = std::vector<uint64_t>;

void merge(Clock& into, const Clock& from);

struct Stream;

struct Task {
    Call call;
    std::function<void(Stream&)> run;
    std::function<bool()> ready = nullptr;  // Null if it waits for nothing but the tasks before it.
    Clock hostClock = {};                   // What the host knew when it queued the task.
};

struct Stream {
    void* handle = nullptr;
    std::shared_ptr<Context> context;
    device::TaskOrder order;  // Of the task that is running, or ran last.
    std::deque<Task> queue;
    Failure held{};  // For the next synchronisation.
    bool stopsOnFailure = false;
    bool failureModeSet = false;

    void fail(const Failure& failure);
};

std::shared_ptr<Stream> createStream(const std::shared_ptr<Context>& context);
void destroyStream(Stream& stream);
std::vector<std::shared_ptr<Stream>> allStreams();

// The stream of the current context that the handle names. Null names the default stream.
std::shared_ptr<Stream> streamOf(Call call, aclrtStream handle);

void submit(Stream& stream, Task task);

// The place of a task that the host performs itself, now.
const device::TaskOrder& nextHostTask();
const Clock& hostClock();
void hostLearns(const Clock& clock);

constexpr int32_t noTimeLimit = -1;

// Blocks the host until `done`. Fails the call with `timeoutCode` if the time is up, or if nothing can make it so.
void waitUntil(Call call, device::FunctionRef<bool()> done, int32_t milliseconds, aclError timeoutCode);

// Waits for the stream's tasks. Their failure stays held.
void finishStream(Call call, Stream& stream, int32_t milliseconds = noTimeLimit);
void finishDevice(Call call, int32_t milliseconds = noTimeLimit);

// Fails the call with a task's failure, if it is one.
void deliver(const Failure& failure, int32_t milliseconds, aclError timeoutCode);

}  // namespace ascsim::runtime
