// Reductions, sorting and TopK. A part of library.h.
#pragma once

#include "ascsim/vector/sort.h"

#define ASCSIM_BY_PATTERN(TMP, tmp, Name)                                                                           \
    template <typename T, typename pattern, bool isReuseSource = false>                                             \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() const uint32_t srcShape[], bool srcInnerPad) {   \
        static_assert(std::is_same_v<pattern, Pattern::Reduce::AR> || std::is_same_v<pattern, Pattern::Reduce::RA>, \
                      "the pattern must be AR or RA");                                                              \
        ascsim_reduce_axis(ASCSIM_REQUEST(Name, T, tmp, isReuseSource), &dst.view, &src.view,                       \
                           {srcShape[0], srcShape[1], 0}, std::is_same_v<pattern, Pattern::Reduce::AR>,             \
                           ascsim::elementOf<T>, srcInnerPad);                                                      \
    }

#define ASCSIM_REDUCTIONS(TMP, tmp, T)                                                                              \
    template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>            \
    ASCSIM_API void Sum(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() const SumParams& params) {                        \
        ascsim_reduce_axis(ASCSIM_REQUEST(Sum, T, tmp, false, false, isBasicBlock || reduceDim != -1), &dst.view,   \
                           &src.view, {params.outter, params.n, params.inner}, true, ascsim::elementOf<T>, true);   \
    }                                                                                                               \
    template <typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false,              \
              int32_t reduceDim = -1>                                                                               \
    ASCSIM_API void Mean(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() const MeanParams& params) {                      \
        static_assert(sizeof(accType) >= sizeof(T), "accType must be at least as wide as the data");                \
        ascsim_reduce_axis(ASCSIM_REQUEST(Mean, T, tmp, false, false, isBasicBlock || reduceDim != -1), &dst.view,  \
                           &src.view, {params.outter, params.n, params.inner}, true, ascsim::elementOf<accType>,    \
                           true);                                                                                   \
    }                                                                                                               \
    template <typename T, bool isReuseSource = false>                                                               \
    ASCSIM_API void ReduceXorSum(ASCSIM_OF(T) dst, ASCSIM_OF(T) src0, ASCSIM_OF(T) src1, TMP() uint32_t calCount) { \
        ascsim_xor_sum(ASCSIM_REQUEST(ReduceXorSum, T, tmp, isReuseSource), &dst.view, &src0.view, &src1.view,      \
                       calCount);                                                                                   \
    }                                                                                                               \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,              \
              TopKMode topkMode = TopKMode::TOPK_NORMAL>                                                            \
    ASCSIM_API void TopK(ASCSIM_OF(T) dstValue, ASCSIM_OF(int32_t) dstIndex, ASCSIM_OF(T) src,                      \
                         ASCSIM_OF(int32_t) srcIndex, ASCSIM_OF(bool) finish, TMP() int32_t k, const TopkTiling&,   \
                         const TopKInfo& info, bool isLargest = true) {                                             \
        ascsim_top_k(ASCSIM_REQUEST(TopK, T, tmp),                                                                  \
                     {&dstValue.view, &dstIndex.view, &src.view, isInitIndex ? &srcIndex.view : nullptr,            \
                      isHasfinish ? &finish.view : nullptr},                                                        \
                     k, info, topkMode == TopKMode::TOPK_NSMALL, isLargest);                                        \
    }

namespace AscendC {

ASCSIM_BOTH(ASCSIM_REDUCTIONS, T)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceSum)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceMean)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceProd)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceMax)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceMin)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceAny)
ASCSIM_BOTH(ASCSIM_BY_PATTERN, ReduceAll)

// These chips sort plain scores, so there is nothing to prepare.
template <typename T>
ASCSIM_HELPER void Concat(LocalTensor<T>& concat, ASCSIM_OF(T) src, ASCSIM_OF(T), int32_t) {
    concat = src;
}

template <typename T, bool isFullSort>
ASCSIM_API void Sort(ASCSIM_OF(T) dst, ASCSIM_OF(T) concat, ASCSIM_OF(uint32_t) index, ASCSIM_OF(T) tmp,
                     int32_t repeatTime) {
    if (isFullSort) {
        ascsim_sort(ASCSIM_REQUEST(Sort, T, &tmp.view), &dst.view, &concat.view, &index.view, repeatTime);
    } else {
        ascsim_sort_pairs(ASCSIM_CALL("Sort"), ascsim::elementOf<T>, &dst.view, &concat.view, &index.view, repeatTime);
    }
}

template <typename T>
ASCSIM_API void Extract(ASCSIM_OF(T) dstValue, ASCSIM_OF(uint32_t) dstIndex, ASCSIM_OF(T) sorted, int32_t repeatTime) {
    ascsim_extract({ASCSIM_CALL("Extract"), {}, ascsim::elementOf<T>, nullptr}, &dstValue.view, &dstIndex.view,
                   &sorted.view, repeatTime);
}

}  // namespace AscendC

#undef ASCSIM_BY_PATTERN
#undef ASCSIM_REDUCTIONS
