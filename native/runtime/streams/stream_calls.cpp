// The calls that make, query, wait for and destroy streams.
#include <cstring>
#include <utility>

#include "runtime/models/model.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

constexpr size_t maxStreams = 1984;
constexpr uint32_t lowestPriority = 7;

std::shared_ptr<Stream> runningStreamOf(Call call, aclrtStream handle) {
    const auto stream = streamOf(call, handle);
    if (isCaptured(*stream)) refuse(call, ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured");
    return stream;
}

void synchronizeStream(Call call, aclrtStream handle, int32_t milliseconds) {
    const auto stream = runningStreamOf(call, handle);
    finishStream(call, *stream, milliseconds);
    const Failure held = std::exchange(stream->held, {});
    deliver(held.code != ACL_SUCCESS ? held : stream->context->stoppedBy, milliseconds,
            ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

void synchronizeDevice(Call call, int32_t milliseconds) {
    const auto context = currentContext(call);
    for (const auto& stream : allStreams()) {
        if (stream->context == context) runningStreamOf(call, stream->handle);
    }
    finishDevice(call, milliseconds);
    Failure first = context->stoppedBy;
    for (const auto& stream : allStreams()) {
        if (stream->context->device != context->device) continue;
        const Failure held = std::exchange(stream->held, {});
        if (first.code == ACL_SUCCESS) first = held;
    }
    deliver(first, milliseconds, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

void createUserStream(Call call, aclrtStream* handle, uint32_t priority, uint64_t flags) {
    aclrtStream& result = output(call, handle, "stream");
    const auto context = currentContext(call);
    if (flags >= 2 * ACL_STREAM_DEVICE_USE_ONLY) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%#lx is not a set of stream flags", flags));
    }
    if ((flags & ACL_STREAM_CPU_SCHEDULE) != 0) machine::unsupported(call, "a stream with ACL_STREAM_CPU_SCHEDULE");
    if (handles<Stream>().size() >= maxStreams) {
        refuse(call, ACL_ERROR_RT_NO_STREAM_RESOURCE, format("all %zu streams are in use", maxStreams));
    }
    const auto stream = createStream(context);
    stream->priority = std::min(priority, lowestPriority);
    stream->flags = static_cast<uint32_t>(flags);
    owedHandles[stream->handle] = {call, Stream::kind};
    result = stream->handle;
}

std::shared_ptr<Stream> createdStreamOf(Call call, aclrtStream handle) {
    if (handle == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the stream is null");
    const auto stream = runningStreamOf(call, handle);
    if (handle == stream->context->defaultStream) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the default stream belongs to its context");
    }
    if (stream->model != nullptr) refuse(call, ACL_ERROR_RT_STREAM_MODEL, "the stream is bound to a model");
    return stream;
}

void setFailureMode(Call call, Stream& stream, uint64_t mode) {
    if (mode > ACL_STOP_ON_FAILURE) refuse(call, ACL_ERROR_INVALID_PARAM, format("%lu is not a failure mode", mode));
    const bool stops = mode == ACL_STOP_ON_FAILURE;
    if (stream.failureModeSet && stream.stopsOnFailure != stops) {
        refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream's failure mode can be set only once");
    }
    stream.failureModeSet = true;
    stream.stopsOnFailure = stops;
}

bool switchOf(Call call, uint32_t value) {
    if (value > 1) refuse(call, ACL_ERROR_INVALID_PARAM, format("a switch is 0 or 1, not %u", value));
    return value == 1;
}

void setOverflowSwitch(Call call, Stream& stream, uint32_t value) {
    if (switchOf(call, value) && !stream.saturates) {
        refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "overflow is detected only in ACL_RT_OVERFLOW_MODE_SATURATION");
    }
    stream.detectsOverflow = value == 1;
}

[[noreturn]] void refuseAttribute(Call call, int attribute) {
    refuse(call, ACL_ERROR_INVALID_PARAM, format("%d is not an attribute of a stream", attribute));
}

void abortTasks(Stream& stream, aclError code) {
    if (stream.hasTasks()) stream.held = {code, "EE1003: the stream's tasks were aborted."};
    discardTasks(stream);
    hostLearns(stream.order.known);
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
    return ACL_CALL([&](Call call) { createUserStream(call, stream, 0, 0); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag) {
    return ACL_CALL([&](Call call) { createUserStream(call, stream, priority, flag); });
}

aclrtStreamConfigHandle* aclrtCreateStreamConfigHandle() { return new aclrtStreamConfigHandle{}; }

aclError aclrtDestroyStreamConfigHandle(aclrtStreamConfigHandle* handle) {
    return ACL_CALL([&](Call call) { delete &output(call, handle, "handle"); });
}

aclError aclrtSetStreamConfigOpt(aclrtStreamConfigHandle* handle, aclrtStreamConfigAttr attr, const void* attrValue,
                                 size_t valueSize) {
    return ACL_CALL([&](Call call) {
        checkOnSmallChip(call);
        aclrtStreamConfigHandle& config = output(call, handle, "handle");
        const auto set = [&](auto& field) {
            if (attrValue == nullptr || valueSize == 0 || valueSize > sizeof field) {
                refuse(call, ACL_ERROR_INVALID_PARAM, format("the attribute takes up to %zu bytes", sizeof field));
            }
            field = {};
            std::memcpy(&field, attrValue, valueSize);
        };
        if (attr == ACL_RT_STREAM_WORK_ADDR_PTR) return set(config.workptr);
        if (attr == ACL_RT_STREAM_WORK_SIZE) return set(config.workSize);
        if (attr == ACL_RT_STREAM_FLAG) return set(config.flag);
        if (attr == ACL_RT_STREAM_PRIORITY) return set(config.priority);
        refuseAttribute(call, attr);
    });
}

aclError aclrtCreateStreamV2(aclrtStream* stream, const aclrtStreamConfigHandle* handle) {
    return ACL_CALL([&](Call call) {
        checkOnSmallChip(call);
        const aclrtStreamConfigHandle& config = output(call, handle, "handle");
        createUserStream(call, stream, config.priority, config.flag);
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
        const auto queried = runningStreamOf(call, stream);
        output(call, status, "status") = queried->idle() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
        if (queried->idle()) hostLearns(queried->order.known);
    });
}

aclError aclrtStreamAbort(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto aborted = runningStreamOf(call, stream);
        if (aborted->model != nullptr) refuse(call, ACL_ERROR_RT_STREAM_MODEL, "the stream is bound to a model");
        abortTasks(*aborted, ACL_ERROR_RT_STREAM_ABORT);
    });
}

aclError aclrtStreamStop(aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto stopped = createdStreamOf(call, stream);
        if (stopped->hasTasks()) machine::unsupported(call, "aclrtStreamStop on a stream that is waiting");
        hostLearns(stopped->order.known);
    });
}

aclError aclrtDeviceTaskAbort(int32_t deviceId, uint32_t) {
    return ACL_CALL([&](Call call) {
        requireDevice(call, deviceId);
        for (const auto& stream : allStreams()) {
            if (stream->context->device != deviceId || stream->isTrack) continue;
            abortTasks(*stream, ACL_ERROR_RT_DEVICE_TASK_ABORT);
        }
    });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
    return ACL_CALL([&](Call call) {
        output(call, streamId, "streamId") = static_cast<int32_t>(streamOf(call, stream)->order.timeline);
    });
}

aclError aclrtStreamGetFlags(aclrtStream stream, uint32_t* flags) {
    return ACL_CALL([&](Call call) { output(call, flags, "flags") = streamOf(call, stream)->flags; });
}

aclError aclrtStreamGetPriority(aclrtStream stream, uint32_t* priority) {
    return ACL_CALL([&](Call call) { output(call, priority, "priority") = streamOf(call, stream)->priority; });
}

aclError aclrtDeviceGetStreamPriorityRange(int32_t* leastPriority, int32_t* greatestPriority) {
    return ACL_CALL([&](Call) {
        if (leastPriority != nullptr) *leastPriority = lowestPriority;
        if (greatestPriority != nullptr) *greatestPriority = 0;
    });
}

aclError aclrtGetStreamAvailableNum(uint32_t* streamCount) {
    return ACL_CALL([&](Call call) {
        currentContext(call);
        output(call, streamCount, "streamCount") = maxStreams - std::min(maxStreams, handles<Stream>().size());
    });
}

aclError aclrtGetThreadLastTaskId(uint32_t* taskId) {
    return ACL_CALL([&](Call call) { output(call, taskId, "taskId") = lastTaskOfThisThread(); });
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    return ACL_CALL([&](Call call) { setFailureMode(call, *streamOf(call, stream), mode); });
}

aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t flag) {
    return ACL_CALL([&](Call call) { setOverflowSwitch(call, *streamOf(call, stream), flag); });
}

aclError aclrtGetStreamOverflowSwitch(aclrtStream stream, uint32_t* flag) {
    return ACL_CALL([&](Call call) { output(call, flag, "flag") = streamOf(call, stream)->detectsOverflow; });
}

aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType, aclrtStreamAttrValue* value) {
    return ACL_CALL([&](Call call) {
        Stream& changed = *streamOf(call, stream);
        const aclrtStreamAttrValue& given = output(call, value, "value");
        switch (stmAttrType) {
            case ACL_STREAM_ATTR_FAILURE_MODE:
                return setFailureMode(call, changed, given.failureMode);
            case ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK:
                return setOverflowSwitch(call, changed, given.overflowSwitch);
            case ACL_STREAM_ATTR_USER_CUSTOM_TAG:
                changed.tag = given.userCustomTag;
                return;
            case ACL_STREAM_ATTR_CACHE_OP_INFO:
                changed.cachesOpInfo = switchOf(call, given.cacheOpInfoSwitch);
                return;
            case ACL_STREAM_ATTR_PRIORITY:
                changed.priority = std::min(given.streamPriority, lowestPriority);
                return;
        }
        refuseAttribute(call, stmAttrType);
    });
}

aclError aclrtGetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType, aclrtStreamAttrValue* value) {
    return ACL_CALL([&](Call call) {
        const Stream& queried = *streamOf(call, stream);
        const uint32_t values[] = {queried.stopsOnFailure, queried.detectsOverflow, queried.tag, queried.cachesOpInfo,
                                   queried.priority};
        const size_t index = static_cast<size_t>(stmAttrType) - ACL_STREAM_ATTR_FAILURE_MODE;
        if (index >= std::size(values)) refuseAttribute(call, stmAttrType);
        // The other members of the union are the low half of this one.
        output(call, value, "value").failureMode = values[index];
    });
}
