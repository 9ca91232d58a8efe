#include "device/global_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <map>

namespace ascsim::device {

Arena arena;

namespace {

constexpr uint64_t hugePageBytes = uint64_t{2} << 20;
constexpr uint64_t largestArena = uint64_t{1} << 40;
constexpr uint64_t smallestArena = uint64_t{64} << 20;
constexpr size_t freedRemembered = 4096;
// Megabytes for each of any more small allocations would use up the arena, and a page table each.
constexpr size_t mostRoomySlots = 16384;
constexpr int mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Allocations {
    std::map<const uint8_t*, std::unique_ptr<Allocation>> bySlot;
    std::vector<Allocation*> byId{nullptr};
    std::vector<uint32_t> spareIds;
    std::deque<Allocation*> freed;
    Allocation* lastFound = nullptr;
    uint64_t cursor = 0;
    uint64_t made = 0;
};

Allocations& all = *new Allocations;

bool reserveArena() {
    uint64_t bytes = largestArena;
    rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0) {
        while (bytes > limit.rlim_cur / 2 && bytes > smallestArena) bytes /= 2;
    }
    for (; bytes >= smallestArena; bytes /= 2) {
        void* start = mmap(nullptr, bytes + hugePageBytes, PROT_READ | PROT_WRITE, mapping, -1, 0);
        if (start == MAP_FAILED) continue;
        arena.start = reinterpret_cast<uint8_t*>(roundUp(reinterpret_cast<uintptr_t>(start), hugePageBytes));
        arena.bytes = bytes;
        madvise(arena.start, bytes, MADV_NOHUGEPAGE);
        madvise(arena.start, bytes, MADV_DONTDUMP);
        return true;
    }
    return false;
}

void forgetOldestFreed() {
    Allocation* oldest = all.freed.front();
    all.freed.pop_front();
    all.lastFound = nullptr;
    all.byId[oldest->id] = nullptr;
    all.spareIds.push_back(oldest->id);
    all.bySlot.erase(oldest->slot);
}

uint8_t* findRoom(uint64_t from, uint64_t bytes) {
    uint8_t* candidate = arena.start + from;
    auto next = all.bySlot.lower_bound(candidate);
    if (next != all.bySlot.begin()) {
        const Allocation& before = *std::prev(next)->second;
        candidate = std::max(candidate, before.slot + before.slotBytes);
    }
    for (; next != all.bySlot.end() && next->first < candidate + bytes; ++next) {
        candidate = next->second->slot + next->second->slotBytes;
    }
    return bytes <= arena.bytes - static_cast<uint64_t>(candidate - arena.start) ? candidate : nullptr;
}

uint8_t* takeSlot(uint64_t bytes) {
    uint8_t* slot = findRoom(all.cursor, bytes);
    if (slot == nullptr) slot = findRoom(0, bytes);
    if (slot == nullptr) {
        while (!all.freed.empty()) forgetOldestFreed();
        slot = findRoom(0, bytes);
    }
    if (slot != nullptr) all.cursor = static_cast<uint64_t>(slot - arena.start) + bytes;
    return slot;
}

uint32_t takeId() {
    if (all.spareIds.empty()) {
        all.byId.push_back(nullptr);
        return static_cast<uint32_t>(all.byId.size() - 1);
    }
    const uint32_t id = all.spareIds.back();
    all.spareIds.pop_back();
    return id;
}

}  // namespace

const Allocation* allocate(Call call, uint64_t bytes, uint64_t paddedBytes, bool hostVisible, bool pageAligned) {
    if ((arena.start == nullptr && !reserveArena()) || paddedBytes > arena.bytes) return nullptr;
    auto allocation = std::make_unique<Allocation>();
    allocation->paddedBytes = paddedBytes;
    if (!allocation->written.reserve(paddedBytes)) return nullptr;

    const bool large = paddedBytes >= 2 * hugePageBytes;
    const bool isCrowded = all.bySlot.size() >= mostRoomySlots && !large;
    const bool roomy = arena.bytes == largestArena && !isCrowded;
    // Equal offsets in several arrays would otherwise share the sets of the host's caches.
    const uint64_t stagger = pageAligned || isCrowded ? 0 : all.made++ % 16 * (3 * 4096 + 512);
    const uint64_t unit = roomy || large ? hugePageBytes : uint64_t{64} << 10;
    const uint64_t body = roundUp(stagger + paddedBytes, unit);
    // Where there is room, an index that is twice too large still lands in the gap.
    const uint64_t gapAfter = roomy ? body : unit;
    allocation->slotBytes = unit + body + gapAfter;
    allocation->slot = takeSlot(allocation->slotBytes);
    if (allocation->slot == nullptr) return nullptr;
    if (large) madvise(allocation->slot + unit, (stagger + paddedBytes) / unit * unit, MADV_HUGEPAGE);

    allocation->start = allocation->slot + unit + stagger;
    allocation->bytes = bytes;
    allocation->id = takeId();
    allocation->live = true;
    allocation->hostVisible = hostVisible;
    allocation->allocated = call;
    all.byId[allocation->id] = allocation.get();
    const uint8_t* slot = allocation->slot;
    return (all.bySlot[slot] = std::move(allocation)).get();
}

void deallocate(Call call, const Allocation& given) {
    Allocation& allocation = *all.byId[given.id];
    allocation.live = false;
    allocation.freed = call;
    allocation.written = {};
    for (auto& shadow : allocation.shadows) shadow.reset();
    // Mapping afresh gives back the page tables too.
    if (mmap(allocation.slot, allocation.slotBytes, PROT_READ | PROT_WRITE, mapping | MAP_FIXED, -1, 0) != MAP_FAILED) {
        madvise(allocation.slot, allocation.slotBytes, MADV_NOHUGEPAGE);
        madvise(allocation.slot, allocation.slotBytes, MADV_DONTDUMP);
    }
    all.freed.push_back(&allocation);
    if (all.freed.size() > freedRemembered) forgetOldestFreed();
}

Allocation* allocationNear(const void* address) {
    if (all.lastFound != nullptr && all.lastFound->slotHolds(address, 1)) return all.lastFound;
    const auto next = all.bySlot.upper_bound(static_cast<const uint8_t*>(address));
    if (next == all.bySlot.begin() || !std::prev(next)->second->slotHolds(address, 1)) return nullptr;
    return all.lastFound = std::prev(next)->second.get();
}

Allocation* allocationWithId(uint32_t id) { return id < all.byId.size() ? all.byId[id] : nullptr; }

std::vector<Allocation*> liveAllocations() {
    std::vector<Allocation*> live;
    for (const auto& [slot, allocation] : all.bySlot) {
        if (allocation->live && !allocation->isInternal) live.push_back(allocation.get());
    }
    return live;
}

}  // namespace ascsim::device
