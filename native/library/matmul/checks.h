// The documented constraints on a Matmul's types and tiling. Each stops the kernel.
#pragma once

#include "library/matmul/geometry.h"

namespace ascsim::matmul {

void requireValid(Call call, const MatmulState& state);

void checkSystemWorkspace(Call call, const void* workspace);

// For a call that computes.
void requireReady(Call call, const MatmulState& state);

[[noreturn]] void refuseUse(Call call, const char* reason);

}  // namespace ascsim::matmul
