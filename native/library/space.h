// The temporary space that each high-level function takes.
#pragma once

#include <optional>

#include "ascsim/library/functions.h"

namespace ascsim::library {

constexpr uint64_t repeatBytes = 256;

// An element-wise function keeps so many repeats at least, and so many copies of its source at most.
struct Copies {
    uint32_t least, most;
};

std::optional<Copies> copiesOf(const SpaceQuery& query);
Space spaceAskedFor(const SpaceQuery& query);

// What any vector implementation must keep.
Space leastSpace(const SpaceQuery& query);
// `most` is below `least` for a source so small that the device, too, gets by with less than its stated minimum.
Space spaceUsed(const SpaceQuery& query);

}  // namespace ascsim::library
