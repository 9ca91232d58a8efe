// How a host thread waits, and how a wait that can never end is recognised.
#pragma once

#include <functional>

#include "runtime/host_call.h"

namespace ascsim::runtime {

struct Stream;

constexpr int32_t noTimeLimit = -1;

// Blocks the host until `done`. Fails the call with `timeoutCode` if the time is up, or if nothing can make it so.
void waitUntil(Call call, FunctionRef<bool()> done, int32_t milliseconds, aclError timeoutCode);
// For a thread that serves others, and so is never the one to blame. False if the time is up.
bool waitForWork(FunctionRef<bool()> done, int32_t milliseconds);

// Tells the threads that wait that something has changed.
void wakeWaiters();
// Keeps a wait from being taken for a deadlock, and wakes no one.
void noteProgress();
// Keeps tasks running while no thread is inside a call: some wait for another process, or for the clock.
void watchOutsideWaits();

// Starts a thread of the runtime's own. It holds the device's lock, except while it waits.
void startThread(std::function<void()> body);
// Runs the user's code without the lock.
void callUser(FunctionRef<void()> body);

// Waits for the stream's tasks. Their failure stays held.
void finishStream(Call call, Stream& stream, int32_t milliseconds = noTimeLimit);
void finishDevice(Call call, int32_t milliseconds = noTimeLimit);

// Fails the call with a task's failure, if it is one.
void deliver(const Failure& failure, int32_t milliseconds, aclError timeoutCode);

}  // namespace ascsim::runtime
