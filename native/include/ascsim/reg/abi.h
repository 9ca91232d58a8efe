// How the 950's registers cross the C ABI.
#pragma once

#include "ascsim/core/small_types.h"
#include "ascsim/vector/reduce.h"
#include "ascsim/vector/select.h"

namespace ascsim {

constexpr uint32_t registerBytes = 256;

// It lies on the kernel's stack, and only the library looks inside. A mask has a byte of 0 or 1 for each of its bits.
struct Register {
    static constexpr uint32_t sound = 0, blank = 1;

    ASCSIM_HELPER Register() : origin(blank) {}

    alignas(16) uint8_t bytes[registerBytes];
    uint8_t doubted[registerBytes];  // 1 for a byte that holds no value. Not kept while `origin` is `sound`.
    uint64_t loads;                  // Which of the latest 64 it is made from.
    const uint8_t* home;             // Of its value, while a value is being explained. Null for a constant.
    uint32_t origin;                 // Of the doubted bytes.
    uint16_t extent;                 // Of a mask: how many bits it has up to the last that is set.
    uint8_t prefixWidth;             // Of a mask: lanes of this width or more are all on up to there. 0 if unknown.
    uint32_t maker;                  // The number of the call that has made it, for a profile.
};

// The 32 bytes that unaligned loads and stores carry from one to the next.
struct Carry {
    ASCSIM_HELPER Carry() : blocks{} {}

    const uint8_t* blocks[2];  // Those that a load may find in it.
};

// What a register holds. Two registers hold the low and the high halves of their elements.
struct Format {
    Type type;
    uint8_t width;  // In bytes.
    uint8_t registers;
};

struct Manner {
    bool merges = false;  // Lanes that are off keep their value, and do not become 0.
    bool keepsSubnormals = false;
};

struct Conversion {
    Format to, from;
    uint8_t slot;  // Which narrow element of each wide lane.
    AscendC::RoundMode rounding;
    int8_t saturates;  // Below 0 if the call does not say.
    bool merges = false;
};

// In the order of the real enumerations.
// clang-format off
enum class LoadWay : uint8_t {
    Plain, Broadcast8, Broadcast16, Broadcast32, Doubled8 = 6, Doubled16, Halved8, Halved16, Split8 = 11, Split16,
    Widened8, Widened16, Block, ToBlocks16, ToBlocks32, Widened32, Split32, Widened8Twice,
};
enum class StoreWay : uint8_t {
    Plain8, Plain16, Plain32, First8, First16, First32, Narrowed16, Narrowed32, Merged8, Merged16, Narrowed64, Merged32,
    Narrowed32Twice, Plain = 16,
};
// clang-format on
enum class MaskWay : uint8_t { Plain, Doubled, Halved };
enum class Accessor : uint8_t { VectorStore, VectorLoad, ScalarStore, ScalarLoad, Vector, Scalar };
enum class Span : uint8_t { Whole, Blocks, Pairs };

}  // namespace ascsim

#define ASCSIM_OUT ascsim::Register*
#define ASCSIM_IN const ascsim::Register*
#define ASCSIM_REGISTER_CALL(name, ...) ASCSIM_EXPORT void ascsim_reg_##name(ascsim::Call call, __VA_ARGS__)

ASCSIM_EXPORT void ascsim_reg_begin(ascsim::Call call);
ASCSIM_EXPORT void ascsim_reg_end();
ASCSIM_REGISTER_CALL(barrier, ascsim::Accessor earlier, ascsim::Accessor later);

// A null source is the scalar, and a null mask has every lane on.
ASCSIM_REGISTER_CALL(compute, ascsim::VectorOp op, ascsim::Format format, ascsim::Manner manner, ASCSIM_OUT dst,
                     ASCSIM_IN a, ASCSIM_IN b, uint64_t scalar, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(compare, AscendC::CMPMODE mode, ascsim::Format format, ASCSIM_OUT dst, ASCSIM_IN a, ASCSIM_IN b,
                     uint64_t scalar, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(select, ascsim::Format format, ASCSIM_OUT dst, ASCSIM_IN a, ASCSIM_IN b, ASCSIM_IN mask);
// With no `carryIn`, a sum starts from 0 and a difference from 1.
ASCSIM_REGISTER_CALL(add_with_carry, bool subtracts, ASCSIM_OUT carry, ASCSIM_OUT dst, ASCSIM_IN a, ASCSIM_IN b,
                     ASCSIM_IN carryIn, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(multiply_long, ascsim::Format format, ASCSIM_OUT low, ASCSIM_OUT high, ASCSIM_IN a, ASCSIM_IN b,
                     ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(modulus, ascsim::Format format, ASCSIM_OUT dst, ASCSIM_IN src, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(convert, const ascsim::Conversion* conversion, ASCSIM_OUT dst, ASCSIM_IN src, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(count, ascsim::Format format, bool descends, ASCSIM_OUT dst, uint64_t first);
ASCSIM_REGISTER_CALL(reduce, AscendC::ReduceType kind, ascsim::Span span, ascsim::Format to, ascsim::Format from,
                     ASCSIM_OUT dst, ASCSIM_IN src, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(histogram, unsigned half, bool accumulates, ASCSIM_OUT dst, ASCSIM_IN src, ASCSIM_IN mask);

// These take masks too, whose type is None.
ASCSIM_REGISTER_CALL(interleave, ascsim::Format format, bool splits, ASCSIM_OUT dst0, ASCSIM_OUT dst1, ASCSIM_IN src0,
                     ASCSIM_IN src1);
ASCSIM_REGISTER_CALL(pack, ascsim::Format from, bool isHigh, ASCSIM_OUT dst, ASCSIM_IN src);
ASCSIM_REGISTER_CALL(unpack, ascsim::Format to, ascsim::Format from, bool isHigh, ASCSIM_OUT dst, ASCSIM_IN src);

ASCSIM_REGISTER_CALL(spread, ascsim::Format format, bool isHighest, bool merges, ASCSIM_OUT dst, ASCSIM_IN src,
                     ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(permute, ascsim::Format format, ASCSIM_OUT dst, ASCSIM_IN src, ASCSIM_IN indices);
ASCSIM_REGISTER_CALL(squeeze, ascsim::Format format, bool keepsCount, ASCSIM_OUT dst, ASCSIM_IN src, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(unsqueeze, ascsim::Format format, ASCSIM_OUT dst, ASCSIM_IN mask);

// `pattern` is a MaskPattern.
ASCSIM_REGISTER_CALL(mask_pattern, unsigned width, unsigned pattern, ASCSIM_OUT dst);
ASCSIM_REGISTER_CALL(mask_first, unsigned width, uint32_t lanes, ASCSIM_OUT dst);
// From a part of a register's bits. With no source, from the mask that SetVectorMask has set.
ASCSIM_REGISTER_CALL(mask_from_bits, unsigned width, int part, ASCSIM_OUT dst, ASCSIM_IN src);
ASCSIM_REGISTER_CALL(mask_logic, ascsim::VectorOp op, ASCSIM_OUT dst, ASCSIM_IN a, ASCSIM_IN b, ASCSIM_IN mask);

// An address below 4 GiB is an offset into UB. `second` is for the ways that take two registers.
ASCSIM_REGISTER_CALL(load, ascsim::LoadWay way, ascsim::Format format, ASCSIM_OUT dst, ASCSIM_OUT second,
                     const volatile void* address);
ASCSIM_REGISTER_CALL(load_blocks, ascsim::Format format, ASCSIM_OUT dst, const volatile void* address, uint32_t stride,
                     ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(load_mask, ascsim::MaskWay way, ASCSIM_OUT dst, const volatile void* address);
ASCSIM_REGISTER_CALL(prime, ascsim::Carry* carry, const volatile void* address);
// With no carry, it needs no call before it.
ASCSIM_REGISTER_CALL(load_unaligned, ascsim::Format format, ASCSIM_OUT dst, ascsim::Carry* carry,
                     const volatile void* address, uint64_t step);
// With a `width` of 32, the indices count bytes.
ASCSIM_REGISTER_CALL(gather, ascsim::Format format, unsigned width, ascsim::Format ofIndices, ASCSIM_OUT dst,
                     const volatile void* base, ASCSIM_IN indices, ASCSIM_IN mask);

ASCSIM_REGISTER_CALL(store, ascsim::StoreWay way, ascsim::Format format, volatile void* address, ASCSIM_IN src,
                     ASCSIM_IN second, ASCSIM_IN mask);
ASCSIM_REGISTER_CALL(store_blocks, ascsim::Format format, volatile void* address, ASCSIM_IN src, uint32_t stride,
                     ASCSIM_IN mask);
// One bit of each `width`. With a carry, the address need not be aligned.
ASCSIM_REGISTER_CALL(store_mask, unsigned width, volatile void* address, ASCSIM_IN src, ascsim::Carry* carry);
ASCSIM_REGISTER_CALL(store_unaligned, ascsim::Format format, volatile void* address, ASCSIM_IN src,
                     ascsim::Carry* carry, uint64_t bytes);
// What Squeeze has kept, at the offset in AR.
ASCSIM_REGISTER_CALL(store_squeezed, volatile void* base, ASCSIM_IN src, ascsim::Carry* carry, bool advances);
ASCSIM_REGISTER_CALL(finish_stores, const ascsim::Carry* carry);
ASCSIM_REGISTER_CALL(scatter, ascsim::Format format, ascsim::Format ofIndices, volatile void* base, ASCSIM_IN src,
                     ASCSIM_IN indices, ASCSIM_IN mask);
ASCSIM_EXPORT void ascsim_reg_clear_offset(ascsim::Call call);
ASCSIM_EXPORT int64_t ascsim_reg_offset(ascsim::Call call);

#undef ASCSIM_REGISTER_CALL
#undef ASCSIM_IN
#undef ASCSIM_OUT
ASCSIM_EXPORT void ascsim_dump_register(ascsim::Call call, ascsim::Type type, const uint8_t* bytes, uint32_t label,
                                        uint32_t count);
