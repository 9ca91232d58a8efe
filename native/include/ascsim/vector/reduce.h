// Reductions of pairs, blocks, repeats and whole tensors, in their old and new spellings.
#pragma once

#include "ascsim/vector/abi.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace ascsim {

enum class Group : uint8_t { Pair, Block, Repeat };

struct Reduction {
    AscendC::ReduceType kind;
    Type to, from;
    AscendC::ReduceOrder order;
};

template <AscendC::ReduceType kind, typename T, typename U = T>
ASCSIM_HELPER Reduction reduction(AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
    return {kind, elementOf<T>, elementOf<U>, order};
}

ASCSIM_HELPER AscendC::ReduceOrder withIndex(bool wanted) {
    return wanted ? AscendC::ReduceOrder::ORDER_VALUE_INDEX : AscendC::ReduceOrder::ORDER_ONLY_VALUE;
}

// What an instruction leaves in a register for the scalar unit.
enum class VectorResult : uint8_t { Sum, Extreme, ExtremeIndex, Gathered, Merged };

}  // namespace ascsim

// `dstStride` counts one repeat's results.
ASCSIM_EXPORT void ascsim_reduce_groups(ascsim::Call call, ascsim::Group group, ascsim::Reduction reduction,
                                        const ascsim::Tensor* dst, int64_t dstStride, const ascsim::Strided& src,
                                        const ascsim::Sweep& sweep);
// With no `dst`, the result stays in its register.
ASCSIM_EXPORT void ascsim_reduce_all(ascsim::Call call, ascsim::Reduction reduction, const ascsim::Tensor* dst,
                                     const ascsim::Strided& src, const ascsim::Tensor* work,
                                     const ascsim::Sweep& sweep);
ASCSIM_EXPORT uint64_t ascsim_vector_result(ascsim::Call call, ascsim::VectorResult which);

#define ASCSIM_STRIDES int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride
#define ASCSIM_REDUCE(Name, group, ...)                                                                  \
    ascsim_reduce_groups(ASCSIM_CALL(#Name), ascsim::Group::group, __VA_ARGS__, &dst.view, dstRepStride, \
                         {&src.view, srcBlkStride, srcRepStride}, ascsim::repeated(isSetMask, mask, repeatTime))

#define ASCSIM_REDUCE_BY_TYPE(Name, group)                                                                            \
    template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>                                   \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::Mask mask, int64_t repeatTime, \
                         ASCSIM_STRIDES) {                                                                            \
        ASCSIM_REDUCE(Name, group, ascsim::reduction<reduceType, T, U>());                                            \
    }

// These older spellings take the repeat count before the mask.
#define ASCSIM_REDUCE_BY_NAME(Name, group, kind)                                                                      \
    template <typename T, bool isSetMask = true>                                                                      \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime, ascsim::Mask mask, \
                         ASCSIM_STRIDES) {                                                                            \
        ASCSIM_REDUCE(Name, group, ascsim::reduction<ReduceType::kind, T>());                                         \
    }

#define ASCSIM_EXTREME(Name, kind)                                                                                    \
    template <typename T, bool isSetMask = true>                                                                      \
    ASCSIM_API void Whole##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascsim::Mask mask,              \
                                int64_t repeatTime, ASCSIM_STRIDES,                                                   \
                                ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                 \
        ASCSIM_REDUCE(Whole##Name, Repeat, ascsim::reduction<ReduceType::kind, T>(order));                            \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, \
                         int64_t count, bool calIndex = false) {                                                      \
        ascsim_reduce_all(ASCSIM_CALL(#Name), ascsim::reduction<ReduceType::kind, T>(ascsim::withIndex(calIndex)),    \
                          &dst.view, {&src.view}, &sharedTmpBuffer.view, ascsim::firstElements(count));               \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer, \
                         ascsim::Mask mask, int64_t repeatTime, int64_t srcRepStride, bool calIndex = false) {        \
        ascsim_reduce_all(ASCSIM_CALL(#Name), ascsim::reduction<ReduceType::kind, T>(ascsim::withIndex(calIndex)),    \
                          &dst.view, {&src.view, 1, srcRepStride}, &sharedTmpBuffer.view,                             \
                          ascsim::repeated(true, mask, repeatTime));                                                  \
    }

#define ASCSIM_RESULT(Name, which) \
    ascsim::fromBits<T>(ascsim_vector_result(ASCSIM_CALL(#Name), ascsim::VectorResult::which))

#define ASCSIM_RESULT_GETTERS(GetSum, GetExtreme)                \
    template <typename T>                                        \
    ASCSIM_API T GetSum() {                                      \
        return ASCSIM_RESULT(GetSum, Sum);                       \
    }                                                            \
    template <typename T>                                        \
    ASCSIM_API void GetExtreme(T& maxMinValue) {                 \
        maxMinValue = ASCSIM_RESULT(GetExtreme, Extreme);        \
    }                                                            \
    template <typename T>                                        \
    ASCSIM_API void GetExtreme(T& maxMinValue, T& maxMinIndex) { \
        maxMinValue = ASCSIM_RESULT(GetExtreme, Extreme);        \
        maxMinIndex = ASCSIM_RESULT(GetExtreme, ExtremeIndex);   \
    }

namespace AscendC {

ASCSIM_REDUCE_BY_TYPE(ReduceDataBlock, Block)
ASCSIM_REDUCE_BY_TYPE(ReducePairElem, Pair)
ASCSIM_REDUCE_BY_NAME(BlockReduceSum, Block, SUM)
ASCSIM_REDUCE_BY_NAME(BlockReduceMax, Block, MAX)
ASCSIM_REDUCE_BY_NAME(BlockReduceMin, Block, MIN)
ASCSIM_REDUCE_BY_NAME(PairReduceSum, Pair, SUM)
ASCSIM_EXTREME(ReduceMax, MAX)
ASCSIM_EXTREME(ReduceMin, MIN)
ASCSIM_RESULT_GETTERS(GetReduceRepeatSumSpr, GetReduceRepeatMaxMinSpr)
ASCSIM_RESULT_GETTERS(GetAccVal, GetReduceMaxMinCount)

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
ASCSIM_API void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::Mask mask,
                             int64_t repeatTime, ASCSIM_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    ASCSIM_REDUCE(ReduceRepeat, Repeat, ascsim::reduction<reduceType, T, U>(order));
}

template <typename T, bool isSetMask = true>
ASCSIM_API void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascsim::Mask mask,
                               int64_t repeatTime, ASCSIM_STRIDES) {
    ASCSIM_REDUCE(WholeReduceSum, Repeat, ascsim::reduction<ReduceType::SUM, T>());
}

template <typename T, bool isSetMask = true>
ASCSIM_API void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime, uint64_t mask,
                                int64_t /*dstBlkStride*/, int64_t srcBlkStride, int64_t dstRepStride,
                                int64_t srcRepStride) {
    ASCSIM_REDUCE(RepeatReduceSum, Repeat, ascsim::reduction<ReduceType::SUM, T>());
}

template <typename T, bool isSetMask = true>
ASCSIM_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
                          int64_t count) {
    (void)sharedTmpBuffer;  // The count form adds up in a register.
    ascsim_reduce_all(ASCSIM_CALL("ReduceSum"), ascsim::reduction<ReduceType::SUM, T>(), &dst.view, {&src.view},
                      nullptr, isSetMask ? ascsim::firstElements(count) : ascsim::underRegister(1));
}
template <typename T>
ASCSIM_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
                          ascsim::Mask mask, int64_t repeatTime, int64_t srcRepStride) {
    ascsim_reduce_all(ASCSIM_CALL("ReduceSum"), ascsim::reduction<ReduceType::SUM, T>(), &dst.view,
                      {&src.view, 1, srcRepStride}, &sharedTmpBuffer.view, ascsim::repeated(true, mask, repeatTime));
}

}  // namespace AscendC

#undef ASCSIM_STRIDES
#undef ASCSIM_REDUCE
#undef ASCSIM_REDUCE_BY_TYPE
#undef ASCSIM_REDUCE_BY_NAME
#undef ASCSIM_EXTREME
#undef ASCSIM_RESULT
#undef ASCSIM_RESULT_GETTERS
