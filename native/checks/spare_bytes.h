// A copy often loads more than the kernel uses, such as a whole fractal for three rows. If another core writes only
// those spare bytes, the race changes nothing.
#pragma once

#include <map>
#include <vector>

#include "machine/launch.h"
#include "machine/order/stamp.h"

namespace ascsim::checks {

class RacedLoads {
public:
    struct Bytes {
        machine::Region* region;
        uint64_t begin, end;
    };
    // By the copy, and the index of its core.
    using ByLoad = std::map<std::pair<Site, uint32_t>, std::vector<Bytes>>;

    // False if there are too many to follow.
    bool add(const machine::Race& race, const machine::Stamp& reader);
    // Whether the bytes are shown to reach neither global memory nor the kernel's own code.
    bool areSpare(machine::Launch& ended, uint64_t instructions) const;

private:
    ByLoad loads;
    size_t count = 0;
};

}  // namespace ascsim::checks
