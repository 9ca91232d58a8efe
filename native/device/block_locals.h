// Gives each core its own __BLOCK_LOCAL__ variables, by swapping their bytes when cores take turns.
#pragma once

#include "device/core.h"

namespace ascsim::device {

void loadBlockLocals(const Core& core);
// If the core has ended, the next in its slot starts from the variables' initial values.
void saveBlockLocals(const Core& core, bool hasEnded);
void forgetBlockLocals();

}  // namespace ascsim::device
