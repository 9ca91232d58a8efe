// Sorting by descending score: 8-byte (score, index) pairs on A2, and 8-element region proposals on older chips.
#pragma once

#include "ascsim/vector/reduce.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    ASCSIM_HELPER MrgSort4Info() {}
    ASCSIM_HELPER MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stopWhenExhausted, uint16_t lists,
                               int64_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stopWhenExhausted),
          validBit(lists),
          repeatTimes(repeats) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    int32_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    ASCSIM_HELPER MrgSortSrcList() {}
    ASCSIM_HELPER MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                                 const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1, src2, src3, src4;
};

}  // namespace AscendC

namespace ascsim {

enum class SortRecord : uint8_t { Pair, Proposal };

}  // namespace ascsim

ASCSIM_EXPORT void ascsim_sort_pairs(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                     const ascsim::Tensor* scores, const ascsim::Tensor* indices, int64_t repeats);
ASCSIM_EXPORT void ascsim_sort_proposals(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                         const ascsim::Tensor* src, int64_t repeats);
ASCSIM_EXPORT void ascsim_merge(ascsim::Call call, ascsim::Type type, ascsim::SortRecord record,
                                const ascsim::Tensor* dst, const ascsim::Tensor* const lists[4],
                                const AscendC::MrgSort4Info& params);
ASCSIM_EXPORT void ascsim_proposal_field(ascsim::Call call, ascsim::Type type, bool extract, const ascsim::Tensor* dst,
                                         const ascsim::Tensor* src, int64_t repeats, int64_t field);

namespace AscendC {

template <typename T>
ASCSIM_API void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
                       int64_t repeatTime) {
    ascsim_sort_pairs(ASCSIM_CALL("Sort32"), ascsim::elementOf<T>, &dst.view, &src0.view, &src1.view, repeatTime);
}
template <typename T>
ASCSIM_API void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime) {
    ascsim_sort_proposals(ASCSIM_CALL("RpSort16"), ascsim::elementOf<T>, &dst.view, &src.view, repeatTime);
}

template <typename T>
ASCSIM_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    const ascsim::Tensor* lists[] = {&src.src1.view, &src.src2.view, &src.src3.view, &src.src4.view};
    ascsim_merge(ASCSIM_CALL("MrgSort"), ascsim::elementOf<T>, ascsim::SortRecord::Pair, &dst.view, lists, params);
}
template <typename T>
ASCSIM_API void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    const ascsim::Tensor* lists[] = {&src.src1.view, &src.src2.view, &src.src3.view, &src.src4.view};
    ascsim_merge(ASCSIM_CALL("MrgSort4"), ascsim::elementOf<T>, ascsim::SortRecord::Proposal, &dst.view, lists, params);
}

template <typename T, bool isExhaustedSuspension = false>
ASCSIM_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                        const uint16_t elementCountList[4], uint32_t sortedNum[4], uint16_t validBit,
                        int64_t repeatTime) {
    const ascsim::Tensor* lists[] = {&sortList.src1.view, &sortList.src2.view, &sortList.src3.view,
                                     &sortList.src4.view};
    ascsim_merge(ASCSIM_CALL("MrgSort"), ascsim::elementOf<T>, ascsim::SortRecord::Pair, &dst.view, lists,
                 {elementCountList, isExhaustedSuspension, validBit, repeatTime});
    if constexpr (isExhaustedSuspension) {
        const uint64_t taken = ascsim_vector_result(ASCSIM_CALL("MrgSort"), ascsim::VectorResult::Merged);
        for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) sortedNum[list] = (taken >> 16 * list) & 0xFFFF;
    }
}

ASCSIM_API void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                                 uint16_t& mrgSortList4) {
    const uint64_t taken = ascsim_vector_result(ASCSIM_CALL("GetMrgSortResult"), ascsim::VectorResult::Merged);
    mrgSortList1 = static_cast<uint16_t>(taken);
    mrgSortList2 = static_cast<uint16_t>(taken >> 16);
    mrgSortList3 = static_cast<uint16_t>(taken >> 32);
    mrgSortList4 = static_cast<uint16_t>(taken >> 48);
}

template <typename T>
ASCSIM_API void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime,
                               int64_t modeNumber) {
    ascsim_proposal_field(ASCSIM_CALL("ProposalConcat"), ascsim::elementOf<T>, false, &dst.view, &src.view, repeatTime,
                          modeNumber);
}
template <typename T>
ASCSIM_API void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime,
                                int64_t modeNumber) {
    ascsim_proposal_field(ASCSIM_CALL("ProposalExtract"), ascsim::elementOf<T>, true, &dst.view, &src.view, repeatTime,
                          modeNumber);
}

// How many elements of T that many sorted pairs take.
template <typename T>
ASCSIM_HELPER constexpr uint32_t GetSortLen(uint32_t elemCount) {
    return elemCount * (8 / sizeof(T));
}
template <typename T>
ASCSIM_HELPER constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

}  // namespace AscendC
