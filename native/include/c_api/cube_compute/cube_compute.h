// The C API: products of matrices, and the cube's modes.
#pragma once

#include "ascsim/c_api/c_api.h"

#define ASCSIM_MULTIPLY(alignsK, isSparse)                                                                             \
    ascsim::multiplyRaw(call, ascsim::typeOf<T>, c, ascsim::pointee<U>, a, b, {m, n, k, unitFlag, fromBias, fromZero}, \
                        alignsK, 0, {isSparse})
#define ASCSIM_FACTORS T *c, const U *a, const U *b, uint16_t m, uint16_t k, uint16_t n
#define ASCSIM_MMAD(name)                                                                                             \
    ASCSIM_C_TWINS(ANY, OF_T_U, name, (T * c, const U* a, const U* b, ASCSIM_RAW_PRODUCT),                            \
                   ASCSIM_MULTIPLY(alignsK, false))                                                                   \
    ASCSIM_C_TWINS(ANY, OF_T_U, name,                                                                                 \
                   (ASCSIM_FACTORS, uint8_t, uint8_t, uint8_t unitFlag, bool alignsK, bool hasOffsets, bool fromBias, \
                    bool fromZero),                                                                                   \
                   if (hasOffsets) ascsim_unsupported(call, "asc_mmad with weight offsets");                          \
                   ASCSIM_MULTIPLY(alignsK, false))
#if __NPU_ARCH__ != 3510
ASCSIM_MMAD(asc_mmad)
#endif
ASCSIM_MMAD(asc_mmad_s4)
ASCSIM_C_TWINS(ANY, OF_T_U, asc_mmad_sparse, (ASCSIM_FACTORS, uint8_t unitFlag, bool fromBias, bool fromZero),
               ASCSIM_MULTIPLY(false, true))
#undef ASCSIM_MMAD
#undef ASCSIM_FACTORS
#undef ASCSIM_MULTIPLY

ASCSIM_C_CALL(ANY, PLAIN, asc_enable_hf32, (), ascsim_cube_registers(call)->usesHf32 = true)
ASCSIM_C_CALL(ANY, PLAIN, asc_set_fp32_mode, (), ascsim_cube_registers(call)->usesHf32 = false)
ASCSIM_C_CALL(ANY, PLAIN, asc_enable_hf32_trans, (uint32_t mode),
              ascsim_cube_registers(call)->hf32TiesToZero = mode != 0)
ASCSIM_C_CALL(ANY, PLAIN, asc_set_mmad_direction_m, (), ascsim_cube_registers(call)->isColumnMajor = true)
ASCSIM_C_CALL(ANY, PLAIN, asc_set_mmad_direction_n, (), ascsim_cube_registers(call)->isColumnMajor = false)

ASCSIM_C_CALL(ANY, PLAIN, asc_set_l0c2gm_config, (uint64_t relu, uint64_t quantisation, bool clearsUnitFlags),
              ascsim::setResultVectors(call, relu, quantisation, clearsUnitFlags))
ASCSIM_API uint64_t asc_get_l0c2gm_prequant() {
    return reinterpret_cast<uint64_t>(
        ascsim_cube_registers(ASCSIM_CALL("asc_get_l0c2gm_prequant"))->quantVector.address);
}
ASCSIM_API uint64_t asc_get_l0c2gm_relu() {
    return ascsim_raw_registers(ASCSIM_CALL("asc_get_l0c2gm_relu"))->reluVector;
}
ASCSIM_API uint64_t asc_get_l0c2gm_unitflag() {
    return ascsim_raw_registers(ASCSIM_CALL("asc_get_l0c2gm_unitflag"))->clearsUnitFlags;
}
