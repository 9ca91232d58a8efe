// Turns a crash or an endless loop in a kernel into a finding.
#pragma once

#include <csignal>

#include "device/types.h"

namespace ascsim::device {

// Counters that the watchdog compares from one tick to the next.
struct Progress {
    uint64_t instructions = 0;
    uint64_t vectorInstructions = 0;
    uint64_t globalWrites = 0;
    uint64_t newReads = 0;
    uint64_t spins = 0;
};

extern Progress progress;

enum class Overdue : uint8_t { No, Limit, Idle, NoOutput, Polling, Interrupted };

// Set by the watchdog, which cannot stop a kernel that is inside this library. The next instruction does.
extern volatile Overdue overdue;
void stopOverdue(Call call);

// Where a signal came, from its handler's third argument.
uintptr_t programCounter(const void* context);

// Watches the calling thread while it lives. Other signals, and other threads', go where they went before.
class Guard {
public:
    Guard(const Kernel& kernel, double limitSeconds);
    Guard(const Guard&) = delete;
    ~Guard();

private:
    stack_t previousStack;
};

}  // namespace ascsim::device
