// Global memory: one reserved arena, in which allocations lie far apart and addresses are reused as late as possible.
#pragma once

#include <vector>

#include "device/region.h"

namespace ascsim::device {

struct Allocation : Region {
    uint64_t bytes;  // What was asked for.
    uint32_t id;
    bool live;
    bool hostVisible;  // The host may dereference it, as it may what GmAlloc returns.
    bool isInternal;   // The library's own, and not among the live allocations.
    Call allocated;
    Call freed;
    // Its share of the arena, with the gaps on both sides. An overrun into a gap harms nothing here.
    uint8_t* slot;
    uint64_t slotBytes;
    // For an operator's workspace or tiling data: the finding for an access outside it, and the size that was set.
    const char* overrun = nullptr;
    uint64_t asked = 0;

    const char* overrunOr(const char* usual) const { return overrun != nullptr ? overrun : usual; }

    bool slotHolds(const void* address, uint64_t length) const {
        const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(slot);
        return offset <= slotBytes && length <= slotBytes - offset;
    }
};

struct Arena {
    uint8_t* start = nullptr;
    uint64_t bytes = 0;
    bool isShared = false;  // Some of it has been mapped from a file that other processes may map too.
};

extern Arena arena;

// Null if the arena is full. The chip's capacity is the runtime's to enforce.
const Allocation* allocate(Call call, uint64_t bytes, uint64_t paddedBytes, bool hostVisible = false,
                           bool pageAligned = false);
void deallocate(Call call, const Allocation& allocation);

inline bool isDeviceAddress(const void* address) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(arena.start) < arena.bytes;
}

// The allocation, live or lately freed, that the address lies in or just beside; null if there is none.
Allocation* allocationNear(const void* address);

// Null if the id is not an allocation's.
Allocation* allocationWithId(uint32_t id);

std::vector<Allocation*> liveAllocations();

}  // namespace ascsim::device
