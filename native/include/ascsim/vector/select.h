// Comparisons, which write one bit for each element, and selection by such bits.
#pragma once

#include "ascsim/vector/params.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

// With no destination, the result goes to the compare register.
ASCSIM_EXPORT void ascsim_compare(ascsim::Call call, ascsim::Type type, AscendC::CMPMODE mode,
                                  const ascsim::Operands& operands, const ascsim::Sweep& sweep);
// With no `bits`, the compare register holds them (mode 0) or their address (mode 2).
ASCSIM_EXPORT void ascsim_select(ascsim::Call call, ascsim::Type type, AscendC::SELMODE mode,
                                 const ascsim::Tensor* bits, const ascsim::Operands& operands,
                                 const ascsim::Sweep& sweep);
ASCSIM_EXPORT void ascsim_load_compare_register(ascsim::Call call, const ascsim::Tensor* src);
ASCSIM_EXPORT void ascsim_store_compare_register(ascsim::Call call, const ascsim::Tensor* dst);
ASCSIM_EXPORT uint64_t ascsim_compare_register(ascsim::Call call);

#define ASCSIM_COMPARE_SCALAR(Name)                                                                                  \
    template <typename T, typename U>                                                                                \
    ASCSIM_API void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const T src1Scalar, CMPMODE cmpMode, \
                         int64_t count) {                                                                            \
        ascsim_compare(ASCSIM_CALL(#Name), ascsim::elementOf<T>, cmpMode,                                            \
                       ascsim::operandsOf(&dst.view, &src0.view, {}, ascsim::toBits(src1Scalar)),                    \
                       ascsim::firstElements(count));                                                                \
    }                                                                                                                \
    template <typename T, typename U, bool isSetMask = true>                                                         \
    ASCSIM_API void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const T src1Scalar, CMPMODE cmpMode, \
                         ascsim::Mask mask, int64_t repeatTime, const UnaryRepeatParams& repeatParams) {             \
        ascsim_compare(ASCSIM_CALL(#Name), ascsim::elementOf<T>, cmpMode,                                            \
                       ascsim::operandsOf(&dst.view, &src0.view, repeatParams, ascsim::toBits(src1Scalar)),          \
                       ascsim::repeated(isSetMask, mask, repeatTime));                                               \
    }

namespace AscendC {

ASCSIM_COMPARE_SCALAR(Compares)
ASCSIM_COMPARE_SCALAR(CompareScalar)

template <typename T, typename U>
ASCSIM_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        CMPMODE cmpMode, int64_t count) {
    ascsim_compare(ASCSIM_CALL("Compare"), ascsim::elementOf<T>, cmpMode,
                   ascsim::operandsOf(&dst.view, &src0.view, &src1.view, {}), ascsim::firstElements(count));
}
template <typename T, typename U, bool isSetMask = true>
ASCSIM_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        CMPMODE cmpMode, ascsim::Mask mask, int64_t repeatTime,
                        const BinaryRepeatParams& repeatParams) {
    ascsim_compare(ASCSIM_CALL("Compare"), ascsim::elementOf<T>, cmpMode,
                   ascsim::operandsOf(&dst.view, &src0.view, &src1.view, repeatParams),
                   ascsim::repeated(isSetMask, mask, repeatTime));
}
template <typename T, bool isSetMask = true>
ASCSIM_API void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, ascsim::Mask mask,
                        const BinaryRepeatParams& repeatParams) {
    ascsim_compare(ASCSIM_CALL("Compare"), ascsim::elementOf<T>, cmpMode,
                   ascsim::operandsOf(nullptr, &src0.view, &src1.view, repeatParams),
                   ascsim::repeated(isSetMask, mask, 1));
}

template <typename T>
ASCSIM_API void GetCmpMask(const LocalTensor<T>& dst) {
    ascsim_store_compare_register(ASCSIM_CALL("GetCmpMask"), &dst.view);
}
template <typename T>
ASCSIM_API void SetCmpMask(const LocalTensor<T>& src) {
    ascsim_load_compare_register(ASCSIM_CALL("SetCmpMask"), &src.view);
}

template <typename T, typename U>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                       const LocalTensor<T>& src1, SELMODE selMode, int64_t count) {
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, selMode, &selMask.view,
                  ascsim::operandsOf(&dst.view, &src0.view, &src1.view, {}), ascsim::firstElements(count));
}
template <typename T, typename U, bool isSetMask = true>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                       const LocalTensor<T>& src1, SELMODE selMode, ascsim::Mask mask, int64_t repeatTime,
                       const BinaryRepeatParams& repeatParams) {
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, selMode, &selMask.view,
                  ascsim::operandsOf(&dst.view, &src0.view, &src1.view, repeatParams),
                  ascsim::repeated(isSetMask, mask, repeatTime));
}
template <typename T, typename U>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, T src1,
                       SELMODE selMode, int64_t count) {
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, selMode, &selMask.view,
                  ascsim::operandsOf(&dst.view, &src0.view, nullptr, {}, ascsim::toBits(src1)),
                  ascsim::firstElements(count));
}
template <typename T, typename U, bool isSetMask = true>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, T src1,
                       SELMODE selMode, ascsim::Mask mask, int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, selMode, &selMask.view,
                  ascsim::operandsOf(&dst.view, &src0.view, nullptr, repeatParams, ascsim::toBits(src1)),
                  ascsim::repeated(isSetMask, mask, repeatTime));
}

// These two follow SetCmpMask.
template <typename T, SELMODE selMode>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                       int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, selMode, nullptr,
                  ascsim::operandsOf(&dst.view, &src0.view, &src1.view, repeatParams),
                  ascsim::underRegister(repeatTime));
}
template <typename T, typename U>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                       int64_t repeatTime, const BinaryRepeatParams& repeatParams) {
    const uint64_t scalar = ascsim_compare_register(ASCSIM_CALL("Select"));
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, SELMODE::VSEL_TENSOR_SCALAR_MODE, &selMask.view,
                  ascsim::operandsOf(&dst.view, &src0.view, nullptr, repeatParams, scalar),
                  ascsim::underRegister(repeatTime));
}

}  // namespace AscendC

#undef ASCSIM_COMPARE_SCALAR
