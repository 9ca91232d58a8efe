// What an instruction costs by itself, in cycles. Its use of global memory is priced when it is replayed.
#pragma once

#include "device/core.h"
#include "timing/catalogue.h"

namespace ascsim::timing {

void price(const device::Core& core, const device::Instruction& instruction, const spec::Costs& costs, Entry& entry,
           Meaning& meaning);

}  // namespace ascsim::timing
