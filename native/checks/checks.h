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

}  // namespace ascsim::checks
