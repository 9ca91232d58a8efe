// The compiler's raw cube instructions, on bare pointers. The unnamed `uint8_t` of each is a stream number, always 0.
#pragma once

#include "ascsim/copy/copy.h"
#include "ascsim/core/raw.h"
#include "ascsim/cube/abi.h"
#include "ascsim/keywords.h"
#include "ascsim/memory_sizes.h"

// `dec` must stay free for std::dec in host code.
namespace ascsim::builtins {
enum addr_cal_mode_t { inc, dec };
}
using ascsim::builtins::addr_cal_mode_t;
namespace __cce_scalar {
using ascsim::builtins::addr_cal_mode_t;
}

// The parameters that the C API has in common with these.
#define ASCSIM_RAW_BURSTS int64_t bursts, int64_t length, int64_t srcGap, int64_t dstGap
#define ASCSIM_RAW_FRACTALS uint16_t first, uint8_t repeat, uint16_t srcStride, uint16_t dstGap
#define ASCSIM_RAW_MATRICES                                                                              \
    uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrixStride, uint16_t srcRowStride, \
        uint16_t dstBlockStride, uint16_t dstRowStride, uint16_t dstMatrixStride
#define ASCSIM_RAW_WINDOWS                                                                                  \
    uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW, uint8_t stepH, \
        uint8_t windowW, uint8_t windowH, uint8_t dilationW, uint8_t dilationH, bool wideW, bool wideH,     \
        bool transposes, bool right, uint16_t channels
#define ASCSIM_RAW_RESULT                                                                                    \
    uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride, uint8_t unitFlag, uint64_t quantisation, \
        uint8_t relu, bool splitsChannels, bool toRows

#define ASCSIM_RAW_COPY_BURSTS(call, To, From)                  \
    const ascsim::Bursts shape{bursts, length, srcGap, dstGap}; \
    ascsim_copy_blocks(call, ascsim::Type::UInt8, ASCSIM_RAW(To, dst), ASCSIM_RAW(From, src), &shape)
#define ASCSIM_RAW_COPY_MATRICES(call, type)                                                                 \
    const AscendC::Nd2NzParams shape(matrices, rows, columns, srcMatrixStride, srcRowStride, dstBlockStride, \
                                     dstRowStride, dstMatrixStride);                                         \
    ascsim_copy_to_nz(call, type, ASCSIM_RAW(L1, dst), ASCSIM_RAW(GM, src), shape.wide())
#define ASCSIM_RAW_LOAD_FRACTALS(call, To, From, transposes, mode)                                \
    const AscendC::LoadData2DParams shape(first, repeat, srcStride, 0, dstGap, transposes, mode); \
    ascsim_load_2d(call, ascsim::pointee<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(From, src), &shape)
#define ASCSIM_RAW_LOAD_TRANSPOSED(call, To)                                                                \
    const AscendC::LoadData2dTransposeParams shape(first, repeat, srcStride, dstGap, fractalGap, descends); \
    ascsim_load_transposed(call, ascsim::pointee<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(L1, src), &shape)
#define ASCSIM_RAW_LOAD_WINDOWS(call, To)                                                        \
    const uint16_t extents[] = {columns, rows, firstColumn, firstRow};                           \
    const uint8_t filter[8] = {stepW, stepH, windowW, windowH, dilationW, dilationH};            \
    const AscendC::LoadData3DParamsV2Pro shape(channels, transposes, false, wideW, wideH, right, \
                                               ascsim::toBits(extents), ascsim::toBits(filter)); \
    ascsim_load_3d(call, ascsim::pointee<T>, ASCSIM_RAW(To, dst), ASCSIM_RAW(L1, src), &shape)
#define ASCSIM_RAW_COPY_RESULT(call, To)                                                                           \
    AscendC::DataCopyCO12DstParams shape(n, m, dstStride, srcStride, static_cast<QuantMode_t>(quantisation), relu, \
                                         splitsChannels, toRows);                                                  \
    shape.unitFlag = unitFlag;                                                                                     \
    ascsim::copyResult(call, ascsim::pointee<T>, ASCSIM_RAW(To, dst), ascsim::typeOf<U>, src, shape)

namespace ascsim {

ASCSIM_HELPER void copyResult(Call call, Type type, const Tensor* dst, Type sourceType, const void* src,
                              const AscendC::DataCopyCO12DstParams& params) {
    if (type == Type::Int4) ascsim_unsupported(call, "quantisation to 4 bits");
    ascsim_copy_result(call, type, dst, sourceType, ASCSIM_RAW(L0C, src), &params);
}

ASCSIM_HELPER void loadBias(Call call, uint64_t dst, const void* src, bool widens, const Bursts& bursts) {
    ascsim_load_table(call, Type::Float, ASCSIM_RAW(Bias, dst), widens ? Type::Half : Type::Float, ASCSIM_RAW(L1, src),
                      &bursts);
}

// `config` has the repeats, the blocks and the gap, 16 bits apart.
ASCSIM_HELPER void fillRaw(Call call, const Tensor* dst, uint64_t config, Type type, uint64_t bits) {
    const auto field = [config](int shift) { return static_cast<int64_t>(config >> shift & 0x7FFF); };
    const Bursts bursts{field(0), field(16), 0, field(32)};
    ascsim_fill_matrix(call, type, dst, &bursts, bits);
}

// A floating value is a 16-bit pattern, and any integer a 32-bit one.
template <typename V>
ASCSIM_HELPER void fillRaw(Call call, const Tensor* dst, uint64_t config, V value) {
    if constexpr (std::is_integral_v<V>) {
        fillRaw(call, dst, config, Type::UInt32, static_cast<uint32_t>(value));
    } else {
        static_assert(sizeof(V) == 2, "the value must be half, bfloat16_t or uint32_t");
        fillRaw(call, dst, config, typeOf<V>, toBits(value));
    }
}

ASCSIM_HELPER void multiplyRaw(Call call, Type type, const void* c, Type sourceType, const void* a, const void* b,
                               AscendC::MmadParams params, bool alignsK, uint64_t bias, ProductForm form = {}) {
    ASCSIM_NEEDS_CUBE_CORES;
    // The bias's offset may be the upper half of the destination. That of a full address is far larger.
    uint64_t sums = reinterpret_cast<uint64_t>(c);
    if (sums >> 32 < biasBytes) bias |= sums >> 32, sums &= UINT32_MAX;
    params.kDirectionAlign = alignsK;
    const bool hasBias = params.cmatrixSource && !params.cmatrixInitVal;
    ascsim_multiply(call, type, ASCSIM_RAW(L0C, sums), sourceType, ASCSIM_RAW(L0A, a), ASCSIM_RAW(L0B, b),
                    hasBias ? ASCSIM_RAW(Bias, bias) : nullptr, &params, form);
}

ASCSIM_HELPER void setFeatureMap(Call call, bool right, uint64_t config) {
    const auto pad = [config](int shift) { return static_cast<uint8_t>(config >> shift); };
    ascsim_cube_registers(call)->featureMaps[right] = {
        static_cast<uint16_t>(config >> 16), static_cast<uint16_t>(config), {pad(32), pad(40), pad(48), pad(56)}};
}

ASCSIM_HELPER void setWindowRepeats(Call call, uint64_t config) {
    ascsim_cube_registers(call)->repeat = {static_cast<uint16_t>(config), static_cast<uint8_t>(config >> 16),
                                           static_cast<uint8_t>(config >> 24 & 1)};
}

ASCSIM_HELPER void setResultMatrices(Call call, uint16_t count, uint16_t sourceStride, uint16_t stride) {
    CubeRegisters& registers = *ascsim_cube_registers(call);
    registers.ndNum = count;
    registers.srcNdStride = sourceStride;
    registers.dstNdStride = stride;
}

ASCSIM_HELPER void setResultVectors(Call call, uint64_t relu, uint64_t quantisation, bool clearsUnitFlags) {
    ascsim_cube_registers(call)->quantVector = *ASCSIM_RAW(Fixpipe, quantisation);
    RawRegisters& registers = *ascsim_raw_registers(call);
    registers.reluVector = relu;
    registers.clearsUnitFlags = clearsUnitFlags;
    if (clearsUnitFlags) ascsim_clear_unit_flags(call);
}

}  // namespace ascsim

ASCSIM_API void copy_gm_to_cbuf(void* dst, const volatile void* src, uint8_t, ASCSIM_RAW_BURSTS, pad_t pad = PAD_NONE) {
    if (pad != PAD_NONE) ascsim_unsupported(ASCSIM_CALL("copy_gm_to_cbuf"), "copy_gm_to_cbuf with padding");
    ASCSIM_RAW_COPY_BURSTS(ASCSIM_CALL("copy_gm_to_cbuf"), L1, GM);
}
ASCSIM_API void copy_cbuf_to_gm(volatile void* dst, const void* src, uint8_t, ASCSIM_RAW_BURSTS) {
    ASCSIM_RAW_COPY_BURSTS(ASCSIM_CALL("copy_cbuf_to_gm"), GM, L1);
}
ASCSIM_API void copy_cbuf_to_fbuf(void* dst, const void* src, ASCSIM_RAW_BURSTS) {
    ASCSIM_RAW_COPY_BURSTS(ASCSIM_CALL("copy_cbuf_to_fbuf"), Fixpipe, L1);
}
// The place in the bias table is a number or a pointer.
template <typename Place>
ASCSIM_API void copy_cbuf_to_bt(Place dst, const void* src, uint16_t widens, ASCSIM_RAW_BURSTS) {
    ascsim::loadBias(ASCSIM_CALL("copy_cbuf_to_bt"), (uint64_t)dst, src, widens != 0, {bursts, length, srcGap, dstGap});
}

#define ASCSIM_INTRINSIC(name, type)                                                          \
    ASCSIM_API void name(void* dst, const volatile void* src, uint8_t, ASCSIM_RAW_MATRICES) { \
        ASCSIM_RAW_COPY_MATRICES(ASCSIM_CALL(#name), ascsim::Type::type);                     \
    }
ASCSIM_INTRINSIC(copy_gm_to_cbuf_multi_nd2nz_b8, UInt8)
ASCSIM_INTRINSIC(copy_gm_to_cbuf_multi_nd2nz_b16, UInt16)
ASCSIM_INTRINSIC(copy_gm_to_cbuf_multi_nd2nz_b32s, UInt32)
#undef ASCSIM_INTRINSIC

// The older form has no gap.
#define ASCSIM_INTRINSIC(name, To)                                                                                    \
    template <typename T>                                                                                             \
    ASCSIM_API void name(T* dst, const T* src, ASCSIM_RAW_FRACTALS, uint8_t, bool transposes, addr_cal_mode_t mode) { \
        ASCSIM_RAW_LOAD_FRACTALS(ASCSIM_CALL(#name), To, L1, transposes, mode);                                       \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    ASCSIM_API void name(T* dst, const T* src, uint16_t first, uint8_t repeat, uint16_t srcStride, uint8_t,           \
                         bool transposes, addr_cal_mode_t mode = ascsim::builtins::inc) {                             \
        const uint16_t dstGap = 0;                                                                                    \
        ASCSIM_RAW_LOAD_FRACTALS(ASCSIM_CALL(#name), To, L1, transposes, mode);                                       \
    }
ASCSIM_INTRINSIC(load_cbuf_to_ca, L0A)
ASCSIM_INTRINSIC(load_cbuf_to_cb, L0B)
ASCSIM_INTRINSIC(load_cbuf_to_ca_s4, L0A)
ASCSIM_INTRINSIC(load_cbuf_to_cb_s4, L0B)
#undef ASCSIM_INTRINSIC

#define ASCSIM_INTRINSIC(name, To)                                           \
    template <typename T>                                                    \
    ASCSIM_API void name(T* dst, const T* src, ASCSIM_RAW_FRACTALS, uint8_t, \
                         addr_cal_mode_t mode = ascsim::builtins::inc) {     \
        ASCSIM_RAW_LOAD_FRACTALS(ASCSIM_CALL(#name), To, GM, false, mode);   \
    }
ASCSIM_INTRINSIC(load_gm_to_ca, L0A)
ASCSIM_INTRINSIC(load_gm_to_cb, L0B)
ASCSIM_INTRINSIC(load_gm_to_cbuf, L1)
#undef ASCSIM_INTRINSIC

#define ASCSIM_INTRINSIC(name, To)                                                                        \
    template <typename T>                                                                                 \
    ASCSIM_API void name(T* dst, const T* src, ASCSIM_RAW_FRACTALS, bool descends, uint16_t fractalGap) { \
        ASCSIM_RAW_LOAD_TRANSPOSED(ASCSIM_CALL(#name), To);                                               \
    }
ASCSIM_INTRINSIC(load_cbuf_to_ca_transpose, L0A)
ASCSIM_INTRINSIC(load_cbuf_to_cb_transpose, L0B)
ASCSIM_INTRINSIC(load_cbuf_to_cb_transpose_s4, L0B)
#undef ASCSIM_INTRINSIC

#define ASCSIM_INTRINSIC(name, To)                                   \
    template <typename T>                                            \
    ASCSIM_API void name(T* dst, const T* src, ASCSIM_RAW_WINDOWS) { \
        ASCSIM_RAW_LOAD_WINDOWS(ASCSIM_CALL(#name), To);             \
    }
ASCSIM_INTRINSIC(img2colv2_cbuf_to_ca, L0A)
ASCSIM_INTRINSIC(img2colv2_cbuf_to_cb, L0B)
#undef ASCSIM_INTRINSIC

#define ASCSIM_INTRINSIC(name, To)                                               \
    template <typename V>                                                        \
    ASCSIM_API void name(void* dst, uint64_t config, V value) {                  \
        ascsim::fillRaw(ASCSIM_CALL(#name), ASCSIM_RAW(To, dst), config, value); \
    }
ASCSIM_INTRINSIC(create_cbuf_matrix, L1)
ASCSIM_INTRINSIC(create_ca_matrix, L0A)
ASCSIM_INTRINSIC(create_cb_matrix, L0B)
ASCSIM_INTRINSIC(create_cbuf_matrix_bf16, L1)
ASCSIM_INTRINSIC(create_ca_matrix_bf16, L0A)
ASCSIM_INTRINSIC(create_cb_matrix_bf16, L0B)
#undef ASCSIM_INTRINSIC

#define ASCSIM_RAW_PRODUCT \
    uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool alignsK, bool fromBias, bool fromZero
#define ASCSIM_INTRINSIC(name)                                                                  \
    template <typename T, typename U>                                                           \
    ASCSIM_API void name(T* c, const U* a, const U* b, uint64_t bias, ASCSIM_RAW_PRODUCT) {     \
        ascsim::multiplyRaw(ASCSIM_CALL(#name), ascsim::typeOf<T>, c, ascsim::pointee<U>, a, b, \
                            {m, n, k, unitFlag, fromBias, fromZero}, alignsK, bias);            \
    }                                                                                           \
    template <typename T, typename U>                                                           \
    ASCSIM_API void name(T* c, const U* a, const U* b, ASCSIM_RAW_PRODUCT) {                    \
        ascsim::multiplyRaw(ASCSIM_CALL(#name), ascsim::typeOf<T>, c, ascsim::pointee<U>, a, b, \
                            {m, n, k, unitFlag, fromBias, fromZero}, alignsK, 0);               \
    }
ASCSIM_INTRINSIC(mad)
ASCSIM_INTRINSIC(mad_s4)
#undef ASCSIM_INTRINSIC

#define ASCSIM_INTRINSIC(name, To)                                                                   \
    template <typename T, typename U>                                                                \
    ASCSIM_API void name(T* dst, const U* src, uint8_t, ASCSIM_RAW_RESULT) {                         \
        ASCSIM_RAW_COPY_RESULT(ASCSIM_CALL(#name), To);                                              \
    }                                                                                                \
    /* The same parameters, as the bits of two registers. */                                         \
    template <typename T, typename U>                                                                \
    ASCSIM_API void name(T* dst, const U* src, uint64_t sizes, uint64_t modes) {                     \
        const uint16_t n = sizes >> 4 & 0xFFF, m = sizes >> 16 & 0xFFFF, srcStride = modes & 0xFFFF; \
        const uint32_t dstStride = static_cast<uint32_t>(sizes >> 32);                               \
        const uint8_t unitFlag = modes >> 32 & 3, relu = modes >> 39 & 7;                            \
        const uint64_t quantisation = modes >> 34 & 31;                                              \
        const bool splitsChannels = (modes >> 42 & 1) != 0, toRows = (modes >> 43 & 1) != 0;         \
        ASCSIM_RAW_COPY_RESULT(ASCSIM_CALL(#name), To);                                              \
    }
ASCSIM_INTRINSIC(copy_matrix_cc_to_gm, GM)
ASCSIM_INTRINSIC(copy_matrix_cc_to_cbuf, L1)
#undef ASCSIM_INTRINSIC

// The width, the height, then the left, right, top and bottom padding.
ASCSIM_API void set_fmatrix(uint64_t config) { ascsim::setFeatureMap(ASCSIM_CALL("set_fmatrix"), false, config); }
ASCSIM_API void set_fmatrix_b(uint64_t config) { ascsim::setFeatureMap(ASCSIM_CALL("set_fmatrix_b"), true, config); }
ASCSIM_API void set_l3d_rpt(uint64_t config) { ascsim::setWindowRepeats(ASCSIM_CALL("set_l3d_rpt"), config); }
ASCSIM_API void set_l1_3d_size(uint64_t bytes) {
    ascsim_cube_registers(ASCSIM_CALL("set_l1_3d_size"))->boundary = static_cast<uint32_t>(bytes);
}
template <typename Bits>
ASCSIM_API void set_padding(Bits value) {
    ascsim_cube_registers(ASCSIM_CALL("set_padding"))->padBits = ascsim::toBits(value);
}
ASCSIM_API void set_quant_pre(uint64_t bits) {
    ascsim_cube_registers(ASCSIM_CALL("set_quant_pre"))->quantScalar = bits;
}
ASCSIM_API void set_nd_para(uint64_t config) {
    ascsim::setResultMatrices(ASCSIM_CALL("set_nd_para"), static_cast<uint16_t>(config),
                              static_cast<uint16_t>(config >> 16), static_cast<uint16_t>(config >> 32));
}
// The two low bytes are offsets, in units of 64 and 128 bytes.
ASCSIM_API void set_fpc(uint64_t config) {
    ascsim::setResultVectors(ASCSIM_CALL("set_fpc"), (config & 0xFF) * 64, (config >> 8 & 0xFF) * 128,
                             config >> 63 != 0);
}
