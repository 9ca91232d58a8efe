// The C API: copies between global memory and the cube's memories.
#pragma once

#include "ascsim/c_api/c_api.h"

namespace ascsim {

// The source is given its size, since a table is copied in units of more than 32 bytes.
ASCSIM_HELPER void loadTable(Call call, const Tensor* dst, const void* src, uint32_t bytes) {
    Tensor from = rawTensor(src, Memory::L1);
    from.bytes = bytes;
    ascsim_copy(call, Type::UInt8, dst, &from, bytes);
}

// This API has the height first.
ASCSIM_HELPER uint64_t widthFirst(uint64_t config) {
    return (config & ~uint64_t{UINT32_MAX}) | (config & 0xFFFF) << 16 | (config >> 16 & 0xFFFF);
}

}  // namespace ascsim

ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_gm2l1, (void* dst, const volatile void* src, uint32_t size),
               ascsim_copy(call, ascsim::Type::UInt8, ASCSIM_RAW(L1, dst), ASCSIM_RAW(GM, src), size))
ASCSIM_C_TWINS(CUBE, OF_T, asc_copy_gm2l1_nd2nz, (T * dst, const T* src, ASCSIM_RAW_MATRICES),
               ASCSIM_RAW_COPY_MATRICES(call, ascsim::typeOf<T>))
ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_l12gm, (volatile void* dst, const void* src, ASCSIM_RAW_BURSTS),
               ASCSIM_RAW_COPY_BURSTS(call, GM, L1))

// With six arguments, pointers to void mean bursts, and pointers to a type mean fractals.
ASCSIM_C_CALL(CUBE, PLAIN, asc_copy_gm2l1,
              (void* dst, const void* src, uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap),
              ASCSIM_RAW_COPY_BURSTS(call, L1, GM))
#define ASCSIM_OF_ELEMENT template <typename T, typename = std::enable_if_t<!std::is_void_v<T>>>
ASCSIM_C_TWINS(CUBE, OF_ELEMENT, asc_copy_gm2l1, (T * dst, const T* src, ASCSIM_RAW_FRACTALS),
               ASCSIM_RAW_LOAD_FRACTALS(call, L1, GM, false, 0))
#undef ASCSIM_OF_ELEMENT

#define ASCSIM_LOADS(buffer, To)                                                                   \
    ASCSIM_C_TWINS(CUBE, OF_T, asc_copy_gm2##buffer, (T * dst, const T* src, ASCSIM_RAW_FRACTALS), \
                   ASCSIM_RAW_LOAD_FRACTALS(call, To, GM, false, 0))                               \
    ASCSIM_C_TWINS(CUBE, OF_T, asc_copy_l12##buffer, (T * dst, const T* src, ASCSIM_RAW_FRACTALS), \
                   ASCSIM_RAW_LOAD_FRACTALS(call, To, L1, false, 0))                               \
    ASCSIM_C_TWINS(CUBE, OF_T, asc_copy_l12##buffer, (T * dst, const T* src, ASCSIM_RAW_WINDOWS),  \
                   ASCSIM_RAW_LOAD_WINDOWS(call, To))
ASCSIM_LOADS(l0a, L0A)
ASCSIM_LOADS(l0b, L0B)
#undef ASCSIM_LOADS

// The 950 takes the same number of arguments in another sense.
#if __NPU_ARCH__ != 3510
#define ASCSIM_TRANSPOSED(name, To)                                                                                    \
    ASCSIM_C_TWINS(CUBE, OF_T, name, (T * dst, const T* src, ASCSIM_RAW_FRACTALS, bool descends, uint16_t fractalGap), \
                   ASCSIM_RAW_LOAD_TRANSPOSED(call, To))
ASCSIM_TRANSPOSED(asc_copy_l12l0a_trans, L0A)
ASCSIM_TRANSPOSED(asc_copy_l12l0b_trans, L0B)
#undef ASCSIM_TRANSPOSED
#endif

ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_l12l0b_sparse,
               (int8_t* dst, const int8_t* src, const int8_t* index, uint16_t first, uint8_t repeat),
               const AscendC::LoadData2DParams shape(first, repeat, 1, 0, 0, false, 0);
               ascsim_load_sparse(call, ascsim::Type::Int8, ASCSIM_RAW(L0B, dst), ASCSIM_RAW(L1, src),
                                  ASCSIM_RAW(L1, index), &shape))

ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_l12bt, (uint64_t dst, const void* src, uint32_t size),
               ascsim::loadTable(call, ASCSIM_RAW(Bias, dst), src, size))
ASCSIM_C_CALL(CUBE, PLAIN, asc_copy_l12bt, (uint64_t dst, const void* src, uint16_t widens, ASCSIM_RAW_BURSTS),
              ascsim::loadBias(call, dst, src, widens != 0, {bursts, length, srcGap, dstGap}))
ASCSIM_C_TWINS(CUBE, PLAIN, asc_copy_l12fb, (void* dst, const void* src, uint32_t size),
               ascsim::loadTable(call, ASCSIM_RAW(Fixpipe, dst), src, size))
ASCSIM_C_CALL(CUBE, PLAIN, asc_copy_l12fb, (void* dst, const void* src, ASCSIM_RAW_BURSTS),
              ASCSIM_RAW_COPY_BURSTS(call, Fixpipe, L1))

ASCSIM_C_TWINS(CUBE, OF_T_U, asc_copy_l0c2gm, (T * dst, const U* src, ASCSIM_RAW_RESULT),
               ASCSIM_RAW_COPY_RESULT(call, GM))
ASCSIM_C_TWINS(CUBE, OF_T_U, asc_copy_l0c2l1, (T * dst, const U* src, ASCSIM_RAW_RESULT),
               ASCSIM_RAW_COPY_RESULT(call, L1))

#define ASCSIM_FILL(name, To)                                                                  \
    ASCSIM_C_TWINS(CUBE, OF_T, name, (void* dst, T value, const asc_fill_value_config& shape), \
                   ascsim::fillRaw(call, ASCSIM_RAW(To, dst), shape.config, value))
ASCSIM_FILL(asc_fill_l1, L1)
ASCSIM_FILL(asc_fill_l0a, L0A)
ASCSIM_FILL(asc_fill_l0b, L0B)
#undef ASCSIM_FILL

ASCSIM_C_CALL(ANY, PLAIN, asc_set_l0c_copy_params, (uint16_t matrices, uint16_t srcStride, uint16_t dstStride),
              ascsim::setResultMatrices(call, matrices, srcStride, dstStride))
ASCSIM_C_CALL(ANY, PLAIN, asc_set_l0c_copy_prequant, (uint64_t bits), ascsim_cube_registers(call)->quantScalar = bits)
ASCSIM_C_CALL(ANY, PLAIN, asc_set_l13d_fmatrix, (const asc_l13d_fmatrix_config& map),
              ascsim::setFeatureMap(call, false, ascsim::widthFirst(map.config)))
ASCSIM_C_CALL(ANY, PLAIN, asc_set_l13d_fmatrix_b, (const asc_l13d_fmatrix_config& map),
              ascsim::setFeatureMap(call, true, ascsim::widthFirst(map.config)))
ASCSIM_C_CALL(ANY, OF_T, asc_set_l13d_padding, (T value), ascsim_cube_registers(call)->padBits = ascsim::toBits(value))
ASCSIM_C_CALL(ANY, PLAIN, asc_set_l13d_rpt, (const asc_load3d_v2_config& repeats),
              ascsim::setWindowRepeats(call, repeats.config))
ASCSIM_C_CALL(ANY, PLAIN, asc_set_l13d_size, (uint64_t bytes),
              ascsim_cube_registers(call)->boundary = static_cast<uint32_t>(bytes))
