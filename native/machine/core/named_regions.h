// The named regions of ASC_PROF_START and ASC_PROF_END. One name has a region for each that it is started in.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "machine/core/core.h"

namespace ascsim::machine {

struct NamedRegion {
    uint32_t parent;  // Region 0 is the outside of all.
    std::string name;
    Call start;
};

// Any thread of a launch may add to them.
class NamedRegions {
public:
    NamedRegions();

    const NamedRegion& withId(uint32_t id) const { return byId.data()[id]; }
    uint32_t idOf(uint32_t parent, const std::string& name, Call start);
    // Those from `innermost` out to `outer`.
    void reportOpen(uint32_t innermost, uint32_t outer) const;

    uint32_t ofHost = 0;  // The cores of a launch start in it.

private:
    std::mutex mutex;
    std::vector<NamedRegion> byId;  // It never moves.
    std::map<std::pair<uint32_t, std::string>, uint32_t> idsByName;
};

const NamedRegion& regionWithId(uint32_t id);

}  // namespace ascsim::machine
