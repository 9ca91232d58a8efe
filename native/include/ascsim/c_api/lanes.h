// The C API: comparisons, reductions, gathers, sorting and transposes.
#pragma once

#include "ascsim/c_api/elementwise.h"

#define ASCSIM_UB(pointer) ASCSIM_RAW(UB, pointer)

#define ASCSIM_COMPARE(mode, ...) \
    ascsim_compare(call, ascsim::typeOf<T>, AscendC::CMPMODE::mode, __VA_ARGS__, ascsim::underRegister(repeat))
// Into the register, only one repeat is compared.
#define ASCSIM_COMPARISONS(name, mode)                                                                  \
    ASCSIM_C_TWINS(VECTOR, OF_T, name, (const T* src0, const T* src1, ASCSIM_C_STRIDES2), repeat = 1;   \
                   ASCSIM_COMPARE(mode, ASCSIM_C_OPERANDS2(nullptr)))                                   \
    ASCSIM_C_TWINS(VECTOR, OF_T, name, (uint8_t* dst, const T* src0, const T* src1, ASCSIM_C_STRIDES2), \
                   ASCSIM_COMPARE(mode, ASCSIM_C_OPERANDS2(ASCSIM_UB(dst))))                            \
    ASCSIM_C_TWINS(VECTOR, OF_T, name##_scalar,                                                         \
                   (uint8_t* dst, const T* src, AscendC::PrimT<T> value, ASCSIM_C_STRIDES1),            \
                   ASCSIM_COMPARE(mode, {{ASCSIM_UB(dst), dstBlock, dstRepeat},                         \
                                         {ASCSIM_UB(src), srcBlock, srcRepeat},                         \
                                         {nullptr},                                                     \
                                         ascsim::toBits(value)}))
ASCSIM_COMPARISONS(asc_lt, LT)
ASCSIM_COMPARISONS(asc_gt, GT)
ASCSIM_COMPARISONS(asc_eq, EQ)
ASCSIM_COMPARISONS(asc_le, LE)
ASCSIM_COMPARISONS(asc_ge, GE)
ASCSIM_COMPARISONS(asc_ne, NE)
#undef ASCSIM_COMPARISONS
#undef ASCSIM_COMPARE

ASCSIM_C_CALL(VECTOR, PLAIN, asc_set_cmp_mask, (const void* src), ascsim_load_compare_register(call, ASCSIM_UB(src)))
ASCSIM_C_CALL(VECTOR, PLAIN, asc_get_cmp_mask, (void* dst), ascsim_store_compare_register(call, ASCSIM_UB(dst)))
ASCSIM_C_TWINS(VECTOR, OF_T, asc_select, (T * dst, const T* src0, const T* src1, int64_t count),
               ascsim_select(call, ascsim::typeOf<T>, AscendC::SELMODE::VSEL_CMPMASK_SPR, nullptr,
                             {{ASCSIM_UB(dst)}, {ASCSIM_UB(src0)}, {ASCSIM_UB(src1)}, 0}, ascsim::firstElements(count)))
ASCSIM_C_CALL(VECTOR, OF_T, asc_select, (T * dst, const T* src0, const T* src1, ASCSIM_C_STRIDES2),
              ascsim_select(call, ascsim::typeOf<T>, AscendC::SELMODE::VSEL_CMPMASK_SPR, nullptr,
                            ASCSIM_C_OPERANDS2(ASCSIM_UB(dst)), ascsim::underRegister(repeat)))

#define ASCSIM_REDUCE(group, kind, order, ...)                                                                 \
    ascsim_reduce_groups(call, ascsim::Group::group,                                                           \
                         ascsim::reduction<AscendC::ReduceType::kind, T>(AscendC::ReduceOrder::ORDER_##order), \
                         ASCSIM_UB(dst), __VA_ARGS__)
#define ASCSIM_REDUCTION(name, group, kind, order)                                                                 \
    ASCSIM_C_TWINS(VECTOR, OF_T, name, (T * dst, const T* src, int64_t count),                                     \
                   ASCSIM_REDUCE(group, kind, order, 1, {ASCSIM_UB(src)}, ascsim::firstElements(count)))           \
    ASCSIM_C_CALL(VECTOR, OF_T, name,                                                                              \
                  (T * dst, const T* src, int64_t repeat, int64_t dstRepeat, int64_t srcBlock, int64_t srcRepeat), \
                  ASCSIM_REDUCE(group, kind, order, dstRepeat, {ASCSIM_UB(src), srcBlock, srcRepeat},              \
                                ascsim::underRegister(repeat)))
#define ASCSIM_EXTREMES(which, kind)                                                                      \
    ASCSIM_REDUCTION(asc_datablock_reduce_##which, Block, kind, ONLY_VALUE)                               \
    ASCSIM_REDUCTION(asc_repeat_reduce_##which##_value_index, Repeat, kind, VALUE_INDEX)                  \
    ASCSIM_REDUCTION(asc_repeat_reduce_##which##_index_value, Repeat, kind, INDEX_VALUE)                  \
    ASCSIM_REDUCTION(asc_repeat_reduce_##which##_only_value, Repeat, kind, ONLY_VALUE)                    \
    ASCSIM_REDUCTION(asc_repeat_reduce_##which##_only_index, Repeat, kind, ONLY_INDEX)                    \
    ASCSIM_C_CALL(VECTOR, OF_T, asc_get_reduce_##which##_cnt, (T & value, uint32_t& index),               \
                  value = ascsim::fromBits<T>(ascsim_vector_result(call, ascsim::VectorResult::Extreme)); \
                  index = static_cast<uint32_t>(ascsim_vector_result(call, ascsim::VectorResult::ExtremeIndex)))
ASCSIM_REDUCTION(asc_pair_reduce_sum, Pair, SUM, ONLY_VALUE)
ASCSIM_REDUCTION(asc_datablock_reduce_sum, Block, SUM, ONLY_VALUE)
ASCSIM_REDUCTION(asc_repeat_reduce_sum, Repeat, SUM, ONLY_VALUE)
ASCSIM_EXTREMES(max, MAX)
ASCSIM_EXTREMES(min, MIN)
#undef ASCSIM_EXTREMES
#undef ASCSIM_REDUCTION
#undef ASCSIM_REDUCE

ASCSIM_API int64_t asc_get_acc_val() {
    return static_cast<int64_t>(ascsim_vector_result(ASCSIM_CALL("asc_get_acc_val"), ascsim::VectorResult::Sum));
}

ASCSIM_C_TWINS(VECTOR, OF_T, asc_brcb, (T * dst, const T* src, int64_t dstBlock, int64_t dstRepeat, int64_t repeat),
               ascsim_broadcast_blocks(call, ascsim::typeOf<T>, {ASCSIM_UB(dst), dstBlock, dstRepeat}, ASCSIM_UB(src),
                                       repeat))
ASCSIM_C_TWINS(VECTOR, OF_T, asc_gather, (T * dst, const T* src, const uint32_t* offsets, int64_t count),
               ascsim_gather(call, ascsim::typeOf<T>, {ASCSIM_UB(dst)}, ASCSIM_UB(src), ASCSIM_UB(offsets), 0,
                             ascsim::firstElements(count)))
ASCSIM_C_CALL(VECTOR, OF_T, asc_gather,
              (T * dst, const T* src, const uint32_t* offsets, int64_t dstRepeat, int64_t repeat),
              ascsim_gather(call, ascsim::typeOf<T>, {ASCSIM_UB(dst), 1, dstRepeat}, ASCSIM_UB(src), ASCSIM_UB(offsets),
                            0, ascsim::underRegister(repeat)))
ASCSIM_C_TWINS(VECTOR, OF_T, asc_gather_datablock,
               (T * dst, const T* src, const uint32_t* offsets, int64_t dstRepeat, int64_t dstBlock, int64_t repeat),
               ascsim_gather_blocks(call, ascsim::typeOf<T>, {ASCSIM_UB(dst), dstBlock, dstRepeat}, ASCSIM_UB(src),
                                    ASCSIM_UB(offsets), repeat))

ASCSIM_C_TWINS(VECTOR, OF_T, asc_reduce, (T * dst, const T* src0, const T* src1, int64_t count),
               ascsim_gather_mask(call, ascsim::typeOf<T>, {{ASCSIM_UB(dst)}, {ASCSIM_UB(src0)}, {ASCSIM_UB(src1)}, 0},
                                  ascsim::firstElements(count)))
ASCSIM_C_CALL(VECTOR, OF_T, asc_reduce,
              (T * dst, const T* src0, const void* src1, int64_t repeat, int64_t src0Block, uint8_t pattern,
               int64_t src0Repeat, int64_t src1Repeat),
              ascsim_gather_mask(call, ascsim::typeOf<T>,
                                 {{ASCSIM_UB(dst)},
                                  {ASCSIM_UB(src0), src0Block, src0Repeat},
                                  {pattern == 0 ? ASCSIM_UB(src1) : nullptr, 1, src1Repeat},
                                  pattern},
                                 ascsim::underRegister(repeat)))
ASCSIM_C_CALL(VECTOR, OF_T, asc_squeeze, (T * dst, const T* src0, const T* src1, ASCSIM_C_STRIDES2),
              ascsim_gather_mask(call, ascsim::typeOf<T>, ASCSIM_C_OPERANDS2(ASCSIM_UB(dst)),
                                 ascsim::underRegister(repeat)))
ASCSIM_API int64_t asc_get_rsvd_count() {
    return static_cast<int64_t>(
        ascsim_vector_result(ASCSIM_CALL("asc_get_rsvd_count"), ascsim::VectorResult::Gathered));
}

constexpr int32_t ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;

ASCSIM_C_TWINS(VECTOR, OF_T, asc_bitsort, (T * dst, const T* scores, const uint32_t* indices, int64_t repeat),
               ascsim_sort_pairs(call, ascsim::typeOf<T>, ASCSIM_UB(dst), ASCSIM_UB(scores), ASCSIM_UB(indices),
                                 repeat))
ASCSIM_C_TWINS(VECTOR, OF_T, asc_mrgsort4,
               (T * dst, T* const src[4], int64_t repeat, uint16_t length0, uint16_t length1, uint16_t length2,
                uint16_t length3, bool stopsWhenExhausted, uint8_t lists),
               const uint16_t lengths[] = {length0, length1, length2, length3};
               ascsim::mergeLists(call, dst, src, {lengths, stopsWhenExhausted, lists, repeat}))
ASCSIM_C_CALL(VECTOR, PLAIN, asc_get_vms4_sr, (uint16_t taken[4]),
              const uint64_t counts = ascsim_vector_result(call, ascsim::VectorResult::Merged);
              __builtin_memcpy(taken, &counts, sizeof counts))

ASCSIM_C_TWINS(VECTOR, OF_T, asc_transpose, (T * dst, const T* src),
               ascsim_transpose(call, ascsim::typeOf<T>, ASCSIM_UB(dst), ASCSIM_UB(src), nullptr, {}))
ASCSIM_C_CALL(VECTOR, OF_T, asc_set_va_reg, (ub_addr8_t which, T* const* blocks),
              ascsim::setBlockList(call, which, blocks))
#define ASCSIM_LISTS ub_addr8_t dst, ub_addr8_t src, int64_t repeat, int64_t dstStride, int64_t srcStride
#define ASCSIM_TRANSPOSE(type, ...) \
    ascsim::transposeBlockLists(call, ascsim::Type::type, dst, src, {__VA_ARGS__, repeat, dstStride, srcStride})
ASCSIM_C_TWINS(VECTOR, PLAIN, asc_transto5hd_b8, (ASCSIM_LISTS, bool toHighHalf, bool fromHighHalf),
               ASCSIM_TRANSPOSE(UInt8, toHighHalf, fromHighHalf))
ASCSIM_C_TWINS(VECTOR, PLAIN, asc_transto5hd_b16, (ASCSIM_LISTS), ASCSIM_TRANSPOSE(UInt16, false, false))
ASCSIM_C_TWINS(VECTOR, PLAIN, asc_transto5hd_b32, (ASCSIM_LISTS), ASCSIM_TRANSPOSE(UInt32, false, false))
#undef ASCSIM_TRANSPOSE
#undef ASCSIM_LISTS
#undef ASCSIM_UB
