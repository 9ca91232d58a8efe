// The C API: arithmetic and conversions, whose n-th result depends on the n-th element of each source.
#pragma once

#include "ascsim/c_api/c_api.h"

#define ASCSIM_C_STRIDES1 int64_t repeat, int64_t dstBlock, int64_t srcBlock, int64_t dstRepeat, int64_t srcRepeat
#define ASCSIM_C_STRIDES2                                                                                          \
    int64_t repeat, int64_t dstBlock, int64_t src0Block, int64_t src1Block, int64_t dstRepeat, int64_t src0Repeat, \
        int64_t src1Repeat
#define ASCSIM_C_OPERANDS2(destination)                                         \
    ascsim::operandsOf(destination, ASCSIM_RAW(UB, src0), ASCSIM_RAW(UB, src1), \
                       {dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat})

namespace ascsim {

// These keep the hundreds of functions below short, since every program that includes them must parse them.
ASCSIM_HELPER void onFirst(Call call, Operation operation, void* dst, const void* src, uint64_t scalar, int64_t count) {
    ascsim_vector_count(call, operation, ASCSIM_RAW(UB, dst), ASCSIM_RAW(UB, src), nullptr, scalar, count);
}
ASCSIM_HELPER void onRepeats(Call call, Operation operation, void* dst, const void* src, uint64_t scalar,
                             ASCSIM_C_STRIDES1) {
    ascsim_vector(
        call, operation,
        {{ASCSIM_RAW(UB, dst), dstBlock, dstRepeat}, {ASCSIM_RAW(UB, src), srcBlock, srcRepeat}, {nullptr}, scalar},
        underRegister(repeat));
}

}  // namespace ascsim

// `...` are the parameters before the count or the strides.
#define ASCSIM_ONE_SOURCE(head, name, operation, scalar, ...)                 \
    ASCSIM_C_TWINS(VECTOR, head, name, (__VA_ARGS__, int64_t count),          \
                   ascsim::onFirst(call, operation, dst, src, scalar, count)) \
    ASCSIM_C_CALL(                                                            \
        VECTOR, head, name, (__VA_ARGS__, ASCSIM_C_STRIDES1),                 \
        ascsim::onRepeats(call, operation, dst, src, scalar, repeat, dstBlock, srcBlock, dstRepeat, srcRepeat))
#define ASCSIM_OPERATION(op, U) (ascsim::operation<ascsim::VectorOp::op, T, U>)
#define ASCSIM_UNARY(name, op) ASCSIM_ONE_SOURCE(OF_T, name, ASCSIM_OPERATION(op, T), 0, T* dst, const T* src)
#define ASCSIM_SCALAR(name, op)                                                                           \
    ASCSIM_ONE_SOURCE(OF_T_U, name, ASCSIM_OPERATION(op, U), ascsim::toBits(value), T* dst, const U* src, \
                      AscendC::PrimT<U> value)
#define ASCSIM_BINARY(name, op)                                                                                  \
    ASCSIM_C_TWINS(VECTOR, OF_T_U, name, (T * dst, const U* src0, const U* src1, int64_t count),                 \
                   ascsim_vector_count(call, ASCSIM_OPERATION(op, U), ASCSIM_RAW(UB, dst), ASCSIM_RAW(UB, src0), \
                                       ASCSIM_RAW(UB, src1), 0, count))                                          \
    ASCSIM_C_CALL(VECTOR, OF_T_U, name, (T * dst, const U* src0, const U* src1, ASCSIM_C_STRIDES2),              \
                  ascsim_vector(call, ASCSIM_OPERATION(op, U), ASCSIM_C_OPERANDS2(ASCSIM_RAW(UB, dst)),          \
                                ascsim::underRegister(repeat)))

ASCSIM_UNARY(asc_abs, Abs)
ASCSIM_UNARY(asc_copy, Move)
ASCSIM_UNARY(asc_exp, Exp)
ASCSIM_UNARY(asc_log, Ln)
ASCSIM_UNARY(asc_not, Not)
ASCSIM_UNARY(asc_rcp, Reciprocal)
ASCSIM_UNARY(asc_relu, Relu)
ASCSIM_UNARY(asc_rsqrt, Rsqrt)
ASCSIM_UNARY(asc_sqrt, Sqrt)

ASCSIM_SCALAR(asc_add_scalar, Add)
ASCSIM_SCALAR(asc_sub_scalar, Sub)
ASCSIM_SCALAR(asc_mul_scalar, Mul)
ASCSIM_SCALAR(asc_max_scalar, Max)
ASCSIM_SCALAR(asc_min_scalar, Min)
ASCSIM_SCALAR(asc_leakyrelu, LeakyRelu)
ASCSIM_SCALAR(asc_axpy, MulAddDst)
ASCSIM_SCALAR(asc_shiftleft, ShiftLeft)
ASCSIM_SCALAR(asc_shiftright, ShiftRight)
ASCSIM_SCALAR(asc_shiftright_round, ShiftRightRounded)

ASCSIM_BINARY(asc_add, Add)
ASCSIM_BINARY(asc_sub, Sub)
ASCSIM_BINARY(asc_mul, Mul)
ASCSIM_BINARY(asc_div, Div)
ASCSIM_BINARY(asc_max, Max)
ASCSIM_BINARY(asc_min, Min)
ASCSIM_BINARY(asc_and, And)
ASCSIM_BINARY(asc_or, Or)
ASCSIM_BINARY(asc_add_relu, AddRelu)
ASCSIM_BINARY(asc_sub_relu, SubRelu)
ASCSIM_BINARY(asc_fma, MulAddDst)
ASCSIM_BINARY(asc_mul_add, FusedMulAdd)
ASCSIM_BINARY(asc_mul_add_relu, MulAddRelu)
ASCSIM_BINARY(asc_mul_cast_half2int8, Mul)
ASCSIM_BINARY(asc_mul_cast_half2uint8, Mul)

ASCSIM_C_TWINS(VECTOR, OF_T, asc_duplicate, (T * dst, AscendC::PrimT<T> value, int64_t count),
               ascsim_vector_count(call, ASCSIM_OPERATION(Move, T), ASCSIM_RAW(UB, dst), nullptr, nullptr,
                                   ascsim::toBits(value), count))
ASCSIM_C_CALL(VECTOR, OF_T, asc_duplicate,
              (T * dst, AscendC::PrimT<T> value, int64_t repeat, int64_t dstBlock, int64_t dstRepeat),
              ascsim_vector(call, ASCSIM_OPERATION(Move, T),
                            {{ASCSIM_RAW(UB, dst), dstBlock, dstRepeat}, {nullptr}, {nullptr}, ascsim::toBits(value)},
                            ascsim::underRegister(repeat)))

namespace ascsim {

template <typename To, typename From, AscendC::RoundMode mode>
inline constexpr Operation converting{VectorOp::Cast, typeOf<To>, typeOf<From>, mode};

}  // namespace ascsim

#define ASCSIM_CONVERT(name, To, From, mode)                                                                    \
    ASCSIM_ONE_SOURCE(PLAIN, name, (ascsim::converting<To, From, AscendC::RoundMode::CAST_##mode>), 0, To* dst, \
                      const From* src)
#define ASCSIM_CONVERT_ROUNDED(name, To, From)  \
    ASCSIM_CONVERT(name##_rn, To, From, RINT)   \
    ASCSIM_CONVERT(name##_rna, To, From, ROUND) \
    ASCSIM_CONVERT(name##_rd, To, From, FLOOR)  \
    ASCSIM_CONVERT(name##_ru, To, From, CEIL)   \
    ASCSIM_CONVERT(name##_rz, To, From, TRUNC)

ASCSIM_CONVERT(asc_bfloat162float, float, bfloat16_t, NONE)
ASCSIM_CONVERT(asc_deq_int322half, half, int32_t, NONE)
ASCSIM_CONVERT(asc_float2half, half, float, NONE)
ASCSIM_CONVERT(asc_float2half_ro, half, float, ODD)
ASCSIM_CONVERT(asc_half2float, float, half, NONE)
ASCSIM_CONVERT(asc_half2int4, int4b_t, half, NONE)
ASCSIM_CONVERT(asc_half2int8, int8_t, half, NONE)
ASCSIM_CONVERT(asc_half2uint8, uint8_t, half, NONE)
ASCSIM_CONVERT(asc_int162float, float, int16_t, NONE)
ASCSIM_CONVERT(asc_int162half, half, int16_t, NONE)
ASCSIM_CONVERT(asc_int322float, float, int32_t, NONE)
ASCSIM_CONVERT(asc_int322int16, int16_t, int32_t, NONE)
ASCSIM_CONVERT(asc_int322int64, int64_t, int32_t, NONE)
ASCSIM_CONVERT(asc_int42half, half, int4b_t, NONE)
ASCSIM_CONVERT(asc_int642int32, int32_t, int64_t, NONE)
ASCSIM_CONVERT(asc_int82half, half, int8_t, NONE)
ASCSIM_CONVERT(asc_uint82half, half, uint8_t, NONE)
ASCSIM_CONVERT_ROUNDED(asc_bfloat162int32, int32_t, bfloat16_t)
ASCSIM_CONVERT_ROUNDED(asc_float2bfloat16, bfloat16_t, float)
ASCSIM_CONVERT_ROUNDED(asc_float2float, float, float)
ASCSIM_CONVERT_ROUNDED(asc_float2half, half, float)
ASCSIM_CONVERT_ROUNDED(asc_float2int16, int16_t, float)
ASCSIM_CONVERT_ROUNDED(asc_float2int32, int32_t, float)
ASCSIM_CONVERT_ROUNDED(asc_float2int64, int64_t, float)
ASCSIM_CONVERT_ROUNDED(asc_half2int4, int4b_t, half)
ASCSIM_CONVERT_ROUNDED(asc_half2int8, int8_t, half)
ASCSIM_CONVERT_ROUNDED(asc_half2int16, int16_t, half)
ASCSIM_CONVERT_ROUNDED(asc_half2int32, int32_t, half)
ASCSIM_CONVERT_ROUNDED(asc_half2uint8, uint8_t, half)
ASCSIM_CONVERT_ROUNDED(asc_int162half, half, int16_t)
ASCSIM_CONVERT_ROUNDED(asc_int322float, float, int32_t)
ASCSIM_CONVERT_ROUNDED(asc_int642float, float, int64_t)

#define ASCSIM_DEQUANTISE(name, perLane, upperHalf) \
    ASCSIM_ONE_SOURCE(OF_T, name, (ascsim::dequantising<T, int16_t, perLane, upperHalf>), 0, T* dst, const int16_t* src)
ASCSIM_DEQUANTISE(asc_deq_int162b8_l, false, false)
ASCSIM_DEQUANTISE(asc_deq_int162b8_h, false, true)
ASCSIM_DEQUANTISE(asc_vdeq_int162b8_l, true, false)
ASCSIM_DEQUANTISE(asc_vdeq_int162b8_h, true, true)

constexpr int32_t ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;

ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_deq_scale, (half scale), ascsim_set_deq_register(call, ascsim::toBits(scale)))
ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_deq_scale, (float scale, int16_t offset, bool isSigned),
              ascsim_set_deq_scale(call, scale, offset, isSigned))
ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_deq_scale,
              (uint64_t* table, const float scales[], const int16_t offsets[], const bool areSigned[]),
              ascsim_set_deq_table(call, ASCSIM_RAW(UB, table), {scales, offsets, areSigned}))

ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_mask_count, (), ascsim_set_counter_mode(call, true))
ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_mask_norm, (), ascsim_set_counter_mode(call, false))
ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_vector_mask, (uint64_t high, uint64_t low), ascsim_set_mask(call, high, low))

#undef ASCSIM_ONE_SOURCE
#undef ASCSIM_OPERATION
#undef ASCSIM_UNARY
#undef ASCSIM_SCALAR
#undef ASCSIM_BINARY
#undef ASCSIM_CONVERT
#undef ASCSIM_CONVERT_ROUNDED
#undef ASCSIM_DEQUANTISE
