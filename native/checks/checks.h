// Each family of rules is one observer of the device.
#pragma once

#include "device/observer.h"

namespace ascsim::checks {

void watchOperands();
void watchPoolReuse();
void watchRaces();
void watchScalarCache();
void watchUnwritten();
void watchLeftovers();

// These record only when their environment variable asks.
void recordTraces();
void recordMemoryEvents();
void recordWork();

// Only Python asks for these.
void recordWriters();
// Between these two, what kernels overwrite is kept, and can be put back.
void keepOverwritten();
void dropOverwritten(bool restores);
// Python copies back all that a kernel wrote, though the caller may want only some of it.
bool mayBeScratch(const device::Allocation& allocation);

}  // namespace ascsim::checks
