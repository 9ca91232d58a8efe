// Element-wise calls: arithmetic, logic, fills and conversions. Each has a count form and a masked form.
#pragma once

#include "ascsim/vector/params.h"

#define ASCSIM_OP(op, ...) ::ascsim::operation<::ascsim::VectorOp::op, __VA_ARGS__>
#define ASCSIM_SWEEP ::ascsim::repeated(isSetMask, mask, repeatTime)

#define ASCSIM_UNARY(Name, op)                                                                                        \
    template <typename T>                                                                                             \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {                       \
        ascsim_vector_count(ASCSIM_CALL(#Name), ASCSIM_OP(op, T), &dst.view, &src.view, nullptr, 0, count);           \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true>                                                                      \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascsim::Mask mask, int64_t repeatTime, \
                         const UnaryRepeatParams& repeatParams) {                                                     \
        ascsim_vector(ASCSIM_CALL(#Name), ASCSIM_OP(op, T), ascsim::operandsOf(&dst.view, &src.view, repeatParams),   \
                      ASCSIM_SWEEP);                                                                                  \
    }

// The sources hold `Source`; the arguments after it are the template's parameters.
#define ASCSIM_BINARY_FORMS(Name, op, Source, ...)                                                                    \
    template <__VA_ARGS__>                                                                                            \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
                         int64_t count) {                                                                             \
        ascsim_vector_count(ASCSIM_CALL(#Name), ASCSIM_OP(op, T, Source), &dst.view, &src0.view, &src1.view, 0,       \
                            count);                                                                                   \
    }                                                                                                                 \
    template <__VA_ARGS__, bool isSetMask = true>                                                                     \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
                         ascsim::Mask mask, int64_t repeatTime, const BinaryRepeatParams& repeatParams) {             \
        ascsim_vector(ASCSIM_CALL(#Name), ASCSIM_OP(op, T, Source),                                                   \
                      ascsim::operandsOf(&dst.view, &src0.view, &src1.view, repeatParams), ASCSIM_SWEEP);             \
    }
#define ASCSIM_BINARY(Name, op) ASCSIM_BINARY_FORMS(Name, op, T, typename T)
#define ASCSIM_BINARY_CAST(Name, op) ASCSIM_BINARY_FORMS(Name, op, U, typename T, typename U)

#define ASCSIM_SCALAR_FORMS(Name, op, Scalar, ...)                                                         \
    template <__VA_ARGS__>                                                                                 \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scalar& scalarValue,  \
                         int64_t count) {                                                                  \
        if constexpr (isSetMask) {                                                                         \
            ascsim_vector_count(ASCSIM_CALL(#Name), ASCSIM_OP(op, T), &dst.view, &src.view, nullptr,       \
                                ascsim::toBits(scalarValue), count);                                       \
        } else {                                                                                           \
            ascsim_vector(ASCSIM_CALL(#Name), ASCSIM_OP(op, T),                                            \
                          ascsim::operandsOf(&dst.view, &src.view, {}, ascsim::toBits(scalarValue)),       \
                          ascsim::underRegister(1));                                                       \
        }                                                                                                  \
    }                                                                                                      \
    template <__VA_ARGS__>                                                                                 \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scalar& scalarValue,  \
                         ascsim::Mask mask, int64_t repeatTime, const UnaryRepeatParams& repeatParams) {   \
        ascsim_vector(ASCSIM_CALL(#Name), ASCSIM_OP(op, T),                                                \
                      ascsim::operandsOf(&dst.view, &src.view, repeatParams, ascsim::toBits(scalarValue)), \
                      ASCSIM_SWEEP);                                                                       \
    }
#define ASCSIM_SCALAR(Name, op)                                                     \
    ASCSIM_SCALAR_FORMS(Name, op, T, typename T, bool isSetMask = true)             \
    ASCSIM_SCALAR_FORMS(Name, op, U, typename T, typename U, bool isSetMask = true, \
                        std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true)

#define ASCSIM_DEQUANTISE(Name)                                                                                        \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                     \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int64_t count) {                        \
        ascsim_vector_count(ASCSIM_CALL(#Name), ascsim::dequantising<T, U, isVecDeq, halfBlock>, &dst.view, &src.view, \
                            nullptr, 0, count);                                                                        \
    }                                                                                                                  \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>              \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::Mask mask, int64_t repeatTime,  \
                         const UnaryRepeatParams& repeatParams) {                                                      \
        ascsim_vector(ASCSIM_CALL(#Name), ascsim::dequantising<T, U, isVecDeq, halfBlock>,                             \
                      ascsim::operandsOf(&dst.view, &src.view, repeatParams), ASCSIM_SWEEP);                           \
    }

// In counter mode its mask counts the elements of each repeat, unlike any other call's.
ASCSIM_EXPORT void ascsim_vector_copy(ascsim::Call call, ascsim::Type type, const ascsim::Operands& operands,
                                      const ascsim::Sweep& sweep);
ASCSIM_EXPORT void ascsim_vector_index(ascsim::Call call, ascsim::Type type, const ascsim::Strided& dst, uint64_t first,
                                       const ascsim::Sweep& sweep);

namespace ascsim {

template <typename T, typename U, bool perLaneScale, bool upperHalf>
inline constexpr Operation dequantising{VectorOp::CastDeq, elementOf<T>, elementOf<U>, AscendC::RoundMode::CAST_NONE,
                                        perLaneScale,      upperHalf};

}  // namespace ascsim

namespace AscendC {

ASCSIM_REGULAR_VECTOR_CALLS

ASCSIM_BINARY_CAST(MulAddDst, MulAddDst)
ASCSIM_BINARY_CAST(MulCast, Mul)
ASCSIM_BINARY_CAST(AddReluCast, AddRelu)
ASCSIM_BINARY_CAST(SubReluCast, SubRelu)
ASCSIM_BINARY_CAST(AddDeqRelu, AddDeqRelu)

ASCSIM_DEQUANTISE(CastDeq)
ASCSIM_DEQUANTISE(CastDequant)

template <typename T, bool isSetMask = true>
ASCSIM_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue,
                           ascsim::Mask mask, int64_t repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn) {
    ascsim_vector(ASCSIM_CALL("ShiftRight"), roundEn ? ASCSIM_OP(ShiftRightRounded, T) : ASCSIM_OP(ShiftRight, T),
                  ascsim::operandsOf(&dst.view, &src.view, repeatParams, ascsim::toBits(scalarValue)), ASCSIM_SWEEP);
}

template <typename T, typename U, bool isSetMask = true, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
ASCSIM_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<U>& scalarValue,
                           ascsim::Mask mask, int64_t repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn) {
    ascsim_vector(ASCSIM_CALL("ShiftRight"), roundEn ? ASCSIM_OP(ShiftRightRounded, T) : ASCSIM_OP(ShiftRight, T),
                  ascsim::operandsOf(&dst.view, &src.view, repeatParams, ascsim::toBits(scalarValue)), ASCSIM_SWEEP);
}

template <bool isSetMask>
ASCSIM_API void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                           const LocalTensor<int32_t>& src1, ascsim::Mask mask, int64_t repeatTime,
                           const BinaryRepeatParams& repeatParams) {
    ascsim_vector(ASCSIM_CALL("AddDeqRelu"), ASCSIM_OP(AddDeqRelu, half, int32_t),
                  ascsim::operandsOf(&dst.view, &src0.view, &src1.view, repeatParams), ASCSIM_SWEEP);
}

template <typename T, typename U>
ASCSIM_API void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalarValue, int64_t count) {
    ascsim_vector_count(ASCSIM_CALL("Axpy"), ASCSIM_OP(MulAddDst, T, U), &dst.view, &src.view, nullptr,
                        ascsim::toBits(scalarValue), count);
}
template <typename T, typename U, bool isSetMask = true>
ASCSIM_API void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& scalarValue, ascsim::Mask mask,
                     int64_t repeatTime, const UnaryRepeatParams& repeatParams) {
    ascsim_vector(ASCSIM_CALL("Axpy"), ASCSIM_OP(MulAddDst, T, U),
                  ascsim::operandsOf(&dst.view, &src.view, repeatParams, ascsim::toBits(scalarValue)), ASCSIM_SWEEP);
}

template <typename T, typename U>
ASCSIM_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode, int64_t count) {
    ascsim_vector_count(ASCSIM_CALL("Cast"),
                        {ascsim::VectorOp::Cast, ascsim::elementOf<T>, ascsim::elementOf<U>, roundMode}, &dst.view,
                        &src.view, nullptr, 0, count);
}
template <typename T, typename U, bool isSetMask = true>
ASCSIM_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
                     ascsim::Mask mask, int64_t repeatTime, const UnaryRepeatParams& repeatParams) {
    ascsim_vector(ASCSIM_CALL("Cast"), {ascsim::VectorOp::Cast, ascsim::elementOf<T>, ascsim::elementOf<U>, roundMode},
                  ascsim::operandsOf(&dst.view, &src.view, repeatParams), ASCSIM_SWEEP);
}

template <typename T>
ASCSIM_API void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, int64_t count) {
    ascsim_vector_count(ASCSIM_CALL("Duplicate"), ASCSIM_OP(Move, T), &dst.view, nullptr, nullptr,
                        ascsim::toBits(scalarValue), count);
}
template <typename T, bool isSetMask = true>
ASCSIM_API void Duplicate(const LocalTensor<T>& dst, const T& scalarValue, ascsim::Mask mask, int64_t repeatTime,
                          int64_t dstBlockStride, int64_t dstRepeatStride) {
    ascsim_vector(
        ASCSIM_CALL("Duplicate"), ASCSIM_OP(Move, T),
        ascsim::operandsOf(&dst.view, nullptr, {dstBlockStride, 1, dstRepeatStride, 8}, ascsim::toBits(scalarValue)),
        ASCSIM_SWEEP);
}

template <typename T, bool isSetMask = true>
ASCSIM_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascsim::Mask mask, int64_t repeatTime,
                     const CopyRepeatParams& repeatParams) {
    ascsim_vector_copy(ASCSIM_CALL("Copy"), ascsim::elementOf<T>,
                       {{&dst.view, repeatParams.dstStride, repeatParams.dstRepeatSize, UINT16_MAX, 4095},
                        {&src.view, repeatParams.srcStride, repeatParams.srcRepeatSize, UINT16_MAX, 4095},
                        {nullptr},
                        0},
                       ASCSIM_SWEEP);
}

template <typename T>
ASCSIM_API void CreateVecIndex(const LocalTensor<T>& dst, const T& firstValue, int64_t count) {
    ascsim_vector_index(ASCSIM_CALL("CreateVecIndex"), ascsim::elementOf<T>, {&dst.view}, ascsim::toBits(firstValue),
                        ascsim::firstElements(count));
}
template <typename T>
ASCSIM_API void CreateVecIndex(const LocalTensor<T>& dst, const T& firstValue, ascsim::Mask mask, int64_t repeatTime,
                               int64_t dstBlkStride, int64_t dstRepStride) {
    ascsim_vector_index(ASCSIM_CALL("CreateVecIndex"), ascsim::elementOf<T>,
                        {&dst.view, dstBlkStride, dstRepStride, UINT16_MAX, UINT8_MAX}, ascsim::toBits(firstValue),
                        ascsim::repeated(true, mask, repeatTime));
}

}  // namespace AscendC

#undef ASCSIM_OP
#undef ASCSIM_SWEEP
#undef ASCSIM_REGULAR_VECTOR_CALLS
#undef ASCSIM_UNARY
#undef ASCSIM_BINARY_FORMS
#undef ASCSIM_BINARY
#undef ASCSIM_BINARY_CAST
#undef ASCSIM_SCALAR_FORMS
#undef ASCSIM_SCALAR
#undef ASCSIM_DEQUANTISE
