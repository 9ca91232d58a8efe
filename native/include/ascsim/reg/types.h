// The 950's registers, and the options of the calls on them.
#pragma once

#include "ascsim/core/debug.h"
#include "ascsim/reg/abi.h"
#include "ascsim/vector/algorithms.h"

namespace ascsim {

template <typename T>
struct RegisterOf : Register {
    using ActualT = T;
    static constexpr int REG_NUM = 1;

    RegisterOf() = default;
    // A cast keeps the bits.
    template <typename U>
    ASCSIM_HELPER explicit RegisterOf(const RegisterOf<U>& other) : Register(other) {}
};

struct MaskRegister : Register {};

struct AddressRegister {
    uint32_t bytes;
};

// Keeps a register function open while it lives. They nest.
struct FunctionScope {
    ASCSIM_API FunctionScope() { ascsim_reg_begin(ASCSIM_CALL("a vector function")); }
    ASCSIM_HELPER explicit FunctionScope(Call call) { ascsim_reg_begin(call); }
    FunctionScope(const FunctionScope&) = delete;
    ASCSIM_HELPER ~FunctionScope() { ascsim_reg_end(); }
};

template <typename U>
inline constexpr Format formatOf{typeOf<typename U::ActualT>, sizeof(typename U::ActualT), U::REG_NUM};

template <typename T>
inline constexpr Format formatOfMask{Type::None, sizeof(T), 1};

template <typename U>
ASCSIM_INLINE Register* opened(U& registers) {
    return reinterpret_cast<Register*>(&registers);
}
template <typename U>
ASCSIM_INLINE const Register* opened(const U& registers) {
    return reinterpret_cast<const Register*>(&registers);
}

// A scalar, as an element of these registers.
template <typename U, typename Scalar>
ASCSIM_HELPER uint64_t scalarFor(Scalar value) {
    using T = typename U::ActualT;
    if constexpr (std::is_same_v<T, int4x2_t> && !std::is_same_v<Scalar, T>) {
        return static_cast<uint8_t>(value);
    } else {
        return toBits(static_cast<T>(value));
    }
}

template <typename T>
ASCSIM_INLINE T* movedBy(T* address, int64_t bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address) + bytes);
}

}  // namespace ascsim

#define __VEC_SCOPE__                                        \
    if (const ::ascsim::FunctionScope ascsim_scope; false) { \
    } else

using vector_bool = ascsim::MaskRegister;
using vector_align = ascsim::Carry;
using vector_address = ascsim::AddressRegister;
using vector_f16 = ascsim::RegisterOf<half>;
using vector_bf16 = ascsim::RegisterOf<bfloat16_t>;
using vector_f32 = ascsim::RegisterOf<float>;
using vector_s8 = ascsim::RegisterOf<int8_t>;
using vector_u8 = ascsim::RegisterOf<uint8_t>;
using vector_s16 = ascsim::RegisterOf<int16_t>;
using vector_u16 = ascsim::RegisterOf<uint16_t>;
using vector_s32 = ascsim::RegisterOf<int32_t>;
using vector_u32 = ascsim::RegisterOf<uint32_t>;

#define ASCSIM_REGISTER_DUMP(name)                                                                                     \
    template <typename T, typename U, int = U::REG_NUM>                                                                \
    ASCSIM_API void name(U& input, uint32_t desc, uint32_t dumpSize) {                                                 \
        if (ascsim::printing)                                                                                          \
            ascsim_dump_register(ASCSIM_CALL(#name), ascsim::typeOf<T>, ascsim::opened(input)->bytes, desc, dumpSize); \
    }
ASCSIM_REGISTER_DUMP(asc_dump_reg)
ASCSIM_REGISTER_DUMP(asc_dump)
#undef ASCSIM_REGISTER_DUMP

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = ascsim::registerBytes, VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;

constexpr int64_t GetVecLen() { return VECTOR_REG_WIDTH; }

enum class SpecialPurposeReg { AR = 74 };

namespace Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HistogramsBinType { BIN0, BIN1, BIN2, BIN3, BIN4, BIN5, BIN6, BIN7 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
// clang-format off
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16, DIST_E2B_B32,
    DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8, DIST_SPLT4CHN_B8, DIST_SPLT2CHN_B8, DIST_SPLT2CHN_B16,
};
enum class StoreDist {
    DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
    DIST_MRG4CHN_B8, DIST_MRG2CHN_B8, DIST_MRG2CHN_B16, DIST_NORM,
};
// clang-format on

using AscendC::ReduceType, AscendC::SpecialPurposeReg;

struct DefaultType {};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait{};

#define ASCSIM_SPECIFIC_MODE(Name, ...)                 \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        __VA_ARGS__                                     \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    };
ASCSIM_SPECIFIC_MODE(Exp)
ASCSIM_SPECIFIC_MODE(Ln)
ASCSIM_SPECIFIC_MODE(Log)
ASCSIM_SPECIFIC_MODE(Log2)
ASCSIM_SPECIFIC_MODE(Log10)
ASCSIM_SPECIFIC_MODE(Div, bool precisionMode = false;)
ASCSIM_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef ASCSIM_SPECIFIC_MODE

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne{1}, RegTraitNumTwo{2};

template <typename Element>
struct TypeGet {
    using T = ascsim::RegisterOf<Element>;
};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = typename TypeGet<T>::T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;

    ASCSIM_HELPER RegTensor() {}
    ASCSIM_HELPER operator RegType&() { return reg[0]; }

    RegType reg[REG_NUM];
};

using MaskReg = vector_bool;
using AddrReg = vector_address;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

namespace ascsim {

constexpr Manner mannerOf(AscendC::Reg::MaskMergeMode mode) { return {mode == AscendC::Reg::MaskMergeMode::MERGING}; }

template <typename SpecificMode>
constexpr Manner mannerOf(const SpecificMode* mode) {
    return {mannerOf(mode->mrgMode).merges, keepsSubnormals(mode->algo)};
}

template <auto mode>
inline constexpr Manner manner = mannerOf(mode);

}  // namespace ascsim
