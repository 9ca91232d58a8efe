// UB's banks, in which the blocks of one repeat may collide.
#pragma once

#include "machine/instruction.h"
#include "spec/costs.h"

namespace ascsim::timing {

// The cycles that conflicts add to a vector instruction whose repeats would each take `cyclesPerRepeat`.
double conflictCycles(const machine::Instruction& instruction, double cyclesPerRepeat, const spec::Costs& costs);

}  // namespace ascsim::timing
