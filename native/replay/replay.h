// Explaining a value needs no shadow. The latest launches are kept with their inputs, and a copy of the process runs
// them again for Python, which asks in src/ascsim/debug/replays.py.
#pragma once

#include "machine/machine.h"

namespace ascsim::replay {

void keepLaunches(machine::Machine& machine);

// Forks, and has the copy answer on `connection` until that closes. Returns the copy's id, or -1.
int serveInCopy(int connection, int otherEnd);

// For --expect: hands each result of an expected size to Python, with such a copy.
void compareResults(machine::Machine& machine);

}  // namespace ascsim::replay
