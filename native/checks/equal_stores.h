// Some kernels have every core work out the same small table, store it in global memory, and read it back. Each core
// then gets its own values from its own cache, and whichever line is written back holds the same.
#pragma once

#include <map>

#include "machine/memory/range_map.h"
#include "machine/memory/region.h"

namespace ascsim::checks {

// Of one launch: the bytes in which a core's scalar store has met an equal one of another core.
class EqualStores {
public:
    void add(const machine::Region* region, uint32_t actor, uint64_t begin, uint64_t end) {
        byCore[{region, actor}].update(begin, end, [](uint8_t& isStored, uint64_t, uint64_t) { isStored = 1; });
    }

    bool hasAny(const machine::Region* region, uint32_t actor) const { return byCore.count({region, actor}) != 0; }

    bool has(const machine::Region* region, uint32_t actor, uint64_t begin, uint64_t end) const {
        const auto found = byCore.find({region, actor});
        bool hasAll = found != byCore.end();
        if (hasAll)
            found->second.forEach(begin, end, [&](uint8_t isStored, uint64_t, uint64_t) { hasAll &= isStored; });
        return hasAll;
    }

private:
    std::map<std::pair<const machine::Region*, uint32_t>, machine::RangeMap<uint8_t>> byCore;
};

}  // namespace ascsim::checks
