// What launches leave in L2 for the next.
#pragma once

#include <deque>

#include "machine/memory/region.h"
#include "timing/trace.h"

namespace ascsim::timing {

class Residue {
public:
    // Tells the trace what it finds in a cache of `bytes`, and notes what it leaves there.
    void pass(Trace& trace, const std::vector<const machine::Region*>& allocations, uint64_t bytes);

private:
    struct Part {
        uint32_t allocation;
        AddressRange offsets;
    };

    std::deque<Part> parts;  // The oldest first.
};

}  // namespace ascsim::timing
