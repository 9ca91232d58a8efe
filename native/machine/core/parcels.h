// Writes to the on-chip memory of another core of the block.
//
// A core's memory is checked against its own pipes alone. So the sender writes to global memory of the library's own,
// and the receiver copies from there, on a pipe that it does not otherwise have, once it has waited for the sender.
// That copy comes after only what the sender knew of the receiver, so it races with all that the real write would.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

inline Pipe arrivalPipe(const Core& core) { return core.isCube ? Pipe::MTE3 : Pipe::Fix; }

// Whether the instruction, whose first operand is its destination, writes to another core.
bool isParcel(const Core& sender, const Instruction& instruction);

// Points the destination, which has been measured, at the parcel.
void sendParcel(Core& sender, Instruction& instruction);

// Comes after each wait for another core.
void receiveParcels(Core& receiver);

}  // namespace ascsim::machine
