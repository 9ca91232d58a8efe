#include "runtime/pinned_memory.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "runtime/stream.h"

namespace ascsim::runtime {

using device::Finding;
using device::Outcome;

namespace {

constexpr size_t pinnedAlignment = 64;
// Bounds the work of each copy in a program that never synchronises.
constexpr size_t maxCopiesInFlight = 1024;

struct Pinned {
    uint64_t bytes;
    Call allocated;
};

// A copy that has run, but that the host has not waited for.
struct CopyInFlight {
    Call call;
    uint32_t timeline;
    uint64_t task;
    const char* start;
    uint64_t bytes;
    bool writes;
    size_t contents;

    bool endsBefore(const Clock& clock) const { return timeline < clock.size() && task <= clock[timeline]; }
};

auto& allocations = *new std::map<const char*, Pinned>;
auto& inFlight = *new std::deque<CopyInFlight>;

const std::pair<const char* const, Pinned>* allocationAt(const void* address) {
    const char* byte = static_cast<const char*>(address);
    auto after = allocations.upper_bound(byte);
    if (after == allocations.begin()) return nullptr;
    --after;
    return static_cast<uint64_t>(byte - after->first) < after->second.bytes ? &*after : nullptr;
}

size_t digest(const char* start, uint64_t bytes) { return std::hash<std::string_view>()({start, bytes}); }

void reportIfChanged(const CopyInFlight& copy) {
    if (digest(copy.start, copy.bytes) == copy.contents) return;
    Finding(copy.call, "stream-race/host-store", Outcome::WrongData).report();
}

template <typename Predicate>
void forget(Predicate&& isDone) {
    inFlight.erase(std::remove_if(inFlight.begin(), inFlight.end(), isDone), inFlight.end());
}

void freePinned(Call call, void* address) {
    if (address == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, "the pointer is null");
    const auto found = allocations.find(static_cast<const char*>(address));
    if (found == allocations.end()) {
        Finding finding(call, "invalid-argument/free-foreign", Outcome::Harmless);
        refuse(finding.fact("allocator", "aclrtMallocHost"), ACL_ERROR_RT_PARAM_INVALID,
               "the pointer is not a live allocation of aclrtMallocHost");
    }
    beforePinnedAccess(call, nextHostTask(), address, found->second.bytes, true);
    allocations.erase(found);
    // A copy that is still queued would touch the memory later.
    const auto streams = allStreams();
    const auto isBlocked = [](const auto& stream) { return !stream->queue.empty(); };
    if (std::none_of(streams.begin(), streams.end(), isBlocked)) std::free(address);
}

}  // namespace

bool isPinned(const void* address) { return allocationAt(address) != nullptr; }

void requireInsidePinned(Call call, const char* parameter, const void* address, uint64_t bytes) {
    const auto* allocation = allocationAt(address);
    if (allocation == nullptr) return;
    const auto& [start, pinned] = *allocation;
    const uint64_t offset = static_cast<uint64_t>(static_cast<const char*>(address) - start);
    if (bytes <= pinned.bytes - offset) return;
    Finding finding(call, "out-of-bounds/host-call", Outcome::WrongData);
    finding.fact("operand", parameter).fact("offset", offset).fact("bytes", bytes).fact("size", pinned.bytes);
    refuse(finding.related("allocated", pinned.allocated), ACL_ERROR_RT_PARAM_INVALID,
           format("%s leaves its allocation", parameter));
}

void beforePinnedAccess(Call call, const device::TaskOrder& order, const void* address, uint64_t bytes, bool writes) {
    const char* start = static_cast<const char*>(address);
    forget([&](const CopyInFlight& copy) {
        if (copy.start >= start + bytes || start >= copy.start + copy.bytes) return false;
        if ((writes || copy.writes) && !copy.endsBefore(order.known)) {
            Finding(call, "stream-race/host-memory", Outcome::WrongData).related("other", copy.call).report();
        }
        if (writes) reportIfChanged(copy);
        return writes;
    });
}

void afterPinnedAccess(Call call, const device::TaskOrder& order, const void* address, uint64_t bytes, bool writes) {
    if (order.timeline == 0 || !isPinned(address)) return;
    const char* start = static_cast<const char*>(address);
    if (inFlight.size() == maxCopiesInFlight) inFlight.pop_front();
    inFlight.push_back({call, order.timeline, order.known[order.timeline], start, bytes, writes, digest(start, bytes)});
}

void settlePinnedCopies() {
    forget([](const CopyInFlight& copy) {
        if (!copy.endsBefore(hostClock())) return false;
        reportIfChanged(copy);
        return true;
    });
}

void reportPinnedLeaks() {
    std::vector<Pinned> leaked;
    for (const auto& [start, pinned] : allocations) leaked.push_back(pinned);
    // Addresses differ from run to run, and findings must not.
    std::sort(leaked.begin(), leaked.end(), [](const Pinned& a, const Pinned& b) {
        return a.allocated.site != b.allocated.site ? a.allocated.site < b.allocated.site : a.bytes < b.bytes;
    });
    for (const Pinned& pinned : leaked) {
        Finding(pinned.allocated, "leak/host-memory", Outcome::Harmless).warning().fact("bytes", pinned.bytes).report();
    }
}

}  // namespace ascsim::runtime

using namespace ascsim;
using namespace ascsim::runtime;

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return ACL_CALL([&](Call call) {
        void*& address = output(call, hostPtr, "hostPtr");
        if (size == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "the size is 0");
        if (posix_memalign(&address, pinnedAlignment, size) != 0) {
            refuse(call, ACL_ERROR_RT_MEMORY_ALLOCATION, format("%zu bytes of host memory are not available", size));
        }
        allocations[static_cast<const char*>(address)] = {size, call};
    });
}

aclError aclrtFreeHost(void* hostPtr) {
    return ACL_CALL([&](Call call) { freePinned(call, hostPtr); });
}

aclError aclrtFreeHostWithDevSync(void* hostPtr) {
    return ACL_CALL([&](Call call) {
        finishDevice(call);
        freePinned(call, hostPtr);
    });
}
