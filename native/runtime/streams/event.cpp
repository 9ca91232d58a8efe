// Events: how a stream or the host waits for a place in another stream.
#include <cstring>

#include "machine/constraint.h"
#include "runtime/memory/shared_file.h"
#include "runtime/models/model.h"
#include "timing/profiler.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

constexpr size_t maxEvents = 65536;

// One aclrtRecordEvent. A wait keeps the one that it saw, whatever is recorded later.
struct Recording {
    bool reachedHere = false;
    Clock clock;
    Failure failure{};
    std::chrono::steady_clock::time_point time;
    std::shared_ptr<Stream> stream;  // That is to reach it. Null if that is in another process.

    std::shared_ptr<SharedFile> shared;
    uint64_t ticket = 0;

    bool captured = false;
    std::weak_ptr<Model> capture;
    Clock planned;

    bool reached() const { return stream == nullptr && shared ? shared->header->completed >= ticket : reachedHere; }
    const Clock& knowledge() const { return stream == nullptr && shared ? publishedClock() : clock; }

    void reach(Stream& on) {
        reachedHere = true;
        clock = on.order.known;
        failure = on.held;
        time = timing::isProfiling() ? decltype(time)(timing::deviceTime()) : std::chrono::steady_clock::now();
        if (shared == nullptr) return;
        merge(publishedClock(), clock);
        std::atomic<uint64_t>& completed = shared->header->completed;
        for (uint64_t seen = completed; seen < ticket && !completed.compare_exchange_weak(seen, ticket);) {
        }
    }
};

struct Event : Handle {
    static constexpr HandleKind kind{"event", "aclrtDestroyEvent"};

    uint32_t id = 0;
    uint32_t flags = 0;
    bool resettable = false;
    bool hasFlags = true;
    std::optional<uint32_t> externalTo;  // The last model that had an external record or wait of it.
    std::optional<bool> wasExternal[2];  // Of its last wait, and of its last record.
    std::shared_ptr<Recording> latest;
    std::shared_ptr<SharedFile> shared;
    // A model's wait cannot name a recording that is yet to be made. It waits for this flag, which a reset clears.
    std::optional<Clock> flag;
    // Each wait that has not ended holds a copy.
    std::shared_ptr<char> waits = std::make_shared<char>();
};

uint32_t defaultWaitSeconds = 0;

enum class EventUse : uint8_t { Wait, Record, Reset, Query, Inspect };

void checkUse(Call call, Event& event, EventUse use, const Model* externalTo = nullptr) {
    const bool isExternal = externalTo != nullptr;
    const bool changesFlag =
        use <= EventUse::Record && std::exchange(event.wasExternal[use == EventUse::Record], isExternal) == !isExternal;
    machine::checkConstraints(
        call, constraints::EventUse{
                  .waits = use == EventUse::Wait,
                  .resets = use == EventUse::Reset,
                  .queries = use == EventUse::Query,
                  .hasFlags = event.hasFlags,
                  .isForSync = (event.flags & (ACL_EVENT_SYNC | ACL_EVENT_EXTERNAL | ACL_EVENT_IPC)) != 0,
                  .isExtended = !event.resettable,
                  .changesFlag = changesFlag,
                  .isInGraphTwice = isExternal && std::exchange(event.externalTo, externalTo->id) == externalTo->id,
                  .inspects = use == EventUse::Inspect,
                  .isShared = event.shared != nullptr});
}

std::shared_ptr<Event> createEvent(Call call, aclrtEvent* result, uint32_t flags, bool resettable) {
    static uint32_t made = 0;
    aclrtEvent& handle = output(call, result, "event");
    currentContext(call);
    const uint32_t exclusive = flags & (ACL_EVENT_EXTERNAL | ACL_EVENT_IPC);
    if (flags >= 2 * ACL_EVENT_IPC || (exclusive != 0 && flags != (resettable ? ACL_EVENT_EXTERNAL : ACL_EVENT_IPC))) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%#x is not a set of flags that this call takes", flags));
    }
    const auto event = create<Event>(call);
    event->id = made++;
    event->flags = flags;
    event->resettable = resettable;
    handle = event->handle;
    return event;
}

std::shared_ptr<Recording> latestOf(Event& event) {
    if (event.shared == nullptr) return event.latest;
    const uint64_t issued = event.shared->header->issued;
    if (issued != (event.latest == nullptr ? 0 : event.latest->ticket)) {
        event.latest = std::make_shared<Recording>();
        event.latest->shared = event.shared;
        event.latest->ticket = issued;
    }
    return event.latest;
}

std::shared_ptr<Recording> latestForHost(Call call, Event& event) {
    const auto recording = latestOf(event);
    if (recording != nullptr && recording->captured) {
        refuse(call, ACL_ERROR_RT_EVENT_CAPTURED, "the event was last recorded in a capture");
    }
    return recording;
}

std::shared_ptr<Recording> newRecording(Stream& stream) {
    const auto recording = std::make_shared<Recording>();
    recording->stream = lookUp<Stream>(stream.handle);
    return recording;
}

bool usesFlag(const Event& event, const Stream& stream) {
    return event.flags == ACL_EVENT_EXTERNAL || (stream.model != nullptr && !isCaptured(stream));
}

void record(Call call, const std::shared_ptr<Event>& event, Stream& stream) {
    checkUse(call, *event, EventUse::Record);
    const auto recording = newRecording(stream);
    if (event->shared != nullptr) {
        if (stream.model != nullptr) refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a model cannot hold an IPC event");
        recording->shared = event->shared;
        recording->ticket = ++event->shared->header->issued;
    }
    submit(stream, controlTask(call, [event, recording](Stream& on) {
               recording->reach(on);
               event->flag = on.order.known;
           }));
    if (isCaptured(stream) && !usesFlag(*event, stream)) {
        recording->captured = true;
        recording->capture = stream.model;
        recording->planned = plannedSoFar(stream);
        stream.model->atStart.push_back([recording](Stream&) { recording->reachedHere = false; });
    }
    event->latest = recording;
}

void wait(Call call, Stream& stream, const std::shared_ptr<Event>& event, uint32_t seconds) {
    checkUse(call, *event, EventUse::Wait);
    Task task;
    if (usesFlag(*event, stream)) {
        task = controlTask(
            call, [event](Stream& on) { merge(on.order.known, *event->flag); },
            [event, waits = event->waits](Stream&) { return event->flag.has_value(); });
    } else {
        const auto recording = latestOf(*event);
        if (recording == nullptr) return;
        if (recording->captured) {
            joinCapture(call, stream, recording->capture.lock(), recording->planned);
        } else if (isCaptured(stream)) {
            refuse(call, ACL_ERROR_RT_CAPTURE_DEPENDENCY, "the event was recorded outside the stream's capture");
        }
        task = controlTask(
            call, [recording](Stream& on) { merge(on.order.known, recording->knowledge()); },
            [recording, waits = event->waits](Stream&) { return recording->reached(); });
        task.waitsOutside = recording->stream == nullptr;
    }
    task.waitSeconds = seconds;
    submit(stream, std::move(task));
}

// A model's record or wait that stands for one made outside it, each time that the model is queued.
void addExternal(Call call, Stream& stream, const std::shared_ptr<Event>& event, bool records) {
    if (!isCaptured(stream)) refuse(call, ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the external flag is only for a capture");
    if (event->resettable || event->flags != ACL_EVENT_SYNC) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the event must be from aclrtCreateEventExWithFlag(ACL_EVENT_SYNC)");
    }
    checkUse(call, *event, records ? EventUse::Record : EventUse::Wait, stream.model.get());
    if (stream.model->isBranch) machine::unsupported(call, "an external event in a branch of a model");
    const auto due = std::make_shared<std::deque<std::shared_ptr<Recording>>>();
    stream.model->whenQueued.push_back([=](Stream& executing) {
        if (records) event->latest = newRecording(executing);
        due->push_back(event->latest);
    });
    const auto run = [=](Stream& on) {
        if (records) due->front()->reach(on);
        if (due->front() != nullptr) merge(on.order.known, due->front()->clock);
        due->pop_front();
    };
    submit(stream,
           controlTask(call, run, [=](Stream&) { return records || !due->front() || due->front()->reached(); }));
}

// An event that was never recorded has no task to wait for.
bool hostSeesComplete(Call call, Event& event) {
    const auto recording = latestForHost(call, event);
    if (recording == nullptr) return true;
    if (!recording->reached()) return false;
    hostLearns(recording->knowledge());
    return true;
}

void synchronizeEvent(Call call, aclrtEvent handle, int32_t milliseconds) {
    const auto recording = latestForHost(call, *objectOf<Event>(call, handle));
    if (recording == nullptr) return;
    const auto stream = recording->stream;
    const auto done = [&] {
        // Another process can end this wait at any time.
        if (stream == nullptr) noteProgress();
        return recording->reached() || (stream != nullptr && stream->idle());
    };
    waitUntil(call, done, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
    if (recording->reached()) {
        hostLearns(recording->knowledge());
        return deliver(recording->failure, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
    }
    hostLearns(stream->order.known);
    deliver(stream->context->stoppedBy, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
    throw Failure{ACL_ERROR_RT_STREAM_ABORT, "EE1003: the stream's tasks were dropped before it reached the event."};
}

std::chrono::steady_clock::time_point timeOf(Call call, aclrtEvent handle) {
    const auto event = objectOf<Event>(call, handle);
    if ((event->flags & ACL_EVENT_TIME_LINE) == 0) {
        refuse(call, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "the event was created without ACL_EVENT_TIME_LINE");
    }
    if (event->latest == nullptr || !event->latest->reached()) {
        refuse(call, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "no stream has reached the event");
    }
    const Clock &needed = event->latest->clock, &known = hostClock();
    for (size_t timeline = 1; timeline < needed.size(); ++timeline) {
        if (needed[timeline] <= (timeline < known.size() ? known[timeline] : 0)) continue;
        machine::Finding(call, "stream-race/event-time", machine::Outcome::WrongData).warning().report();
        break;
    }
    return event->latest->time;
}

bool isExternal(Call call, uint32_t flag) {
    if (flag > ACL_EVENT_RECORD_EXTERNAL) refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%#x is not a flag", flag));
    return flag == ACL_EVENT_RECORD_EXTERNAL;
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
    return ACL_CALL(
        [&](Call call) { createEvent(call, event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE, true)->hasFlags = false; });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    return ACL_CALL([&](Call call) { createEvent(call, event, flag, true); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    return ACL_CALL([&](Call call) {
        const auto shared = flag == ACL_EVENT_IPC ? SharedFile::create(call, SharedFile::Kind::Event, 0) : nullptr;
        createEvent(call, event, flag, false)->shared = shared;
    });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Event>(call, event)); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return ACL_CALL([&](Call call) { record(call, objectOf<Event>(call, event), *streamOf(call, stream)); });
}

aclError aclrtRecordEventWithFlag(aclrtEvent event, aclrtStream stream, uint32_t flag) {
    return ACL_CALL([&](Call call) {
        const auto recorded = objectOf<Event>(call, event);
        Stream& recording = *streamOf(call, stream);
        isExternal(call, flag) ? addExternal(call, recording, recorded, true) : record(call, recorded, recording);
    });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto reset = objectOf<Event>(call, event);
        Stream& resetting = *streamOf(call, stream);
        if (!reset->resettable) {
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "an event from aclrtCreateEventExWithFlag cannot be reset");
        }
        checkUse(call, *reset, EventUse::Reset);
        // It is no work that the first stream of a capture need wait for.
        if (!isCaptured(resetting) || usesFlag(*reset, resetting)) {
            submit(resetting, controlTask(call, [reset](Stream&) { reset->flag.reset(); }));
        }
        reset->latest = nullptr;
    });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return ACL_CALL(
        [&](Call call) { wait(call, *streamOf(call, stream), objectOf<Event>(call, event), defaultWaitSeconds); });
}

aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t timeout) {
    return ACL_CALL([&](Call call) {
        if (timeout < 0) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the timeout is below 0");
        wait(call, *streamOf(call, stream), objectOf<Event>(call, event), timeout);
    });
}

aclError aclrtStreamWaitEventWithFlag(aclrtStream stream, aclrtEvent event, uint32_t timeout, uint32_t flag) {
    return ACL_CALL([&](Call call) {
        const auto awaited = objectOf<Event>(call, event);
        if (!isExternal(call, flag)) return wait(call, *streamOf(call, stream), awaited, timeout);
        if (timeout != 0) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "an external wait has no timeout");
        addExternal(call, *streamOf(call, stream), awaited, false);
    });
}

aclError aclrtSetOpWaitTimeout(uint32_t timeout) {
    return ACL_CALL([&](Call) { defaultWaitSeconds = timeout; });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
    return ACL_CALL([&](Call call) {
        const auto queried = objectOf<Event>(call, event);
        checkUse(call, *queried, EventUse::Query);
        const bool complete = hostSeesComplete(call, *queried);
        output(call, status, "status") = complete ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    return ACL_CALL([&](Call call) {
        const auto queried = objectOf<Event>(call, event);
        const bool complete = hostSeesComplete(call, *queried) && (queried->latest != nullptr || !queried->resettable);
        output(call, status, "status") =
            complete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    });
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) {
    return ACL_CALL([&](Call call) {
        const auto queried = objectOf<Event>(call, event);
        if (!queried->resettable) {
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                   "an event from aclrtCreateEventExWithFlag has no such state");
        }
        output(call, status, "status") =
            queried->waits.use_count() == 1 ? ACL_EVENT_WAIT_STATUS_COMPLETE : ACL_EVENT_WAIT_STATUS_NOT_READY;
    });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    return ACL_CALL([&](Call call) { synchronizeEvent(call, event, noTimeLimit); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
    return ACL_CALL([&](Call call) { synchronizeEvent(call, event, timeout); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    return ACL_CALL([&](Call call) {
        const auto start = timeOf(call, startEvent);
        output(call, ms, "ms") = std::chrono::duration<float, std::milli>(timeOf(call, endEvent) - start).count();
    });
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* timestamp) {
    return ACL_CALL([&](Call call) {
        const auto time = std::chrono::duration_cast<std::chrono::microseconds>(timeOf(call, event).time_since_epoch());
        output(call, timestamp, "timestamp") = static_cast<uint64_t>(time.count());
    });
}

aclError aclrtGetEventId(aclrtEvent event, uint32_t* eventId) {
    return ACL_CALL([&](Call call) {
        const auto named = objectOf<Event>(call, event);
        checkUse(call, *named, EventUse::Inspect);
        output(call, eventId, "eventId") = named->id;
    });
}

aclError aclrtGetEventAvailNum(uint32_t* eventCount) {
    return ACL_CALL([&](Call call) {
        output(call, eventCount, "eventCount") = maxEvents - std::min(maxEvents, handles<Event>().size());
    });
}

aclError aclrtIpcGetEventHandle(aclrtEvent event, aclrtIpcEventHandle* handle) {
    return ACL_CALL([&](Call call) {
        const auto shared = objectOf<Event>(call, event)->shared;
        if (shared == nullptr) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "the event was created without ACL_EVENT_IPC");
        shared->header->open = true;
        output(call, handle, "handle") = {};
        std::memcpy(handle->reserved, &shared->token, sizeof shared->token);
    });
}

aclError aclrtIpcOpenEventHandle(aclrtIpcEventHandle handle, aclrtEvent* event) {
    return ACL_CALL([&](Call call) {
        uint64_t token;
        std::memcpy(&token, handle.reserved, sizeof token);
        const auto shared = SharedFile::import(call, SharedFile::Kind::Event, token);
        createEvent(call, event, ACL_EVENT_IPC, false)->shared = shared;
    });
}
