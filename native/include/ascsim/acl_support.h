/* What the generated ACL headers need, and their table cannot say. It is C as well as C++. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acl/error_codes/acl_error_codes.h"
#include "acl/error_codes/rt_error_codes.h"

#define ACL_FUNC_VISIBILITY __attribute__((visibility("default")))

/* Calls are not merged, so that each has its own line in a finding. */
#ifdef __clang__
#define ASCSIM_ACL ACL_FUNC_VISIBILITY __attribute__((nomerge, not_tail_called))
#else
#define ASCSIM_ACL ACL_FUNC_VISIBILITY
#endif

#define ACL_APP_LOG(level, ...) aclAppLog(level, __FUNCTION__, __FILE__, __LINE__, __VA_ARGS__)

/* Only the SIMT launch calls take it. The device's compiler leaves it out. */
#ifdef __NPU_ARCH__
#define ASCSIM_DIM3 AscsimDim3
struct AscsimDim3;
#else
#define ASCSIM_DIM3 dim3
typedef struct dim3 {
    uint32_t x, y, z;
#ifdef __cplusplus
    dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1) : x(width), y(height), z(depth) {}
#endif
} dim3;
#endif
