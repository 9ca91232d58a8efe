// The 950's tensor API. An atom is an operation with its settings, and the layouts give the rest.
#pragma once

#include "kernel_operator.h"

#if __NPU_ARCH__ == 3510
#include "ascsim/layouts/moves.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT = 0, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE = 0, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class MmadType : uint8_t { NORMAL = 0, MX = 1 };

struct FixpipeParams {
    ASCSIM_HELPER constexpr FixpipeParams(uint8_t flag = 0, bool toSecond = false)
        : unitFlag(flag), subBlockId(toSecond) {}

    uint8_t unitFlag;
    bool subBlockId;
};

template <typename T>
struct Img2ColParams {
    uint16_t mExtension = 0, kExtension = 0;
    uint8_t padList[4] = {};
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool filterSizeW = false, filterSizeH = false, transpose = false, fMatrixCtrl = false;
    T padValue = 0;
};

struct CopyL0C2GMTrait {
    RoundMode roundMode = RoundMode::DEFAULT;
    bool enableRelu = false, enableChannelSplit = false;
};

struct CopyL0C2UBTrait {
    RoundMode roundMode = RoundMode::DEFAULT;
    bool enableRelu = false, enableChannelSplit = false;
    DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};

using CopyL0C2L1Trait = CopyL0C2GMTrait;

#define ASCSIM_PATH(Name, From, To, Trait)                                                    \
    struct Copy##Name##TraitDefault {                                                         \
        using TraitType = Trait;                                                              \
        static constexpr TraitType value{};                                                   \
    };                                                                                        \
    struct Copy##Name {                                                                       \
        using Default = Copy##Name##TraitDefault;                                             \
        static constexpr ascsim::Memory from = ascsim::Memory::From, to = ascsim::Memory::To; \
    };
ASCSIM_PATH(GM2L1, GM, L1, Std::false_type)
ASCSIM_PATH(GM2UB, GM, UB, Std::false_type)
ASCSIM_PATH(UB2GM, UB, GM, Std::false_type)
ASCSIM_PATH(UB2UB, UB, UB, Std::false_type)
ASCSIM_PATH(UB2L1, UB, L1, Std::false_type)
ASCSIM_PATH(L12UB, L1, UB, Std::false_type)
ASCSIM_PATH(L12L0A, L1, L0A, Std::false_type)
ASCSIM_PATH(L12L0B, L1, L0B, Std::false_type)
ASCSIM_PATH(L12L0ScaleA, L1, L0A, Std::false_type)
ASCSIM_PATH(L12L0ScaleB, L1, L0B, Std::false_type)
ASCSIM_PATH(L12BT, L1, Bias, Std::false_type)
ASCSIM_PATH(L12FB, L1, Fixpipe, Std::false_type)
ASCSIM_PATH(L0C2GM, L0C, GM, CopyL0C2GMTrait)
ASCSIM_PATH(L0C2L1, L0C, L1, CopyL0C2L1Trait)
ASCSIM_PATH(L0C2UB, L0C, UB, CopyL0C2UBTrait)
#undef ASCSIM_PATH

template <typename Operation, typename Trait = typename Operation::Default, typename Params = FixpipeParams>
struct CopyTraits {};

template <typename Traits>
struct CopyAtom : CopyAtom<CopyTraits<Traits>> {};

template <typename Operation, typename Trait, typename Params>
struct CopyAtom<CopyTraits<Operation, Trait, Params>> {
    template <typename Given>
    ASCSIM_HELPER constexpr CopyAtom<CopyTraits<Operation, Trait, Given>> with(const Given& given) const {
        return {given};
    }

    Params params{};
};

template <typename Operation, typename Trait = typename Operation::Default>
ASCSIM_HELPER constexpr auto MakeCopy(const Operation&, const Trait& = {}) {
    return CopyAtom<CopyTraits<Operation, Trait>>{};
}

// `quant` is one scale, as uint64_t, or a tensor of them.
template <typename Operation, typename Trait, typename Params, typename Dst, typename Src, typename... Quant>
ASCSIM_API void Copy(const CopyAtom<CopyTraits<Operation, Trait, Params>>& atom, const Dst& dst, const Src& src,
                     const Quant&... quant) {
    using namespace ascsim::layouts;
    using ascsim::Memory;
    using To = typename Dst::valueType;
    static_assert(sizeof...(Quant) <= (Operation::from == Memory::L0C), "only a copy from L0C takes scales");
    const ascsim::Call call = ASCSIM_CALL("Copy");
    const Matrices to = matricesOf(call, dst, Operation::to), from = matricesOf(call, src, Operation::from);
    const Params& p = atom.params;
    if constexpr (Operation::from == Memory::L0C) {
        constexpr auto trait = Trait::value;
        ascsim::Unloading how{};
        how.quantPre = Std::is_same_v<To, half> ? F322F16 : Std::is_same_v<To, bfloat16_t> ? F322BF16 : NoQuant;
        how.reluEn = trait.enableRelu, how.isChannelSplit = trait.enableChannelSplit;
        how.unitFlag = p.unitFlag, how.subBlock = p.subBlockId;
        if constexpr (Operation::to == Memory::UB) how.halving = trait.dualDstCtl;
        constexpr auto mode = scalingMode<To, typename Src::valueType>(trait.roundMode == RoundMode::HYBRID);
        if constexpr ((Std::is_integral_v<Quant> && ...)) {
            ((how.quantPre = mode, how.deqScalar = quant), ...);
            unload(call, to, from, nullptr, how);
        } else {
            const Matrices scales = matricesOf(quant..., Memory::L1);
            how.quantPre = static_cast<QuantMode_t>(mode - 1);
            unload(call, to, from, &scales, how);
        }
    } else if constexpr (Std::is_same_v<Params, Img2ColParams<To>>) {
        const LoadData3DParamsV2<To> windows(p.padList, Get<2>(src.Shape()), Get<3>(src.Shape()), from.columns,
                                             p.kExtension, p.mExtension, 0, 0, p.strideW, p.strideH, p.filterW,
                                             p.filterH, p.dilationFilterW, p.dilationFilterH, p.transpose, false,
                                             p.padValue, p.filterSizeW, p.filterSizeH, p.fMatrixCtrl);
        ascsim_cube_registers(call)->repeat = {0, 1, 0, static_cast<uint16_t>(to.bytes(to.columnStride) / 512)};
        ascsim::loadWindows(call, to.at(0), from.at(0), windows, IS_RESER_LOAD3D_DEFAULT_CONFIG);
    } else if constexpr (Std::is_one_of_v<Operation, CopyL12L0ScaleA, CopyL12L0ScaleB>) {
        loadScales(call, to, from);
    } else if constexpr (Operation::to == Memory::L0A || Operation::to == Memory::L0B) {
        loadFactors(call, to, from);
    } else if constexpr (Operation::to == Memory::Bias || Operation::to == Memory::Fixpipe) {
        loadTable(call, to, from);
    } else {
        move(call, to, from);
    }
}

struct MmadTrait {
    ASCSIM_HELPER constexpr MmadTrait() {}
    ASCSIM_HELPER constexpr MmadTrait(int32_t offset, bool alignsK, bool fromBias, bool noGemv, MmadType type)
        : fmOffset(offset), kDirectionAlign(alignsK), cmatrixSource(fromBias), disableGemv(noGemv), mmadType(type) {}

    int32_t fmOffset = 0;
    bool kDirectionAlign = false, cmatrixSource = false, disableGemv = true;
    MmadType mmadType = MmadType::NORMAL;
};

struct MmadParams {
    ASCSIM_HELPER constexpr MmadParams() {}
    ASCSIM_HELPER constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}

    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixInitVal = false;
};

struct MmadOperation {};

struct MmadTraitDefault {
    using TraitType = MmadTrait;
    static constexpr TraitType value{};
};

template <typename Operation, typename Trait = MmadTraitDefault>
struct MmadTraits {};

template <typename Traits>
struct MmadAtom : MmadAtom<MmadTraits<Traits>> {};

template <typename Operation, typename Trait>
struct MmadAtom<MmadTraits<Operation, Trait>> {
    ASCSIM_HELPER constexpr MmadAtom with(const MmadParams& given) const { return {given}; }

    MmadParams params{};
};

template <typename Operation, typename Trait = MmadTraitDefault>
ASCSIM_HELPER constexpr auto MakeMmad(const Operation&, const Trait& = {}) {
    return MmadAtom<MmadTraits<Operation, Trait>>{};
}

template <typename Trait, typename Dst, typename Left, typename Right, typename... Bias>
ASCSIM_API void Mmad(const MmadAtom<MmadTraits<MmadOperation, Trait>>& atom, const Dst& dst, const Left& fm,
                     const Right& filter, const Bias&... bias) {
    constexpr MmadTrait trait = Trait::value;
    constexpr bool hasBias = sizeof...(Bias) != 0;
    const MmadParams& p = atom.params;
    AscendC::MmadParams params(p.m, p.n, p.k, p.unitFlag, hasBias || trait.cmatrixSource, !hasBias && p.cmatrixInitVal);
    params.disableGemv = trait.disableGemv;
    ascsim::multiplyRaw(ASCSIM_CALL("Mmad"), ascsim::typeOf<typename Dst::valueType>, dst.Data().Get(),
                        ascsim::typeOf<typename Left::valueType>, fm.Data().Get(), filter.Data().Get(), params, false,
                        (0 + ... + reinterpret_cast<uint64_t>(bias.Data().Get())),
                        {false, trait.mmadType == MmadType::MX, ascsim::typeOf<typename Right::valueType>});
}

}  // namespace AscendC::Te
#endif
