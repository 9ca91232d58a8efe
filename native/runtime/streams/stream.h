// Streams: queues whose tasks run as soon as their waits are met, and the clocks that order those tasks and the host's.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/context.h"

namespace ascsim::machine {
class Launch;
}

namespace ascsim::runtime {

// For each timeline, the last task that is known to have ended.
using Clock = std::vector<uint64_t>;

void merge(Clock& into, const Clock& from);

struct Model;
struct Stream;
struct Mailbox;
struct TaskGroup;

// A model runs its tasks many times, so running one must not use it up.
struct Task {
    Call call;
    std::function<void(Stream&)> run;              // A Failure that it throws is the stream's.
    std::function<bool(Stream&)> ready = nullptr;  // Null if it waits for nothing but the tasks before it.
    bool computes = true;
    bool waitsOutside = false;  // For something that no call of this process need cause.
    uint32_t waitSeconds = 0;   // How long it may wait; 0 is for ever.

    // Set when it is queued.
    Clock hostClock = {};
    uint32_t id = 0;
    uint32_t thread = 0;
};

// The rest of a task whose kernel waits for another stream or for the host.
struct SuspendedTask {
    machine::Launch& launch;
    std::function<void(Stream&)> finish;  // Once the launch has ended.
};

// A task that runs on no core.
inline Task controlTask(Call call, std::function<void(Stream&)> run, std::function<bool(Stream&)> ready = nullptr) {
    return {call, std::move(run), std::move(ready), false};
}

struct Stream : Handle {
    static constexpr HandleKind kind{"stream", "aclrtDestroyStream"};

    std::shared_ptr<Context> context;
    machine::TaskOrder order;       // Of the task that is running, or ran last.
    const Task* running = nullptr;  // While one is.
    std::optional<SuspendedTask> suspended;
    std::deque<Task> queue;
    uint32_t tasksGiven = 0;
    bool listedAsBusy = false;
    std::optional<std::chrono::steady_clock::time_point> blockedSince;
    Failure held{};  // For the next synchronisation.

    uint32_t flags = 0, priority = 0, tag = 0, cachesOpInfo = 0;
    bool stopsOnFailure = false, failureModeSet = false;
    bool saturates = false, detectsOverflow = false;
    CoreLimits limits;

    // A track is a stream that a model owns. In place of a queue it has a script, in which it can jump.
    bool isTrack = false;
    std::vector<Task> script;
    size_t next = 0;

    // While this stream is captured or bound, its tasks go to a track of that model.
    std::shared_ptr<Model> model;
    std::shared_ptr<Stream> track;
    std::shared_ptr<TaskGroup> openGroup, updatedGroup;

    std::shared_ptr<Model> child;              // The model that it is waiting for.
    std::shared_ptr<Mailbox> subscriber;       // Of aclrtSubscribeReport.
    std::shared_ptr<Mailbox> worker;           // Of aclrtLaunchHostFunc.
    std::shared_ptr<const bool> callbackDone;  // Of the callback that it is waiting for.
    std::shared_ptr<const bool> interruption;  // Of the exception callback that holds it up.

    bool hasTasks() const { return !queue.empty() || next < script.size(); }
    bool interrupted() const { return interruption != nullptr && !*interruption; }
    bool idle() const { return !hasTasks() && !interrupted() && !suspended; }
    const Task& front() const { return isTrack ? script[next] : queue.front(); }
    void fail(const Failure& failure);
};

std::shared_ptr<Stream> createStream(const std::shared_ptr<Context>& context, bool isTrack = false);
void destroyStream(Stream& stream);
std::vector<std::shared_ptr<Stream>> allStreams();

// The stream of the current context that the handle names. Null names the default stream.
std::shared_ptr<Stream> streamOf(Call call, aclrtStream handle);

void submit(Stream& stream, Task task);
// Has a track go on from that place in its script.
void activate(Stream& track, size_t position);
// Drops the tasks that have not run.
void discardTasks(Stream& stream);
// Whether any has run.
bool runReadyTasks();
// For a host that has nothing to do but wait: runs a suspended launch until it ends, does something new, or is proved
// stuck. With `isFinal`, one that is stuck ends as a deadlock. False if there is none to run.
bool pressSuspendedLaunch(bool isFinal);
// The streams that have tasks left.
const std::vector<std::shared_ptr<Stream>>& busyStreams();

uint32_t lastTaskOfThisThread();

// The place of a task that the host performs itself, now.
const machine::TaskOrder& nextHostTask();
const Clock& hostClock();
void hostLearns(const Clock& clock);
// All that has run so far: what a wait is given when its cause is not known.
Clock everythingSoFar();

}  // namespace ascsim::runtime

#include "runtime/streams/waiting.h"
