// Predicts each launch's time, in a machine whose options ask for that.
#pragma once

#include <chrono>

#include "machine/machine.h"

namespace ascsim::timing {

// Between two launches: whether to predict times, and to record their details, beyond what the options ask for.
void setTiming(machine::Machine& machine, bool predicts, bool describes);
bool isProfiling();

// The predicted time of all the launches so far, one after another.
std::chrono::nanoseconds deviceTime();

// What GetSystemCycle would return here.
int64_t systemCycle(machine::Core& core, Call call);

}  // namespace ascsim::timing
