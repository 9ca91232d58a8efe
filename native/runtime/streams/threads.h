// What the process's other threads are doing, as the kernel reports it.
#pragma once

#include <optional>
#include <string>

#include "os/function_ref.h"

namespace ascsim::runtime {

// If each thread that is not left out sleeps until another thread of this process wakes it, a text that changes as soon
// as one of them runs. Otherwise nothing.
std::optional<std::string> describeSleepers(FunctionRef<bool(uint32_t)> isLeftOut);

}  // namespace ascsim::runtime
