// The 950's element-wise calls on tensors, and its further forms of the others.
#pragma once

#include "ascsim/vector/algorithms.h"
#include "ascsim/vector/mapping.h"
#include "ascsim/vector/vector.h"

namespace AscendC {

struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{1};
struct BinaryDefaultType {};

template <typename T, typename U, std::enable_if_t<sizeof(U) == 2 * sizeof(T), int> = 0>
ASCSIM_API void Abs(const LocalTensor<T>&, const LocalTensor<U>&, int64_t) {
    ascsim_unsupported(ASCSIM_CALL("Abs"), "Abs of complex numbers");
}

}  // namespace AscendC

namespace ascsim {

template <typename T>
inline constexpr bool isLocalTensor = false;
template <typename T>
inline constexpr bool isLocalTensor<AscendC::LocalTensor<T>> = true;

// A value, or a tensor's first element, as a T.
template <typename T, typename Given>
ASCSIM_HELPER uint64_t scalarBits(Call call, const Given& given) {
    if constexpr (isLocalTensor<Given>) {
        return ascsim_first_element(call, elementOf<T>, &given.view);
    } else {
        return toBits(static_cast<AscendC::PrimT<T>>(given));
    }
}

template <typename T, typename Given>
ASCSIM_HELPER Mapped mapped(const Given& given) {
    if constexpr (isLocalTensor<Given>) {
        return {elementOf<typename Given::PrimType>, &given.view};
    } else {
        return {elementOf<T>, nullptr, toBits(static_cast<T>(given))};
    }
}

// Of two tensors, `index` names the one that stands for a scalar.
template <int index, typename First, typename Second>
inline constexpr bool isScalarFirst = !isLocalTensor<First> || (isLocalTensor<Second> && index == 0);

template <VectorOp op, typename T, int index, typename First, typename Second>
ASCSIM_HELPER void withScalar(Call call, const Tensor& dst, const First& first, const Second& second,
                              const Sweep& sweep, const AscendC::UnaryRepeatParams& strides = {}) {
    if constexpr (isScalarFirst<index, First, Second>) {
        Operands operands = operandsOf(&dst, &second.view, strides, scalarBits<T>(call, first));
        std::swap(operands.src0, operands.src1);
        ascsim_vector(call, operation<op, T>, operands, sweep);
    } else {
        ascsim_vector(call, operation<op, T>, operandsOf(&dst, &first.view, strides, scalarBits<T>(call, second)),
                      sweep);
    }
}

constexpr AscendC::CMPMODE mirrored(AscendC::CMPMODE mode) {
    using Mode = AscendC::CMPMODE;
    return mode == Mode::LT   ? Mode::GT
           : mode == Mode::GT ? Mode::LT
           : mode == Mode::LE ? Mode::GE
           : mode == Mode::GE ? Mode::LE
                              : mode;
}

template <VectorOp op, typename T, typename Config>
ASCSIM_HELPER constexpr Operation operationBy(Config config) {
    return {op, elementOf<T>, elementOf<T>, AscendC::RoundMode::CAST_NONE, false, false, keepsSubnormals(config.algo)};
}

}  // namespace ascsim

namespace AscendC {

// These are less specialised than the forms that every chip has, so those win where both fit.
#define ASCSIM_EITHER_SIDE(Name, op)                                                                                  \
    template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& given = DEFAULT_BINARY_CONFIG, \
              typename U, typename S, typename V>                                                                     \
    ASCSIM_API std::enable_if_t<ascsim::isLocalTensor<U>> Name(const U& dst, const S& src0, const V& src1,            \
                                                               int64_t count) {                                       \
        constexpr auto config = given;                                                                                \
        ascsim::withScalar<ascsim::VectorOp::op, typename U::PrimType, config.scalarTensorIndex>(                     \
            ASCSIM_CALL(#Name), dst.view, src0, src1, ascsim::firstElements(count));                                  \
    }                                                                                                                 \
    template <typename = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& given = DEFAULT_BINARY_CONFIG, \
              typename U, typename S, typename V>                                                                     \
    ASCSIM_API void Name(const U& dst, const S& src0, const V& src1, ascsim::Mask mask, int64_t repeatTime,           \
                         const UnaryRepeatParams& repeatParams) {                                                     \
        constexpr auto config = given;                                                                                \
        ascsim::withScalar<ascsim::VectorOp::op, typename U::PrimType, config.scalarTensorIndex>(                     \
            ASCSIM_CALL(#Name), dst.view, src0, src1, ascsim::repeated(isSetMask, mask, repeatTime), repeatParams);   \
    }
ASCSIM_EITHER_SIDE(Adds, Add)
ASCSIM_EITHER_SIDE(Subs, Sub)
ASCSIM_EITHER_SIDE(Muls, Mul)
ASCSIM_EITHER_SIDE(Divs, Div)
ASCSIM_EITHER_SIDE(Maxs, Max)
ASCSIM_EITHER_SIDE(Mins, Min)
ASCSIM_EITHER_SIDE(Ands, And)
ASCSIM_EITHER_SIDE(Ors, Or)
#undef ASCSIM_EITHER_SIDE

template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool = true,
          const BinaryConfig& given = DEFAULT_BINARY_CONFIG, typename U, typename S, typename V>
ASCSIM_API std::enable_if_t<ascsim::isLocalTensor<U>> Compares(const U& dst, const S& src0, const V& src1,
                                                               CMPMODE cmpMode, int64_t count) {
    constexpr auto config = given;
    const ascsim::Call call = ASCSIM_CALL("Compares");
    const auto compare = [&](const auto& tensor, const auto& scalar, CMPMODE mode) ASCSIM_UNCHECKED {
        using T = typename std::decay_t<decltype(tensor)>::PrimType;
        ascsim_compare(call, ascsim::elementOf<T>, mode,
                       ascsim::operandsOf(&dst.view, &tensor.view, {}, ascsim::scalarBits<T>(call, scalar)),
                       ascsim::firstElements(count));
    };
    if constexpr (ascsim::isScalarFirst<config.scalarTensorIndex, S, V>) {
        compare(src1, src0, ascsim::mirrored(cmpMode));
    } else {
        compare(src0, src1, cmpMode);
    }
}

template <typename T, typename U>
ASCSIM_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, PrimT<T> src0,
                       const LocalTensor<T>& src1, SELMODE selMode, int64_t count) {
    ascsim::Operands operands = ascsim::operandsOf(&dst.view, &src1.view, nullptr, {}, ascsim::toBits(src0));
    std::swap(operands.src0, operands.src1);
    ascsim_select(ASCSIM_CALL("Select"), ascsim::elementOf<T>, selMode, &selMask.view, operands,
                  ascsim::firstElements(count));
}

#define ASCSIM_COUNTED(Name, operation, first, second, ...)                                     \
    ASCSIM_API void Name(const LocalTensor<T>& dst, __VA_ARGS__, int64_t count) {               \
        ascsim_vector_count(ASCSIM_CALL(#Name), operation, &dst.view, first, second, 0, count); \
    }
#define ASCSIM_OF_ONE(Name, operation) ASCSIM_COUNTED(Name, (operation), &src.view, nullptr, const LocalTensor<T>& src)
#define ASCSIM_OF_TWO(Name, operation) \
    ASCSIM_COUNTED(Name, (operation), &src0.view, &src1.view, const LocalTensor<T>& src0, const LocalTensor<T>& src1)
#define ASCSIM_PLAINLY(FORM, Name, op) \
    template <typename T>              \
    FORM(Name, (ascsim::operation<ascsim::VectorOp::op, T>))
#define ASCSIM_BY_ALGORITHM(FORM, Name)               \
    template <typename T, const Name##Config& config> \
    FORM(Name, (ascsim::operationBy<ascsim::VectorOp::Name, T>(config)))
#define ASCSIM_BITWISE(FORM, op, DEFAULT)                                                  \
    struct Bitwise##op##Config {                                                           \
        bool isReuseSource;                                                                \
    };                                                                                     \
    inline constexpr Bitwise##op##Config DEFAULT_BITWISE_##DEFAULT##_CONFIG{};             \
    template <const Bitwise##op##Config& = DEFAULT_BITWISE_##DEFAULT##_CONFIG, typename T> \
    FORM(Bitwise##op, (ascsim::operation<ascsim::VectorOp::op, T>))
// clang-format off
ASCSIM_PLAINLY(ASCSIM_OF_ONE, Neg, Neg) ASCSIM_PLAINLY(ASCSIM_OF_TWO, Prelu, LeakyRelu)
ASCSIM_PLAINLY(ASCSIM_OF_TWO, AbsSub, AbsSub) ASCSIM_PLAINLY(ASCSIM_OF_TWO, FusedAbsSub, AbsSub)
ASCSIM_BY_ALGORITHM(ASCSIM_OF_ONE, Exp) ASCSIM_BY_ALGORITHM(ASCSIM_OF_ONE, Ln) ASCSIM_BY_ALGORITHM(ASCSIM_OF_ONE, Sqrt)
ASCSIM_BY_ALGORITHM(ASCSIM_OF_ONE, Rsqrt) ASCSIM_BY_ALGORITHM(ASCSIM_OF_ONE, Reciprocal)
ASCSIM_BY_ALGORITHM(ASCSIM_OF_TWO, Div)
ASCSIM_BITWISE(ASCSIM_OF_TWO, And, AND) ASCSIM_BITWISE(ASCSIM_OF_TWO, Or, OR) ASCSIM_BITWISE(ASCSIM_OF_TWO, Xor, XOR)
ASCSIM_BITWISE(ASCSIM_OF_ONE, Not, NOT)
template <typename T, bool = true> ASCSIM_OF_ONE(Copy, (ascsim::operation<ascsim::VectorOp::Move, T>))
// clang-format on
#undef ASCSIM_BITWISE
#undef ASCSIM_BY_ALGORITHM
#undef ASCSIM_PLAINLY
#undef ASCSIM_OF_TWO
#undef ASCSIM_OF_ONE
#undef ASCSIM_COUNTED

                        template <typename T>
                        ASCSIM_API void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {
    const ascsim::Call call = ASCSIM_CALL("Duplicate");
    ascsim_vector_count(call, ascsim::operation<ascsim::VectorOp::Move, T>, &dst.view, nullptr, nullptr,
                        ascsim::scalarBits<T>(call, src), count);
}

#define ASCSIM_MAP_TWO(Name, mapping)                                                                       \
    template <typename T, typename U, typename V>                                                           \
    ASCSIM_API void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<V>& src1, \
                         int64_t count) {                                                                   \
        ascsim_map(ASCSIM_CALL(#Name), ascsim::Mapping::mapping, ascsim::mapped<T>(dst),                    \
                   {ascsim::mapped<U>(src0), ascsim::mapped<V>(src1)}, count);                              \
    }
ASCSIM_MAP_TWO(ExpSub, ExpSub)
ASCSIM_MAP_TWO(FusedExpSub, ExpSub)
ASCSIM_MAP_TWO(ShiftLeft, ShiftLeft)
ASCSIM_MAP_TWO(ShiftRight, ShiftRight)
#undef ASCSIM_MAP_TWO

#define ASCSIM_MULS_CAST_OF_TENSORS(Name)                                                                \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType,                                \
              const BinaryConfig& given = DEFAULT_BINARY_CONFIG, typename S, typename V>                 \
    ASCSIM_API void Name(const LocalTensor<half>& dst, const S& src0, const V& src1, int64_t count) {    \
        constexpr auto config = given;                                                                   \
        constexpr bool isFirst = ascsim::isScalarFirst<config.scalarTensorIndex, S, V>;                  \
        const ascsim::Call call = ASCSIM_CALL(#Name);                                                    \
        const ascsim::Mapped scalar{                                                                     \
            ascsim::Type::Float, nullptr,                                                                \
            isFirst ? ascsim::scalarBits<float>(call, src0) : ascsim::scalarBits<float>(call, src1)};    \
        ascsim_map(call, ascsim::Mapping::Product, ascsim::mapped<half>(dst),                            \
                   {isFirst ? ascsim::mapped<float>(src1) : ascsim::mapped<float>(src0), scalar}, count, \
                   RoundMode::CAST_ROUND);                                                               \
    }
ASCSIM_MULS_CAST_OF_TENSORS(MulsCast)
ASCSIM_MULS_CAST_OF_TENSORS(FusedMulsCast)
#undef ASCSIM_MULS_CAST_OF_TENSORS

template <typename T>
ASCSIM_API void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                     const LocalTensor<T>& src1, int64_t count) {
    ascsim_map(ASCSIM_CALL("Mull"), ascsim::Mapping::Product, ascsim::mapped<T>(dst0),
               {ascsim::mapped<T>(src0), ascsim::mapped<T>(src1)}, count, RoundMode::CAST_RINT, &dst1.view);
}

template <typename T, RoundMode roundMode>
ASCSIM_API void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count) {
    ascsim_map(ASCSIM_CALL("Truncate"), ascsim::Mapping::Whole, ascsim::mapped<T>(dst), {ascsim::mapped<T>(src)}, count,
               roundMode);
}

#define ASCSIM_INTERLEAVE_TENSORS(Name, separates)                                                           \
    template <typename T>                                                                                    \
    ASCSIM_API void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0, \
                         const LocalTensor<T>& src1, int64_t count) {                                        \
        ascsim_interleave(ASCSIM_CALL(#Name), ascsim::elementOf<T>, separates, {&dst0.view, &dst1.view},     \
                          {&src0.view, &src1.view}, count);                                                  \
    }
ASCSIM_INTERLEAVE_TENSORS(Interleave, false)
ASCSIM_INTERLEAVE_TENSORS(DeInterleave, true)
#undef ASCSIM_INTERLEAVE_TENSORS

template <typename T>
ASCSIM_API void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                             int64_t srcCount) {
    ascsim_interleave(ASCSIM_CALL("DeInterleave"), ascsim::elementOf<T>, true, {&dst0.view, &dst1.view},
                      {&src.view, nullptr}, srcCount / 2);
}

}  // namespace AscendC
