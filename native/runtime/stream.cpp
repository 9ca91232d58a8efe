#include "runtime/stream.h"

#include <algorithm>
#include <utility>

#include "device/tasks.h"
#include "runtime/callback.h"
#include "runtime/in_flight.h"
#include "runtime/model.h"

namespace ascsim::runtime {
namespace {

struct Timelines {
    device::TaskOrder host{0, {0}};
    // A destroyed stream's timeline carries on in a later stream, which starts after it. So clocks stay short.
    std::vector<uint32_t> spare;
    uint32_t count = 1;
    std::vector<std::shared_ptr<Stream>> busy;
};

Timelines& timelines() {
    static auto& instance = *new Timelines;
    return instance;
}

thread_local uint32_t lastTask = 0;

void listAsBusy(Stream& stream) {
    if (stream.listedAsBusy) return;
    // A lane may have been destroyed with its context.
    const auto live = lookUp<Stream>(stream.handle);
    if (live == nullptr) return discardTasks(stream);
    stream.listedAsBusy = true;
    timelines().busy.push_back(live);
}

bool hasWaitedTooLong(Stream& stream) {
    const Task& task = stream.front();
    if (task.waitsOutside || task.waitSeconds != 0) watchOutsideWaits();
    if (task.waitSeconds == 0) return false;
    const auto now = std::chrono::steady_clock::now();
    if (!stream.blockedSince) stream.blockedSince = now;
    return now - *stream.blockedSince >= std::chrono::seconds(task.waitSeconds);
}

void perform(Stream& stream, const Task& task, bool timedOut) {
    merge(stream.order.known, task.hostClock);
    ++stream.order.known[stream.order.timeline];
    stream.blockedSince.reset();
    stream.running = &task;
    try {
        if (timedOut) {
            throw Failure{ACL_ERROR_RT_WAIT_TIMEOUT,
                          format("EE1002: %s timed out after %u s.", task.call.api, task.waitSeconds)};
        }
        task.run(stream);
    } catch (const Failure& failure) {
        stream.fail(failure);
    }
    stream.running = nullptr;
}

bool runNextTask(Stream& stream) {
    if (!stream.hasTasks() || stream.interrupted()) return false;
    if (stream.context->stoppedBy.code != ACL_SUCCESS) {
        discardTasks(stream);
        return true;
    }
    const bool blocked = stream.front().ready && !stream.front().ready(stream);
    if (blocked && !hasWaitedTooLong(stream)) return false;
    if (stream.isLane) {
        perform(stream, stream.script[stream.next++], blocked);
    } else {
        const Task task = std::move(stream.queue.front());
        stream.queue.pop_front();
        perform(stream, task, blocked);
    }
    return true;
}

}  // namespace

void merge(Clock& into, const Clock& from) {
    if (into.size() < from.size()) into.resize(from.size());
    for (size_t i = 0; i < from.size(); ++i) into[i] = std::max(into[i], from[i]);
}

void Stream::fail(const Failure& failure) {
    held = failure;
    if (stopsOnFailure) context->stoppedBy = failure;
}

std::shared_ptr<Stream> createStream(const std::shared_ptr<Context>& context, bool isLane) {
    const auto stream = create<Stream>();
    stream->context = context;
    stream->isLane = isLane;
    stream->saturates = deviceState(context->device).saturates;
    std::vector<uint32_t>& spare = timelines().spare;
    if (spare.empty()) spare.push_back(timelines().count++);
    stream->order.timeline = spare.back();
    spare.pop_back();
    stream->order.known = hostClock();
    stream->order.known.resize(timelines().count);
    if (!isLane) tellStreamState(stream->handle, ACL_RT_STREAM_STATE_CREATE_POST);
    return stream;
}

void destroyStream(Stream& stream) {
    if (lookUp<Stream>(stream.handle) == nullptr) return;
    if (!stream.isLane) tellStreamState(stream.handle, ACL_RT_STREAM_STATE_DESTROY_PRE);
    if (isCaptured(stream)) abandonCapture(stream);
    discardTasks(stream);
    hostLearns(stream.order.known);
    dismissWorker(stream);
    stream.model = nullptr;
    timelines().spare.push_back(stream.order.timeline);
    destroy(stream);
}

std::vector<std::shared_ptr<Stream>> allStreams() {
    std::vector<std::shared_ptr<Stream>> streams;
    for (const auto& [handle, stream] : handles<Stream>()) streams.push_back(stream);
    return streams;
}

std::shared_ptr<Stream> streamOf(Call call, aclrtStream handle) {
    const auto context = currentContext(call);
    const auto stream = lookUp<Stream>(handle != nullptr ? handle : context->defaultStream);
    if (stream == nullptr) refuse(call, ACL_ERROR_RT_STREAM_CONTEXT, "the stream is destroyed, or was never created");
    if (stream->context != context) refuse(call, ACL_ERROR_RT_STREAM_CONTEXT, "the stream belongs to another context");
    return stream;
}

void submit(Stream& stream, Task task) {
    if (stream.context->stoppedBy.code != ACL_SUCCESS) throw stream.context->stoppedBy;
    if (task.computes && stream.saturates) {
        device::unsupported(task.call, "a kernel or operator in ACL_RT_OVERFLOW_MODE_SATURATION");
    }
    task.id = lastTask = stream.tasksGiven++;
    task.thread = threadId();
    if (keepForModel(stream, task)) return;
    task.hostClock = hostClock();
    stream.queue.push_back(std::move(task));
    listAsBusy(stream);
    runReadyTasks();
}

void activate(Stream& lane, size_t position) {
    lane.next = position;
    listAsBusy(lane);
}

void discardTasks(Stream& stream) {
    stream.queue.clear();
    stream.next = stream.script.size();
    stream.blockedSince.reset();
    if (const auto child = std::exchange(stream.child, nullptr)) stopModel(*child, stream);
    wakeWaiters();
}

bool runReadyTasks() {
    auto& busy = timelines().busy;
    bool ranAny = false;
    for (bool progressed = !busy.empty(); progressed; ranAny |= progressed) {
        progressed = false;
        // A task may add to the list.
        for (size_t i = 0; i < busy.size(); ++i) {
            for (Stream& stream = *busy[i]; runNextTask(stream);) progressed = true;
        }
    }
    const auto leaves = [](const auto& stream) { return !(stream->listedAsBusy = !stream->idle()); };
    busy.erase(std::remove_if(busy.begin(), busy.end(), leaves), busy.end());
    if (ranAny) wakeWaiters();
    return ranAny;
}

const std::vector<std::shared_ptr<Stream>>& busyStreams() { return timelines().busy; }

uint32_t lastTaskOfThisThread() { return lastTask; }

const device::TaskOrder& nextHostTask() {
    ++timelines().host.known[0];
    return timelines().host;
}

const Clock& hostClock() { return timelines().host.known; }

void hostLearns(const Clock& clock) {
    merge(timelines().host.known, clock);
    settlePinnedCopies();
    // Every task that is yet to be queued starts after what the host knows.
    if (timelines().busy.empty()) device::forgetTasksBefore(hostClock());
}

Clock everythingSoFar() {
    Clock all = hostClock();
    for (const auto& [handle, stream] : handles<Stream>()) merge(all, stream->order.known);
    return all;
}

}  // namespace ascsim::runtime
