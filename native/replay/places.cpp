#include "replay/places.h"

#include <algorithm>

#include "machine/finding.h"
#include "machine/machine.h"

namespace ascsim::replay {

namespace {

// Both lie above every address of the host's.
constexpr int64_t onChip = int64_t{1} << 55, inPrivateMemory = int64_t{1} << 56;
constexpr unsigned coreShift = 36, memoryShift = 32, blockShift = 38, allocationShift = 26;
constexpr uint32_t firstHome = 1 << 20, mostHomeBytes = 1 << 28;

// Global memory's number stands for the registers.
int64_t placeIn(const Core& core, size_t memory, uint32_t offset) {
    return onChip + (int64_t{core.index} << coreShift) + (memory << memoryShift) + offset;
}

int64_t onChipPlace(const Core& core, uintptr_t address) {
    for (size_t memory = 1; memory < memoryCount; ++memory) {
        const auto start = reinterpret_cast<uintptr_t>(core.memories[memory].start);
        if (start != 0 && address >> memoryShift == start >> memoryShift) return placeIn(core, memory, address);
    }
    const uintptr_t offset = address - reinterpret_cast<uintptr_t>(&core.vector);
    return offset < sizeof core.vector ? placeIn(core, 0, offset) : 0;
}

}  // namespace

uint8_t* Places::keep(Core& core, Call call, uint32_t bytes) {
    Homes& own = homes[core.index];
    // Pages that are never touched cost nothing.
    if (own.start == nullptr) own.start.reset(new uint8_t[mostHomeBytes]);
    if ((own.used += bytes) > mostHomeBytes) unsupported(call, "a story of a million calls on registers in one core");
    return own.start.get() + own.used - bytes;
}

int64_t Places::of(Core& core, const void* pointer) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (core.globalMemory->holds(pointer)) {
        const Allocation* allocation = core.worker->hasPrivateMemory() ? allocationNear(pointer) : nullptr;
        if (allocation == nullptr || !core.worker->isPrivate(*allocation)) return address;
        std::vector<const Allocation*>& known = privateByBlock[core.block];
        auto found = std::find(known.begin(), known.end(), allocation);
        if (found == known.end()) found = known.insert(found, allocation);
        return inPrivateMemory + (int64_t{core.block} << blockShift) + ((found - known.begin()) << allocationShift) +
               allocation->offsetOf(pointer);
    }
    if (const auto own = homes.find(core.index); own != homes.end()) {
        const uint64_t offset = address - reinterpret_cast<uintptr_t>(own->second.start.get());
        if (offset < mostHomeBytes) return placeIn(core, 0, firstHome + offset);
    }
    if (const int64_t place = onChipPlace(core, address)) return place;
    for (const auto& [index, other] : cores) {
        if (const int64_t place = other->block == core.block ? onChipPlace(*other, address) : 0) return place;
    }
    return address;
}

uint8_t* Places::addressOf(int64_t place, uint64_t bytes) const {
    auto* address = reinterpret_cast<uint8_t*>(place);
    if (place < onChip) {
        const Allocation* allocation = thisMachine().memory.near(address);
        return allocation != nullptr && allocation->holds(address, bytes) ? address : nullptr;
    }
    const auto core = cores.find((place - onChip) >> coreShift);
    const size_t memory = place >> memoryShift & (memoryCount - 1);
    if (place >= inPrivateMemory || core == cores.end()) return nullptr;
    if (memory == 0) {
        const auto own = homes.find(core->first);
        const uint32_t offset = static_cast<uint32_t>(place) - firstHome;
        return own != homes.end() && offset + bytes <= own->second.used ? own->second.start.get() + offset : nullptr;
    }
    const Region& region = core->second->memory(static_cast<Memory>(memory));
    address = region.start + static_cast<uint32_t>(place);
    return region.holds(address, bytes) ? address : nullptr;
}

}  // namespace ascsim::replay
