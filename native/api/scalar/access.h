// Scalar accesses that other calls make.
#pragma once

#include "machine/core/core.h"

namespace ascsim::machine {

void storeScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, const void* from);

// An access through a pointer to device memory, which the caller is about to make. Only a site that always
// accesses one word gets a window.
void accessThroughPointer(Core& core, Site site, const void* address, Memory memory, uint64_t width, bool stores,
                          bool isWord);

}  // namespace ascsim::machine
