// The C API's face of the registers. Each call is its twin of AscendC::Reg.
#pragma once

#include "ascsim/c_api/c_api.h"

using addr_reg = ascsim::AddressRegister;
using iter_reg = addr_reg;
using vector_load_unalign = ascsim::Carry;
using vector_store_unalign = ascsim::Carry;

#define ASCSIM_VECTOR_TYPE(name, T) using vector_##name = ascsim::RegisterOf<T>;
#define ASCSIM_V(T) ascsim::RegisterOf<T>
#define ASCSIM_FORMAT(T) ascsim::formatOf<ASCSIM_V(T)>
#define ASCSIM_MASK const vector_bool& mask
// A function whose statements can use `call`.
#define ASCSIM_REGISTER_CALL(head, name, parameters, ...) ASCSIM_C_CALL(ANY, head, name, parameters, __VA_ARGS__)
#define ASCSIM_C_COMPUTE(op, a, b, scalar) \
    ascsim_reg_compute(call, ascsim::VectorOp::op, ASCSIM_FORMAT(T), {}, &dst, a, b, scalar, &mask)

#define ASCSIM_UNARY(name, op)                                                                  \
    ASCSIM_REGISTER_CALL(OF_T, name, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ASCSIM_MASK), \
                         ASCSIM_C_COMPUTE(op, &src, nullptr, 0))
#define ASCSIM_SHIFT(name, op)                                                                                 \
    ASCSIM_REGISTER_CALL(OF_T_U, name,                                                                         \
                         (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src0, const ASCSIM_V(U) & src1, ASCSIM_MASK), \
                         ASCSIM_C_COMPUTE(op, &src0, &src1, 0))
#define ASCSIM_BINARY(name, op)                                                                                \
    ASCSIM_REGISTER_CALL(OF_T, name,                                                                           \
                         (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1, ASCSIM_MASK), \
                         ASCSIM_C_COMPUTE(op, &src0, &src1, 0))
#define ASCSIM_SCALAR(name, op)                                                                             \
    ASCSIM_REGISTER_CALL(OF_T, name,                                                                        \
                         (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ascsim::Plain<T> value, ASCSIM_MASK), \
                         ASCSIM_C_COMPUTE(op, &src, nullptr, ascsim::toBits(value)))
#define ASCSIM_C_ON_MASKS(name, op)                                                                          \
    ASCSIM_REGISTER_CALL(PLAIN, name,                                                                        \
                         (vector_bool & dst, const vector_bool& src0, const vector_bool& src1, ASCSIM_MASK), \
                         ascsim_reg_mask_logic(call, ascsim::VectorOp::op, &dst, &src0, &src1, &mask))
#define ASCSIM_C_ON_MASK(name, op)                                                              \
    ASCSIM_REGISTER_CALL(PLAIN, name, (vector_bool & dst, const vector_bool& src, ASCSIM_MASK), \
                         ascsim_reg_mask_logic(call, ascsim::VectorOp::op, &dst, &src, nullptr, &mask))
#define ASCSIM_REDUCTION(name, kind, span)                                                                        \
    ASCSIM_REGISTER_CALL(OF_T_U, name, (ASCSIM_V(T) & dst, const ASCSIM_V(U) & src, ASCSIM_MASK),                 \
                         ascsim_reg_reduce(call, AscendC::ReduceType::kind, ascsim::Span::span, ASCSIM_FORMAT(T), \
                                           ASCSIM_FORMAT(U), &dst, &src, &mask))
#define ASCSIM_C_CONVERSION(name, To, From, slot, mode, saturates)                                         \
    ASCSIM_REGISTER_CALL(LAZY, name, (ASCSIM_V(To) & dst, const ASCSIM_V(From) & src, ASCSIM_MASK),        \
                         const ascsim::Conversion conversion{ASCSIM_FORMAT(To), ASCSIM_FORMAT(From), slot, \
                                                             AscendC::RoundMode::mode, saturates};         \
                         ascsim_reg_convert(call, &conversion, &dst, &src, &mask))
#define ASCSIM_LAZY template <typename = void>
#include "ascsim/reg/regular_c_calls.h"
#undef ASCSIM_UNARY
#undef ASCSIM_SHIFT
#undef ASCSIM_BINARY
#undef ASCSIM_SCALAR
#undef ASCSIM_REDUCTION

#define ASCSIM_C_COMPARE(name, mode)                                                                             \
    ASCSIM_REGISTER_CALL(                                                                                        \
        OF_T, asc_##name, (vector_bool & dst, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1, ASCSIM_MASK),  \
        ascsim_reg_compare(call, AscendC::CMPMODE::mode, ASCSIM_FORMAT(T), &dst, &src0, &src1, 0, &mask))        \
    ASCSIM_REGISTER_CALL(OF_T, asc_##name##_scalar,                                                              \
                         (vector_bool & dst, const ASCSIM_V(T) & src, ascsim::Plain<T> value, ASCSIM_MASK),      \
                         ascsim_reg_compare(call, AscendC::CMPMODE::mode, ASCSIM_FORMAT(T), &dst, &src, nullptr, \
                                            ascsim::toBits(value), &mask))
ASCSIM_C_COMPARE(lt, LT)
ASCSIM_C_COMPARE(le, LE)
ASCSIM_C_COMPARE(eq, EQ)
ASCSIM_C_COMPARE(ne, NE)
ASCSIM_C_COMPARE(ge, GE)
ASCSIM_C_COMPARE(gt, GT)

#define ASCSIM_C_WHOLE(name, mode)                                                                               \
    ASCSIM_REGISTER_CALL(                                                                                        \
        OF_T, name, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ASCSIM_MASK),                                   \
        ascsim::convertLanes(call, dst, src, {{}, AscendC::Reg::SatMode::UNKNOWN, {}, AscendC::RoundMode::mode}, \
                             &mask))
ASCSIM_C_WHOLE(asc_ceil, CAST_CEIL)
ASCSIM_C_WHOLE(asc_floor, CAST_FLOOR)
ASCSIM_C_WHOLE(asc_rint, CAST_RINT)
ASCSIM_C_WHOLE(asc_round, CAST_ROUND)
ASCSIM_C_WHOLE(asc_trunc, CAST_TRUNC)

#define ASCSIM_C_CARRY(name, subtracts)                                                                               \
    ASCSIM_REGISTER_CALL(                                                                                             \
        OF_T, name,                                                                                                   \
        (vector_bool & carry, ASCSIM_V(T) & dst, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1, ASCSIM_MASK),    \
        ascsim_reg_add_with_carry(call, subtracts, &carry, &dst, &src0, &src1, nullptr, &mask))                       \
    ASCSIM_REGISTER_CALL(OF_T, name##c,                                                                               \
                         (vector_bool & carry, ASCSIM_V(T) & dst, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1, \
                          const vector_bool& in, ASCSIM_MASK),                                                        \
                         ascsim_reg_add_with_carry(call, subtracts, &carry, &dst, &src0, &src1, &in, &mask))
ASCSIM_C_CARRY(asc_add, false)
ASCSIM_C_CARRY(asc_sub, true)

#define ASCSIM_C_FUSED(suffix, layout)                                                                   \
    ASCSIM_REGISTER_CALL(                                                                                \
        OF_T_U, asc_exp_sub##suffix,                                                                     \
        (ASCSIM_V(T) & dst, const ASCSIM_V(U) & src0, const ASCSIM_V(U) & src1, ASCSIM_MASK),            \
        ascsim::exponentOfDifference(call, dst, src0, src1, AscendC::Reg::RegLayout::layout, {}, &mask)) \
    ASCSIM_REGISTER_CALL(                                                                                \
        LAZY, asc_muls##suffix, (vector_half & dst, const vector_float& src, float value, ASCSIM_MASK),  \
        ascsim::multiplyAndNarrow(call, dst, src, ascsim::toBits(value), AscendC::Reg::RegLayout::layout, &mask))
ASCSIM_C_FUSED(, ZERO)
ASCSIM_C_FUSED(_v2, ONE)

ASCSIM_REGISTER_CALL(OF_T, asc_mull,
                     (ASCSIM_V(T) & low, ASCSIM_V(T) & high, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1,
                      ASCSIM_MASK),
                     ascsim_reg_multiply_long(call, ASCSIM_FORMAT(T), &low, &high, &src0, &src1, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_select,
                     (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1, ASCSIM_MASK),
                     ascsim_reg_select(call, ASCSIM_FORMAT(T), &dst, &src0, &src1, &mask))
ASCSIM_REGISTER_CALL(PLAIN, asc_select,
                     (vector_bool & dst, const vector_bool& src0, const vector_bool& src1, ASCSIM_MASK),
                     ascsim_reg_select(call, ascsim::formatOfMask<uint8_t>, &dst, &src0, &src1, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_duplicate, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ASCSIM_MASK),
                     ascsim_reg_spread(call, ASCSIM_FORMAT(T), false, false, &dst, &src, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_duplicate_scalar, (ASCSIM_V(T) & dst, ascsim::Plain<T> value, ASCSIM_MASK),
                     ASCSIM_C_COMPUTE(Move, nullptr, nullptr, ascsim::toBits(value)))
ASCSIM_REGISTER_CALL(OF_T, asc_duplicate_scalar, (ASCSIM_V(T) & dst, ascsim::Plain<T> value),
                     ascsim_reg_compute(call, ascsim::VectorOp::Move, ASCSIM_FORMAT(T), {}, &dst, nullptr, nullptr,
                                        ascsim::toBits(value), nullptr))
ASCSIM_REGISTER_CALL(OF_T, asc_copy, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ASCSIM_MASK),
                     ascsim_reg_compute(call, ascsim::VectorOp::Move, ASCSIM_FORMAT(T), {true}, &dst, &src, nullptr, 0,
                                        &mask))
ASCSIM_REGISTER_CALL(PLAIN, asc_copy, (vector_bool & dst, const vector_bool& src),
                     ascsim_reg_mask_logic(call, ascsim::VectorOp::Move, &dst, &src, nullptr, nullptr))
ASCSIM_REGISTER_CALL(OF_T, asc_copy, (vector_bool & dst, const ASCSIM_V(T) & src, int16_t part),
                     ascsim_reg_mask_from_bits(call, sizeof(T), part, &dst, &src))
ASCSIM_REGISTER_CALL(OF_T, asc_arange, (ASCSIM_V(T) & dst, ascsim::Plain<T> value),
                     ascsim_reg_count(call, ASCSIM_FORMAT(T), false, &dst, ascsim::toBits(value)))
ASCSIM_REGISTER_CALL(OF_T, asc_arange_descend, (ASCSIM_V(T) & dst, ascsim::Plain<T> value),
                     ascsim_reg_count(call, ASCSIM_FORMAT(T), true, &dst, ascsim::toBits(value)))
ASCSIM_REGISTER_CALL(OF_T, asc_squeeze, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ASCSIM_MASK),
                     ascsim_reg_squeeze(call, ASCSIM_FORMAT(T), false, &dst, &src, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_squeeze_with_status, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, ASCSIM_MASK),
                     ascsim_reg_squeeze(call, ASCSIM_FORMAT(T), true, &dst, &src, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_unsqueeze, (ASCSIM_V(T) & dst, ASCSIM_MASK),
                     ascsim_reg_unsqueeze(call, ASCSIM_FORMAT(T), &dst, &mask))
ASCSIM_REGISTER_CALL(OF_T_U, asc_gather, (ASCSIM_V(T) & dst, const ASCSIM_V(T) & src, const ASCSIM_V(U) & index),
                     ascsim_reg_permute(call, ASCSIM_FORMAT(T), &dst, &src, &index))

#define ASCSIM_C_HISTOGRAM(name, half, accumulates)                                                   \
    ASCSIM_REGISTER_CALL(LAZY, name, (vector_uint16_t & dst, const vector_uint8_t& src, ASCSIM_MASK), \
                         ascsim_reg_histogram(call, half, accumulates, &dst, &src, &mask))
ASCSIM_C_HISTOGRAM(asc_frequency_histogram_bin0, 0, false)
ASCSIM_C_HISTOGRAM(asc_frequency_histogram_bin1, 1, false)
ASCSIM_C_HISTOGRAM(asc_cumulative_histogram_bin0, 0, true)
ASCSIM_C_HISTOGRAM(asc_cumulative_histogram_bin1, 1, true)

#define ASCSIM_C_INTERLEAVE_MASKS(name, bits, splits)                                               \
    ASCSIM_REGISTER_CALL(                                                                           \
        PLAIN, name##_b##bits,                                                                      \
        (vector_bool & dst0, vector_bool & dst1, const vector_bool& src0, const vector_bool& src1), \
        ascsim_reg_interleave(call, ascsim::formatOfMask<uint##bits##_t>, splits, &dst0, &dst1, &src0, &src1))
#define ASCSIM_C_INTERLEAVE(name, splits)                                                                              \
    ASCSIM_REGISTER_CALL(OF_T, name,                                                                                   \
                         (ASCSIM_V(T) & dst0, ASCSIM_V(T) & dst1, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1), \
                         ascsim_reg_interleave(call, ASCSIM_FORMAT(T), splits, &dst0, &dst1, &src0, &src1))            \
    ASCSIM_C_INTERLEAVE_MASKS(name, 8, splits)                                                                         \
    ASCSIM_C_INTERLEAVE_MASKS(name, 16, splits)                                                                        \
    ASCSIM_C_INTERLEAVE_MASKS(name, 32, splits)
ASCSIM_C_INTERLEAVE(asc_intlv, false)
ASCSIM_C_INTERLEAVE(asc_deintlv, true)

#define ASCSIM_C_PACK(name, isHigh)                                                   \
    ASCSIM_REGISTER_CALL(OF_T_U, name, (ASCSIM_V(T) & dst, const ASCSIM_V(U) & src),  \
                         ascsim_reg_pack(call, ASCSIM_FORMAT(U), isHigh, &dst, &src)) \
    ASCSIM_REGISTER_CALL(PLAIN, name, (vector_bool & dst, const vector_bool& src),    \
                         ascsim_reg_pack(call, ascsim::formatOfMask<uint16_t>, isHigh, &dst, &src))
ASCSIM_C_PACK(asc_pack, false)
ASCSIM_C_PACK(asc_pack_to_low, false)
ASCSIM_C_PACK(asc_pack_v2, true)
ASCSIM_C_PACK(asc_pack_to_high, true)
#define ASCSIM_C_UNPACK(name, isHigh)                                                                     \
    ASCSIM_REGISTER_CALL(OF_T_U, name, (ASCSIM_V(T) & dst, const ASCSIM_V(U) & src),                      \
                         ascsim_reg_unpack(call, ASCSIM_FORMAT(T), ASCSIM_FORMAT(U), isHigh, &dst, &src)) \
    ASCSIM_REGISTER_CALL(                                                                                 \
        PLAIN, name, (vector_bool & dst, const vector_bool& src),                                         \
        ascsim_reg_unpack(call, ascsim::formatOfMask<uint16_t>, ascsim::formatOfMask<uint8_t>, isHigh, &dst, &src))
ASCSIM_C_UNPACK(asc_unpack_lower, false)
ASCSIM_C_UNPACK(asc_unpack_upper, true)

// An address register steps with the loops around it. The driver passes their counters first, the innermost first.
#define ASCSIM_C_ADDRESS(name, bits)                                                                                 \
    ASCSIM_HELPER addr_reg name##_b##bits(ascsim::LoopCounters loops, uint32_t s0, uint32_t s1 = 0, uint32_t s2 = 0, \
                                          uint32_t s3 = 0) {                                                         \
        return {(loops.each[0] * s0 + loops.each[1] * s1 + loops.each[2] * s2 + loops.each[3] * s3) * (bits / 8)};   \
    }
#define ASCSIM_C_OF_WIDTH(bits)                                                                          \
    ASCSIM_C_ADDRESS(asc_update_addr_reg, bits)                                                          \
    ASCSIM_C_ADDRESS(asc_create_iter_reg, bits)                                                          \
    ASCSIM_API vector_bool asc_create_mask_b##bits(ascsim_pattern pattern) {                             \
        vector_bool mask;                                                                                \
        ascsim_reg_mask_pattern(ASCSIM_CALL("asc_create_mask_b" #bits), bits / 8, pattern, &mask);       \
        return mask;                                                                                     \
    }                                                                                                    \
    ASCSIM_API vector_bool asc_update_mask_b##bits(uint32_t& left) {                                     \
        vector_bool mask;                                                                                \
        ascsim::takeLanes(ASCSIM_CALL("asc_update_mask_b" #bits), bits / 8, left, &mask);                \
        return mask;                                                                                     \
    }                                                                                                    \
    ASCSIM_API vector_bool asc_get_mask_spr_b##bits() {                                                  \
        vector_bool mask;                                                                                \
        ascsim_reg_mask_from_bits(ASCSIM_CALL("asc_get_mask_spr_b" #bits), bits / 8, 0, &mask, nullptr); \
        return mask;                                                                                     \
    }
namespace ascsim {
struct LoopCounters {
    uint32_t each[4];
};
}  // namespace ascsim
ASCSIM_C_OF_WIDTH(8)
ASCSIM_C_OF_WIDTH(16)
ASCSIM_C_OF_WIDTH(32)

constexpr int64_t asc_get_vf_len() { return ascsim::registerBytes; }
ASCSIM_REGISTER_CALL(PLAIN, asc_mem_bar, (MEM_TYPE type), ascsim::orderAccesses(call, type))
ASCSIM_REGISTER_CALL(PLAIN, asc_clear_ar_spr, (), ascsim_reg_clear_offset(call))
ASCSIM_API int64_t asc_get_ar_spr() { return ascsim_reg_offset(ASCSIM_CALL("asc_get_ar_spr")); }
ASCSIM_API int64_t asc_get_squeeze_status() { return ascsim_reg_offset(ASCSIM_CALL("asc_get_squeeze_status")); }

#include "ascsim/reg/c_transfer.h"
