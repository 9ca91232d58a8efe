// Notifies and words in device memory: signals that a stream can wait for before they are queued.
#include <unistd.h>

#include <cstring>

#include "runtime/memory/memory.h"
#include "runtime/memory/shared_file.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

struct Notify : Handle {
    static constexpr HandleKind kind{"notify", "aclrtDestroyNotify"};

    uint32_t id = 0;
    std::atomic<uint64_t> own{0};
    std::shared_ptr<SharedFile> shared;
    Clock clock;

    std::atomic<uint64_t>& signal() { return shared != nullptr ? shared->header->issued : own; }
};

// The last aclrtValueWrite to each word.
struct Written {
    uint64_t value;
    Clock clock;
};

auto& words = *new std::map<const void*, Written>;

std::shared_ptr<Notify> createNotify(Call call, aclrtNotify* result) {
    static uint32_t made = 0;
    aclrtNotify& handle = output(call, result, "notify");
    currentContext(call);
    const auto notify = create<Notify>(call);
    notify->id = made++;
    handle = notify->handle;
    return notify;
}

void requireWord(Call call, const void* address) {
    requireOnDevice(call, "devAddr", address, sizeof(uint64_t));
    if (reinterpret_cast<uintptr_t>(address) % sizeof(uint64_t) != 0) {
        refuse(call, ACL_ERROR_RT_ADDR_UNALIGNED, "devAddr is not a multiple of 8");
    }
}

uint64_t wordAt(const void* address) {
    return __atomic_load_n(static_cast<const uint64_t*>(address), __ATOMIC_ACQUIRE);
}

bool meets(uint64_t word, uint64_t value, uint32_t condition) {
    if (condition == ACL_STREAM_WAIT_VALUE_GEQ) return static_cast<int64_t>(word - value) >= 0;
    if (condition == ACL_STREAM_WAIT_VALUE_EQ) return word == value;
    return (condition == ACL_STREAM_WAIT_VALUE_AND ? word & value : ~(word | value)) != 0;
}

}  // namespace

aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t flag) {
    return ACL_CALL([&](Call call) {
        if (flag > ACL_NOTIFY_DEVICE_USE_ONLY) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "flag is not a notify's flag");
        createNotify(call, notify);
    });
}

aclError aclrtDestroyNotify(aclrtNotify notify) {
    return ACL_CALL([&](Call call) { destroy(*objectOf<Notify>(call, notify)); });
}

aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t* notifyId) {
    return ACL_CALL([&](Call call) { output(call, notifyId, "notifyId") = objectOf<Notify>(call, notify)->id; });
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        const auto recorded = objectOf<Notify>(call, notify);
        submit(*streamOf(call, stream), controlTask(call, [recorded](Stream& on) {
            recorded->clock = on.order.known;
            if (recorded->shared != nullptr) merge(publishedClock(), on.order.known);
            recorded->signal() = 1;
        }));
    });
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout) {
    return ACL_CALL([&](Call call) {
        const auto awaited = objectOf<Notify>(call, notify);
        const auto take = [awaited](Stream& on) {
            merge(on.order.known, awaited->clock);
            if (awaited->shared != nullptr) merge(on.order.known, publishedClock());
            awaited->signal() = 0;
        };
        Task task = controlTask(call, take, [awaited](Stream&) { return awaited->signal() != 0; });
        task.waitsOutside = awaited->shared != nullptr;
        task.waitSeconds = timeout;
        submit(*streamOf(call, stream), std::move(task));
    });
}

aclError aclrtNotifyBatchReset(aclrtNotify* notifies, size_t num) {
    return ACL_CALL([&](Call call) {
        output(call, notifies, "notifies");
        for (size_t i = 0; i < num; ++i) objectOf<Notify>(call, notifies[i])->signal() = 0;
    });
}

aclError aclrtNotifyGetExportKey(aclrtNotify notify, char* key, size_t len, uint64_t flags) {
    return ACL_CALL([&](Call call) {
        const auto exported = objectOf<Notify>(call, notify);
        if (exported->shared == nullptr) {
            exported->shared = SharedFile::create(call, SharedFile::Kind::Notify, 0);
            exported->signal() = exported->own.load();
        }
        // The reference's pages and its header give this flag different bits.
        exported->shared->header->open = flags != ACL_RT_NOTIFY_EXPORT_FLAG_DEFAULT;
        exported->shared->writeKey(call, key, len);
    });
}

aclError aclrtNotifySetImportPid(aclrtNotify notify, int32_t* pid, size_t num) {
    return ACL_CALL([&](Call call) {
        const auto shared = objectOf<Notify>(call, notify)->shared;
        if (shared == nullptr) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "call aclrtNotifyGetExportKey first");
        shared->allow(call, pid, num);
    });
}

aclError aclrtNotifyImportByKey(aclrtNotify* notify, const char* key, uint64_t) {
    return ACL_CALL([&](Call call) {
        const auto shared = SharedFile::import(call, SharedFile::Kind::Notify, SharedFile::tokenOf(call, key));
        createNotify(call, notify)->shared = shared;
    });
}

aclError aclrtDeviceGetBareTgid(int32_t* pid) {
    return ACL_CALL([&](Call call) { output(call, pid, "pid") = getpid(); });
}

aclError aclrtValueWrite(void* devAddr, uint64_t value, uint32_t, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        requireWord(call, devAddr);
        submit(*streamOf(call, stream), controlTask(call, [=](Stream& on) {
            requireWord(call, devAddr);
            machine::touch(call, on.order, devAddr, sizeof value);
            __atomic_store_n(static_cast<uint64_t*>(devAddr), value, __ATOMIC_RELEASE);
            Written& written = words[devAddr];
            written.value = value;
            merge(written.clock, on.order.known);
        }));
    });
}

aclError aclrtValueWait(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
    return ACL_CALL([&](Call call) {
        requireWord(call, devAddr);
        if (flag > ACL_STREAM_WAIT_VALUE_NOR) refuse(call, ACL_ERROR_RT_PARAM_INVALID, "flag is not a comparison");
        const bool isShared = isVisibleOutside(devAddr);
        const auto learn = [=](Stream& on) {
            const auto written = words.find(devAddr);
            const bool causeIsKnown = !isShared && written != words.end() && written->second.value == wordAt(devAddr);
            merge(on.order.known, causeIsKnown ? written->second.clock : everythingSoFar());
        };
        Task task = controlTask(call, learn, [=](Stream&) { return meets(wordAt(devAddr), value, flag); });
        task.waitsOutside = isShared;
        submit(*streamOf(call, stream), std::move(task));
    });
}
