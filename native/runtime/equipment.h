// Gives a machine the observers that its options ask for.
#pragma once

#include "machine/machine.h"

namespace ascsim::runtime {

void equip(machine::Machine& machine);

}  // namespace ascsim::runtime
