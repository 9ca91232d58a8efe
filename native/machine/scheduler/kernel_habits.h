// What a machine remembers of a kernel from one launch to the next.
#pragma once

#include <memory>

#include "ascsim/abi.h"
#include "os/modules.h"

namespace ascsim::machine {

class Machine;

struct KernelHabits {
    LoadedModule module;  // The one with the kernel's own code.
    bool hasPolled = false;

    // These decide only how fast a launch runs.
    enum class Threads : uint8_t { Unknown, Many, One } threads = Threads::Unknown;
    uint32_t serialLaunchesLeft = 0, serialLaunchesNext = 4;
    bool wasBrief = false;
};

std::shared_ptr<KernelHabits> habitsOf(Machine& machine, const Kernel& kernel);

}  // namespace ascsim::machine
