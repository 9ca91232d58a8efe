// A core's pools and buffers, for the record.
#pragma once

#include "machine/core/core.h"
#include "record/record.h"

namespace ascsim::machine {

constexpr uint32_t mostBuffersRecorded = 512;

// `eventsOf` gives a JSON list.
JsonObject memoryMapOf(Core& core, FunctionRef<std::string(const Buffer&)> eventsOf);

}  // namespace ascsim::machine
