// What an instruction costs by itself, in cycles. Its use of global memory is priced when it is replayed.
#pragma once

#include "machine/core/core.h"
#include "timing/catalogue.h"

namespace ascsim::timing {

void price(const machine::Core& core, const machine::Instruction& instruction, const spec::Costs& costs, Entry& entry,
           Meaning& meaning);

}  // namespace ascsim::timing
