// Lets the runtime learn of the host's accesses to pages that it has protected.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

// Returns false for an address that is none of its own. Otherwise the access is made again.
using FaultWatcher = bool (*)(const char* address, Site site);

// A fault that no watcher claims goes where it went before.
void watchFaults(FaultWatcher watcher);

}  // namespace ascsim::runtime
