// Copies of pinned memory that the host has not waited for. They have already run, so a host that touches the memory
// too early would get the right bytes here and the wrong ones on a device. Their pages are protected to catch it.
#pragma once

#include "runtime/host_call.h"

namespace ascsim::runtime {

// Runs a copy's or fill's access to these bytes, which need not be pinned, and checks it against those in flight.
void accessHostMemory(Call call, const machine::TaskOrder& order, const void* address, uint64_t bytes, bool writes,
                      FunctionRef<void()> access);

// Forgets the copies that the host now knows to have ended, and reports those whose bytes it changed meanwhile.
void settlePinnedCopies();

}  // namespace ascsim::runtime
