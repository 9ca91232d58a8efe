// The ordering that library calls carry inside them.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

// A flag for a pipe of the other kind of core does nothing.
bool existsOn(const Core& core, PipePair pipes);

void pipeBarrier(Call call, Pipe pipe);

// All earlier work of one pipe ends before any later work of the other starts.
void orderPipes(Call call, Pipe from, Pipe to);

// Reports that a call needs an event id, and all are held.
void runOutOfIds(Core& core, Call call, PipePair pipes);

}  // namespace ascsim::machine
