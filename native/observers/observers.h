// Observers that record more than findings, each for the tool that asks.
#pragma once

#include "machine/machine.h"

namespace ascsim::observers {

void recordTraces(machine::Machine& machine);
void recordMemoryEvents(machine::Machine& machine);
void recordWork(machine::Machine& machine);

// Only Python asks for these. A round is the launches of one of its calls.
void recordWriters(machine::Machine& machine);
void beginRound(machine::Machine& machine);
// After the round's launches have been undone.
void forgetRound(machine::Machine& machine);
void holdZeros(machine::Machine& machine, machine::Allocation& allocation);
void holdNoZeros(machine::Machine& machine);

}  // namespace ascsim::observers
