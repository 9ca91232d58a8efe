#include "machine/memory/global_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>

#include "machine/machine.h"

namespace ascsim::machine {

namespace {

constexpr uint64_t hugePageBytes = uint64_t{2} << 20;
constexpr uint64_t largestArena = uint64_t{1} << 40;
constexpr uint64_t smallestArena = uint64_t{64} << 20;
constexpr size_t freedRemembered = 4096;
// Megabytes for each of any more small allocations would use up the arena, and a page table each.
constexpr size_t mostRoomySlots = 16384;
constexpr int mapFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// A slot takes at least three units of 64 KiB.
uint64_t idTableBytes(uint64_t arenaBytes) { return (arenaBytes / (3 << 16) + 2) * sizeof(Allocation*); }

}  // namespace

void Allocation::spoil() {
    spoiledAtEachEnd = std::min<uint64_t>(paddedBytes, 1 << 20);
    makeBlank(0, spoiledAtEachEnd);
    makeBlank(std::max(spoiledAtEachEnd, paddedBytes - spoiledAtEachEnd), paddedBytes);
}

void Allocation::makeBlank(uint64_t begin, uint64_t end) {
    const uint64_t zerosBegin = std::clamp(spoiledAtEachEnd, begin, end);
    const uint64_t zerosEnd = std::clamp(paddedBytes - spoiledAtEachEnd, zerosBegin, end);
    std::memset(start + begin, unwrittenByte, zerosBegin - begin);
    std::memset(start + zerosBegin, 0, zerosEnd - zerosBegin);
    std::memset(start + zerosEnd, unwrittenByte, end - zerosEnd);
}

GlobalMemory::~GlobalMemory() {
    if (mapping != nullptr) munmap(mapping, arenaBytes + hugePageBytes + idTableBytes(arenaBytes));
}

bool GlobalMemory::reserveArena() {
    uint64_t bytes = largestArena;
    rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0) {
        while (bytes > limit.rlim_cur / 2 && bytes > smallestArena) bytes /= 2;
    }
    for (; bytes >= smallestArena; bytes /= 2) {
        void* start =
            mmap(nullptr, bytes + hugePageBytes + idTableBytes(bytes), PROT_READ | PROT_WRITE, mapFlags, -1, 0);
        if (start == MAP_FAILED) continue;
        arenaStart = reinterpret_cast<uint8_t*>(roundUp(reinterpret_cast<uintptr_t>(start), hugePageBytes));
        arenaBytes = bytes;
        mapping = start;
        byId = reinterpret_cast<Allocation**>(arenaStart + bytes);
        idCount = 1;
        madvise(arenaStart, bytes + idTableBytes(bytes) / 4096 * 4096, MADV_NOHUGEPAGE);
        madvise(arenaStart, bytes, MADV_DONTDUMP);
        return true;
    }
    return false;
}

void GlobalMemory::forgetOldestFreed() {
    Allocation* oldest = freed.front();
    freed.pop_front();
    byId[oldest->id] = nullptr;
    spareIds.push_back(oldest->id);
    bySlot.erase(oldest->slot);
}

uint8_t* GlobalMemory::findRoom(uint64_t from, uint64_t bytes) {
    uint8_t* candidate = arenaStart + from;
    auto next = bySlot.lower_bound(candidate);
    if (next != bySlot.begin()) {
        const Allocation& before = *std::prev(next)->second;
        candidate = std::max(candidate, before.slot + before.slotBytes);
    }
    for (; next != bySlot.end() && next->first < candidate + bytes; ++next) {
        candidate = next->second->slot + next->second->slotBytes;
    }
    return bytes <= arenaBytes - static_cast<uint64_t>(candidate - arenaStart) ? candidate : nullptr;
}

uint8_t* GlobalMemory::takeSlot(uint64_t bytes) {
    uint8_t* slot = findRoom(cursor, bytes);
    if (slot == nullptr) slot = findRoom(0, bytes);
    if (slot == nullptr) {
        while (!freed.empty()) forgetOldestFreed();
        slot = findRoom(0, bytes);
    }
    if (slot != nullptr) cursor = static_cast<uint64_t>(slot - arenaStart) + bytes;
    return slot;
}

void GlobalMemory::assignId(Allocation& allocation) {
    allocation.id = spareIds.empty() ? idCount.load() : spareIds.back();
    byId[allocation.id] = &allocation;
    spareIds.empty() ? void(++idCount) : spareIds.pop_back();
}

Allocation* GlobalMemory::allocate(Call call, uint64_t bytes, uint64_t paddedBytes, bool hostVisible,
                                   bool pageAligned) {
    const std::lock_guard guard(mutex);
    if ((arenaStart == nullptr && !reserveArena()) || paddedBytes > arenaBytes) return nullptr;
    auto allocation = std::make_unique<Allocation>();
    allocation->paddedBytes = paddedBytes;
    if (!allocation->written.reserve(paddedBytes)) return nullptr;

    const bool large = paddedBytes >= 2 * hugePageBytes;
    const bool isCrowded = bySlot.size() >= mostRoomySlots && !large;
    const bool roomy = isRoomy() && !isCrowded;
    // Equal offsets in several arrays would otherwise share the sets of the host's caches.
    const uint64_t stagger = pageAligned || isCrowded ? 0 : made++ % 16 * (3 * 4096 + 512);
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
    allocation->isGlobal = true;
    allocation->savedIn.resize(paddedBytes / Allocation::savedPageBytes + 1);
    allocation->isSharedWithHost = pageAligned;
    if (hostVisible || pageAligned) allocation->noteUnseenWriter();
    allocation->live = true;
    allocation->hostVisible = hostVisible;
    allocation->allocated = call;
    assignId(*allocation);
    const uint8_t* slot = allocation->slot;
    return (bySlot[slot] = std::move(allocation)).get();
}

void GlobalMemory::deallocate(Call call, const Allocation& given) {
    Allocation& allocation = *byId[given.id];
    allocation.live = false;
    allocation.freed = call;
    allocation.written = {};
    allocation.savedIn = std::vector<uint32_t>();
    for (auto& shadow : allocation.shadows) shadow.reset();
    if (allocation.holders == 0 || !allocation.isInput) dropContents(allocation);
    if (allocation.holders == 0) retire(allocation);
}

void GlobalMemory::letGo(Allocation& allocation) {
    if (--allocation.holders != 0) return;
    const bool hasContents = allocation.isInput.exchange(false);
    if (allocation.live) return;
    if (hasContents) dropContents(allocation);
    retire(allocation);
}

bool GlobalMemory::isRoomy() const { return arenaBytes == largestArena; }

// Mapping afresh gives back the page tables too.
void GlobalMemory::dropContents(const Allocation& allocation) {
    if (mmap(allocation.slot, allocation.slotBytes, PROT_READ | PROT_WRITE, mapFlags | MAP_FIXED, -1, 0) !=
        MAP_FAILED) {
        madvise(allocation.slot, allocation.slotBytes, MADV_NOHUGEPAGE);
        madvise(allocation.slot, allocation.slotBytes, MADV_DONTDUMP);
    }
}

void GlobalMemory::retire(Allocation& allocation) {
    freed.push_back(&allocation);
    if (freed.size() > freedRemembered) forgetOldestFreed();
}

Allocation* GlobalMemory::near(const void* address) {
    const std::lock_guard guard(mutex);
    const auto next = bySlot.upper_bound(static_cast<const uint8_t*>(address));
    if (next == bySlot.begin() || !std::prev(next)->second->slotHolds(address, 1)) return nullptr;
    return std::prev(next)->second.get();
}

std::vector<Allocation*> GlobalMemory::live() const {
    std::vector<Allocation*> found;
    for (const auto& [slot, allocation] : bySlot) {
        if (allocation->live && !allocation->isInternal) found.push_back(allocation.get());
    }
    return found;
}

Allocation& GlobalMemory::constants(uintptr_t first, uint64_t bytes) {
    const std::lock_guard guard(mutex);
    const auto [entry, isNew] = constantsByPlace.try_emplace({first, bytes});
    Allocation& allocation = entry->second;
    if (!isNew) return allocation;
    const uintptr_t start = first / cacheLineBytes * cacheLineBytes;
    allocation.slot = allocation.start = reinterpret_cast<uint8_t*>(start);
    allocation.slotBytes = allocation.paddedBytes = allocation.bytes = roundUp(first + bytes - start, cacheLineBytes);
    allocation.live = allocation.isGlobal = true;
    if (!allocation.written.reserve(allocation.bytes)) fail("there is no memory left for a kernel's constants");
    allocation.written.set(0, allocation.bytes);
    return allocation;
}

const Allocation* allocate(Call call, uint64_t bytes, uint64_t paddedBytes, bool hostVisible, bool pageAligned) {
    return thisMachine().memory.allocate(call, bytes, paddedBytes, hostVisible, pageAligned);
}

bool isDeviceAddress(const void* address) { return thisMachine().memory.holds(address); }

// Kernels set a tensor's buffer for each tile, and threads must not queue for that.
Allocation* allocationNear(const void* address) {
    if (!onCore()) return thisMachine().memory.near(address);
    Core& current = core();
    for (const uint32_t id : current.recentAllocations) {
        Allocation* recent = current.globalMemory->withId(id);
        if (recent != nullptr && recent->slotHolds(address, 1)) return recent;
    }
    Allocation* found = current.globalMemory->near(address);
    if (found != nullptr)
        current.recentAllocations[current.allocationsFound++ % std::size(current.recentAllocations)] = found->id;
    return found;
}

Allocation* allocationWithId(uint32_t id) { return thisMachine().memory.withId(id); }

std::vector<Allocation*> liveAllocations() { return thisMachine().memory.live(); }

}  // namespace ascsim::machine
