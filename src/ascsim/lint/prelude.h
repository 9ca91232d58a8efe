// What the lint reads in place of kernel_operator.h: the language's keywords, and macros that decide paths.
#define __aicore__
#define __host_aicore__
#define __vector__
#define __cube__
#define __mix__(cubes, vectors)
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __attribute__(...)
#define __launch_bounds__(...)
#define __align__(bytes)
#define __kfc_workspace__
#define __BLOCK_LOCAL__
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__ __device__
#define __callee__
#define __VEC_SCOPE__
#define __no_simd_vf_fusion__
#define __maxnreg__(registers)
#define LAUNCH_BOUND(threads)
#define __aicpu__
#define __ssbuf__
#define __simt_callee__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __local_mem__
#define __restrict__
#define __restrict
#define __inline__ inline
#define __forceinline__ inline
#define GM_ADDR uint8_t*
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#define __builtin_expect(value, expected) (value)

#define ASCEND_IS_AIV (g_coreType == AIV)
#define ASCEND_IS_AIC (g_coreType == AIC)
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIV (g_coreType != AIV)
#define ASCEND_IS_NOT_AIC (g_coreType != AIC)

#define assert(condition, ...) ((condition) || Trap())
#define ascendc_assert(condition, ...) ((condition) || Trap())
#define ASCENDC_ASSERT(condition, ...) ((condition) || Trap())
#define ASSERT(...) ((__VA_ARGS__) || Trap())

#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#define REGISTER_TILING_DEFAULT(type)
#define REGISTER_TILING_FOR_TILINGKEY(condition, type)
#define GET_TILING_DATA(name, source) auto name = __ascsim_input(#name)
#define GET_TILING_DATA_WITH_STRUCT(type, name, source) GET_TILING_DATA(name, source)
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, source) GET_TILING_DATA(name, source)
#define GET_TILING_DATA_MEMBER(type, member, name, source) GET_TILING_DATA(name, source)
#define BEGIN_TILING_DATA_DEF(name)
#define TILING_DATA_FIELD_DEF(...)
#define TILING_DATA_FIELD_DEF_ARR(...)
#define TILING_DATA_FIELD_DEF_STRUCT(...)
#define END_TILING_DATA_DEF
#define REGISTER_TILING_DATA_CLASS(...)
#define TILING_KEY_VAR __ascsim_input("the tiling key")
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

#include "ascsim/core/constants.h"
