#include "runtime/stream.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/pinned_memory.h"

namespace ascsim::runtime {
namespace {

constexpr size_t maxStreams = 1984;
// A thread that has just been started has not called ACL yet.
constexpr int32_t graceMilliseconds = 500;

struct Timelines {
    device::TaskOrder host{0, {0}};
    // A destroyed stream's timeline carries on in a later stream, which starts after it. So clocks stay short.
    std::vector<uint32_t> spare;
    uint32_t count = 1;
};

Timelines& timelines() {
    static auto& instance = *new Timelines;
    return instance;
}

bool runNextTask(Stream& stream) {
    if (stream.queue.empty() || (stream.queue.front().ready && !stream.queue.front().ready())) return false;
    const Task task = std::move(stream.queue.front());
    stream.queue.pop_front();
    merge(stream.order.known, task.hostClock);
    ++stream.order.known[stream.order.timeline];
    if (stream.context->stoppedBy.code == ACL_SUCCESS) task.run(stream);
    return true;
}

void runReadyTasks() {
    for (bool progressed = true; progressed;) {
        progressed = false;
        for (const auto& [handle, stream] : handles<Stream>()) {
            while (runNextTask(*stream)) progressed = true;
        }
    }
}

[[noreturn]] void reportDeadlock(Call call, aclError code) {
    device::Finding finding(call, "deadlock/stream", device::Outcome::Hang);
    for (const auto& stream : allStreams()) {
        if (!stream->queue.empty()) finding.related("waits", stream->queue.front().call);
    }
    refuse(finding, code, "a stream waits for a signal that nothing will give");
}

void synchronizeStream(Call call, aclrtStream handle, int32_t milliseconds) {
    const auto stream = streamOf(call, handle);
    finishStream(call, *stream, milliseconds);
    const Failure held = std::exchange(stream->held, {});
    deliver(held.code != ACL_SUCCESS ? held : stream->context->stoppedBy, milliseconds,
            ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

void synchronizeDevice(Call call, int32_t milliseconds) {
    const auto context = currentContext(call);
    finishDevice(call, milliseconds);
    Failure first = context->stoppedBy;
    for (const auto& stream : allStreams()) {
        if (stream->context->device != context->device) continue;
        const Failure held = std::exchange(stream->held, {});
        if (first.code == ACL_SUCCESS) first = held;
    }
    deliver(first, milliseconds, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

void createUserStream(Call call, aclrtStream* stream) {
    aclrtStream& result = output(call, stream, "stream");
    const auto context = currentContext(call);
    if (handles<Stream>().size() >= maxStreams) {
        refuse(call, ACL_ERROR_RT_NO_STREAM_RESOURCE, format("all %zu streams are in use", maxStreams));
    }
    result = createStream(context)->handle;
}

std::shared_ptr<Stream> createdStreamOf(Call call, aclrtStream handle) {
    if (handle == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the stream is null");
    const auto stream = streamOf(call, handle);
    if (handle == stream->context->defaultStream) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the default stream belongs to its context");
    }
    return stream;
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

std::shared_ptr<Stream> createStream(const std::shared_ptr<Context>& context) {
    const auto stream = create<Stream>();
    stream->context = context;
    std::vector<uint32_t>& spare = timelines().spare;
    if (spare.empty()) spare.push_back(timelines().count++);
    stream->order.timeline = spare.back();
    spare.pop_back();
    stream->order.known.resize(stream->order.timeline + 1);
    return stream;
}

void destroyStream(Stream& stream) {
    hostLearns(stream.order.known);
    stream.queue.clear();
    timelines().spare.push_back(stream.order.timeline);
    handles<Stream>().erase(stream.handle);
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
    task.hostClock = hostClock();
    stream.queue.push_back(std::move(task));
    runReadyTasks();
}

const device::TaskOrder& nextHostTask() {
    ++timelines().host.known[0];
    return timelines().host;
}

const Clock& hostClock() { return timelines().host.known; }

void hostLearns(const Clock& clock) {
    merge(timelines().host.known, clock);
    settlePinnedCopies();
}

void waitUntil(Call call, device::FunctionRef<bool()> done, int32_t milliseconds, aclError timeoutCode) {
    for (int32_t waited = 0, alone = 0; !done(); ++waited) {
        if (milliseconds >= 0 && waited >= milliseconds) {
            throw Failure{timeoutCode, format("EE1002: the wait timed out after %d ms.", milliseconds)};
        }
        alone = otherThreadsExist() ? 0 : alone + 1;
        if (alone > graceMilliseconds) reportDeadlock(call, timeoutCode);
        device::lock().unlock();
        usleep(1000);
        device::lock().lock();
    }
}

void finishStream(Call call, Stream& stream, int32_t milliseconds) {
    waitUntil(call, [&] { return stream.queue.empty(); }, milliseconds, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    hostLearns(stream.order.known);
}

void finishDevice(Call call, int32_t milliseconds) {
    const int32_t deviceId = currentContext(call)->device;
    for (const auto& stream : allStreams()) {
        if (stream->context->device == deviceId) finishStream(call, *stream, milliseconds);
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

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtCreateStream(aclrtStream* stream) {
    return ACL_CALL([&](Call call) { createUserStream(call, stream); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t flag) {
    return ACL_CALL([&](Call call) {
        if ((flag & ~(ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC | ACL_STREAM_HUGE)) != 0) {
            device::unsupported(call, "aclrtCreateStreamWithConfig for a persistent or device-scheduled stream");
        }
        createUserStream(call, stream);
    });
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto destroyed = createdStreamOf(call, stream);
        finishStream(call, *destroyed);
        destroyStream(*destroyed);
    });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    return ACL_CALL([&](Call call) { destroyStream(*createdStreamOf(call, stream)); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    return ACL_CALL([&](Call call) { synchronizeStream(call, stream, noTimeLimit); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    return ACL_CALL([&](Call call) { synchronizeStream(call, stream, timeout); });
}

aclError aclrtSynchronizeDevice() {
    return ACL_CALL([&](Call call) { synchronizeDevice(call, noTimeLimit); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
    return ACL_CALL([&](Call call) { synchronizeDevice(call, timeout); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    return ACL_CALL([&](Call call) {
        const auto queried = streamOf(call, stream);
        const bool idle = queried->queue.empty();
        output(call, status, "status") = idle ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
        if (idle) hostLearns(queried->order.known);
    });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
    return ACL_CALL([&](Call call) {
        output(call, streamId, "streamId") = static_cast<int32_t>(streamOf(call, stream)->order.timeline);
    });
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    return ACL_CALL([&](Call call) {
        const auto changed = streamOf(call, stream);
        if (mode > ACL_STOP_ON_FAILURE)
            refuse(call, ACL_ERROR_INVALID_PARAM, format("%lu is not a failure mode", mode));
        const bool stops = mode == ACL_STOP_ON_FAILURE;
        if (changed->failureModeSet && changed->stopsOnFailure != stops) {
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream's failure mode can be set only once");
        }
        changed->failureModeSet = true;
        changed->stopsOnFailure = stops;
    });
}
