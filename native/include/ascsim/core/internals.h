// Functions from inside the vendor's library. They are not documented, but production kernels call them.
#pragma once

#include "ascsim/copy/copy.h"
#include "ascsim/core/raw.h"
#include "ascsim/cube/intrinsics.h"
#include "ascsim/vector/vector.h"

namespace AscendC {

#define ASCSIM_POINTER_COPY(name, To, From)                                                                    \
    template <typename T>                                                                                      \
    ASCSIM_API void name(T* dst, const T* src, const DataCopyParams& params) {                                 \
        const ascsim::Bursts bursts{params.blockCount, params.blockLen, params.srcStride, params.dstStride};   \
        ascsim_copy_blocks(ASCSIM_CALL(#name), ascsim::movedAs<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(From, src), \
                           &bursts);                                                                           \
    }
ASCSIM_POINTER_COPY(DataCopyGM2UBImpl, UB, GM)
ASCSIM_POINTER_COPY(DataCopyUB2GMImpl, GM, UB)
ASCSIM_POINTER_COPY(DataCopyUB2UBImpl, UB, UB)
#undef ASCSIM_POINTER_COPY

#define ASCSIM_PADDED_COPIES(Params, PadParams, bits)                                                                  \
    template <typename T>                                                                                              \
    ASCSIM_API void DataCopyPadGm2UBImpl(T* dst, const T* src, const Params& params, const PadParams& pad) {           \
        const ascsim::Padding padding{pad.leftPadding, pad.rightPadding, pad.isPad, bits};                             \
        ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPadGm2UBImpl"), *ASCSIM_RAW(UB, dst), *ASCSIM_RAW(GM, src), params, \
                              &padding);                                                                               \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    ASCSIM_API void DataCopyPadUB2GMImpl(T* dst, const T* src, const Params& params) {                                 \
        ascsim::copyPadded<T>(ASCSIM_CALL("DataCopyPadUB2GMImpl"), *ASCSIM_RAW(GM, dst), *ASCSIM_RAW(UB, src), params, \
                              nullptr);                                                                                \
    }
ASCSIM_PADDED_COPIES(DataCopyParams, DataCopyPadParams, pad.paddingValue)
ASCSIM_PADDED_COPIES(DataCopyExtParams, DataCopyPadExtParams<T>, ascsim::toBits(pad.paddingValue))
#undef ASCSIM_PADDED_COPIES

template <typename T>
ASCSIM_API void TransDataTo5HDImpl(const uint64_t dstList[], const uint64_t srcList[],
                                   const TransDataTo5HDParams& params) {
    ascsim_transpose_addresses(ASCSIM_CALL("TransDataTo5HDImpl"), ascsim::elementOf<T>, dstList, srcList, params);
}

template <typename T>
ASCSIM_API void TransDataTo5HDImpl(T* const dstList[], T* const srcList[], const TransDataTo5HDParams& params) {
    uint64_t to[NCHW_CONV_ADDR_LIST_SIZE], from[NCHW_CONV_ADDR_LIST_SIZE];
    __builtin_memcpy(to, dstList, sizeof to);
    __builtin_memcpy(from, srcList, sizeof from);
    ascsim_transpose_addresses(ASCSIM_CALL("TransDataTo5HDImpl"), ascsim::elementOf<T>, to, from, params);
}

#define ASCSIM_BLOCK_REDUCTION(name, kind)                                                                         \
    template <typename T>                                                                                          \
    ASCSIM_API void name(T* dst, const T* src, int64_t repeatTime, int64_t dstRepStride, int64_t srcBlkStride,     \
                         int64_t srcRepStride) {                                                                   \
        ascsim_reduce_groups(ASCSIM_CALL(#name), ascsim::Group::Block,                                             \
                             ascsim::reduction<ReduceType::kind, T>(ReduceOrder::ORDER_ONLY_VALUE),                \
                             ASCSIM_RAW(UB, dst), dstRepStride, {ASCSIM_RAW(UB, src), srcBlkStride, srcRepStride}, \
                             ascsim::underRegister(repeatTime));                                                   \
    }
ASCSIM_BLOCK_REDUCTION(BlockReduceSumIntrinsicsImpl, SUM)
ASCSIM_BLOCK_REDUCTION(BlockReduceMaxIntrinsicsImpl, MAX)
ASCSIM_BLOCK_REDUCTION(BlockReduceMinIntrinsicsImpl, MIN)
#undef ASCSIM_BLOCK_REDUCTION

ASCSIM_API void SetNdParaImpl(uint64_t config) {
    if (ascsim_on_cube_core())
        ascsim::setResultMatrices(ASCSIM_CALL("SetFixpipeNz2ndFlag"), static_cast<uint16_t>(config),
                                  static_cast<uint16_t>(config >> 16), static_cast<uint16_t>(config >> 32));
}

// Kernels that carry their own copy of a softmax describe its rows with these.
struct LastAxisShapeND {
    uint32_t m, k;
};
struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};

// These prepare the device's DropOut by bits. Ours needs no preparation.
ASCSIM_HELPER void DropOutBitModeInit() {}
template <typename T>
ASCSIM_HELPER void DropOutBitModeInit(const LocalTensor<T>&) {}

// CANN 8's form, which gives the register's bits.
ASCSIM_API int64_t GetAccVal() {
    return static_cast<int64_t>(ascsim_vector_result(ASCSIM_CALL("GetAccVal"), ascsim::VectorResult::Sum));
}

// It tells the vendor's own bounds check of a constant in global memory. Ours knows every allocation already.
template <typename T>
ASCSIM_HELPER void OOMCheckAddrRange(T*, uint64_t) {}

}  // namespace AscendC

#if __NPU_ARCH__ != 3510
// Chips with no 8-bit reals keep such a scale as its byte.
namespace AscendC {
using fp8_e8m0_t = uint8_t;
}
using AscendC::fp8_e8m0_t;
#endif

// An operator's build supplies this, to bring an array of its tiling data onto the stack. Each byte is the kernel's own
// access, so it is checked.
ASCSIM_INLINE void copy_data_align64(uint8_t* dst, const uint8_t* src, uint64_t bytes) {
    for (uint64_t i = 0; i < bytes; ++i) dst[i] = src[i];
}
