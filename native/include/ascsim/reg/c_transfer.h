// The C API's loads and stores of registers. ascsim/reg/c_calls.h includes this.
#pragma once

namespace ascsim {

// A number of elements, or an address register.
template <typename T>
struct Offset {
    ASCSIM_HELPER Offset(int32_t elements) : bytes(elements * int64_t{sizeof(T)}) {}
    ASCSIM_HELPER Offset(AddressRegister address) : bytes(static_cast<int32_t>(address.bytes)) {}

    int64_t bytes;
};

template <typename T, typename Way>
constexpr Way wayFor(Way of8, Way of16, Way of32, Way of64) {
    return sizeof(T) == 1 ? of8 : sizeof(T) == 2 ? of16 : sizeof(T) == 4 ? of32 : of64;
}

// For a width that a call lacks. The library refuses it.
constexpr auto noLoad = static_cast<LoadWay>(UINT8_MAX);

}  // namespace ascsim

#define ASCSIM_OFFSET(T) ascsim::Plain<ascsim::Offset<T>>
#define ASCSIM_C_LOAD(name, ...)                                                                                 \
    ASCSIM_REGISTER_CALL(                                                                                        \
        OF_T_U, name, (ASCSIM_V(T) & dst, const U* src, ASCSIM_OFFSET(U) offset = 0), using W = ascsim::LoadWay; \
        ascsim_reg_load(call, __VA_ARGS__, ASCSIM_FORMAT(T), &dst, nullptr, ascsim::movedBy(src, offset.bytes))) \
    ASCSIM_REGISTER_CALL(OF_T_U, name##_postupdate, (ASCSIM_V(T) & dst, U * &src, int32_t offset),               \
                         using W = ascsim::LoadWay;                                                              \
                         ascsim_reg_load(call, __VA_ARGS__, ASCSIM_FORMAT(T), &dst, nullptr, src); src += offset)
ASCSIM_C_LOAD(asc_loadalign, W::Plain)
ASCSIM_C_LOAD(asc_loadalign_brc, ascsim::wayFor<U>(W::Broadcast8, W::Broadcast16, W::Broadcast32, ascsim::noLoad))
ASCSIM_C_LOAD(asc_loadalign_brc_elem, ascsim::wayFor<U>(W::Broadcast8, W::Broadcast16, W::Broadcast32, ascsim::noLoad))
ASCSIM_C_LOAD(asc_loadalign_brc_datablock, W::Block)
ASCSIM_C_LOAD(asc_loadalign_brc_elem2datablock,
              ascsim::wayFor<U>(ascsim::noLoad, W::ToBlocks16, W::ToBlocks32, ascsim::noLoad))
ASCSIM_C_LOAD(asc_loadalign_unpack, ascsim::wayFor<U>(W::Widened8, W::Widened16, W::Widened32, ascsim::noLoad))
ASCSIM_C_LOAD(asc_loadalign_unpack4, W::Widened8Twice)
ASCSIM_C_LOAD(asc_loadalign_upsample, ascsim::wayFor<U>(W::Doubled8, W::Doubled16, ascsim::noLoad, ascsim::noLoad))
ASCSIM_C_LOAD(asc_loadalign_downsample, ascsim::wayFor<U>(W::Halved8, W::Halved16, ascsim::noLoad, ascsim::noLoad))

#define ASCSIM_SPLIT \
    ascsim::wayFor<T>(ascsim::LoadWay::Split8, ascsim::LoadWay::Split16, ascsim::LoadWay::Split32, ascsim::noLoad)
ASCSIM_REGISTER_CALL(OF_T, asc_loadalign_deintlv,
                     (ASCSIM_V(T) & dst0, ASCSIM_V(T) & dst1, const T* src, ASCSIM_OFFSET(T) offset = 0),
                     ascsim_reg_load(call, ASCSIM_SPLIT, ASCSIM_FORMAT(T), &dst0, &dst1,
                                     ascsim::movedBy(src, offset.bytes)))
ASCSIM_REGISTER_CALL(OF_T, asc_loadalign_deintlv_postupdate,
                     (ASCSIM_V(T) & dst0, ASCSIM_V(T) & dst1, T*& src, int32_t offset),
                     ascsim_reg_load(call, ASCSIM_SPLIT, ASCSIM_FORMAT(T), &dst0, &dst1, src);
                     src += offset)

// A mask's offset counts bytes.
#define ASCSIM_C_LOAD_MASK(name, way)                                                                                \
    ASCSIM_REGISTER_CALL(OF_T, name, (vector_bool & dst, const T* src, ascsim::Offset<uint8_t> offset = 0),          \
                         ascsim_reg_load_mask(call, ascsim::MaskWay::way, &dst, ascsim::movedBy(src, offset.bytes))) \
    ASCSIM_REGISTER_CALL(OF_T, name##_postupdate, (vector_bool & dst, T * &src, int32_t offset),                     \
                         ascsim_reg_load_mask(call, ascsim::MaskWay::way, &dst, src);                                \
                         src = ascsim::movedBy(src, offset))
ASCSIM_C_LOAD_MASK(asc_loadalign, Plain)
ASCSIM_C_LOAD_MASK(asc_loadalign_upsample, Doubled)
ASCSIM_C_LOAD_MASK(asc_loadalign_downsample, Halved)

#define ASCSIM_STRIDES uint16_t blockStride, uint16_t repeatStride, ASCSIM_MASK
ASCSIM_REGISTER_CALL(OF_T, asc_loadalign, (ASCSIM_V(T) & dst, const T* src, ASCSIM_STRIDES),
                     ascsim_reg_load_blocks(call, ASCSIM_FORMAT(T), &dst, ascsim::movedBy(src, 32 * repeatStride),
                                            blockStride, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_loadalign_postupdate, (ASCSIM_V(T) & dst, T*& src, ASCSIM_STRIDES),
                     ascsim_reg_load_blocks(call, ASCSIM_FORMAT(T), &dst, src, blockStride, &mask);
                     src = ascsim::movedBy(src, 32 * repeatStride))
ASCSIM_REGISTER_CALL(OF_T, asc_storealign, (T * dst, const ASCSIM_V(T) & src, ASCSIM_STRIDES),
                     ascsim_reg_store_blocks(call, ASCSIM_FORMAT(T), ascsim::movedBy(dst, 32 * repeatStride), &src,
                                             blockStride, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_storealign_postupdate, (T * &dst, const ASCSIM_V(T) & src, ASCSIM_STRIDES),
                     ascsim_reg_store_blocks(call, ASCSIM_FORMAT(T), dst, &src, blockStride, &mask);
                     dst = ascsim::movedBy(dst, 32 * repeatStride))

ASCSIM_REGISTER_CALL(OF_T, asc_loadunalign_pre, (vector_load_unalign & carry, const T* src, addr_reg offset = {}),
                     ascsim_reg_prime(call, &carry, ascsim::movedBy(src, offset.bytes)))
ASCSIM_REGISTER_CALL(OF_T, asc_loadunalign, (ASCSIM_V(T) & dst, vector_load_unalign& carry, const T* src),
                     ascsim_reg_load_unaligned(call, ASCSIM_FORMAT(T), &dst, &carry, src, 0))
ASCSIM_REGISTER_CALL(OF_T, asc_loadunalign_postupdate,
                     (ASCSIM_V(T) & dst, vector_load_unalign& carry, T*& src, uint32_t count),
                     ascsim_reg_load_unaligned(call, ASCSIM_FORMAT(T), &dst, &carry, src, count * sizeof(T));
                     src += count)
ASCSIM_REGISTER_CALL(OF_T, asc_loadunalign_postupdate,
                     (ASCSIM_V(T) & dst, vector_load_unalign& carry, const T* src, addr_reg& offset, uint32_t inc),
                     ascsim_reg_load_unaligned(call, ASCSIM_FORMAT(T), &dst, &carry, ascsim::movedBy(src, offset.bytes),
                                               inc * sizeof(T));
                     offset.bytes += inc * sizeof(T))
ASCSIM_REGISTER_CALL(OF_T, asc_load, (ASCSIM_V(T) & dst, const T* src),
                     ascsim_reg_load_unaligned(call, ASCSIM_FORMAT(T), &dst, nullptr, src, 0))

template <typename T, typename U, typename Index>
ASCSIM_API void asc_gather(ASCSIM_V(T) & dst, const U* src, const ASCSIM_V(Index) & index, ASCSIM_MASK) {
    ascsim_reg_gather(ASCSIM_CALL("asc_gather"), ASCSIM_FORMAT(T), sizeof(U), ASCSIM_FORMAT(Index), &dst, src, &index,
                      &mask);
}
ASCSIM_REGISTER_CALL(OF_T, asc_gather_datablock,
                     (ASCSIM_V(T) & dst, const T* src, const vector_uint32_t& index, ASCSIM_MASK),
                     ascsim_reg_gather(call, ASCSIM_FORMAT(T), 32, ASCSIM_FORMAT(uint32_t), &dst, src, &index, &mask))
ASCSIM_REGISTER_CALL(OF_T, asc_gather_datablock, (ASCSIM_V(T) & dst, const T* src, const vector_uint32_t& index),
                     ascsim_reg_gather(call, ASCSIM_FORMAT(T), 32, ASCSIM_FORMAT(uint32_t), &dst, src, &index, nullptr))
ASCSIM_REGISTER_CALL(OF_T_U, asc_scatter, (T * dst, const ASCSIM_V(T) & src, const ASCSIM_V(U) & index, ASCSIM_MASK),
                     ascsim_reg_scatter(call, ASCSIM_FORMAT(T), ASCSIM_FORMAT(U), dst, &src, &index, &mask))

#define ASCSIM_C_STORE(name, updating, ...)                                                                         \
    ASCSIM_REGISTER_CALL(OF_T_U, name, (U * dst, const ASCSIM_V(T) & src, ASCSIM_MASK), using W = ascsim::StoreWay; \
                         ascsim_reg_store(call, __VA_ARGS__, ASCSIM_FORMAT(T), dst, &src, nullptr, &mask))          \
    ASCSIM_REGISTER_CALL(OF_T_U, name, (U * dst, const ASCSIM_V(T) & src, ASCSIM_OFFSET(U) offset, ASCSIM_MASK),    \
                         using W = ascsim::StoreWay;                                                                \
                         ascsim_reg_store(call, __VA_ARGS__, ASCSIM_FORMAT(T), ascsim::movedBy(dst, offset.bytes),  \
                                          &src, nullptr, &mask))                                                    \
    ASCSIM_REGISTER_CALL(OF_T_U, updating, (U * &dst, const ASCSIM_V(T) & src, int32_t offset, ASCSIM_MASK),        \
                         using W = ascsim::StoreWay;                                                                \
                         ascsim_reg_store(call, __VA_ARGS__, ASCSIM_FORMAT(T), dst, &src, nullptr, &mask);          \
                         dst += offset)
ASCSIM_C_STORE(asc_storealign, asc_storealign_postupdate, W::Plain)
ASCSIM_C_STORE(asc_storealign_pack, asc_storealign_pack_postupdate,
               ascsim::wayFor<T>(W::Narrowed16, W::Narrowed16, W::Narrowed32, W::Narrowed64))
ASCSIM_C_STORE(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, W::Narrowed32Twice)
ASCSIM_C_STORE(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, W::Narrowed32Twice)

#define ASCSIM_FIRST                                                                                  \
    ascsim::wayFor<T>(ascsim::StoreWay::First8, ascsim::StoreWay::First16, ascsim::StoreWay::First32, \
                      ascsim::StoreWay::Merged32)
ASCSIM_REGISTER_CALL(OF_T, asc_storealign_1st, (T * dst, const ASCSIM_V(T) & src, ASCSIM_OFFSET(T) offset = 0),
                     ascsim_reg_store(call, ASCSIM_FIRST, ASCSIM_FORMAT(T), ascsim::movedBy(dst, offset.bytes), &src,
                                      nullptr, nullptr))
ASCSIM_REGISTER_CALL(OF_T, asc_storealign_1st_postupdate, (T * &dst, const ASCSIM_V(T) & src, int32_t offset),
                     ascsim_reg_store(call, ASCSIM_FIRST, ASCSIM_FORMAT(T), dst, &src, nullptr, nullptr);
                     dst += offset)
ASCSIM_REGISTER_CALL(OF_T, asc_storealign_intlv,
                     (T * dst, const ASCSIM_V(T) & src0, const ASCSIM_V(T) & src1, ASCSIM_OFFSET(T) offset = 0),
                     using W = ascsim::StoreWay;
                     ascsim_reg_store(call, ascsim::wayFor<T>(W::Merged8, W::Merged16, W::Merged32, W::Plain),
                                      ASCSIM_FORMAT(T), ascsim::movedBy(dst, offset.bytes), &src0, &src1, nullptr))

#define ASCSIM_C_STORE_MASK(name, width)                                                                        \
    ASCSIM_REGISTER_CALL(OF_T, name, (T * dst, const vector_bool& src, ascsim::Offset<uint8_t> offset = 0),     \
                         ascsim_reg_store_mask(call, width, ascsim::movedBy(dst, offset.bytes), &src, nullptr)) \
    ASCSIM_REGISTER_CALL(OF_T, name##_postupdate, (T * &dst, const vector_bool& src, int32_t offset),           \
                         ascsim_reg_store_mask(call, width, dst, &src, nullptr);                                \
                         dst = ascsim::movedBy(dst, offset))
ASCSIM_C_STORE_MASK(asc_storealign, 1)
ASCSIM_C_STORE_MASK(asc_storealign_pack, 2)

#define ASCSIM_CARRY vector_store_unalign& carry
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign, (T * dst, ASCSIM_CARRY, const ASCSIM_V(T) & src, uint32_t count),
                     ascsim_reg_store_unaligned(call, ASCSIM_FORMAT(T), dst, &src, &carry, count * sizeof(T)))
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign_postupdate,
                     (T * &dst, ASCSIM_CARRY, const ASCSIM_V(T) & src, uint32_t count),
                     ascsim_reg_store_unaligned(call, ASCSIM_FORMAT(T), dst, &src, &carry, count * sizeof(T));
                     dst += count)
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign_postupdate, (T * &dst, ASCSIM_CARRY, const vector_bool& src),
                     ascsim_reg_store_mask(call, sizeof(T), dst, &src, &carry);
                     dst = ascsim::movedBy(dst, ascsim::registerBytes / sizeof(T) / 8))
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign_postupdate, (T * dst, ASCSIM_CARRY, const ASCSIM_V(T) & src),
                     ascsim_reg_store_squeezed(call, dst, &src, &carry, true))
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign_postupdate,
                     (T * dst, ASCSIM_CARRY, const ASCSIM_V(T) & src, addr_reg& offset),
                     ascsim_reg_store_unaligned(call, ASCSIM_FORMAT(T), ascsim::movedBy(dst, offset.bytes), &src,
                                                &carry, ascsim::registerBytes);
                     offset.bytes += ascsim::registerBytes)
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign_post, (T*, const ASCSIM_CARRY, ASCSIM_OFFSET(T) = 0),
                     ascsim_reg_finish_stores(call, &carry))
ASCSIM_REGISTER_CALL(OF_T, asc_storeunalign_post_postupdate, (T * &dst, const ASCSIM_CARRY, int32_t offset),
                     ascsim_reg_finish_stores(call, &carry);
                     dst += offset)
ASCSIM_REGISTER_CALL(OF_T, asc_store,
                     (T * dst, const ASCSIM_V(T) & src, uint32_t count = ascsim::registerBytes / sizeof(T)),
                     ascsim_reg_store_unaligned(call, ASCSIM_FORMAT(T), dst, &src, nullptr, count * sizeof(T)))
