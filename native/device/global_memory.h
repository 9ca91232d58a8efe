// Global memory: one reserved arena, in which allocations lie far apart and addresses are reused as late as possible.
#pragma once

#include <vector>

#include "device/types.h"

namespace ascsim::device {

struct Allocation {
    uint8_t* start;
    uint64_t bytes;        // What was asked for.
    uint64_t paddedBytes;  // What may be touched.
    uint32_t id;
    bool live;
    Call allocated;
    Call freed;

    bool holds(const void* address, uint64_t length) const {
        const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
        return offset <= paddedBytes && length <= paddedBytes - offset;
    }
};

// Null if the arena is full. The chip's capacity is the runtime's to enforce.
const Allocation* allocate(Call call, uint64_t bytes, uint64_t paddedBytes);

bool isDeviceAddress(const void* address);

// The allocation, live or lately freed, that the address lies in or just beside; null if there is none.
const Allocation* allocationNear(const void* address);

std::vector<const Allocation*> liveAllocations();

}  // namespace ascsim::device
