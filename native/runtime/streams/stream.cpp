#include "runtime/streams/stream.h"

#include <algorithm>
#include <utility>

#include "machine/launch.h"
#include "machine/machine.h"
#include "runtime/models/model.h"
#include "runtime/streams/callback.h"
#include "runtime/transfer/in_flight.h"

namespace ascsim::runtime {
namespace {

struct Timelines {
    machine::TaskOrder host{0, {0}};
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
    // A track may have been destroyed with its context.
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

// Whether it has ended, or done something new.
bool resume(Stream& stream, machine::Patience patience) {
    machine::Launch& launch = stream.suspended->launch;
    const uint64_t changes = launch.machine.tasks.changes;
    if (!launch.run(patience)) return launch.machine.tasks.changes != changes;
    const auto finish = std::move(stream.suspended->finish);
    stream.suspended.reset();
    try {
        finish(stream);
    } catch (const Failure& failure) {
        stream.fail(failure);
    }
    return true;
}

bool runNextTask(Stream& stream) {
    if (stream.suspended) return stream.suspended->launch.hasNews() && resume(stream, machine::Patience::Brief);
    if (!stream.hasTasks() || stream.interrupted()) return false;
    if (stream.context->stoppedBy.code != ACL_SUCCESS) {
        discardTasks(stream);
        return true;
    }
    const bool blocked = stream.front().ready && !stream.front().ready(stream);
    if (blocked && !hasWaitedTooLong(stream)) return false;
    if (stream.isTrack) {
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

std::shared_ptr<Stream> createStream(const std::shared_ptr<Context>& context, bool isTrack) {
    const auto stream = create<Stream>();
    stream->context = context;
    stream->isTrack = isTrack;
    stream->saturates = deviceState(context->device).saturates;
    std::vector<uint32_t>& spare = timelines().spare;
    if (spare.empty()) spare.push_back(timelines().count++);
    stream->order.timeline = spare.back();
    spare.pop_back();
    stream->order.known = hostClock();
    stream->order.known.resize(timelines().count);
    if (!isTrack) tellStreamState(stream->handle, ACL_RT_STREAM_STATE_CREATE_POST);
    return stream;
}

void destroyStream(Stream& stream) {
    if (lookUp<Stream>(stream.handle) == nullptr) return;
    if (!stream.isTrack) tellStreamState(stream.handle, ACL_RT_STREAM_STATE_DESTROY_PRE);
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
        machine::unsupported(task.call, "a kernel or operator in ACL_RT_OVERFLOW_MODE_SATURATION");
    }
    task.id = lastTask = stream.tasksGiven++;
    task.thread = threadId();
    if (keepForModel(stream, task)) return;
    task.hostClock = hostClock();
    stream.queue.push_back(std::move(task));
    listAsBusy(stream);
    runReadyTasks();
}

void activate(Stream& track, size_t position) {
    track.next = position;
    listAsBusy(track);
}

void discardTasks(Stream& stream) {
    // A kernel that has started cannot be taken back.
    if (stream.suspended) resume(stream, machine::Patience::Endless);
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

bool pressSuspendedLaunch(bool isFinal) {
    for (const auto& stream : std::vector(timelines().busy)) {
        if (!stream->suspended || (stream->suspended->launch.isProvedStuck && !isFinal)) continue;
        resume(*stream, isFinal ? machine::Patience::Endless : machine::Patience::UntilProved);
        runReadyTasks();
        wakeWaiters();
        return true;
    }
    return false;
}

const std::vector<std::shared_ptr<Stream>>& busyStreams() { return timelines().busy; }

uint32_t lastTaskOfThisThread() { return lastTask; }

const machine::TaskOrder& nextHostTask() {
    ++timelines().host.known[0];
    return timelines().host;
}

const Clock& hostClock() { return timelines().host.known; }

void hostLearns(const Clock& clock) {
    merge(timelines().host.known, clock);
    settlePinnedCopies();
    // Every task that is yet to be queued starts after what the host knows.
    if (timelines().busy.empty()) machine::thisMachine().tasks.forgetBefore(hostClock());
}

Clock everythingSoFar() {
    Clock all = hostClock();
    for (const auto& [handle, stream] : handles<Stream>()) merge(all, stream->order.known);
    return all;
}

}  // namespace ascsim::runtime
