// The C API: copies into, out of and within UB.
#pragma once

#include "ascsim/c_api/c_api.h"

#define ASCSIM_COPY(name, To, From)                                                                          \
    ASCSIM_C_TWINS(VECTOR, PLAIN, name, (volatile void* dst, const volatile void* src, uint32_t size),       \
                   ascsim_copy(call, ascsim::Type::UInt8, ASCSIM_RAW(To, dst), ASCSIM_RAW(From, src), size)) \
    ASCSIM_C_CALL(VECTOR, PLAIN, name, (volatile void* dst, const volatile void* src, ASCSIM_RAW_BURSTS),    \
                  ASCSIM_RAW_COPY_BURSTS(call, To, From))
ASCSIM_COPY(asc_copy_gm2ub, UB, GM)
ASCSIM_COPY(asc_copy_ub2gm, GM, UB)
ASCSIM_COPY(asc_copy_ub2ub, UB, UB)
#undef ASCSIM_COPY

namespace ascsim {

ASCSIM_HELPER void copyBytes(Call call, Type type, const Tensor* dst, const Tensor* src, const Bursts& bursts,
                             const Padding& padding) {
    ascsim_copy_padded(call, type, dst, src, &bursts, &padding);
}

}  // namespace ascsim

#define ASCSIM_COPY(name, To, From)                                                                                   \
    ASCSIM_C_TWINS(                                                                                                   \
        VECTOR, OF_T, name, (T * dst, const T* src, uint32_t size),                                                   \
        ascsim::copyBytes(call, ascsim::typeOf<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(From, src), {1, size, 0, 0}, {}))  \
    ASCSIM_C_CALL(VECTOR, OF_T, name,                                                                                 \
                  (T * dst, const T* src, int64_t bursts, int64_t bytes, int64_t left, int64_t right, int64_t srcGap, \
                   int64_t dstGap),                                                                                   \
                  ascsim::copyBytes(call, ascsim::typeOf<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(From, src),              \
                                    {bursts, bytes, srcGap, dstGap}, {left, right, false, 0}))
ASCSIM_COPY(asc_copy_gm2ub_align, UB, GM)
ASCSIM_COPY(asc_copy_ub2gm_align, GM, UB)
#undef ASCSIM_COPY

ASCSIM_C_CALL(VECTOR, OF_T, asc_set_copy_pad_val, (T value),
              ascsim_set_pad_value(call, ascsim::typeOf<T>, ascsim::toBits(value)))
