// The machine as the runtime sees it: global memory, transfers and launches. Hold lock() around every call.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "machine/finding.h"
#include "machine/memory/global_memory.h"
#include "machine/options.h"
#include "machine/order/tasks.h"

namespace ascsim::machine {

class Rerun;

std::recursive_mutex& lock();

// 0 is no limit.
struct TimeLimits {
    double deviceSeconds = 0;  // What the program allows the kernel on a device.
    double hostSeconds = 0;    // What the user allows its simulation.
};

struct LaunchPlan {
    Call call;
    Kernel kernel;
    uint32_t blocks;
    const void* arguments;  // They must outlive the launch.
    uint32_t device = 0;
    TimeLimits limits = {};
    // The host code that led to it, innermost first. A library's kernel has no line of the user's.
    std::vector<Site> callers = {};
    size_t argumentBytes = 0;
    std::vector<BlockRange> onlyBlocks = {};  // In place of those that the options choose.
    Rerun* rerun = nullptr;
};

struct LaunchResult {
    int aclError = 0;  // Or the code of the exception or time-out that stopped the kernel.
    std::string core;  // The core that stopped it, such as "aiv3",
    std::string rule;  // and the rule that it broke.
};

// Runs a kernel to its end. machine/launch.h has a launch that can be suspended.
LaunchResult launch(const TaskOrder& order, LaunchPlan what);

// Either side may be host memory. A side in device memory must lie inside a live allocation.
void transfer(Call call, const TaskOrder& order, void* to, const void* from, size_t bytes);
void fill(Call call, const TaskOrder& order, void* to, uint8_t value, size_t bytes);

// A task that is no kernel, such as a built-in operator. It names the live global memory that it uses.
class Operation {
public:
    Operation(Call call, const TaskOrder& order);

    void reads(const void* start, uint64_t bytes) const;
    void writes(const void* start, uint64_t bytes) const;

private:
    Call call;
};

// Counts as a write of these bytes, and changes none.
void touch(Call call, const TaskOrder& order, void* address, size_t bytes);

// Gives back a live allocation. Freeing counts as a write to all of it.
void release(Call call, const TaskOrder& order, const Allocation& allocation);

}  // namespace ascsim::machine
