// A core's pools and buffers, for the record.
#pragma once

#include "device/core.h"
#include "device/record.h"

namespace ascsim::device {

constexpr uint32_t mostBuffersRecorded = 512;

// `eventsOf` gives a JSON list.
JsonObject memoryMapOf(Core& core, FunctionRef<std::string(const Buffer&)> eventsOf);

}  // namespace ascsim::device
