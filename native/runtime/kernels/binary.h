// Binaries and their kernels. A binary is a shared object, and a kernel describes itself when it is called.
#pragma once

#include "machine/description.h"
#include "runtime/kernels/launch.h"

namespace ascsim::runtime {

struct Function : Handle {
    static constexpr HandleKind kind{"function", "aclrtBinaryUnLoad"};

    machine::KernelDescription description;
    bool knowsParameters = false;
    aclrtBinHandle binary = nullptr;
};

// Takes a function's handle, or the address of a kernel.
std::shared_ptr<Function> functionOf(Call call, const void* handleOrKernel);

}  // namespace ascsim::runtime
