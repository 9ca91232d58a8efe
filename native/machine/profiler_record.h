// What a program records for `ascend-profiler`, between its --start and its --stop.
#pragma once

#include "record/record.h"

namespace ascsim::machine {

// Null unless the profiler was started before this machine, and still is.
Record* profilersRecord();

}  // namespace ascsim::machine
