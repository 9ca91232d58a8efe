// Global memory: one reserved arena, in which allocations lie far apart and addresses are reused as late as possible.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "machine/memory/region.h"

namespace ascsim::machine {

struct Allocation : Region {
    static constexpr uint64_t savedPageBytes = 16384;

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

    bool mayBeScratch = false;      // Python copies back all that a kernel wrote, though its caller may want only some.
    bool isFromPool = false;        // A framework's, which on a device would hand out what earlier tensors held.
    bool isSharedWithHost = false;  // The host may write to it while a kernel runs.
    // So many launches that may be run again have used it. Until the last lets go, freeing leaves its addresses taken,
    uint32_t holders = 0;
    std::atomic<bool> isInput = false;  // and its contents too if one of them has read it.
    // The first actor of the first task that wrote to it. Until then it is blank.
    std::atomic<uint32_t> firstWriter = 0;
    std::vector<uint32_t> savedIn;  // For each page, the attempt at a launch that last saved it.

    uint64_t spoiledAtEachEnd = 0;  // While it is blank, so many bytes hold unwrittenByte, and the rest zeros.

    // The middle of a large allocation is left alone, since memory that is never touched takes no room.
    void spoil();
    void makeBlank(uint64_t begin, uint64_t end);

    // The kernel's own constants, which no one can write.
    bool isConstant() const { return id == 0; }
    void noteWriter(uint32_t firstActor) {
        if (firstWriter.load(std::memory_order_relaxed) == 0) firstWriter.store(firstActor, std::memory_order_relaxed);
    }
    void noteUnseenWriter() { firstWriter = UINT32_MAX; }
    bool isBlankBefore(uint32_t firstActor) const { return firstWriter == 0 || firstWriter == firstActor; }

    const char* overrunOr(const char* usual) const { return overrun != nullptr ? overrun : usual; }

    bool slotHolds(const void* address, uint64_t length) const {
        const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(slot);
        return offset <= slotBytes && length <= slotBytes - offset;
    }
};

// Any thread of a launch may look up or allocate. Nothing is freed while one runs.
class GlobalMemory {
public:
    GlobalMemory() = default;
    GlobalMemory(const GlobalMemory&) = delete;
    ~GlobalMemory();

    // Null if the arena is full. The chip's capacity is the runtime's to enforce.
    Allocation* allocate(Call call, uint64_t bytes, uint64_t paddedBytes, bool hostVisible = false,
                         bool pageAligned = false);
    void deallocate(Call call, const Allocation& allocation);
    void letGo(Allocation& allocation);
    // Whether there are addresses to spare for memory that is held after it is freed.
    bool isRoomy() const;

    bool holds(const void* address) const {
        return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(arenaStart) < arenaBytes;
    }
    // The allocation, live or lately freed, that the address lies in or just beside; null if there is none.
    Allocation* near(const void* address);
    // Null if the id is not an allocation's.
    Allocation* withId(uint32_t id) const { return id < idCount.load(std::memory_order_acquire) ? byId[id] : nullptr; }
    std::vector<Allocation*> live() const;
    // A part of the program that holds constants, as if it were an allocation.
    Allocation& constants(uintptr_t start, uint64_t bytes);

    bool isShared = false;  // Some of it has been mapped from a file that other processes may map too.

private:
    bool reserveArena();
    void dropContents(const Allocation& allocation);
    void retire(Allocation& allocation);
    void forgetOldestFreed();
    uint8_t* findRoom(uint64_t from, uint64_t bytes);
    uint8_t* takeSlot(uint64_t bytes);
    void assignId(Allocation& allocation);

    uint8_t* arenaStart = nullptr;
    uint64_t arenaBytes = 0;
    // It never moves, and has a page only where it has ids.
    Allocation** byId = nullptr;
    std::atomic<uint32_t> idCount = 0;
    std::mutex mutex;
    void* mapping = nullptr;
    std::map<const uint8_t*, std::unique_ptr<Allocation>> bySlot;
    std::map<std::pair<uintptr_t, uint64_t>, Allocation> constantsByPlace;
    std::vector<uint32_t> spareIds;
    std::deque<Allocation*> freed;
    uint64_t cursor = 0, made = 0;
};

// The same, in the calling thread's machine.
const Allocation* allocate(Call call, uint64_t bytes, uint64_t paddedBytes, bool hostVisible = false,
                           bool pageAligned = false);
bool isDeviceAddress(const void* address);
Allocation* allocationNear(const void* address);
Allocation* allocationWithId(uint32_t id);
std::vector<Allocation*> liveAllocations();

}  // namespace ascsim::machine
