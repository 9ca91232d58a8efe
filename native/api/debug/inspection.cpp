// The debugger's scripts (src/ascsim/debug/in_gdb) read the machine from memory, and call nothing in it. So they work
// at any stop, and change no result. This file alone is compiled with the types that they need.
#include "api/simt/threads.h"
#include "machine/machine.h"
#include "machine/worker.h"

namespace ascsim::debug {

struct Inspected {
    const machine::Core* core;
    const machine::Machine* machine;
    const simt::Threads* threads;
    const ThreadPlace* place;
};

__attribute__((used)) const Inspected inspected{};

}  // namespace ascsim::debug
