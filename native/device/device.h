// The device as the runtime sees it: global memory, transfers and launches. Hold lock() around every call.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "device/finding.h"
#include "device/global_memory.h"

namespace ascsim::device {

std::recursive_mutex& lock();

// A task's place among all tasks. Each stream is a timeline, and the host is timeline 0. Tasks of a timeline are
// numbered from 1; known[t] is the last task of timeline t that ends before this one starts, and known[timeline] is
// this task's own number. Timelines past the end of `known` count as 0.
struct TaskOrder {
    uint32_t timeline;
    std::vector<uint64_t> known;
    bool mayWait = false;  // The reference leaves open whether it waits for the others, so a race is only suspected.
};

struct LaunchResult {
    int aclError;      // 0, or the code of the exception or time-out that stopped the kernel.
    std::string core;  // The core that stopped it, such as "aiv3",
    std::string rule;  // and the rule that it broke.
};

// 0 is no limit.
struct TimeLimits {
    double deviceSeconds = 0;  // What the program allows the kernel on a device.
    double hostSeconds = 0;    // What the user allows its simulation.
};

// Runs a kernel to its end.
LaunchResult launch(Call call, const TaskOrder& order, const Kernel& kernel, uint32_t blocks, const void* arguments,
                    TimeLimits limits = {});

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

}  // namespace ascsim::device
