// The C API: the scalar unit's caches. Only global memory is cached here.
#pragma once

#include "ascsim/c_api/c_api.h"

#if __NPU_ARCH__ != 3510  // There it is among the threads' calls too.
ASCSIM_C_CALL(ANY, PLAIN, asc_dcci_single, (const volatile void* dst),
              ascsim_clean_cache(call, const_cast<const void*>(dst), false))
#endif
ASCSIM_C_CALL(ANY, PLAIN, asc_dcci_entire_all, (), ascsim_clean_cache(call, nullptr, true))
ASCSIM_C_CALL(ANY, PLAIN, asc_dcci_entire_out, (), ascsim_clean_cache(call, nullptr, true))
ASCSIM_C_CALL(ANY, PLAIN, asc_dcci_entire_atomic, (), ascsim_clean_cache(call, nullptr, true))
ASCSIM_C_CALL(ANY, PLAIN, asc_dcci_entire_ub, (), ascsim_hint(call))
ASCSIM_C_CALL(ANY, PLAIN, asc_ub_dcci_single, (const volatile void*), ascsim_hint(call))
ASCSIM_C_CALL(ANY, PLAIN, asc_datacache_preload, (const uint64_t*, int64_t), ascsim_hint(call))
ASCSIM_C_CALL(ANY, PLAIN, asc_icache_preload, (const void*, int64_t), ascsim_hint(call))

// 0 is idle: a preload ends at once here.
ASCSIM_API int64_t asc_get_icache_preload_status() {
    ascsim_hint(ASCSIM_CALL("asc_get_icache_preload_status"));
    return 0;
}
