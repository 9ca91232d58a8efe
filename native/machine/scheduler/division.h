// An integer division by zero traps on x86. A device gives a meaningless value and goes on.
#pragma once

#include "machine/types.h"

namespace ascsim::machine {

// Steps over the division at which a signal came, and reports it if its result is used. False if it is no division.
bool survivesDivision(Call call, void* context);

}  // namespace ascsim::machine
