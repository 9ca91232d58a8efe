// The ordering that library calls carry inside them.
#pragma once

#include "device/core.h"

namespace ascsim::device {

void pipeBarrier(Call call, Pipe pipe);

// All earlier work of one pipe ends before any later work of the other starts.
void orderPipes(Call call, Pipe from, Pipe to);

// Reports that a call needs an event id, and all are held.
void runOutOfIds(Core& core, Call call, PipePair pipes);

}  // namespace ascsim::device
