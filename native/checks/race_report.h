// What is said when two accesses are not in order.
#pragma once

#include "machine/order/stamp.h"

namespace ascsim::checks {

void report(const machine::Race& race);
// A race with a read that may be a poll is held until the launch ends, when that is known.
void reportHeldRaces(machine::Worker& worker, bool isWhole);

}  // namespace ascsim::checks
