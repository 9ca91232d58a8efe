// Whether the blocks of a launch have worked apart.
#pragma once

#include "machine/order/footprint.h"

namespace ascsim::machine {

// True if one block has touched bytes of an allocation that another has written. A scalar store goes through a cache,
// and so counts for its whole line.
bool blocksShareWrites(const Task& task, const std::vector<const Footprint*>& footprints);

}  // namespace ascsim::machine
