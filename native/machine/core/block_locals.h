// Gives each core its own value of every __BLOCK_LOCAL__ variable, by swapping values as cores take turns.
#pragma once

#include "machine/core/core.h"
#include "os/modules.h"

namespace ascsim::machine {

void loadBlockLocals(const Core& core);
void saveBlockLocals(Core& core);
// Each has one address, so their kernels need one thread.
bool hasBlockLocals(const LoadedModule& module);

}  // namespace ascsim::machine
