// What the process's other threads are doing, as the kernel reports it.
#pragma once

#include <optional>
#include <string>

#include "device/function_ref.h"

namespace ascsim::runtime {

// If each thread that is not left out sleeps until another thread of this process wakes it, a text that changes as soon
// as one of them runs. Otherwise nothing.
std::optional<std::string> describeSleepers(device::FunctionRef<bool(uint32_t)> isLeftOut);

}  // namespace ascsim::runtime
