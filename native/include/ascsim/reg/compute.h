// The calls that compute on registers and masks. Older names are the same calls.
#pragma once

#include "ascsim/reg/regular_calls.h"
#include "ascsim/reg/types.h"

namespace ascsim {

template <typename To, typename From>
constexpr Conversion conversionOf(const AscendC::Reg::CastTrait& trait) {
    using AscendC::RoundMode;
    return {formatOf<To>,
            formatOf<From>,
            static_cast<uint8_t>(static_cast<int>(trait.layoutMode) < 0 ? 0 : static_cast<int>(trait.layoutMode)),
            trait.roundMode == RoundMode::UNKNOWN ? RoundMode::CAST_NONE : trait.roundMode,
            static_cast<int8_t>(trait.satMode),
            mannerOf(trait.mrgMode).merges};
}

template <typename To, typename From>
ASCSIM_HELPER void convertLanes(Call call, To& dst, const From& src, const AscendC::Reg::CastTrait& trait,
                                const Register* mask) {
    const Conversion conversion = conversionOf<To, From>(trait);
    ascsim_reg_convert(call, &conversion, opened(dst), opened(src), mask);
}

template <typename To, typename From>
ASCSIM_HELPER void exponentOfDifference(Call call, To& dst, const From& a, const From& b,
                                        AscendC::Reg::RegLayout layout, Manner how, const Register* mask) {
    constexpr Format format = formatOf<To>;
    To left, right;
    if constexpr (std::is_same_v<To, From>) {
        ascsim_reg_compute(call, VectorOp::Sub, format, {}, opened(left), opened(a), opened(b), 0, mask);
    } else {
        convertLanes(call, left, a, {layout}, nullptr);
        convertLanes(call, right, b, {layout}, nullptr);
        ascsim_reg_compute(call, VectorOp::Sub, format, {}, opened(left), opened(left), opened(right), 0, mask);
    }
    ascsim_reg_compute(call, VectorOp::Exp, format, how, opened(dst), opened(left), nullptr, 0, mask);
}

template <typename To, typename From>
ASCSIM_HELPER void multiplyAndNarrow(Call call, To& dst, const From& src, uint64_t scalar,
                                     AscendC::Reg::RegLayout layout, const Register* mask) {
    From product;
    ascsim_reg_compute(call, VectorOp::Mul, formatOf<From>, {}, opened(product), opened(src), nullptr, scalar, mask);
    convertLanes(call, dst, product, {layout, AscendC::Reg::SatMode::UNKNOWN, {}, AscendC::RoundMode::CAST_ROUND},
                 mask);
}

ASCSIM_HELPER void takeLanes(Call call, unsigned width, uint32_t& left, Register* mask) {
    ascsim_reg_mask_first(call, width, left, mask);
    left -= left < registerBytes / width ? left : registerBytes / width;
}

}  // namespace ascsim

namespace AscendC::Reg {

#define ASCSIM_OF(U) typename U, typename = typename U::ActualT
#define ASCSIM_T typename T = DefaultType
#define ASCSIM_T_U typename T = DefaultType, typename U = DefaultType
#define ASCSIM_MERGE_MODE auto mode = MaskMergeMode::ZEROING
#define ASCSIM_COMPUTE(Name, op, S, a, b, scalar)                                                           \
    ascsim_reg_compute(ASCSIM_CALL(#Name), ascsim::VectorOp::op, ascsim::formatOf<S>, ascsim::manner<mode>, \
                       ascsim::opened(dstReg), a, b, scalar, &mask)

#define ASCSIM_UNARY(Name, op)                                              \
    template <ASCSIM_T, ASCSIM_MERGE_MODE, ASCSIM_OF(S)>                    \
    ASCSIM_API void Name(S& dstReg, const S& srcReg, const MaskReg& mask) { \
        ASCSIM_COMPUTE(Name, op, S, ascsim::opened(srcReg), nullptr, 0);    \
    }
#define ASCSIM_BINARY(Name, op)                                                                \
    template <ASCSIM_T, ASCSIM_MERGE_MODE, ASCSIM_OF(S)>                                       \
    ASCSIM_API void Name(S& dstReg, const S& srcReg0, const S& srcReg1, const MaskReg& mask) { \
        ASCSIM_COMPUTE(Name, op, S, ascsim::opened(srcReg0), ascsim::opened(srcReg1), 0);      \
    }
#define ASCSIM_SHIFT(Name, op)                                                                 \
    template <ASCSIM_T_U, ASCSIM_MERGE_MODE, typename S, ASCSIM_OF(V)>                         \
    ASCSIM_API void Name(S& dstReg, const S& srcReg0, const V& srcReg1, const MaskReg& mask) { \
        ASCSIM_COMPUTE(Name, op, S, ascsim::opened(srcReg0), ascsim::opened(srcReg1), 0);      \
    }
#define ASCSIM_SCALAR(Name, op)                                                                          \
    template <ASCSIM_T, typename U, ASCSIM_MERGE_MODE, ASCSIM_OF(S)>                                     \
    ASCSIM_API void Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) {               \
        ASCSIM_COMPUTE(Name, op, S, ascsim::opened(srcReg), nullptr, ascsim::scalarFor<S>(scalarValue)); \
    }
#define ASCSIM_ON_MASKS(Name, op)                                                                       \
    ASCSIM_API void Name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
        ascsim_reg_mask_logic(ASCSIM_CALL(#Name), ascsim::VectorOp::op, &dst, &src0, &src1, &mask);     \
    }
#define ASCSIM_ON_MASK(Name, op)                                                                     \
    ASCSIM_API void Name(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {                    \
        ascsim_reg_mask_logic(ASCSIM_CALL(#Name), ascsim::VectorOp::op, &dst, &src, nullptr, &mask); \
    }
#define ASCSIM_REDUCTION(Name, kind, span)                                                               \
    template <ASCSIM_T_U, ASCSIM_MERGE_MODE, typename S, ASCSIM_OF(V)>                                   \
    ASCSIM_API void Name(S& dstReg, const V& srcReg, const MaskReg& mask) {                              \
        ascsim_reg_reduce(ASCSIM_CALL(#Name), ReduceType::kind, ascsim::Span::span, ascsim::formatOf<S>, \
                          ascsim::formatOf<V>, ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);   \
    }
ASCSIM_REGULAR_REGISTER_CALLS

#define ASCSIM_REDUCE(Name, Kind, span)                                                                               \
    template <Kind type = Kind::SUM, ASCSIM_T_U, ASCSIM_MERGE_MODE, typename S, ASCSIM_OF(V)>                         \
    ASCSIM_API void Name(S& dstReg, const V& srcReg, const MaskReg& mask) {                                           \
        ascsim_reg_reduce(ASCSIM_CALL(#Name), static_cast<ReduceType>(type), ascsim::Span::span, ascsim::formatOf<S>, \
                          ascsim::formatOf<V>, ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);                \
    }                                                                                                                 \
    template <Kind type, typename T, MaskMergeMode mode, ASCSIM_OF(S)>                                                \
    ASCSIM_API void Name(S& dstReg, const S& srcReg, const MaskReg& mask) {                                           \
        ascsim_reg_reduce(ASCSIM_CALL(#Name), static_cast<ReduceType>(type), ascsim::Span::span, ascsim::formatOf<S>, \
                          ascsim::formatOf<S>, ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);                \
    }
ASCSIM_REDUCE(Reduce, ReduceType, Whole)
ASCSIM_REDUCE(ReduceDataBlock, ReduceType, Blocks)
ASCSIM_REDUCE(PairReduceElem, PairReduce, Pairs)

template <ASCSIM_T_U, ASCSIM_MERGE_MODE, typename S, typename V,
          std::enable_if_t<sizeof(typename V::ActualT) == 2 * sizeof(typename S::ActualT), int> = 0>
ASCSIM_API void Abs(S& dstReg, const V& srcReg, const MaskReg& mask) {
    ascsim_reg_modulus(ASCSIM_CALL("Abs"), ascsim::formatOf<V>, ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);
}

#define ASCSIM_WITH_CARRY(Name, subtracts)                                                                          \
    template <ASCSIM_T, ASCSIM_OF(S)>                                                                               \
    ASCSIM_API void Name(MaskReg& carry, S& dstReg, const S& srcReg0, const S& srcReg1, const MaskReg& mask) {      \
        ascsim_reg_add_with_carry(ASCSIM_CALL(#Name), subtracts, &carry, ascsim::opened(dstReg),                    \
                                  ascsim::opened(srcReg0), ascsim::opened(srcReg1), nullptr, &mask);                \
    }                                                                                                               \
    template <ASCSIM_T, ASCSIM_OF(S)>                                                                               \
    ASCSIM_API void Name##C(MaskReg& carry, S& dstReg, const S& srcReg0, const S& srcReg1, const MaskReg& carrySrc, \
                            const MaskReg& mask) {                                                                  \
        ascsim_reg_add_with_carry(ASCSIM_CALL(#Name "C"), subtracts, &carry, ascsim::opened(dstReg),                \
                                  ascsim::opened(srcReg0), ascsim::opened(srcReg1), &carrySrc, &mask);              \
    }
ASCSIM_WITH_CARRY(Add, false)
ASCSIM_WITH_CARRY(Sub, true)

template <ASCSIM_T, ASCSIM_OF(S)>
ASCSIM_API void Mull(S& dstReg0, S& dstReg1, const S& srcReg0, const S& srcReg1, const MaskReg& mask) {
    ascsim_reg_multiply_long(ASCSIM_CALL("Mull"), ascsim::formatOf<S>, ascsim::opened(dstReg0), ascsim::opened(dstReg1),
                             ascsim::opened(srcReg0), ascsim::opened(srcReg1), &mask);
}

#define ASCSIM_EXP_SUB(Name)                                                                                     \
    template <ASCSIM_T_U, RegLayout layout = RegLayout::ZERO, ASCSIM_MERGE_MODE, typename S, ASCSIM_OF(V)>       \
    ASCSIM_API void Name(S& dstReg, const V& srcReg0, const V& srcReg1, const MaskReg& mask) {                   \
        ascsim::exponentOfDifference(ASCSIM_CALL(#Name), dstReg, srcReg0, srcReg1, layout, ascsim::manner<mode>, \
                                     &mask);                                                                     \
    }
ASCSIM_EXP_SUB(ExpSub)
ASCSIM_EXP_SUB(FusedExpSub)

#define ASCSIM_MULS_CAST(Name)                                                                                   \
    template <ASCSIM_T_U, typename Scalar, RegLayout layout = RegLayout::ZERO, typename S, ASCSIM_OF(V)>         \
    ASCSIM_API void Name(S& dstReg, const V& srcReg, Scalar scalarValue, const MaskReg& mask) {                  \
        ascsim::multiplyAndNarrow(ASCSIM_CALL(#Name), dstReg, srcReg, ascsim::scalarFor<V>(scalarValue), layout, \
                                  &mask);                                                                        \
    }
ASCSIM_MULS_CAST(MulsCast)
ASCSIM_MULS_CAST(FusedMulsCast)

template <ASCSIM_T_U, const CastTrait& trait = castTrait, typename S, ASCSIM_OF(V)>
ASCSIM_API void Cast(S& dstReg, const V& srcReg, const MaskReg& mask) {
    static constexpr ascsim::Conversion conversion = ascsim::conversionOf<S, V>(trait);
    ascsim_reg_convert(ASCSIM_CALL("Cast"), &conversion, ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);
}

template <ASCSIM_T, RoundMode roundMode = RoundMode::CAST_NONE, ASCSIM_MERGE_MODE, ASCSIM_OF(S)>
ASCSIM_API void Truncate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    ascsim::convertLanes(ASCSIM_CALL("Truncate"), dstReg, srcReg, {RegLayout::ZERO, SatMode::UNKNOWN, mode, roundMode},
                         &mask);
}

template <ASCSIM_T, CMPMODE mode = CMPMODE::EQ, ASCSIM_OF(S)>
ASCSIM_API void Compare(MaskReg& dst, const S& srcReg0, const S& srcReg1, const MaskReg& mask) {
    ascsim_reg_compare(ASCSIM_CALL("Compare"), mode, ascsim::formatOf<S>, &dst, ascsim::opened(srcReg0),
                       ascsim::opened(srcReg1), 0, &mask);
}

#define ASCSIM_COMPARE_SCALAR(Name)                                                                              \
    template <ASCSIM_T, CMPMODE mode = CMPMODE::EQ, typename S, typename Scalar, typename = typename S::ActualT> \
    ASCSIM_API void Name(MaskReg& dst, const S& srcReg, Scalar scalarValue, const MaskReg& mask) {               \
        ascsim_reg_compare(ASCSIM_CALL(#Name), mode, ascsim::formatOf<S>, &dst, ascsim::opened(srcReg), nullptr, \
                           ascsim::scalarFor<S>(scalarValue), &mask);                                            \
    }
ASCSIM_COMPARE_SCALAR(Compares)
ASCSIM_COMPARE_SCALAR(CompareScalar)

template <ASCSIM_T, ASCSIM_OF(S)>
ASCSIM_API void Select(S& dstReg, const S& srcReg0, const S& srcReg1, const MaskReg& mask) {
    ascsim_reg_select(ASCSIM_CALL("Select"), ascsim::formatOf<S>, ascsim::opened(dstReg), ascsim::opened(srcReg0),
                      ascsim::opened(srcReg1), &mask);
}

template <ASCSIM_T, typename U, ASCSIM_OF(S)>
ASCSIM_API void Duplicate(S& dstReg, U scalarValue) {
    ascsim_reg_compute(ASCSIM_CALL("Duplicate"), ascsim::VectorOp::Move, ascsim::formatOf<S>, {},
                       ascsim::opened(dstReg), nullptr, nullptr, ascsim::scalarFor<S>(scalarValue), nullptr);
}
template <ASCSIM_T, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, ASCSIM_OF(S),
          std::enable_if_t<!std::is_same_v<U, S>, int> = 0>
ASCSIM_API void Duplicate(S& dstReg, U scalarValue, const MaskReg& mask) {
    ASCSIM_COMPUTE(Duplicate, Move, S, nullptr, nullptr, ascsim::scalarFor<S>(scalarValue));
}
template <ASCSIM_T, HighLowPart pos = HighLowPart::LOWEST, ASCSIM_MERGE_MODE, ASCSIM_OF(S)>
ASCSIM_API void Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
    ascsim_reg_spread(ASCSIM_CALL("Duplicate"), ascsim::formatOf<S>, pos == HighLowPart::HIGHEST,
                      ascsim::manner<mode>.merges, ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);
}

#define ASCSIM_MOVE(Name)                                                                        \
    template <ASCSIM_T, auto mode = MaskMergeMode::MERGING, ASCSIM_OF(S)>                        \
    ASCSIM_API void Name(S& dstReg, const S& srcReg, const MaskReg& mask) {                      \
        ASCSIM_COMPUTE(Name, Move, S, ascsim::opened(srcReg), nullptr, 0);                       \
    }                                                                                            \
    template <ASCSIM_T, ASCSIM_OF(S)>                                                            \
    ASCSIM_API void Name(S& dstReg, const S& srcReg) {                                           \
        ascsim_reg_compute(ASCSIM_CALL(#Name), ascsim::VectorOp::Move, ascsim::formatOf<S>, {},  \
                           ascsim::opened(dstReg), ascsim::opened(srcReg), nullptr, 0, nullptr); \
    }
ASCSIM_MOVE(Move)
ASCSIM_MOVE(Copy)

template <ASCSIM_T, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, ASCSIM_OF(S)>
ASCSIM_API void Arange(S& dstReg, U scalarValue) {
    ascsim_reg_count(ASCSIM_CALL("Arange"), ascsim::formatOf<S>, order == IndexOrder::DECREASE_ORDER,
                     ascsim::opened(dstReg), ascsim::scalarFor<S>(scalarValue));
}

template <ASCSIM_T_U, HistogramsBinType mode, HistogramsType type, typename S, ASCSIM_OF(V)>
ASCSIM_API void Histograms(V& dstReg, const S& srcReg, const MaskReg& mask) {
    ascsim_reg_histogram(ASCSIM_CALL("Histograms"), static_cast<unsigned>(mode), type == HistogramsType::ACCUMULATE,
                         ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);
}

#define ASCSIM_INTERLEAVE_MASKS(Name, splits)                                                                   \
    template <typename T>                                                                                       \
    ASCSIM_API void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1) {              \
        ascsim_reg_interleave(ASCSIM_CALL(#Name), ascsim::formatOfMask<T>, splits, &dst0, &dst1, &src0, &src1); \
    }
#define ASCSIM_INTERLEAVE(Name, splits)                                                                   \
    ASCSIM_INTERLEAVE_MASKS(Name, splits)                                                                 \
    ASCSIM_INTERLEAVE_MASKS(Mask##Name, splits)                                                           \
    template <ASCSIM_T, ASCSIM_OF(S)>                                                                     \
    ASCSIM_API void Name(S& dstReg0, S& dstReg1, const S& srcReg0, const S& srcReg1) {                    \
        ascsim_reg_interleave(ASCSIM_CALL(#Name), ascsim::formatOf<S>, splits, ascsim::opened(dstReg0),   \
                              ascsim::opened(dstReg1), ascsim::opened(srcReg0), ascsim::opened(srcReg1)); \
    }
ASCSIM_INTERLEAVE(Interleave, false)
ASCSIM_INTERLEAVE(DeInterleave, true)

template <ASCSIM_T_U, HighLowPart part = HighLowPart::LOWEST, typename S, ASCSIM_OF(V)>
ASCSIM_API void Pack(S& dstReg, const V& srcReg) {
    ascsim_reg_pack(ASCSIM_CALL("Pack"), ascsim::formatOf<V>, part == HighLowPart::HIGHEST, ascsim::opened(dstReg),
                    ascsim::opened(srcReg));
}
template <ASCSIM_T_U, HighLowPart part = HighLowPart::LOWEST, typename S, ASCSIM_OF(V)>
ASCSIM_API void UnPack(S& dstReg, const V& srcReg) {
    ascsim_reg_unpack(ASCSIM_CALL("UnPack"), ascsim::formatOf<S>, ascsim::formatOf<V>, part == HighLowPart::HIGHEST,
                      ascsim::opened(dstReg), ascsim::opened(srcReg));
}

#define ASCSIM_MASK_CALLS(Pack, UnPack, Select, Copy)                                                                  \
    template <HighLowPart part = HighLowPart::LOWEST>                                                                  \
    ASCSIM_API void Pack(MaskReg& dst, const MaskReg& src) {                                                           \
        ascsim_reg_pack(ASCSIM_CALL(#Pack), ascsim::formatOfMask<uint16_t>, part == HighLowPart::HIGHEST, &dst, &src); \
    }                                                                                                                  \
    template <HighLowPart part = HighLowPart::LOWEST>                                                                  \
    ASCSIM_API void UnPack(MaskReg& dst, const MaskReg& src) {                                                         \
        ascsim_reg_unpack(ASCSIM_CALL(#UnPack), ascsim::formatOfMask<uint16_t>, ascsim::formatOfMask<uint8_t>,         \
                          part == HighLowPart::HIGHEST, &dst, &src);                                                   \
    }                                                                                                                  \
    ASCSIM_API void Select(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) {              \
        ascsim_reg_select(ASCSIM_CALL(#Select), ascsim::formatOfMask<uint8_t>, &dst, &src0, &src1, &mask);             \
    }                                                                                                                  \
    ASCSIM_API void Copy(MaskReg& dst, const MaskReg& src) {                                                           \
        ascsim_reg_mask_logic(ASCSIM_CALL(#Copy), ascsim::VectorOp::Move, &dst, &src, nullptr, nullptr);               \
    }
ASCSIM_MASK_CALLS(Pack, UnPack, Select, Move)
ASCSIM_MASK_CALLS(MaskPack, MaskUnPack, MaskSel, MaskMov)

template <ASCSIM_T_U, typename S, ASCSIM_OF(V)>
ASCSIM_API void Gather(S& dstReg, const S& srcReg, const V& indexReg) {
    ascsim_reg_permute(ASCSIM_CALL("Gather"), ascsim::formatOf<S>, ascsim::opened(dstReg), ascsim::opened(srcReg),
                       ascsim::opened(indexReg));
}

#define ASCSIM_SQUEEZE(Name)                                                                            \
    template <ASCSIM_T, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, ASCSIM_OF(S)>              \
    ASCSIM_API void Name(S& dstReg, const S& srcReg, const MaskReg& mask) {                             \
        ascsim_reg_squeeze(ASCSIM_CALL(#Name), ascsim::formatOf<S>, store == GatherMaskMode::STORE_REG, \
                           ascsim::opened(dstReg), ascsim::opened(srcReg), &mask);                      \
    }
ASCSIM_SQUEEZE(Squeeze)
ASCSIM_SQUEEZE(GatherMask)

#define ASCSIM_UNSQUEEZE(Name)                                                                        \
    template <ASCSIM_T, ASCSIM_OF(S)>                                                                 \
    ASCSIM_API void Name(S& dstReg, const MaskReg& mask) {                                            \
        ascsim_reg_unsqueeze(ASCSIM_CALL(#Name), ascsim::formatOf<S>, ascsim::opened(dstReg), &mask); \
    }
ASCSIM_UNSQUEEZE(Unsqueeze)
ASCSIM_UNSQUEEZE(PrefixSum)

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_API MaskReg UpdateMask(uint32_t& scalarValue) {
    MaskReg mask;
    ascsim::takeLanes(ASCSIM_CALL("UpdateMask"), sizeof(T) / regTrait.REG_NUM, scalarValue, &mask);
    return mask;
}

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
ASCSIM_API MaskReg CreateMask() {
    MaskReg mask;
    ascsim_reg_mask_pattern(ASCSIM_CALL("CreateMask"), sizeof(T) / regTrait.REG_NUM, static_cast<unsigned>(mode),
                            &mask);
    return mask;
}

template <typename T>
ASCSIM_API MaskReg MoveMask() {
    MaskReg mask;
    ascsim_reg_mask_from_bits(ASCSIM_CALL("MoveMask"), sizeof(T), 0, &mask, nullptr);
    return mask;
}

template <ASCSIM_T, int16_t offset, ASCSIM_OF(S)>
ASCSIM_API void MaskGenWithRegTensor(MaskReg& dst, const S& srcReg) {
    ascsim_reg_mask_from_bits(ASCSIM_CALL("MaskGenWithRegTensor"), ascsim::formatOf<S>.width, offset, &dst,
                              ascsim::opened(srcReg));
}

#undef ASCSIM_REGULAR_REGISTER_CALLS
#undef ASCSIM_UNARY
#undef ASCSIM_BINARY
#undef ASCSIM_SHIFT
#undef ASCSIM_SCALAR
#undef ASCSIM_MOVE
#undef ASCSIM_REDUCE
#undef ASCSIM_REDUCTION

}  // namespace AscendC::Reg
