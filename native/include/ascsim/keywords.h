// The qualifiers and macros that the device's compiler has built in.
#pragma once

#include "ascsim/core/scalar_types.h"

// The driver reads the qualifiers after preprocessing and then removes them. To any other compiler they are empty.
#ifdef ASCSIM_REWRITING
#define ASCSIM_QUALIFIER(name) name
#define KERNEL_TASK_TYPE_DEFAULT(type) __ascsim_task_type__(type)
#define KERNEL_TASK_TYPE(key, type) __ascsim_task_type__(type)
#else
#define ASCSIM_QUALIFIER(name)
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert((type) < KERNEL_TYPE_MAX, "not a kernel type")
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE_DEFAULT(type)
#endif

// These tell an operator's build which tiling structs a kernel has, and do nothing elsewhere.
#ifndef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(...)
#endif
#ifndef REGISTER_TILING_FOR_TILINGKEY
#define REGISTER_TILING_FOR_TILINGKEY(...)
#endif
#define REGISTER_NONE_TILING

// editor.h has its own.
#ifndef ASCSIM_EDITOR
#define __global__ ASCSIM_QUALIFIER(__global__)
#define __host__ ASCSIM_QUALIFIER(__host__)
#endif
#ifndef __aicore__
#define __aicore__ ASCSIM_QUALIFIER(__aicore__)
#endif
#define __host_aicore__ __host__ __aicore__
#define __vector__ ASCSIM_QUALIFIER(__vector__)
#define __cube__ ASCSIM_QUALIFIER(__cube__)
#define __mix__(cubes, vectors) ASCSIM_QUALIFIER(__mix__(cubes, vectors))
#define __schedmode__(mode) ASCSIM_QUALIFIER(__schedmode__(mode))
#define __kfc_workspace__ ASCSIM_QUALIFIER(__kfc_workspace__)

#if __NPU_ARCH__ == 3510
#define __simd_vf__ ASCSIM_QUALIFIER(__simd_vf__)
#define __simd_callee__ ASCSIM_QUALIFIER(__simd_callee__)
#define __simt_vf__ ASCSIM_QUALIFIER(__simt_vf__)
#define __simt_callee__ ASCSIM_QUALIFIER(__simt_callee__)
#define __callee__ __simt_callee__
#define __launch_bounds__(...) ASCSIM_QUALIFIER(__launch_bounds__(__VA_ARGS__))
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)
// Hints to the device's compiler.
#define __maxnreg__(registers)
#define __no_simd_vf_fusion__
#endif

#define __gm__ ASCSIM_QUALIFIER(__gm__)
#define __ubuf__ ASCSIM_QUALIFIER(__ubuf__)
#define __cbuf__ ASCSIM_QUALIFIER(__cbuf__)
#define __ca__ ASCSIM_QUALIFIER(__ca__)
#define __cb__ ASCSIM_QUALIFIER(__cb__)
#define __cc__ ASCSIM_QUALIFIER(__cc__)
#define __fbuf__ ASCSIM_QUALIFIER(__fbuf__)
#define __biasbuf__ ASCSIM_QUALIFIER(__biasbuf__)
#define __local_mem__ __ubuf__
#define __ssbuf__ ASCSIM_QUALIFIER(__ssbuf__)

// Hints to the device's scheduler, which change no result.
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)

// Tile functions, as PTO has them. A tile whose place the kernel assigns is its pointer.
#define __tf__
#define __in__
#define __out__
#define __inout__
#define __cce_get_tile_ptr(tile) (tile)

#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define GM_ADDR __gm__ uint8_t*

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

using float16_t = half;
using float32_t = float;
#if !defined(__clang__) && !defined(__aarch64__)
using __fp16 = half;
#endif

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

}  // namespace AscendC

ASCSIM_EXPORT bool ascsim_on_cube_core();
ASCSIM_EXPORT bool ascsim_on_unified_core();

#ifdef ASCSIM_PRELUDE
#ifdef __DAV_CUBE__
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_VEC__)
constexpr int32_t g_coreType = AscendC::AIV;
#else
// A unified core is neither.
constexpr int32_t g_coreType = AscendC::MIX;
#endif
#define ASCSIM_SIDE_TEST constexpr
#define ASCSIM_NEEDS_CUBE_CORES
#else
// The project's own compiler builds one body for both sides. The library sees whether any code uses this function.
ASCSIM_EXPORT ASCSIM_API int32_t ascsim_core_type() {
    return ascsim_on_cube_core() ? AscendC::AIC : ascsim_on_unified_core() ? AscendC::MIX : AscendC::AIV;
}
#define g_coreType (::ascsim_core_type())
#define ASCSIM_SIDE_TEST
#define ASCSIM_NEEDS_CUBE_CORES (void)g_coreType
#endif

// These follow a bare `if`, and supply its parentheses.
#define ASCEND_IS_AIV ASCSIM_SIDE_TEST(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC ASCSIM_SIDE_TEST(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCSIM_SIDE_TEST(g_coreType != ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCSIM_SIDE_TEST(g_coreType != ::AscendC::AIC)
