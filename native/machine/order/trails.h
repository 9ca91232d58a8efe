// What tasks have left in global memory for later ones to race with. Each timeline has a trail in each allocation. Most
// trails are never looked at, because later tasks follow them, so they stay footprints until one must be searched.
#pragma once

#include "machine/memory/global_memory.h"
#include "machine/order/footprint.h"

namespace ascsim::machine {

void leaveFootprint(Allocation& allocation, const Task& task, const TaskOrder& order, Footprint& footprint);

// Whether a task that need not have ended has used the allocation in a way that such an access may race with.
bool mayRaceWithTasks(const Allocation& allocation, const TaskOrder& order, bool writes);

// Tells the observers of each race of the bytes in `access` with such a task. If `isSignal`, a write that they hold is
// a signal from its task, which `order` then follows.
void checkAgainstTasks(Allocation& allocation, TaskOrder& order, Race access, bool isSignal);

// For the task that is the machine's current one.
void addTransfer(Call call, Allocation& allocation, const uint8_t* start, uint64_t bytes, Access access);
void checkFreeing(Call call, Allocation& allocation);

}  // namespace ascsim::machine
