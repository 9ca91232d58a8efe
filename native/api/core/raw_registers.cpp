// The registers that only raw intrinsics use. They are kept apart from the core, so that other kernels pay nothing.
#include "ascsim/core/raw.h"
#include "machine/core/core.h"

using namespace ascsim;

RawRegisters* ascsim_raw_registers(Call call) { return &machine::enterIfSupported(call).parts.get<RawRegisters>(); }

// What is too far to be an offset stays as it is, and is refused when it is followed.
uintptr_t ascsim_ub_address(uintptr_t offset) {
    if (!machine::onCore() || offset >= machine::onChipReach) return offset;
    return reinterpret_cast<uintptr_t>(machine::core().memory(Memory::UB).start) + offset;
}
