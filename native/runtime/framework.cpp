// What a framework keeps on top of ACL: a current device and stream, storage, and operators that the host computes.
#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "ascsim/embedding.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pinned_memory.h"
#include "runtime/streams/stream.h"
#include "runtime/streams/task_queue.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

// Released storage is freed once this many later ones are, or sooner if it is large, but for the very latest.
constexpr size_t mostLingering = 32, fewestLingering = 4;
constexpr uint64_t mostLingeringBytes = uint64_t{128} << 20;
// Beyond this even the latest large ones make way for new large storage, as a device's allocator would reuse them.
constexpr uint64_t mostBytesBesideLarge = uint64_t{1} << 30;
// A tensor with more runs is taken as all that it spans.
constexpr int64_t mostRuns = 1 << 16;
constexpr size_t pooledStreams = 32;
constexpr uint64_t hugePageBytes = uint64_t{2} << 20;
// MREMAP_DONTUNMAP. Linux before 5.7 refuses it, which changes nothing but the speed.
constexpr int leavesMapped = 4;

struct Usage {
    uint64_t bytes = 0, peak = 0;
};

Usage usage[maxDevices];
auto& lingering = *new std::deque<const machine::Allocation*>;
uint64_t lingeringBytes = 0;
auto& retained = *new std::set<void*>;
// On the heap, because dlopen has room for little thread-local data.
thread_local std::unique_ptr<void*[]> currentStreams;

void*& chosenStream(int32_t deviceId) {
    if (currentStreams == nullptr) currentStreams = std::make_unique<void*[]>(maxDevices);
    return currentStreams[deviceId];
}

// The framework's allocator orders reuse, so freeing races with nothing.
void freeLingering(size_t index = 0) {
    const machine::Allocation& allocation = *lingering[index];
    lingering.erase(lingering.begin() + index);
    lingeringBytes -= allocation.bytes;
    deviceState(deviceOf(allocation.start)).bytesInUse += allocation.paddedBytes;  // For giveBack to take off.
    nextHostTask();
    giveBack({nullptr, "the allocator"}, {0, everythingSoFar()}, allocation);
}

// Fresh pages cost more than most kernels' work on them, so large storage takes over those of one that has ended.
void inheritPages(const machine::Allocation& heir) {
    if (heir.bytes < 2 * hugePageBytes) return;
    const auto pagesOf = [](const machine::Allocation& allocation) {
        return allocation.start - reinterpret_cast<uintptr_t>(allocation.start) % hugePageBytes;
    };
    for (size_t index = 0; index + fewestLingering < lingering.size(); ++index) {
        if (lingering[index]->bytes != heir.bytes) continue;
        const uint64_t bytes = heir.bytes / hugePageBytes * hugePageBytes;
        mremap(pagesOf(*lingering[index]), bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | leavesMapped, pagesOf(heir));
        return freeLingering(index);
    }
}

bool lingersTooLong() {
    return lingering.size() > (lingeringBytes > mostLingeringBytes ? fewestLingering : mostLingering);
}

void makeRoomFor(uint64_t bytes) {
    while (lingersTooLong()) freeLingering();
    if (bytes <= mostLingeringBytes) return;
    while (lingering.size() > fewestLingering) freeLingering();
    for (size_t index = 0; index < lingering.size() && lingeringBytes > mostBytesBesideLarge;) {
        lingering[index]->bytes > mostLingeringBytes ? freeLingering(index) : void(++index);
    }
}

struct Axis {
    int64_t length, stride;
};

void forEachRun(const uint8_t* start, const Axis* axis, const Axis* end, FunctionRef<void(const uint8_t*)> visit) {
    if (axis == end) return visit(start);
    for (int64_t i = 0; i < axis->length; ++i) forEachRun(start + i * axis->stride, axis + 1, end, visit);
}

// For a tensor as ascsim_host_operator lists it.
void announce(Call call, const machine::Operation& operation, const int64_t* tensor) {
    const bool writes = tensor[0] != 0;
    const auto* start = reinterpret_cast<const uint8_t*>(tensor[1]);
    const int64_t rank = tensor[3], *lengths = tensor + 4, *strides = lengths + rank;
    std::vector<Axis> axes;
    for (int64_t i = 0; i < rank; ++i) {
        if (lengths[i] > 1 && strides[i] != 0) axes.push_back({lengths[i], strides[i] * tensor[2]});
    }
    std::sort(axes.begin(), axes.end(), [](Axis a, Axis b) { return a.stride > b.stride; });
    int64_t bytes = tensor[2];
    for (; !axes.empty() && axes.back().stride <= bytes; axes.pop_back()) {
        bytes += (axes.back().length - 1) * axes.back().stride;
    }
    int64_t runs = 1, extent = bytes;
    for (const Axis& axis : axes) runs *= axis.length, extent += (axis.length - 1) * axis.stride;
    requireOnDevice(call, "a tensor", start, extent);
    if (runs > mostRuns) return writes ? operation.writes(start, extent) : void();
    forEachRun(start, axes.data(), axes.data() + axes.size(),
               [&](const uint8_t* run) { writes ? operation.writes(run, bytes) : operation.reads(run, bytes); });
}

}  // namespace

int32_t ascsim_current_device() {
    const QueuePause pause;
    const std::lock_guard guard(machine::lock());
    const auto context = findCurrentContext();
    if (context == nullptr) aclrtSetDevice(0);
    return context == nullptr ? 0 : context->device;
}

int32_t ascsim_exchange_device(int32_t deviceId) {
    if (deviceId < 0 || static_cast<size_t>(deviceId) >= visibleDevices().size()) return -1;
    const QueuePause pause;
    const int32_t previous = ascsim_current_device();
    if (previous != deviceId) aclrtSetDevice(deviceId);
    return previous;
}

void* ascsim_default_stream(int32_t deviceId) {
    const std::lock_guard guard(machine::lock());
    const int32_t previous = ascsim_exchange_device(deviceId);
    if (previous < 0) return nullptr;
    void* const stream = findCurrentContext()->defaultStream;
    ascsim_exchange_device(previous);
    return stream;
}

void* ascsim_current_stream(int32_t deviceId) {
    const bool isChosen = deviceId >= 0 && deviceId < maxDevices && chosenStream(deviceId) != nullptr;
    return isChosen ? chosenStream(deviceId) : ascsim_default_stream(deviceId);
}

void* ascsim_pooled_stream(int32_t deviceId) {
    static auto& pools = *new std::map<int32_t, std::deque<void*>>;
    const std::lock_guard guard(machine::lock());
    const int32_t previous = ascsim_exchange_device(deviceId);
    if (previous < 0) return nullptr;
    std::deque<void*>& pool = pools[deviceId];
    pool.push_back(pool.size() == pooledStreams ? pool.front() : createStream(findCurrentContext())->handle);
    if (pool.size() > pooledStreams) pool.pop_front();
    ascsim_exchange_device(previous);
    return pool.back();
}

void ascsim_set_current_stream(int32_t deviceId, void* stream) {
    if (deviceId >= 0 && deviceId < maxDevices) chosenStream(deviceId) = stream;
}

int32_t ascsim_device_of(const void* address) {
    const std::lock_guard guard(machine::lock());
    return deviceOf(address);
}

void* ascsim_storage_allocate(int32_t deviceId, uint64_t bytes) {
    // A handler in the queue may use memory that lingers.
    if (bytes > mostLingeringBytes || (std::lock_guard(machine::lock()), lingersTooLong())) runQueuedHandlers();
    const QueuePause pause;
    return ACL_VALUE(void*, [&](Call call) {
        requireDevice(call, deviceId);
        if (!hasQueuedHandlers()) makeRoomFor(bytes);
        const machine::Allocation& allocation = allocate(call, bytes, Use::Plain, deviceId);
        machine::allocationWithId(allocation.id)->isFromPool = true;
        if (!hasQueuedHandlers()) inheritPages(allocation);
        usage[deviceId].peak = std::max(usage[deviceId].peak, usage[deviceId].bytes += bytes);
        return allocation.start;
    });
}

void ascsim_storage_retain(void* address) {
    const std::lock_guard guard(machine::lock());
    retained.insert(address);
}

void ascsim_storage_release(void* address) {
    const std::lock_guard guard(machine::lock());
    const int32_t deviceId = deviceOf(address);
    if (retained.erase(address) != 0 || deviceId < 0) return;
    const machine::Allocation* allocation = lingering.emplace_back(machine::allocationNear(address));
    usage[deviceId].bytes -= allocation->bytes;
    deviceState(deviceId).bytesInUse -= allocation->paddedBytes;
    lingeringBytes += allocation->bytes;
    if (!hasQueuedHandlers()) makeRoomFor(0);
}

void ascsim_storage_collect() {
    runQueuedHandlers();
    const std::lock_guard guard(machine::lock());
    while (!lingering.empty()) freeLingering();
}

uint64_t ascsim_storage_bytes(int32_t deviceId, bool peak) {
    const std::lock_guard guard(machine::lock());
    return peak ? usage[deviceId].peak : usage[deviceId].bytes;
}

void ascsim_storage_reset_peak(int32_t deviceId) {
    const std::lock_guard guard(machine::lock());
    usage[deviceId].peak = usage[deviceId].bytes;
}

int ascsim_host_operator(int32_t deviceId, const int64_t* tensors, size_t words) {
    return ACL_CALL([&](Call call) {
        const auto stream = objectOf<Stream>(call, ascsim_current_stream(deviceId));
        // The host computes it now, so all that the stream waits for must have run.
        waitUntil(call, [&] { return stream->idle(); }, noTimeLimit, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
        submit(*stream, controlTask(call, [call, list = std::vector(tensors, tensors + words)](Stream& on) {
            const machine::Operation operation(call, on.order);
            for (size_t at = 0; at < list.size(); at += 4 + 2 * list[at + 3]) announce(call, operation, &list[at]);
        }));
    });
}

int ascsim_wait_idle(int32_t deviceId) {
    return ACL_CALL([&](Call call) {
        const auto stream = objectOf<Stream>(call, ascsim_current_stream(deviceId));
        waitUntil(call, [&] { return stream->idle(); }, noTimeLimit, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    });
}

bool ascsim_is_pinned(const void* address) {
    const std::lock_guard guard(machine::lock());
    return isPinned(address);
}
