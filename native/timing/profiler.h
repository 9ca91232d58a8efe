// Predicts each launch's time, in a process whose environment asks for that.
#pragma once

#include <chrono>

#include "device/core.h"

namespace ascsim::timing {

void recordTimes();
// Between two launches: whether to predict times, and to record their details, beyond what the environment asks for.
void setTiming(bool predicts, bool describes);
bool isProfiling();

// The predicted time of all the launches so far, one after another.
std::chrono::nanoseconds deviceTime();

// What GetSystemCycle would return here.
int64_t systemCycle(device::Core& core, Call call);

}  // namespace ascsim::timing
