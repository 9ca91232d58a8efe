// What copies need of the core that runs them.
#include "api/copy/mover.h"
#if __has_include("device/core.h") && __has_include("device/sync.h")
#include "device/core.h"
#include "device/sync.h"

namespace ascsim::copy {

CopyRegisters& registers(Call) { return core().copy; }

void waitForStores(Call call) {
    pipeBarrier(call, Pipe::MTE3);
    if (chip().npuArch == 2002) orderPipes(call, Pipe::MTE3, Pipe::S);
}

}  // namespace ascsim::copy

#include "ascsim/debug.h"

bool ascsim_in_kernel() { return ascsim::device::onCore(); }
#endif
