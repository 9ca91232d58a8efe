// The accesses that the race check remembers for each byte, and the bound on the memory that they take.
#pragma once

#include "checks/range_map.h"
#include "checks/stamp.h"

namespace ascsim::checks {

struct History : device::Shadow {
    static constexpr device::ShadowSlot slot = device::ShadowSlot::Accesses;

    explicit History(bool ofGlobalMemory) : isGlobal(ofGlobalMemory), accesses(ofGlobalMemory ? 14 : 12) {}
    ~History() override;

    bool isGlobal;
    RangeMap<Accesses> accesses;
};

inline History& historyOf(device::Region& region, bool isGlobal) {
    if (region.findShadow<History>() == nullptr) {
        region.shadows[device::indexOf(History::slot)] = std::make_unique<History>(isGlobal);
    }
    return *region.findShadow<History>();
}

// The history of global memory has grown. Now and then this compacts it, and past its bound forgets some and says so.
void noteGrowth(Call call, uint64_t bytes);

void noteCoreEnd(const device::Core& core);
void forgetCoreEnds();
// Whether it is a core of this launch that has ended with no signal to any other.
bool hasEndedSilently(uint32_t actor);

}  // namespace ascsim::checks
