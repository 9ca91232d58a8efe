// Transposes and changes of layout.
#pragma once

#include "ascsim/vector/abi.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
};

struct TransDataTo5HDParams {
    ASCSIM_HELPER constexpr TransDataTo5HDParams() {}
    ASCSIM_HELPER constexpr TransDataTo5HDParams(bool toHighHalf, bool fromHighHalf, int64_t repeats, int64_t dstRepeat,
                                                 int64_t srcRepeat)
        : dstHighHalf(toHighHalf),
          srcHighHalf(fromHighHalf),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat) {}

    bool dstHighHalf = false, srcHighHalf = false;
    int32_t repeatTimes = 1, dstRepStride = 0, srcRepStride = 0;
};

struct TransposeParamsExt {
    ASCSIM_HELPER constexpr TransposeParamsExt() {}
    ASCSIM_HELPER constexpr TransposeParamsExt(int64_t n, int64_t c, int64_t h, int64_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    int32_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

}  // namespace AscendC

ASCSIM_EXPORT void ascsim_transpose(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                    const ascsim::Tensor* src, const ascsim::Tensor* work,
                                    const AscendC::TransposeParamsExt& params);
// The three ways to name 16 blocks: tensors `spacing` bytes apart, addresses, and a tensor of addresses.
ASCSIM_EXPORT void ascsim_transpose_tensors(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                            const ascsim::Tensor* src, size_t spacing,
                                            const AscendC::TransDataTo5HDParams& params);
ASCSIM_EXPORT void ascsim_transpose_addresses(ascsim::Call call, ascsim::Type type, const uint64_t* dst,
                                              const uint64_t* src, const AscendC::TransDataTo5HDParams& params);
ASCSIM_EXPORT void ascsim_transpose_tables(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                           const ascsim::Tensor* src, const AscendC::TransDataTo5HDParams& params);

namespace AscendC {

template <typename T>
ASCSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    ascsim_transpose(ASCSIM_CALL("Transpose"), ascsim::elementOf<T>, &dst.view, &src.view, nullptr, {});
}
template <typename T>
ASCSIM_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& transposeParams) {
    ascsim_transpose(ASCSIM_CALL("Transpose"), ascsim::elementOf<T>, &dst.view, &src.view, &sharedTmpBuffer.view,
                     transposeParams);
}

template <typename T>
ASCSIM_API void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                               const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                               const TransDataTo5HDParams& nchwconvParams) {
    ascsim_transpose_tensors(ASCSIM_CALL("TransDataTo5HD"), ascsim::elementOf<T>, &dstList[0].view, &srcList[0].view,
                             sizeof(LocalTensor<T>), nchwconvParams);
}
template <typename T>
ASCSIM_API void TransDataTo5HD(const uint64_t dstList[], const uint64_t srcList[],
                               const TransDataTo5HDParams& nchwconvParams) {
    ascsim_transpose_addresses(ASCSIM_CALL("TransDataTo5HD"), ascsim::elementOf<T>, dstList, srcList, nchwconvParams);
}
template <typename T>
ASCSIM_API void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                               const TransDataTo5HDParams& nchwconvParams) {
    ascsim_transpose_tables(ASCSIM_CALL("TransDataTo5HD"), ascsim::elementOf<T>, &dst.view, &src.view, nchwconvParams);
}

}  // namespace AscendC
