// Each family of rules is one observer of the machine.
#pragma once

#include "machine/machine.h"

namespace ascsim::checks {

void watchAll(machine::Machine& machine);

void watchOperands(machine::Machine& machine);
void watchPoolReuse(machine::Machine& machine);
void watchRaces(machine::Machine& machine);
void watchAtomics(machine::Machine& machine);
void watchBarriers(machine::Machine& machine);
void watchScalarCache(machine::Machine& machine);
void watchUnwritten(machine::Machine& machine);
void watchNonFinite(machine::Machine& machine);
void watchLeftovers(machine::Machine& machine);

// A check keeps no state of its own, so it lets blocks run on any thread.
template <typename Check>
void watch(machine::Machine& machine, unsigned interests) {
    machine.observers.add(machine.parts.get<Check>(), interests | machine::Observer::AnyThread);
}

}  // namespace ascsim::checks
