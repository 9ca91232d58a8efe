// What a kernel says of itself when it is called to be described, in place of being launched.
#pragma once

#include <vector>

#include "ascsim/abi.h"

namespace ascsim::machine {

struct KernelDescription {
    Kernel kernel{};
    std::vector<size_t> offsets, sizes;  // Of each parameter.
    size_t bytes = 0;
};

// While it is set, a kernel that this thread calls fills it in and does nothing else.
inline thread_local KernelDescription* wantedDescription = nullptr;

}  // namespace ascsim::machine
