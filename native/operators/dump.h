// The tensors of an operator's call as NumPy files, when aclInit's configuration asks for a dump.
#pragma once

#include "operators/executor.h"

namespace ascsim::operators {

// Runs the work, and dumps its inputs before and its outputs after.
void runDumped(Call call, const std::string& name, const Work& work, FunctionRef<void()> run);

}  // namespace ascsim::operators
