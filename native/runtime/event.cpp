// Events and notifies: the ways in which one stream waits for another.
#include <chrono>
#include <optional>

#include "runtime/stream.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

// One aclrtRecordEvent. A wait keeps the one that it saw, whatever is recorded later.
struct Recording {
    bool reached = false;
    Clock clock;
    Failure failure{};
    std::chrono::steady_clock::time_point time;
};

struct Event {
    void* handle = nullptr;
    uint32_t flags = 0;
    bool resettable = false;
    std::shared_ptr<Recording> latest;
};

struct Notify {
    void* handle = nullptr;
    std::optional<Clock> signal;
};

template <typename T>
std::shared_ptr<T> objectOf(Call call, void* handle, const char* kind) {
    if (handle == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, format("the %s is null", kind));
    const auto object = lookUp<T>(handle);
    if (object == nullptr) {
        refuse(call, ACL_ERROR_RT_INVALID_HANDLE, format("the %s is destroyed, or was never created", kind));
    }
    return object;
}

std::shared_ptr<Event> eventOf(Call call, aclrtEvent handle) { return objectOf<Event>(call, handle, "event"); }

void createEvent(Call call, aclrtEvent* result, uint32_t flags, bool resettable) {
    aclrtEvent& handle = output(call, result, "event");
    currentContext(call);
    if ((flags & (ACL_EVENT_EXTERNAL | ACL_EVENT_IPC)) != 0) {
        device::unsupported(call, format("%s with ACL_EVENT_EXTERNAL or ACL_EVENT_IPC", call.api));
    }
    const auto event = create<Event>();
    event->flags = flags;
    event->resettable = resettable;
    handle = event->handle;
}

// An event that was never recorded has no task to wait for.
bool hostSeesComplete(const Event& event) {
    if (event.latest == nullptr) return true;
    if (event.latest->reached) hostLearns(event.latest->clock);
    return event.latest->reached;
}

void synchronizeEvent(Call call, aclrtEvent handle, int32_t milliseconds) {
    const auto recording = eventOf(call, handle)->latest;
    if (recording == nullptr) return;
    waitUntil(call, [&] { return recording->reached; }, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
    hostLearns(recording->clock);
    deliver(recording->failure, milliseconds, ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
}

std::chrono::steady_clock::time_point timeOf(Call call, aclrtEvent handle) {
    const auto event = eventOf(call, handle);
    if ((event->flags & ACL_EVENT_TIME_LINE) == 0) {
        refuse(call, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "the event was created without ACL_EVENT_TIME_LINE");
    }
    if (event->latest == nullptr || !event->latest->reached) {
        refuse(call, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "no stream has reached the event");
    }
    return event->latest->time;
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
    return ACL_CALL([&](Call call) { createEvent(call, event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE, true); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    return ACL_CALL([&](Call call) { createEvent(call, event, flag, true); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    return ACL_CALL([&](Call call) { createEvent(call, event, flag, false); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return ACL_CALL([&](Call call) { handles<Event>().erase(eventOf(call, event)->handle); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto recorded = eventOf(call, event);
        const auto recording = std::make_shared<Recording>();
        submit(*streamOf(call, stream), {call, [recording](Stream& on) {
                                             *recording = {true, on.order.known, on.held,
                                                           std::chrono::steady_clock::now()};
                                         }});
        recorded->latest = recording;
    });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto reset = eventOf(call, event);
        streamOf(call, stream);
        if (!reset->resettable) {
            refuse(call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "an event from aclrtCreateEventExWithFlag cannot be reset");
        }
        reset->latest = nullptr;
    });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return ACL_CALL([&](Call call) {
        const auto waiting = streamOf(call, stream);
        const auto recording = eventOf(call, event)->latest;
        if (recording == nullptr) return;
        submit(*waiting, {call, [recording](Stream& on) { merge(on.order.known, recording->clock); },
                          [recording] { return recording->reached; }});
    });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
    return ACL_CALL([&](Call call) {
        output(call, status, "status") =
            hostSeesComplete(*eventOf(call, event)) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    return ACL_CALL([&](Call call) {
        const auto queried = eventOf(call, event);
        const bool complete = hostSeesComplete(*queried) && (queried->latest != nullptr || !queried->resettable);
        output(call, status, "status") =
            complete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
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

aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t) {
    return ACL_CALL([&](Call call) {
        aclrtNotify& handle = output(call, notify, "notify");
        currentContext(call);
        handle = create<Notify>()->handle;
    });
}

aclError aclrtDestroyNotify(aclrtNotify notify) {
    return ACL_CALL([&](Call call) { handles<Notify>().erase(objectOf<Notify>(call, notify, "notify")->handle); });
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto recorded = objectOf<Notify>(call, notify, "notify");
        submit(*streamOf(call, stream), {call, [recorded](Stream& on) { recorded->signal = on.order.known; }});
    });
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t) {
    return ACL_CALL([&](Call call) {
        const auto awaited = objectOf<Notify>(call, notify, "notify");
        const auto take = [awaited](Stream& on) {
            merge(on.order.known, *awaited->signal);
            awaited->signal.reset();
        };
        submit(*streamOf(call, stream), {call, take, [awaited] { return awaited->signal.has_value(); }});
    });
}
