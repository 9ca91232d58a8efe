// Global memory for programs that run kernels with no ACL. The host may read and write it directly.
#pragma once

#include "ascsim/abi.h"

ASCSIM_EXPORT void* ascsim_gm_alloc(ascsim::Call call, size_t bytes);
ASCSIM_EXPORT void ascsim_gm_free(ascsim::Call call, void* address);

namespace AscendC {

ASCSIM_API void* GmAlloc(size_t size) { return ascsim_gm_alloc(ASCSIM_CALL("GmAlloc"), size); }
ASCSIM_API void GmFree(void* ptr) { ascsim_gm_free(ASCSIM_CALL("GmFree"), ptr); }

}  // namespace AscendC
