// Turns a crash or an endless loop in a kernel into a finding, and holds a kernel to its time limits.
#pragma once

#include <csignal>

#include "device/device.h"

namespace ascsim::device {

enum class Alarm : uint8_t { None, Sample, Polling, Limit, DeviceLimit, Abandon, Interrupt };

// Set by the watchdog, which can do nothing to a kernel that is inside this library. The next instruction answers it.
extern volatile Alarm pendingAlarm;
void answerAlarm(Call call);

// Where a signal came, from its handler's third argument.
uintptr_t programCounter(const void* context);

// A child of fork() has no timer until it calls this.
void restartWatchdog();

// Watches the calling thread while it lives. Other signals, and other threads', go where they went before.
class Guard {
public:
    Guard(const Kernel& kernel, TimeLimits limits);
    Guard(const Guard&) = delete;
    ~Guard();

private:
    stack_t previousStack;
};

}  // namespace ascsim::device
