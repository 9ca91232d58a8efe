// Proves that a loop never ends. A core is deterministic, so if it is twice in the very same state, and nothing that it
// reads has changed in between, it will go round for ever. States are sampled now and then, which decides how soon a
// proof is found and never whether it is true.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

enum class Loop : uint8_t {
    MayEnd,
    Endless,
    Polling,  // It rereads global memory, and every core that could change that is stuck too.
};

// The running core, as a signal found it in the kernel's own code.
Loop sampleAtSignal(const void* context);
// The running core, at the API call that it is in.
Loop sampleAtCall();

}  // namespace ascsim::machine
