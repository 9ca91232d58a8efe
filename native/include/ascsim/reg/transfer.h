// Between UB and registers. DataCopy and its kin are the older names.
#pragma once

#include "ascsim/reg/compute.h"

namespace AscendC {

template <SpecialPurposeReg>
ASCSIM_API void ClearSpr() {
    ascsim_reg_clear_offset(ASCSIM_CALL("ClearSpr"));
}
template <SpecialPurposeReg>
ASCSIM_API int64_t GetSpr() {
    return ascsim_reg_offset(ASCSIM_CALL("GetSpr"));
}

namespace Reg {

using AscendC::ClearSpr, AscendC::GetSpr;

template <MemType src, MemType dst>
ASCSIM_API void LocalMemBar() {
    ascsim_reg_barrier(ASCSIM_CALL("LocalMemBar"), static_cast<ascsim::Accessor>(src),
                       static_cast<ascsim::Accessor>(dst));
}

template <typename T>
ASCSIM_HELPER AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                                    uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                                    uint32_t stride3 = 0) {
    return {(index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) * uint32_t{sizeof(T)}};
}

#define ASCSIM_AT(offset) ascsim::movedBy(address, static_cast<int32_t>((offset).bytes))
#define ASCSIM_ADVANCE(bytes) \
    if constexpr (postMode == PostLiteral::POST_MODE_UPDATE) address = ascsim::movedBy(address, bytes)
// Where the address stays, the stride is an offset.
#define ASCSIM_BEFORE(bytes) ascsim::movedBy(address, postMode == PostLiteral::POST_MODE_UPDATE ? 0 : (bytes))
#define ASCSIM_ELEMENTS(count) (static_cast<int32_t>(count) * int64_t{sizeof(T)})
#define ASCSIM_BLOCKS(count) (static_cast<int32_t>(count) * int64_t{32})
#define ASCSIM_LOAD(Name, first, second, at)                                                     \
    ascsim_reg_load(ASCSIM_CALL(#Name), static_cast<ascsim::LoadWay>(dist), ascsim::formatOf<S>, \
                    ascsim::opened(first), second, at)
#define ASCSIM_STORE(Name, at, first, second)                                                          \
    ascsim_reg_store(ASCSIM_CALL(#Name), static_cast<ascsim::StoreWay>(dist), ascsim::formatOf<S>, at, \
                     ascsim::opened(first), second, &mask)
#define ASCSIM_LOAD_MASK(Name, at) \
    ascsim_reg_load_mask(ASCSIM_CALL(#Name), static_cast<ascsim::MaskWay>(dist), &mask, at)
#define ASCSIM_STORE_MASK(Name, at) \
    ascsim_reg_store_mask(ASCSIM_CALL(#Name), dist == MaskDist::DIST_PACK ? 2 : 1, at, &mask, nullptr)

#define ASCSIM_ALIGNED_LOADS(Name)                                                                             \
    template <typename T, LoadDist dist = LoadDist::DIST_NORM, ASCSIM_OF(S)>                                   \
    ASCSIM_API void Name(S& dstReg, const T* address) {                                                        \
        ASCSIM_LOAD(Name, dstReg, nullptr, address);                                                           \
    }                                                                                                          \
    template <typename T, LoadDist dist = LoadDist::DIST_NORM, ASCSIM_OF(S)>                                   \
    ASCSIM_API void Name(S& dstReg, const T* address, AddrReg offset) {                                        \
        ASCSIM_LOAD(Name, dstReg, nullptr, ASCSIM_AT(offset));                                                 \
    }                                                                                                          \
    template <typename T, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, ASCSIM_OF(S)>             \
    ASCSIM_API void Name(S& dstReg, T*& address, int32_t postUpdateStride) {                                   \
        ASCSIM_LOAD(Name, dstReg, nullptr, ASCSIM_BEFORE(ASCSIM_ELEMENTS(postUpdateStride)));                  \
        ASCSIM_ADVANCE(ASCSIM_ELEMENTS(postUpdateStride));                                                     \
    }                                                                                                          \
    template <typename T, LoadDist dist, ASCSIM_OF(S)>                                                         \
    ASCSIM_API void Name(S& dstReg0, S& dstReg1, const T* address, AddrReg offset = {}) {                      \
        ASCSIM_LOAD(Name, dstReg0, ascsim::opened(dstReg1), ASCSIM_AT(offset));                                \
    }                                                                                                          \
    template <typename T, PostLiteral postMode, LoadDist dist, ASCSIM_OF(S)>                                   \
    ASCSIM_API void Name(S& dstReg0, S& dstReg1, T*& address, int32_t postUpdateStride) {                      \
        ASCSIM_LOAD(Name, dstReg0, ascsim::opened(dstReg1), ASCSIM_BEFORE(ASCSIM_ELEMENTS(postUpdateStride))); \
        ASCSIM_ADVANCE(ASCSIM_ELEMENTS(postUpdateStride));                                                     \
    }                                                                                                          \
    template <typename T, DataCopyMode, ASCSIM_OF(S)>                                                          \
    ASCSIM_API void Name(S& dstReg, const T* address, uint32_t dataBlockStride, const MaskReg& mask) {         \
        ascsim_reg_load_blocks(ASCSIM_CALL(#Name), ascsim::formatOf<S>, ascsim::opened(dstReg), address,       \
                               dataBlockStride, &mask);                                                        \
    }                                                                                                          \
    template <typename T, DataCopyMode, PostLiteral postMode, ASCSIM_OF(S)>                                    \
    ASCSIM_API void Name(S& dstReg, T*& address, uint32_t dataBlockStride, uint32_t repeatStride,              \
                         const MaskReg& mask) {                                                                \
        ascsim_reg_load_blocks(ASCSIM_CALL(#Name), ascsim::formatOf<S>, ascsim::opened(dstReg),                \
                               ASCSIM_BEFORE(ASCSIM_BLOCKS(repeatStride)), dataBlockStride, &mask);            \
        ASCSIM_ADVANCE(ASCSIM_BLOCKS(repeatStride));                                                           \
    }                                                                                                          \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                 \
    ASCSIM_API void Name(MaskReg& mask, const T* address, AddrReg offset = {}) {                               \
        ASCSIM_LOAD_MASK(Name, ASCSIM_AT(offset));                                                             \
    }                                                                                                          \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                           \
    ASCSIM_API void Name(MaskReg& mask, T*& address, int32_t offset) {                                         \
        ASCSIM_LOAD_MASK(Name, ASCSIM_BEFORE(offset));                                                         \
        ASCSIM_ADVANCE(offset);                                                                                \
    }
ASCSIM_ALIGNED_LOADS(LoadAlign)
ASCSIM_ALIGNED_LOADS(DataCopy)

#define ASCSIM_ALIGNED_STORES(Name)                                                                                  \
    template <typename T, StoreDist dist = StoreDist::DIST_NORM, ASCSIM_OF(S)>                                       \
    ASCSIM_API void Name(T* address, const S& srcReg, const MaskReg& mask) {                                         \
        ASCSIM_STORE(Name, address, srcReg, nullptr);                                                                \
    }                                                                                                                \
    template <typename T, StoreDist dist = StoreDist::DIST_NORM, ASCSIM_OF(S)>                                       \
    ASCSIM_API void Name(T* address, const S& srcReg, AddrReg offset, const MaskReg& mask) {                         \
        ASCSIM_STORE(Name, ASCSIM_AT(offset), srcReg, nullptr);                                                      \
    }                                                                                                                \
    template <typename T, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, ASCSIM_OF(S)>                 \
    ASCSIM_API void Name(T*& address, const S& srcReg, int32_t postUpdateStride, const MaskReg& mask) {              \
        ASCSIM_STORE(Name, ASCSIM_BEFORE(ASCSIM_ELEMENTS(postUpdateStride)), srcReg, nullptr);                       \
        ASCSIM_ADVANCE(ASCSIM_ELEMENTS(postUpdateStride));                                                           \
    }                                                                                                                \
    template <typename T, StoreDist dist, ASCSIM_OF(S)>                                                              \
    ASCSIM_API void Name(T* address, const S& srcReg0, const S& srcReg1, const MaskReg& mask) {                      \
        ASCSIM_STORE(Name, address, srcReg0, ascsim::opened(srcReg1));                                               \
    }                                                                                                                \
    template <typename T, StoreDist dist, ASCSIM_OF(S)>                                                              \
    ASCSIM_API void Name(T* address, const S& srcReg0, const S& srcReg1, AddrReg offset, const MaskReg& mask) {      \
        ASCSIM_STORE(Name, ASCSIM_AT(offset), srcReg0, ascsim::opened(srcReg1));                                     \
    }                                                                                                                \
    template <typename T, DataCopyMode, ASCSIM_OF(S)>                                                                \
    ASCSIM_API void Name(T* address, const S& srcReg, uint32_t dataBlockStride, const MaskReg& mask) {               \
        ascsim_reg_store_blocks(ASCSIM_CALL(#Name), ascsim::formatOf<S>, address, ascsim::opened(srcReg),            \
                                dataBlockStride, &mask);                                                             \
    }                                                                                                                \
    template <typename T, DataCopyMode, PostLiteral postMode, ASCSIM_OF(S)>                                          \
    ASCSIM_API void Name(T*& address, const S& srcReg, uint32_t dataBlockStride, uint32_t repeatStride,              \
                         const MaskReg& mask) {                                                                      \
        ascsim_reg_store_blocks(ASCSIM_CALL(#Name), ascsim::formatOf<S>, ASCSIM_BEFORE(ASCSIM_BLOCKS(repeatStride)), \
                                ascsim::opened(srcReg), dataBlockStride, &mask);                                     \
        ASCSIM_ADVANCE(ASCSIM_BLOCKS(repeatStride));                                                                 \
    }                                                                                                                \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                       \
    ASCSIM_API void Name(T* address, const MaskReg& mask, AddrReg offset = {}) {                                     \
        ASCSIM_STORE_MASK(Name, ASCSIM_AT(offset));                                                                  \
    }                                                                                                                \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>                                 \
    ASCSIM_API void Name(T*& address, const MaskReg& mask, int32_t offset) {                                         \
        ASCSIM_STORE_MASK(Name, ASCSIM_BEFORE(offset));                                                              \
        ASCSIM_ADVANCE(offset);                                                                                      \
    }
ASCSIM_ALIGNED_STORES(StoreAlign)
ASCSIM_ALIGNED_STORES(DataCopy)

#define ASCSIM_UPDATES typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE
#define ASCSIM_UNALIGNED(Pre, Load, Store, Post)                                                                     \
    template <typename T>                                                                                            \
    ASCSIM_API void Pre(UnalignReg& ureg, const T* address, AddrReg offset = {}) {                                   \
        ascsim_reg_prime(ASCSIM_CALL(#Pre), &ureg, ASCSIM_AT(offset));                                               \
    }                                                                                                                \
    template <ASCSIM_UPDATES, ASCSIM_OF(S)>                                                                          \
    ASCSIM_API void Load(S& dstReg, UnalignReg& ureg, T*& address, uint32_t postUpdateStride) {                      \
        ascsim_reg_load_unaligned(ASCSIM_CALL(#Load), ascsim::formatOf<S>, ascsim::opened(dstReg), &ureg, address,   \
                                  ASCSIM_ELEMENTS(postUpdateStride));                                                \
        ASCSIM_ADVANCE(ASCSIM_ELEMENTS(postUpdateStride));                                                           \
    }                                                                                                                \
    template <typename T, ASCSIM_OF(S)>                                                                              \
    ASCSIM_API void Load(S& dstReg, UnalignReg& ureg, const T* address, AddrReg offset = {}, uint32_t = 0) {         \
        ascsim_reg_load_unaligned(ASCSIM_CALL(#Load), ascsim::formatOf<S>, ascsim::opened(dstReg), &ureg,            \
                                  ASCSIM_AT(offset), 0);                                                             \
    }                                                                                                                \
    template <ASCSIM_UPDATES, ASCSIM_OF(S)>                                                                          \
    ASCSIM_API void Store(T*& address, const S& srcReg, UnalignReg& ureg, uint32_t postUpdateStride) {               \
        ascsim_reg_store_unaligned(ASCSIM_CALL(#Store), ascsim::formatOf<S>, address, ascsim::opened(srcReg), &ureg, \
                                   ASCSIM_ELEMENTS(postUpdateStride));                                               \
        ASCSIM_ADVANCE(ASCSIM_ELEMENTS(postUpdateStride));                                                           \
    }                                                                                                                \
    template <ASCSIM_UPDATES, ASCSIM_OF(S)>                                                                          \
    ASCSIM_API void Store(T* address, const S& srcReg, UnalignReg& ureg, AddrReg offset) {                           \
        ascsim_reg_store_unaligned(ASCSIM_CALL(#Store), ascsim::formatOf<S>, ASCSIM_AT(offset),                      \
                                   ascsim::opened(srcReg), &ureg, VECTOR_REG_WIDTH);                                 \
    }                                                                                                                \
    template <ASCSIM_UPDATES, ASCSIM_OF(S)>                                                                          \
    ASCSIM_API void Store(T* address, const S& srcReg, UnalignReg& ureg) {                                           \
        ascsim_reg_store_squeezed(ASCSIM_CALL(#Store), address, ascsim::opened(srcReg), &ureg,                       \
                                  postMode == PostLiteral::POST_MODE_UPDATE);                                        \
    }                                                                                                                \
    template <ASCSIM_UPDATES>                                                                                        \
    ASCSIM_API void Store(T*& address, const MaskReg& mask, UnalignReg& ureg) {                                      \
        ascsim_reg_store_mask(ASCSIM_CALL(#Store), sizeof(T), address, &mask, &ureg);                                \
        ASCSIM_ADVANCE(VECTOR_REG_WIDTH / sizeof(T) / 8);                                                            \
    }                                                                                                                \
    template <ASCSIM_UPDATES>                                                                                        \
    ASCSIM_API void Post(T*& address, UnalignReg& ureg, int32_t postUpdateStride) {                                  \
        ascsim_reg_finish_stores(ASCSIM_CALL(#Post), &ureg);                                                         \
        ASCSIM_ADVANCE(ASCSIM_ELEMENTS(postUpdateStride));                                                           \
    }                                                                                                                \
    template <typename T>                                                                                            \
    ASCSIM_API void Post(T*, UnalignReg& ureg, AddrReg = {}) {                                                       \
        ascsim_reg_finish_stores(ASCSIM_CALL(#Post), &ureg);                                                         \
    }
ASCSIM_UNALIGNED(LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)
ASCSIM_UNALIGNED(DataCopyUnAlignPre, DataCopyUnAlign, DataCopyUnAlign, DataCopyUnAlignPost)

template <typename T, ASCSIM_OF(S)>
ASCSIM_API void Load(S& dstReg, const T* address) {
    ascsim_reg_load_unaligned(ASCSIM_CALL("Load"), ascsim::formatOf<S>, ascsim::opened(dstReg), nullptr, address, 0);
}
template <typename T, ASCSIM_OF(S)>
ASCSIM_API void Store(T* address, const S& srcReg, uint32_t count = VECTOR_REG_WIDTH * S::REG_NUM / sizeof(T)) {
    ascsim_reg_store_unaligned(ASCSIM_CALL("Store"), ascsim::formatOf<S>, address, ascsim::opened(srcReg), nullptr,
                               uint64_t{count} * sizeof(T));
}

#define ASCSIM_INDEXED(Gather, GatherB, Scatter)                                                                       \
    template <typename To = DefaultType, typename T, typename Index = DefaultType, typename S, ASCSIM_OF(V)>           \
    ASCSIM_API void Gather(S& dstReg, const T* baseAddr, const V& index, const MaskReg& mask) {                        \
        ascsim_reg_gather(ASCSIM_CALL(#Gather), ascsim::formatOf<S>, sizeof(T), ascsim::formatOf<V>,                   \
                          ascsim::opened(dstReg), baseAddr, ascsim::opened(index), &mask);                             \
    }                                                                                                                  \
    template <typename T, typename S, ASCSIM_OF(V)>                                                                    \
    ASCSIM_API void GatherB(S& dstReg, const T* baseAddr, const V& index, const MaskReg& mask) {                       \
        ascsim_reg_gather(ASCSIM_CALL(#GatherB), ascsim::formatOf<S>, 32, ascsim::formatOf<V>, ascsim::opened(dstReg), \
                          baseAddr, ascsim::opened(index), &mask);                                                     \
    }                                                                                                                  \
    template <typename T, typename Index = DefaultType, typename S, ASCSIM_OF(V)>                                      \
    ASCSIM_API void Scatter(T* baseAddr, const S& srcReg, const V& index, const MaskReg& mask) {                       \
        ascsim_reg_scatter(ASCSIM_CALL(#Scatter), ascsim::formatOf<S>, ascsim::formatOf<V>, baseAddr,                  \
                           ascsim::opened(srcReg), ascsim::opened(index), &mask);                                      \
    }
ASCSIM_INDEXED(Gather, GatherB, Scatter)
ASCSIM_INDEXED(DataCopyGather, DataCopyGatherB, DataCopyScatter)

#undef ASCSIM_LOAD
#undef ASCSIM_STORE

}  // namespace Reg
}  // namespace AscendC

// The compiler's own names.

enum MEM_TYPE {
    VV_ALL,
    VST_VLD,
    VLD_VST,
    VST_VST,
    VS_ALL,
    VST_LD,
    VLD_ST,
    VST_ST,
    SV_ALL,
    ST_VLD,
    LD_VST,
    ST_VST,
    SS_ALL,
    ST_LD,
    LD_ST,
    ST_ST
};

namespace ascsim {

ASCSIM_HELPER void orderAccesses(Call call, MEM_TYPE type) {
    // The kinds go in fours: all against all, a store and a load, a load and a store, and two stores.
    constexpr Accessor accessors[2][3] = {{Accessor::Vector, Accessor::VectorStore, Accessor::VectorLoad},
                                          {Accessor::Scalar, Accessor::ScalarStore, Accessor::ScalarLoad}};
    constexpr int earlier[] = {0, 1, 2, 1}, later[] = {0, 2, 1, 1};
    ascsim_reg_barrier(call, accessors[type / 8][earlier[type % 4]], accessors[type / 4 % 2][later[type % 4]]);
}

}  // namespace ascsim

ASCSIM_API void mem_bar(MEM_TYPE type) { ascsim::orderAccesses(ASCSIM_CALL("mem_bar"), type); }

enum ascsim_pattern {
    PAT_ALL,
    PAT_VL1,
    PAT_VL2,
    PAT_VL3,
    PAT_VL4,
    PAT_VL8,
    PAT_VL16,
    PAT_VL32,
    PAT_VL64,
    PAT_VL128,
    PAT_M3,
    PAT_M4,
    PAT_H,
    PAT_Q,
    PAT_ALLF = 15
};
enum ascsim_update { NO_POST_UPDATE, POST_UPDATE };

#define ASCSIM_MASK_MAKERS(bits)                                                        \
    ASCSIM_API vector_bool pset_b##bits(ascsim_pattern pattern) {                       \
        vector_bool mask;                                                               \
        ascsim_reg_mask_pattern(ASCSIM_CALL("pset_b" #bits), bits / 8, pattern, &mask); \
        return mask;                                                                    \
    }                                                                                   \
    ASCSIM_API vector_bool plt_b##bits(uint32_t& left, ascsim_update) {                 \
        vector_bool mask;                                                               \
        ascsim::takeLanes(ASCSIM_CALL("plt_b" #bits), bits / 8, left, &mask);           \
        return mask;                                                                    \
    }
ASCSIM_MASK_MAKERS(8)
ASCSIM_MASK_MAKERS(16)
ASCSIM_MASK_MAKERS(32)
#undef ASCSIM_MASK_MAKERS
