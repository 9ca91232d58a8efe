// What an operator's build puts before its kernel. A first pass only lists what the kernel handles.
#pragma once

#undef KERNEL_TASK_TYPE
#undef REGISTER_TILING_DEFAULT
#undef REGISTER_TILING_FOR_TILINGKEY

#ifdef ASCSIM_LISTS_KEYS
#define TILING_KEY_IS(key) (__ascsim_key__ == (key))
#define KERNEL_TASK_TYPE(key, type) __ascsim_key_type__(key, type)
#define REGISTER_TILING_DEFAULT(...) __ascsim_struct__(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) __ascsim_key_struct__(condition, __VA_ARGS__)
#define GET_TILING_DATA(name, source) __ascsim_reads_default__
#else
#include "ascsim/tiling_data.h"
#include "kernel_tiling/kernel_tiling.h"

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define KERNEL_TASK_TYPE(key, type) static_assert((type) < KERNEL_TYPE_MAX, "not a kernel type")
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define GET_TILING_DATA(name, source) ASCSIM_GET_TILING("GET_TILING_DATA", name, source, ASCSIM_TILING_STRUCT)
#endif

#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
