// How vector calls cross the C ABI.
#pragma once

#include "ascsim/core/round_mode.h"
#include "ascsim/core/tensor.h"
#include "ascsim/vector_operations.h"

namespace ascsim {

// What a call's `mask` argument becomes: a count of lanes, or an array of bits.
struct Mask {
    ASCSIM_HELPER Mask(uint64_t count) : lanes(count), bits(nullptr) {}
    template <typename Word, typename = std::enable_if_t<std::is_same_v<const Word, const uint64_t>>>
    ASCSIM_HELPER Mask(Word* words) : lanes(0), bits(words) {}

    uint64_t lanes;
    const uint64_t* bits;
};

enum class Form : uint8_t {
    Count,     // The first `mask.lanes` elements.
    Masked,    // The call loads the mask register.
    Register,  // The call uses the mask register as it is.
};

// Which elements a call works on.
struct Sweep {
    Form form;
    Mask mask;
    int64_t repeats;
};

ASCSIM_HELPER Sweep firstElements(int64_t count) { return {Form::Count, static_cast<uint64_t>(count), 1}; }
ASCSIM_HELPER Sweep repeated(bool setsMask, const Mask& mask, int64_t repeats) {
    return {setsMask ? Form::Masked : Form::Register, mask, repeats};
}
ASCSIM_HELPER Sweep underRegister(int64_t repeats) { return {Form::Register, 0, repeats}; }

// An operand with its strides in blocks, and the largest strides that the call's parameters can hold.
struct Strided {
    const Tensor* tensor;
    int64_t block = 1;
    int64_t repeat = 8;
    uint16_t maxBlock = UINT16_MAX;
    uint16_t maxRepeat = UINT16_MAX;
};

// A source with no tensor is the scalar, if the operation has that source at all.
struct Operands {
    Strided dst, src0, src1;
    uint64_t scalar;
};

struct Operation {
    VectorOp op;
    Type to, from;
    AscendC::RoundMode rounding = AscendC::RoundMode::CAST_NONE;
    bool perLaneScale = false;  // CastDeq's isVecDeq.
    bool upperHalf = false;     // CastDeq's halfBlock.
    bool keepsSubnormals = false;
};

template <typename T>
inline constexpr Type elementOf = typeOf<AscendC::PrimT<T>>;

template <VectorOp op, typename T, typename U = T>
inline constexpr Operation operation{op, elementOf<T>, elementOf<U>};

}  // namespace ascsim

// An element-wise operation on the first `count` elements, and in any form.
ASCSIM_EXPORT void ascsim_vector_count(ascsim::Call call, ascsim::Operation operation, const ascsim::Tensor* dst,
                                       const ascsim::Tensor* src0, const ascsim::Tensor* src1, uint64_t scalar,
                                       int64_t count);
ASCSIM_EXPORT void ascsim_vector(ascsim::Call call, ascsim::Operation operation, const ascsim::Operands& operands,
                                 const ascsim::Sweep& sweep);
