// Proves that a loop never ends. A core is deterministic, so if it is twice in the very same state, and nothing that it
// reads has changed in between, it will go round for ever. States are sampled now and then, which decides how soon a
// proof is found and never whether it is true.
#pragma once

#include "device/core.h"

namespace ascsim::device {

enum class Loop : uint8_t {
    MayEnd,
    Endless,
    Polling,  // It rereads global memory, and every core that could change that is stuck too.
};

// At the start of a launch. `code` is any address in the kernel's module.
void forgetStates(const void* code);

// Whether an address is in the code of the kernel's module.
bool isKernelCode(uintptr_t address);

// The running core, as a signal found it in the kernel's own code.
Loop sampleAtSignal(const void* context);
// The running core, at the API call that it is in.
Loop sampleAtCall();

}  // namespace ascsim::device
