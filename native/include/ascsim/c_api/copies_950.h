// The C API's copies of the 950's vector core. Their strides are in bytes, from start to start.
#pragma once

#include "c_api/vector_datamove/vector_datamove.h"

union asc_ndim_pad_count_config {
    uint64_t config = 0;
    struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count, loop3_lp_count, loop3_rp_count,
            loop4_lp_count, loop4_rp_count;
    };
};

namespace ascsim {

// Rows that lie closer than whole blocks are packed.
ASCSIM_HELPER Bursts burstsByStride(Call call, int64_t count, int64_t bytes, int64_t padded, int64_t globalStride,
                                    int64_t localStride, bool isLoad) {
    if (count <= 1) return {count, bytes, 0, 0};
    const bool isCompact = localStride == bytes && bytes % 32 != 0;
    if (!isCompact) ascsim_require_whole_blocks(call, localStride);
    const int64_t localGap = isCompact ? 0 : localStride / 32 - (padded + 31) / 32, globalGap = globalStride - bytes;
    return {count, bytes, isLoad ? globalGap : localGap, isLoad ? localGap : globalGap, isCompact};
}

ASCSIM_HELPER void applyLoops(Call call, bool isStore) {
    const RawRegisters& state = *ascsim_raw_registers(call);
    const auto& [inner, outer] = state.loopStrides[isStore];
    const AscendC::LoopModeParams loops(state.loopCounts[isStore][0], state.loopCounts[isStore][1], inner[0], inner[1],
                                        outer[0], outer[1]);
    const auto way = isStore ? AscendC::DataCopyMVType::UB_TO_OUT : AscendC::DataCopyMVType::OUT_TO_UB;
    ascsim_set_copy_loops(call, way, loops.loop1Size == 1 && loops.loop2Size == 1 ? nullptr : &loops);
}

}  // namespace ascsim

#define ASCSIM_OF_T_MODE template <typename T, typename CacheMode>
ASCSIM_C_TWINS(VECTOR, OF_T_MODE, asc_copy_gm2ub_align,
               (T * dst, const T* src, int64_t bursts, int64_t bytes, int64_t left, int64_t right, bool, CacheMode,
                int64_t srcStride, int64_t dstStride),
               ascsim::copyBytes(call, ascsim::movedAs<T>, ASCSIM_RAW(UB, dst), ASCSIM_RAW(GM, src),
                                 ascsim::burstsByStride(call, bursts, bytes, bytes + (left + right) * sizeof(T),
                                                        srcStride, dstStride, true),
                                 {left, right, false, 0}))
ASCSIM_C_TWINS(VECTOR, OF_T_MODE, asc_copy_ub2gm_align,
               (T * dst, const T* src, int64_t bursts, int64_t bytes, CacheMode, int64_t dstStride, int64_t srcStride),
               ascsim::copyBytes(call, ascsim::movedAs<T>, ASCSIM_RAW(GM, dst), ASCSIM_RAW(UB, src),
                                 ascsim::burstsByStride(call, bursts, bytes, bytes, dstStride, srcStride, false), {}))

ASCSIM_C_TWINS(
    VECTOR, OF_T_MODE, asc_ndim_copy_gm2ub,
    (T * dst, const T* src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3, uint32_t size4,
     uint8_t left, uint8_t right, bool padsWithConstant, CacheMode),
    const ascsim::RawRegisters& state = *ascsim_raw_registers(call);
    const uint32_t sizes[] = {size0, size1, size2, size3, size4};
    ascsim::Dimensions all{{}, 5, !padsWithConstant, state.dimensionPadBits}; for (int i = 0; i < 5; ++i) {
        const uint64_t pads = i == 0 ? left | right << 8 : state.dimensionPads >> 16 * (i - 1);
        all.each[i] = {sizes[i], int64_t(state.dimensionStrides[i][0]), int64_t(state.dimensionStrides[i][1]),
                       int64_t(pads & 0xFF), int64_t(pads >> 8 & 0xFF)};
    } ascsim_copy_dimensions(call, ascsim::movedAs<T>, ASCSIM_RAW(UB, dst), ASCSIM_RAW(GM, src), &all))
#undef ASCSIM_OF_T_MODE

#define ASCSIM_DIMENSION(i)                                                                               \
    ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_ndim_loop##i##_stride, (uint64_t dstStride, uint64_t srcStride), \
                  auto& strides = ascsim_raw_registers(call)->dimensionStrides[i];                        \
                  strides[0] = srcStride, strides[1] = dstStride)
ASCSIM_DIMENSION(0)
ASCSIM_DIMENSION(1)
ASCSIM_DIMENSION(2)
ASCSIM_DIMENSION(3)
ASCSIM_DIMENSION(4)
#undef ASCSIM_DIMENSION
ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_ndim_pad_count, (const asc_ndim_pad_count_config& pads),
              ascsim_raw_registers(call)->dimensionPads = pads.config)
ASCSIM_C_CALL(VECTOR, OF_T, asc_set_ndim_pad_value, (T value),
              ascsim_raw_registers(call)->dimensionPadBits = ascsim::toBits(value))

#define ASCSIM_LOOP_STRIDE(name, isStore, level)                                           \
    ASCSIM_C_CALL(VECTOR, PLAIN, name, (uint64_t srcStride, uint64_t dstStride),           \
                  auto& strides = ascsim_raw_registers(call)->loopStrides[isStore][level]; \
                  strides[0] = srcStride, strides[1] = dstStride; ascsim::applyLoops(call, isStore))
#define ASCSIM_LOOPS(way, isStore)                                                            \
    ASCSIM_LOOP_STRIDE(asc_set_##way##_loop1_stride, isStore, 0)                              \
    ASCSIM_LOOP_STRIDE(asc_set_##way##_loop2_stride, isStore, 1)                              \
    ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_##way##_loop_size, (uint64_t inner, uint64_t outer), \
                  auto& counts = ascsim_raw_registers(call)->loopCounts[isStore];             \
                  counts[0] = inner, counts[1] = outer; ascsim::applyLoops(call, isStore))
ASCSIM_LOOPS(gm2ub, false)
ASCSIM_LOOPS(ub2gm, true)
#undef ASCSIM_LOOPS
#undef ASCSIM_LOOP_STRIDE

ASCSIM_C_TWINS(VECTOR, PLAIN, asc_copy_ub2l1, (void* dst, const void* src, uint32_t size),
               ascsim_copy(call, ascsim::Type::UInt8, ASCSIM_RAW(L1, dst), ASCSIM_RAW(UB, src), size))
ASCSIM_C_TWINS(VECTOR, PLAIN, asc_copy_ub2l1, (void* dst, const void* src, ASCSIM_RAW_BURSTS),
               ASCSIM_RAW_COPY_BURSTS(call, L1, UB))
