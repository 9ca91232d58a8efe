// The chip that the calling thread's machine simulates, and that machine's options.
#pragma once

#include "machine/options.h"
#include "spec/chips.h"

namespace ascsim::machine {

const spec::Chip& chip();
const Options& options();

}  // namespace ascsim::machine
