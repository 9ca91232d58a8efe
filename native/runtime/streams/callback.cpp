#include "runtime/streams/callback.h"

#include <pthread.h>

#include <algorithm>

#include "machine/constraint.h"

namespace ascsim::runtime {

// The callbacks that streams have reached, and that one thread is to run.
struct Mailbox {
    struct Letter {
        std::function<void()> body;
        Clock clock;
        std::shared_ptr<bool> done;
    };

    std::deque<Letter> letters;
    bool closed = false;
};

namespace {

template <typename Callback>
using Listeners = std::map<std::string, std::pair<Callback, void*>>;

auto& streamListeners = *new Listeners<aclrtStreamStateCallback>;
auto& deviceListeners = *new Listeners<aclrtDeviceStateCallback>;
auto& mailboxOfThread = *new std::map<uint64_t, std::shared_ptr<Mailbox>>;
// For each stream, the thread that aclrtSubscribeHostFunc has given it.
auto& hostFuncThreads = *new std::map<aclrtStream, uint64_t>;

template <typename Callback>
void listen(Call call, Listeners<Callback>& listeners, const char* name, Callback callback, void* arguments) {
    if (name == nullptr || *name == '\0') refuse(call, ACL_ERROR_INVALID_PARAM, "regName is empty");
    if (callback == nullptr) {
        listeners.erase(name);
    } else if (!listeners.try_emplace(name, callback, arguments).second) {
        refuse(call, ACL_ERROR_RT_PARAM_INVALID, format("%s is already registered", name));
    }
}

void deliverLetter(Mailbox& mailbox) {
    const Mailbox::Letter letter = std::move(mailbox.letters.front());
    mailbox.letters.pop_front();
    // The callback may read what the stream has written, and may tell any other thread so.
    hostLearns(letter.clock);
    callUser(letter.body);
    *letter.done = true;
    wakeWaiters();
    runReadyTasks();
}

std::shared_ptr<Mailbox> workerOf(Stream& stream) {
    if (stream.worker != nullptr) return stream.worker;
    stream.worker = std::make_shared<Mailbox>();
    startThread([mailbox = stream.worker] {
        while (waitForWork([&] { return mailbox->closed || !mailbox->letters.empty(); }, noTimeLimit)) {
            if (mailbox->letters.empty()) return;
            deliverLetter(*mailbox);
        }
    });
    return stream.worker;
}

void post(Mailbox& mailbox, Stream& from, std::function<void()> body) {
    const auto done = std::make_shared<bool>(false);
    mailbox.letters.push_back({std::move(body), from.order.known, done});
    from.callbackDone = done;
    wakeWaiters();
}

Task waitForCallback(Call call) {
    // What the callback did through ACL comes before the stream's later tasks.
    const auto resume = [](Stream& on) { on.order.known[0] = hostClock()[0]; };
    return controlTask(call, resume, [](Stream& on) { return *on.callbackDone; });
}

void processLetter(Call call, int32_t milliseconds, bool takesLetters) {
    if (milliseconds == 0 || milliseconds < noTimeLimit) {
        refuse(call, ACL_ERROR_INVALID_PARAM, format("the timeout is %d, and must be -1 or above 0", milliseconds));
    }
    // A thread often starts to serve before it is subscribed.
    auto& mailbox = mailboxOfThread[static_cast<uint64_t>(pthread_self())];
    if (mailbox == nullptr) mailbox = std::make_shared<Mailbox>();
    if (!waitForWork([&] { return takesLetters && !mailbox->letters.empty(); }, milliseconds)) {
        throw Failure{ACL_ERROR_RT_REPORT_TIMEOUT, format("EE1002: no callback came in %d ms.", milliseconds)};
    }
    deliverLetter(*mailbox);
}

}  // namespace

void tellStreamState(aclrtStream stream, aclrtStreamState state) {
    for (const auto& [name, listener] : Listeners<aclrtStreamStateCallback>(streamListeners)) {
        listener.first(stream, state, listener.second);
    }
}

void tellDeviceState(int32_t deviceId, aclrtDeviceState state) {
    for (const auto& [name, listener] : Listeners<aclrtDeviceStateCallback>(deviceListeners)) {
        listener.first(deviceId, state, listener.second);
    }
}

void dismissWorker(Stream& stream) {
    hostFuncThreads.erase(stream.handle);
    if (stream.worker == nullptr) return;
    stream.worker->closed = true;
    wakeWaiters();
}

void interrupt(Stream& stream, std::function<void()> body) {
    post(*workerOf(stream), stream, std::move(body));
    stream.interruption = stream.callbackDone;
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto served = streamOf(call, stream);
        if (served->subscriber != nullptr) {
            refuse(call, ACL_ERROR_RT_STREAM_SUBSCRIBE, "a thread is already subscribed to the stream");
        }
        auto& mailbox = mailboxOfThread[threadId];
        if (mailbox == nullptr) mailbox = std::make_shared<Mailbox>();
        for (const auto& [handle, other] : handles<Stream>()) {
            if (other->subscriber != mailbox) continue;
            machine::checkConstraints(call, constraints::Subscription{.device = served->context->device,
                                                                      .earlierDevice = other->context->device});
        }
        served->subscriber = mailbox;
    });
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto served = streamOf(call, stream);
        const auto mailbox = mailboxOfThread.find(threadId);
        if (mailbox == mailboxOfThread.end() || served->subscriber != mailbox->second) {
            refuse(call, ACL_ERROR_RT_STREAM_SUBSCRIBE, "the thread is not subscribed to the stream");
        }
        served->subscriber = nullptr;
    });
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType blockType, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto calling = streamOf(call, stream);
        if (fn == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "fn is null");
        if (static_cast<uint32_t>(blockType) > ACL_CALLBACK_BLOCK) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "blockType is not an aclrtCallbackBlockType");
        }
        const auto mailbox = calling->subscriber;
        if (mailbox == nullptr) {
            refuse(call, ACL_ERROR_RT_STREAM_NO_CB_REG, "no thread serves the stream; call aclrtSubscribeReport first");
        }
        submit(*calling, controlTask(call, [=](Stream& on) { post(*mailbox, on, [=] { fn(userData); }); }));
        if (blockType == ACL_CALLBACK_BLOCK) submit(*calling, waitForCallback(call));
    });
}

aclError aclrtProcessReport(int32_t timeout) {
    return ACL_CALL([&](Call call) { processLetter(call, timeout, true); });
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
    return ACL_CALL([&](Call call) {
        const auto calling = streamOf(call, stream);
        if (fn == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "fn is null");
        submit(*calling, controlTask(call, [=](Stream& on) { post(*workerOf(on), on, [=] { fn(args); }); }));
        submit(*calling, waitForCallback(call));
    });
}

// These three serve the CPU operators of an offline model. None can be loaded, so the thread never gets work.
aclError aclrtSubscribeHostFunc(uint64_t hostFuncThreadId, aclrtStream exeStream) {
    return ACL_CALL([&](Call call) {
        checkOnSmallChip(call);
        if (!hostFuncThreads.emplace(objectOf<Stream>(call, exeStream)->handle, hostFuncThreadId).second) {
            refuse(call, ACL_ERROR_RT_STREAM_SUBSCRIBE, "a thread is already subscribed to the stream");
        }
    });
}

aclError aclrtUnSubscribeHostFunc(uint64_t hostFuncThreadId, aclrtStream exeStream) {
    return ACL_CALL([&](Call call) {
        checkOnSmallChip(call);
        const auto found = hostFuncThreads.find(exeStream);
        if (found == hostFuncThreads.end() || found->second != hostFuncThreadId) {
            refuse(call, ACL_ERROR_RT_STREAM_SUBSCRIBE, "the thread is not subscribed to the stream");
        }
        hostFuncThreads.erase(found);
    });
}

aclError aclrtProcessHostFunc(int32_t timeout) {
    return ACL_CALL([&](Call call) {
        checkOnSmallChip(call);
        processLetter(call, timeout, false);
    });
}

aclError aclrtRegStreamStateCallback(const char* regName, aclrtStreamStateCallback callback, void* args) {
    return ACL_CALL([&](Call call) { listen(call, streamListeners, regName, callback, args); });
}

aclError aclrtRegDeviceStateCallback(const char* regName, aclrtDeviceStateCallback callback, void* args) {
    return ACL_CALL([&](Call call) { listen(call, deviceListeners, regName, callback, args); });
}
