// The C API's calls of the 950's cube.
#pragma once

#include "ascsim/c_api/copies_950.h"
#include "c_api/cube_compute/cube_compute.h"
#include "c_api/cube_datamove/cube_datamove.h"

namespace ascsim {

// The source's strides are in bytes, and the destination's, in the register, are in blocks.
template <typename T>
ASCSIM_HELPER AscendC::WideNd2NzParams bandingOf(Call call, int64_t stride, uint16_t rows, int64_t columns,
                                                 int64_t matrixStride, bool hasSmallC0) {
    if (hasSmallC0 && columns <= 4) ascsim_unsupported(call, "smallc0_en");
    const auto field = [&](int index) ASCSIM_UNCHECKED {
        return static_cast<uint16_t>(ascsim_cube_registers(call)->bandingConfig >> 16 * index);
    };
    constexpr int64_t width = sizeof(T);
    return {field(0), rows, columns, matrixStride / width, stride / width, field(2), field(1), field(3) * 32 / width};
}

ASCSIM_HELPER void unloadRaw(Call call, Type type, const Tensor* dst, Type sourceType, const void* src, Unloading how,
                             bool hasLaterSteps) {
    if (hasLaterSteps) ascsim_unsupported(call, "a copy from L0C with leaky ReLU, clipping or a later step");
    const CubeRegisters& registers = *ascsim_cube_registers(call);
    how.deqScalar = registers.quantScalar;
    if (how.layout != AscendC::CO2Layout::NZ) {
        how.matrices = registers.ndNum, how.srcMatrixStride = registers.srcNdStride;
        how.dstMatrixStride = registers.dstNdStride;
    }
    if (how.layout == AscendC::CO2Layout::COLUMN_MAJOR) how.srcRowStride = registers.srcRowStride;
    ascsim_unload(call, type, dst, sourceType, ASCSIM_RAW(L0C, src), nullptr, how);
}

}  // namespace ascsim

ASCSIM_C_CALL(ANY, PLAIN, asc_set_gm2l1_nz_para, (uint64_t config), ascsim_cube_registers(call)->bandingConfig = config)
#define ASCSIM_BANDING(name, copy)                                                                   \
    ASCSIM_C_TWINS(CUBE, OF_T, name,                                                                 \
                   (T * dst, const T* src, int64_t stride, uint8_t, uint16_t rows, uint32_t columns, \
                    int64_t matrixStride, bool hasSmallC0),                                          \
                   copy(call, ascsim::movedAs<T>, ASCSIM_RAW(L1, dst), ASCSIM_RAW(GM, src),          \
                        ascsim::bandingOf<T>(call, stride, rows, columns, matrixStride, hasSmallC0)))
ASCSIM_BANDING(asc_copy_gm2l1_nd2nz, ascsim_copy_to_nz)
ASCSIM_BANDING(asc_copy_gm2l1_dn2nz, ascsim_copy_columns_to_nz)
#undef ASCSIM_BANDING

// The reference does not say what the strides count.
ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_gm2l1,
               (void* dst, const void* src, uint32_t bursts, uint32_t blocks, uint8_t padMode, uint64_t, uint32_t),
               if (bursts > 1 || padMode != 0)
                   ascsim_unsupported(call, "asc_copy_gm2l1 that pads, or has several bursts");
               ascsim_copy(call, ascsim::Type::UInt8, ASCSIM_RAW(L1, dst), ASCSIM_RAW(GM, src),
                           uint64_t{32} * bursts * blocks))

// The length and the strides count bytes, as in the copy to UB.
ASCSIM_C_TWINS(CUBE, OF_T, asc_copy_gm2l1_align,
               (T * dst, const T* src, int64_t bursts, int64_t bytes, uint8_t left, uint8_t right, bool, uint8_t,
                int64_t srcStride, int64_t dstStride),
               if (left != 0 || right != 0) ascsim_unsupported(call, "asc_copy_gm2l1_align that pads");
               ascsim::copyBytes(call, ascsim::movedAs<T>, ASCSIM_RAW(L1, dst), ASCSIM_RAW(GM, src),
                                 ascsim::burstsByStride(call, bursts, bytes, bytes, srcStride, dstStride, true),
                                 {0, 0, false, 0}))

ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_l12ub, (void* dst, const void* src, bool subBlock, ASCSIM_RAW_BURSTS),
               ascsim_copy_l1_to_ub(call, ascsim::Type::UInt8, ASCSIM_RAW(UB, dst), ASCSIM_RAW(L1, src),
                                    {bursts, length, srcGap, dstGap}, subBlock))

#define ASCSIM_BANDS(name, To, transposes)                                                                     \
    ASCSIM_C_TWINS(CUBE, OF_T, name,                                                                           \
                   (T * dst, const T* src, uint16_t firstRow, uint16_t firstBand, uint8_t rows, uint8_t bands, \
                    int16_t srcStride, uint16_t dstStride),                                                    \
                   ascsim_load_bands(call, ascsim::typeOf<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(L1, src),        \
                                     {firstRow, firstBand, rows, bands, srcStride, dstStride, transposes}))
// The scales' address is a sixteenth of their factor's.
#define ASCSIM_LOADS(buffer, To)                                                                                  \
    ASCSIM_BANDS(asc_copy_l12##buffer, To, false)                                                                 \
    ASCSIM_BANDS(asc_copy_l12##buffer##_transpose, To, true)                                                      \
    ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_l12##buffer##_mx,                                                        \
                   (uint64_t dst, const fp8_e8m0_t* src, uint16_t firstBlock, uint16_t firstPair, uint8_t blocks, \
                    uint8_t pairs, uint16_t srcStride, uint16_t dstStride),                                       \
                   ascsim_load_scales(call, ASCSIM_RAW(To, dst * 16), ASCSIM_RAW(L1, src),                        \
                                      {firstBlock, firstPair, blocks, pairs, srcStride, dstStride}))
ASCSIM_LOADS(l0a, L0A)
ASCSIM_LOADS(l0b, L0B)
#undef ASCSIM_LOADS
#undef ASCSIM_BANDS
ASCSIM_C_TWINS(CUBE, OF_T, asc_copy_l12l0b_trans,
               (T * dst, const T* src, ASCSIM_RAW_FRACTALS, uint16_t fractalGap, uint16_t srcFractalGap),
               ascsim_load_transposed_apart(call, ascsim::typeOf<T>, ASCSIM_RAW(L0B, dst), ASCSIM_RAW(L1, src),
                                            {first, repeat, srcStride, dstGap, fractalGap}, srcFractalGap))

#define ASCSIM_OF_FACTORS template <typename T, typename Left, typename Right>
#define ASCSIM_MMAD(name, isScaled)                                                                              \
    ASCSIM_C_TWINS(ANY, OF_FACTORS, name,                                                                        \
                   (T * c, const Left* a, const Right* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,  \
                    bool disablesGemv, bool fromBias, bool fromZero),                                            \
                   AscendC::MmadParams params(m, n, k, unitFlag, fromBias, fromZero);                            \
                   params.disableGemv = disablesGemv;                                                            \
                   ascsim::multiplyRaw(call, ascsim::typeOf<T>, c, ascsim::typeOf<Left>, a, b, params, false, 0, \
                                       {false, isScaled, ascsim::typeOf<Right>}))
ASCSIM_MMAD(asc_mmad, false)
ASCSIM_MMAD(asc_mmad_mx, true)
#undef ASCSIM_MMAD
#undef ASCSIM_OF_FACTORS

ASCSIM_C_CALL(ANY, PLAIN, asc_set_l0c2gm_nz2nd, (uint64_t matrices, uint64_t srcStride, uint64_t dstStride),
              ascsim::CubeRegisters& registers = *ascsim_cube_registers(call);
              registers.ndNum = matrices, registers.srcNdStride = srcStride, registers.dstNdStride = dstStride)
ASCSIM_C_CALL(ANY, PLAIN, asc_set_l0c2gm_channel_para, (uint64_t config),
              ascsim_cube_registers(call)->srcRowStride = config >> 48)

#define ASCSIM_UNLOAD(name, To, halves, subBlock, ...)                                                              \
    ASCSIM_C_TWINS(CUBE, OF_T_U, name,                                                                              \
                   (T * dst, const U* src, uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride,          \
                    __VA_ARGS__, uint8_t clips, uint8_t unitFlag, uint64_t mode, uint8_t relu, bool splitsChannels, \
                    bool toRows, uint64_t laterMode, uint8_t laterRelu, bool laterClips, uint8_t elementwise, bool, \
                    bool, bool, bool toColumns),                                                                    \
                   using AscendC::CO2Layout;                                                                        \
                   ascsim::unloadRaw(                                                                               \
                       call, ascsim::typeOf<T>, ASCSIM_RAW(To, dst), ascsim::typeOf<U>, src,                        \
                       {toRows      ? CO2Layout::ROW_MAJOR                                                          \
                        : toColumns ? CO2Layout::COLUMN_MAJOR                                                       \
                                    : CO2Layout::NZ,                                                                \
                        n, m, srcStride, dstStride, static_cast<QuantMode_t>(mode), 0, relu != 0, unitFlag,         \
                        splitsChannels, 1, 0, 0, 1, halves, subBlock},                                              \
                       clips != 0 || relu > 1 || laterMode != 0 || laterRelu != 0 || laterClips || elementwise != 0))
ASCSIM_UNLOAD(asc_copy_l0c2gm, GM, 0, 0, uint8_t)
ASCSIM_UNLOAD(asc_copy_l0c2l1, L1, 0, 0, uint8_t)
ASCSIM_UNLOAD(asc_copy_l0c2ub, UB, halving, toSecond, uint8_t halving, bool toSecond)
#undef ASCSIM_UNLOAD
