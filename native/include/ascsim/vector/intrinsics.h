// The compiler's raw vector instructions. They take bare pointers and use the mask register as it is.
#pragma once

#include "ascsim/core/raw.h"
#include "ascsim/vector/gather.h"
#include "ascsim/vector/math.h"
#include "ascsim/vector/select.h"
#include "ascsim/vector/sort.h"
#include "ascsim/vector/state.h"
#include "ascsim/vector/transpose.h"

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

#define ASCSIM_UB(pointer) ASCSIM_RAW(UB, pointer)

namespace ascsim {

template <typename T>
ASCSIM_HELPER void mergeLists(Call call, T* dst, T* const src[4], const AscendC::MrgSort4Info& params) {
    Tensor lists[4];
    const Tensor* views[4];
    for (int i = 0; i < 4; ++i) {
        // The array may hold only the lists that are in use.
        lists[i] = rawTensor((params.validBit >> i & 1) != 0 ? src[i] : nullptr, Memory::UB);
        views[i] = &lists[i];
    }
    ascsim_merge(call, typeOf<T>, SortRecord::Pair, ASCSIM_UB(dst), views, params);
}

ASCSIM_HELPER void setBlockList(Call call, ub_addr8_t which, const void* addresses) {
    uint64_t (&list)[8] = ascsim_raw_registers(call)->blockLists[which & 7];
    __builtin_memcpy(list, addresses, sizeof list);
}

ASCSIM_HELPER void transposeBlockLists(Call call, Type type, ub_addr8_t dst, ub_addr8_t src,
                                       const AscendC::TransDataTo5HDParams& params) {
    const RawRegisters& registers = *ascsim_raw_registers(call);
    Tensor to[16], from[16];
    for (int i = 0; i < 16; ++i) {
        to[i] = *ASCSIM_UB(registers.blockLists[(dst & 7) + i / 8][i % 8]);
        from[i] = *ASCSIM_UB(registers.blockLists[(src & 7) + i / 8][i % 8]);
    }
    ascsim_transpose_tensors(call, type, to, from, sizeof(Tensor), params);
}

}  // namespace ascsim

#define ASCSIM_STRIDES1 int64_t dstBlock, int64_t srcBlock, int64_t dstRepeat, int64_t srcRepeat
#define ASCSIM_STRIDES2 \
    int64_t dstBlock, int64_t src0Block, int64_t src1Block, int64_t dstRepeat, int64_t src0Repeat, int64_t src1Repeat
#define ASCSIM_OPERANDS1(source, scalar) \
    {{ASCSIM_UB(dst), dstBlock, dstRepeat}, {source, srcBlock, srcRepeat}, {nullptr}, scalar}
#define ASCSIM_OPERANDS2(destination, second, scalar)        \
    ascsim::operandsOf(destination, ASCSIM_UB(src0), second, \
                       {dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat}, scalar)
#define ASCSIM_ISSUE(name, op, U, ...)                                                            \
    ascsim_vector(ASCSIM_CALL(#name), ascsim::operation<ascsim::VectorOp::op, T, U>, __VA_ARGS__, \
                  ascsim::underRegister(repeat))

#define ASCSIM_UNARY(name, op)                                                    \
    template <typename T>                                                         \
    ASCSIM_API void name(T* dst, const T* src, int64_t repeat, ASCSIM_STRIDES1) { \
        ASCSIM_ISSUE(name, op, T, ASCSIM_OPERANDS1(ASCSIM_UB(src), 0));           \
    }
#define ASCSIM_SCALAR(name, op)                                                                             \
    template <typename T, typename U>                                                                       \
    ASCSIM_API void name(T* dst, const U* src, AscendC::PrimT<U> scalar, int64_t repeat, ASCSIM_STRIDES1) { \
        ASCSIM_ISSUE(name, op, U, ASCSIM_OPERANDS1(ASCSIM_UB(src), ascsim::toBits(scalar)));                \
    }
#define ASCSIM_BINARY(name, op)                                                                   \
    template <typename T, typename U>                                                             \
    ASCSIM_API void name(T* dst, const U* src0, const U* src1, int64_t repeat, ASCSIM_STRIDES2) { \
        ASCSIM_ISSUE(name, op, U, ASCSIM_OPERANDS2(ASCSIM_UB(dst), ASCSIM_UB(src1), 0));          \
    }
#define ASCSIM_NARROWING(name, op)                                                              \
    template <typename T, typename U>                                                           \
    ASCSIM_API void name(T* dst, const U* src0, const U* src1, int64_t repeat, ASCSIM_STRIDES2, \
                         bool toHighHalf = false) {                                             \
        if (toHighHalf) ascsim_unsupported(ASCSIM_CALL(#name), #name " into the high half");    \
        ASCSIM_ISSUE(name, op, U, ASCSIM_OPERANDS2(ASCSIM_UB(dst), ASCSIM_UB(src1), 0));        \
    }

ASCSIM_UNARY(vabs, Abs)
ASCSIM_UNARY(vexp, Exp)
ASCSIM_UNARY(vln, Ln)
ASCSIM_UNARY(vnot, Not)
ASCSIM_UNARY(vrec, Reciprocal)
ASCSIM_UNARY(vrelu, Relu)
ASCSIM_UNARY(vrsqrt, Rsqrt)
ASCSIM_UNARY(vsqrt, Sqrt)

ASCSIM_SCALAR(vadds, Add)
ASCSIM_SCALAR(vmuls, Mul)
ASCSIM_SCALAR(vmaxs, Max)
ASCSIM_SCALAR(vmins, Min)
ASCSIM_SCALAR(vlrelu, LeakyRelu)
ASCSIM_SCALAR(vaxpy, MulAddDst)
ASCSIM_SCALAR(vshl, ShiftLeft)

ASCSIM_BINARY(vadd, Add)
ASCSIM_BINARY(vsub, Sub)
ASCSIM_BINARY(vmul, Mul)
ASCSIM_BINARY(vdiv, Div)
ASCSIM_BINARY(vmax, Max)
ASCSIM_BINARY(vmin, Min)
ASCSIM_BINARY(vand, And)
ASCSIM_BINARY(vor, Or)
ASCSIM_BINARY(vaddrelu, AddRelu)
ASCSIM_BINARY(vsubrelu, SubRelu)
ASCSIM_BINARY(vmla, MulAddDst)
ASCSIM_BINARY(vmadd, FusedMulAdd)
ASCSIM_BINARY(vmaddrelu, MulAddRelu)
ASCSIM_NARROWING(vaddreluconv_f162s8, AddRelu)
ASCSIM_NARROWING(vaddreluconv_f322f16, AddRelu)
ASCSIM_NARROWING(vaddreluconv_s162s8, AddRelu)
ASCSIM_NARROWING(vsubreluconv_f162s8, SubRelu)
ASCSIM_NARROWING(vsubreluconv_f322f16, SubRelu)
ASCSIM_NARROWING(vsubreluconv_s162s8, SubRelu)
ASCSIM_NARROWING(vmulconv_f162s8, Mul)
ASCSIM_NARROWING(vmulconv_f162u8, Mul)

template <typename T>
ASCSIM_API void vshr(T* dst, const T* src, AscendC::PrimT<T> shift, int64_t repeat, ASCSIM_STRIDES1,
                     bool round = false) {
    const ascsim::VectorOp op = round ? ascsim::VectorOp::ShiftRightRounded : ascsim::VectorOp::ShiftRight;
    ascsim_vector(ASCSIM_CALL("vshr"), {op, ascsim::typeOf<T>, ascsim::typeOf<T>},
                  ASCSIM_OPERANDS1(ASCSIM_UB(src), ascsim::toBits(shift)), ascsim::underRegister(repeat));
}
template <typename T>
ASCSIM_API void vector_dup(T* dst, AscendC::PrimT<T> scalar, int64_t repeat, ASCSIM_STRIDES1) {
    ASCSIM_ISSUE(vector_dup, Move, T, ASCSIM_OPERANDS1(nullptr, ascsim::toBits(scalar)));
}
template <typename T>
ASCSIM_API void vcopy(T* dst, const T* src, int64_t repeat, ASCSIM_STRIDES1) {
    ascsim_vector_copy(ASCSIM_CALL("vcopy"), ascsim::typeOf<T>, ASCSIM_OPERANDS1(ASCSIM_UB(src), 0),
                       ascsim::underRegister(repeat));
}

#define ASCSIM_CONVERT(name, To, From, mode)                                                                       \
    ASCSIM_API void name(To* dst, const From* src, int64_t repeat, ASCSIM_STRIDES1) {                              \
        ascsim_vector(                                                                                             \
            ASCSIM_CALL(#name),                                                                                    \
            {ascsim::VectorOp::Cast, ascsim::pointee<To>, ascsim::pointee<From>, AscendC::RoundMode::CAST_##mode}, \
            ASCSIM_OPERANDS1(ASCSIM_UB(src), 0), ascsim::underRegister(repeat));                                   \
    }
#define ASCSIM_CONVERT_ROUNDED(name, To, From) \
    ASCSIM_CONVERT(name##r, To, From, RINT)    \
    ASCSIM_CONVERT(name##a, To, From, ROUND)   \
    ASCSIM_CONVERT(name##f, To, From, FLOOR)   \
    ASCSIM_CONVERT(name##c, To, From, CEIL)    \
    ASCSIM_CONVERT(name##z, To, From, TRUNC)

ASCSIM_CONVERT(vconv_bf162f32, float, bfloat16_t, NONE)
ASCSIM_CONVERT(vconv_f162f32, float, half, NONE)
ASCSIM_CONVERT(vconv_f162s8, int8_t, half, NONE)
ASCSIM_CONVERT(vconv_f162u8, uint8_t, half, NONE)
ASCSIM_CONVERT(vconv_f322f16, half, float, NONE)
ASCSIM_CONVERT(vconv_f322f16o, half, float, ODD)
ASCSIM_CONVERT(vconv_s162f16, half, int16_t, NONE)
ASCSIM_CONVERT(vconv_s162f32, float, int16_t, NONE)
ASCSIM_CONVERT(vconv_s322f32, float, int32_t, NONE)
ASCSIM_CONVERT(vconv_s82f16, half, int8_t, NONE)
ASCSIM_CONVERT(vconv_u82f16, half, uint8_t, NONE)
ASCSIM_CONVERT(vconv_deq, half, int32_t, NONE)
ASCSIM_CONVERT(vconv_f162s4, void, half, NONE)
ASCSIM_CONVERT(vconv_s42f16, half, void, NONE)
ASCSIM_CONVERT(vconv_s322s16, int16_t, int32_t, NONE)
ASCSIM_CONVERT(vconv_s322s64, int64_t, int32_t, NONE)
ASCSIM_CONVERT(vconv_s642s32, int32_t, int64_t, NONE)
ASCSIM_CONVERT_ROUNDED(vconv_bf162s32, int32_t, bfloat16_t)
ASCSIM_CONVERT_ROUNDED(vconv_f162s4, void, half)
ASCSIM_CONVERT_ROUNDED(vconv_f162s16, int16_t, half)
ASCSIM_CONVERT_ROUNDED(vconv_f162u8, uint8_t, half)
ASCSIM_CONVERT_ROUNDED(vconv_f322s16, int16_t, float)
ASCSIM_CONVERT_ROUNDED(vconv_f322s64, int64_t, float)
ASCSIM_CONVERT_ROUNDED(vconv_s162f16, half, int16_t)
ASCSIM_CONVERT_ROUNDED(vconv_s322f32, float, int32_t)
ASCSIM_CONVERT_ROUNDED(vconv_s642f32, float, int64_t)
ASCSIM_CONVERT_ROUNDED(vconv_f162s8, int8_t, half)
ASCSIM_CONVERT_ROUNDED(vconv_f162s32, int32_t, half)
ASCSIM_CONVERT_ROUNDED(vconv_f322bf16, bfloat16_t, float)
ASCSIM_CONVERT_ROUNDED(vconv_f322f16, half, float)
ASCSIM_CONVERT_ROUNDED(vconv_f322f32, float, float)
ASCSIM_CONVERT_ROUNDED(vconv_f322s32, int32_t, float)

#define ASCSIM_DEQUANTISE(name, perLane, upperHalf)                                             \
    template <typename T>                                                                       \
    ASCSIM_API void name(T* dst, const int16_t* src, int64_t repeat, ASCSIM_STRIDES1) {         \
        ascsim_vector(ASCSIM_CALL(#name), ascsim::dequantising<T, int16_t, perLane, upperHalf>, \
                      ASCSIM_OPERANDS1(ASCSIM_UB(src), 0), ascsim::underRegister(repeat));      \
    }

ASCSIM_DEQUANTISE(vconv_deqs162b8l, false, false)
ASCSIM_DEQUANTISE(vconv_deqs162b8h, false, true)

#define ASCSIM_REDUCE(name, group, kind, order)                                                                     \
    ascsim_reduce_groups(ASCSIM_CALL(#name), ascsim::Group::group,                                                  \
                         ascsim::reduction<AscendC::ReduceType::kind, T>(static_cast<AscendC::ReduceOrder>(order)), \
                         ASCSIM_UB(dst), dstRepeat, {ASCSIM_UB(src), srcBlock, srcRepeat},                          \
                         ascsim::underRegister(repeat))
#define ASCSIM_REDUCTION(name, group, kind, order, ...)                                                            \
    template <typename T>                                                                                          \
    ASCSIM_API void name(T* dst, const T* src, int64_t repeat, int64_t dstRepeat, int64_t srcBlock, __VA_ARGS__) { \
        ASCSIM_REDUCE(name, group, kind, order);                                                                   \
    }

ASCSIM_REDUCTION(vcpadd, Pair, SUM, ONLY_VALUE, int64_t srcRepeat)
ASCSIM_REDUCTION(vcgadd, Block, SUM, ONLY_VALUE, int64_t srcRepeat)
ASCSIM_REDUCTION(vcgmax, Block, MAX, ONLY_VALUE, int64_t srcRepeat)
ASCSIM_REDUCTION(vcgmin, Block, MIN, ONLY_VALUE, int64_t srcRepeat)
ASCSIM_REDUCTION(vcmax, Repeat, MAX, order, int64_t srcRepeat, Order_t order = VALUE_INDEX)
ASCSIM_REDUCTION(vcmin, Repeat, MIN, order, int64_t srcRepeat, Order_t order = VALUE_INDEX)

template <typename T>
ASCSIM_API void vcadd(T* dst, const T* src, int64_t repeat, int64_t dstRepeat, int64_t srcBlock, int64_t srcRepeat,
                      bool toRegister = false) {
    if (toRegister) {
        ascsim_reduce_all(ASCSIM_CALL("vcadd"), ascsim::reduction<AscendC::ReduceType::SUM, T>(), nullptr,
                          {ASCSIM_UB(src), srcBlock, srcRepeat}, nullptr, ascsim::underRegister(repeat));
    } else {
        ASCSIM_REDUCE(vcadd, Repeat, SUM, ONLY_VALUE);
    }
}

#define ASCSIM_COMPARE(name, mode, ...)                                                        \
    ascsim_compare(ASCSIM_CALL(#name), ascsim::typeOf<T>, AscendC::CMPMODE::mode, __VA_ARGS__, \
                   ascsim::underRegister(repeat))
#define ASCSIM_COMPARISONS(suffix, mode)                                                                       \
    template <typename T>                                                                                      \
    ASCSIM_API void vcmp_##suffix(const T* src0, const T* src1, int64_t repeat, ASCSIM_STRIDES2) {             \
        ASCSIM_COMPARE(vcmp_##suffix, mode, ASCSIM_OPERANDS2(nullptr, ASCSIM_UB(src1), 0));                    \
    }                                                                                                          \
    template <typename T>                                                                                      \
    ASCSIM_API void vcmpv_##suffix(void* dst, const T* src0, const T* src1, int64_t repeat, ASCSIM_STRIDES2) { \
        ASCSIM_COMPARE(vcmpv_##suffix, mode, ASCSIM_OPERANDS2(ASCSIM_UB(dst), ASCSIM_UB(src1), 0));            \
    }                                                                                                          \
    template <typename T>                                                                                      \
    ASCSIM_API void vcmpvs_##suffix(void* dst, const T* src, AscendC::PrimT<T> scalar, int64_t repeat,         \
                                    ASCSIM_STRIDES1) {                                                         \
        ASCSIM_COMPARE(vcmpvs_##suffix, mode, ASCSIM_OPERANDS1(ASCSIM_UB(src), ascsim::toBits(scalar)));       \
    }

ASCSIM_COMPARISONS(lt, LT)
ASCSIM_COMPARISONS(gt, GT)
ASCSIM_COMPARISONS(eq, EQ)
ASCSIM_COMPARISONS(le, LE)
ASCSIM_COMPARISONS(ge, GE)
ASCSIM_COMPARISONS(ne, NE)

// In mode 1, src1 is the bits and the compare register holds the scalar.
template <typename T>
ASCSIM_API void vsel(T* dst, const T* src0, const void* src1, int64_t repeat, ASCSIM_STRIDES2, uint8_t mode = 0) {
    const ascsim::Call call = ASCSIM_CALL("vsel");
    const ascsim::RawOperand second(src1, ascsim::Memory::UB);
    ascsim_select(call, ascsim::typeOf<T>, static_cast<AscendC::SELMODE>(mode), mode == 1 ? second.view() : nullptr,
                  ASCSIM_OPERANDS2(ASCSIM_UB(dst), mode == 1 ? nullptr : second.view(), ascsim_compare_register(call)),
                  ascsim::underRegister(repeat));
}

template <typename T>
ASCSIM_API void vbrcb(T* dst, const T* src, int64_t dstBlock, int64_t dstRepeat, int64_t repeat) {
    ascsim_broadcast_blocks(ASCSIM_CALL("vbrcb"), ascsim::typeOf<T>, {ASCSIM_UB(dst), dstBlock, dstRepeat},
                            ASCSIM_UB(src), repeat);
}
template <typename T>
ASCSIM_API void vgather(T* dst, const uint32_t* offsets, uint32_t base, int64_t dstRepeat, int64_t repeat) {
    ascsim_gather(ASCSIM_CALL("vgather"), ascsim::typeOf<T>, {ASCSIM_UB(dst), 1, dstRepeat}, ASCSIM_UB(uint64_t{0}),
                  ASCSIM_UB(offsets), base, ascsim::underRegister(repeat));
}
template <typename T>
ASCSIM_API void vgatherb(T* dst, const uint32_t* offsets, uint32_t base, int64_t dstRepeat, int64_t dstBlock,
                         int64_t repeat) {
    ascsim_gather_blocks(ASCSIM_CALL("vgatherb"), ascsim::typeOf<T>, {ASCSIM_UB(dst), dstBlock, dstRepeat},
                         ASCSIM_UB(uint64_t{base}), ASCSIM_UB(offsets), repeat);
}
template <typename T>
ASCSIM_API void vreducev2(T* dst, const T* src0, const void* src1, int64_t repeat, int64_t src0Block, uint8_t pattern,
                          int64_t src0Repeat, int64_t src1Repeat) {
    ascsim_gather_mask(ASCSIM_CALL("vreducev2"), ascsim::typeOf<T>,
                       {{ASCSIM_UB(dst)},
                        {ASCSIM_UB(src0), src0Block, src0Repeat},
                        {pattern == 0 ? ASCSIM_UB(src1) : nullptr, 1, src1Repeat},
                        pattern},
                       ascsim::underRegister(repeat));
}
template <typename T>
ASCSIM_API void vtranspose(T* dst, const T* src) {
    ascsim_transpose(ASCSIM_CALL("vtranspose"), ascsim::typeOf<T>, ASCSIM_UB(dst), ASCSIM_UB(src), nullptr, {});
}
template <typename T>
ASCSIM_API void vbitsort(T* dst, const T* scores, const uint32_t* indices, int64_t repeat) {
    ascsim_sort_pairs(ASCSIM_CALL("vbitsort"), ascsim::typeOf<T>, ASCSIM_UB(dst), ASCSIM_UB(scores), ASCSIM_UB(indices),
                      repeat);
}

template <typename T>
ASCSIM_API void vmrgsort4(T* dst, T* const src[4], int64_t repeat, uint16_t length0, uint16_t length1, uint16_t length2,
                          uint16_t length3, bool stopsWhenExhausted, uint8_t lists) {
    const uint16_t lengths[] = {length0, length1, length2, length3};
    ascsim::mergeLists(ASCSIM_CALL("vmrgsort4"), dst, src, {lengths, stopsWhenExhausted, lists, repeat});
}
// `config` has the repeats in bits 0 to 7, the lists in bits 8 to 11, and whether to stop in bit 12.
template <typename T>
ASCSIM_API void vmrgsort4(T* dst, T* const src[4], uint64_t lengths, uint64_t config) {
    uint16_t each[4];
    __builtin_memcpy(each, &lengths, sizeof each);
    ascsim::mergeLists(
        ASCSIM_CALL("vmrgsort4"), dst, src,
        {each, (config >> 12 & 1) != 0, static_cast<uint16_t>(config >> 8 & 15), static_cast<uint8_t>(config)});
}

ASCSIM_API void set_va_reg_sb(ub_addr8_t which, const uint64_t* addresses) {
    ascsim::setBlockList(ASCSIM_CALL("set_va_reg_sb"), which, addresses);
}
#define ASCSIM_SCATTER(name, type)                                                                             \
    ASCSIM_API void name(ub_addr8_t dst, ub_addr8_t src, int64_t repeat, int64_t dstStride, int64_t srcStride, \
                         bool toHighHalf = false, bool fromHighHalf = false) {                                 \
        ascsim::transposeBlockLists(ASCSIM_CALL(#name), ascsim::Type::type, dst, src,                          \
                                    {toHighHalf, fromHighHalf, repeat, dstStride, srcStride});                 \
    }
ASCSIM_SCATTER(scatter_vnchwconv_b8, UInt8)
ASCSIM_SCATTER(scatter_vnchwconv_b16, UInt16)
ASCSIM_SCATTER(scatter_vnchwconv_b32, UInt32)

#define PRELOAD(length) ::icache_preload(length)

ASCSIM_API void set_vector_mask(uint64_t high, uint64_t low) {
    ascsim_set_mask(ASCSIM_CALL("set_vector_mask"), high, low);
}
ASCSIM_API void set_mask_norm() { ascsim_set_counter_mode(ASCSIM_CALL("set_mask_norm"), false); }
ASCSIM_API void set_mask_count() { ascsim_set_counter_mode(ASCSIM_CALL("set_mask_count"), true); }
ASCSIM_API int64_t get_ctrl() { return static_cast<int64_t>(ascsim_control(ASCSIM_CALL("get_ctrl"))); }
ASCSIM_API void set_ctrl(uint64_t bits) { ascsim_set_control(ASCSIM_CALL("set_ctrl"), bits); }
ASCSIM_API void set_cmpmask(const void* src) {
    ascsim_load_compare_register(ASCSIM_CALL("set_cmpmask"), ASCSIM_UB(src));
}
ASCSIM_API void get_cmpmask(void* dst) { ascsim_store_compare_register(ASCSIM_CALL("get_cmpmask"), ASCSIM_UB(dst)); }
template <typename Bits>
ASCSIM_API void set_deqscale(Bits scale) {
    ascsim_set_deq_register(ASCSIM_CALL("set_deqscale"), ascsim::toBits(scale));
}

ASCSIM_API int64_t get_acc_val() { return ascsim_vector_result(ASCSIM_CALL("get_acc_val"), ascsim::VectorResult::Sum); }
ASCSIM_API int64_t get_rsvd_cnt() {
    return ascsim_vector_result(ASCSIM_CALL("get_rsvd_cnt"), ascsim::VectorResult::Gathered);
}
ASCSIM_API int64_t get_vms4_sr() {
    return ascsim_vector_result(ASCSIM_CALL("get_vms4_sr"), ascsim::VectorResult::Merged);
}
ASCSIM_API int64_t get_max_min_cnt() {
    const ascsim::Call call = ASCSIM_CALL("get_max_min_cnt");
    return ascsim_vector_result(call, ascsim::VectorResult::Extreme) |
           ascsim_vector_result(call, ascsim::VectorResult::ExtremeIndex) << 32;
}

#undef ASCSIM_UB
#undef ASCSIM_STRIDES1
#undef ASCSIM_STRIDES2
#undef ASCSIM_OPERANDS1
#undef ASCSIM_OPERANDS2
#undef ASCSIM_ISSUE
#undef ASCSIM_UNARY
#undef ASCSIM_SCALAR
#undef ASCSIM_BINARY
#undef ASCSIM_NARROWING
#undef ASCSIM_CONVERT
#undef ASCSIM_CONVERT_ROUNDED
#undef ASCSIM_DEQUANTISE
#undef ASCSIM_REDUCE
#undef ASCSIM_REDUCTION
#undef ASCSIM_COMPARE
#undef ASCSIM_COMPARISONS
#undef ASCSIM_SCATTER
