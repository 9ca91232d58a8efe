// Runs the cores of a launch as fibers, in a fixed order, so that every run is the same.
#pragma once

#include <string_view>

#include "device/tasks.h"

namespace ascsim::device {

// Unmapped, at each end of a core's stack.
constexpr uint64_t stackGuardBytes = uint64_t{1} << 20;

struct RunOutcome {
    LaunchResult result;
    uint64_t instructions;
};

RunOutcome runCores(const Task& task, const Kernel& kernel, const void* arguments);

// How many of the launch's cores the chip can run at once.
uint32_t residentCores();

// These are for a core. Its windows must be closed.
void yield();
void spin(Call call);
// If no core can go on, the deadlock is put to one that `isSuspect` names.
void waitFor(Call call, FunctionRef<bool()> isReady, const FunctionRef<bool()>* isSuspect = nullptr);

// Whether any core but the running one could run, and is not stuck.
bool anotherCoreMayGoOn(FunctionRef<bool(const Core&)> isStuck);

// The code that the host gets for a fault of the running kernel.
int stopCode(Outcome outcome);
[[noreturn]] void stopKernel(int code, std::string_view rule);
// Ends the program from the host's stack, wherever it is called.
[[noreturn]] void leaveProgram(int status);

// Adds where each other core is, or that it has ended.
Finding& relateOtherCores(Finding& finding);

}  // namespace ascsim::device
