// How the 950's calls on whole tensors cross the C ABI, where no instruction of A2 is like them.
#pragma once

#include "ascsim/vector/abi.h"

namespace ascsim {

enum class Mapping : uint8_t {
    IsFinite,
    IsInf,
    IsNan,
    LogicalNot,
    Whole,
    Sin,
    Cos,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    Hypot,
    ExpSub,
    Product,
    HighProduct,
    ShiftLeft,
    ShiftRight,
    Fma,
    Clamp,
    Where,
};

// Elements of a tensor, or with no tensor one value for all.
struct Mapped {
    Type type = Type::None;
    const Tensor* tensor = nullptr;
    uint64_t bits = 0;
};

// A matrix whose elements share a scale and an offset in groups of rows and of columns.
struct Scaling {
    Mapped scale, offset;
    uint32_t rows, columns, groupRows, groupColumns;
    bool offsetsFirst;
    AscendC::RoundMode mode;
};

struct Philox {
    const uint32_t *key, *counter;
    uint32_t rounds, stride, rows, columns;
};

}  // namespace ascsim

// `second` is a further result of the same sources, made by the next Mapping: Cos after Sin.
ASCSIM_EXPORT void ascsim_map(ascsim::Call call, ascsim::Mapping mapping, ascsim::Mapped dst,
                              const ascsim::Mapped (&sources)[3], int64_t count,
                              AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT,
                              const ascsim::Tensor* second = nullptr);
// The bits of a tensor's first element, read by the vector pipe.
ASCSIM_EXPORT uint64_t ascsim_first_element(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* tensor);
// Each side is two tensors of `count` elements. A null second source is the rest of the first.
ASCSIM_EXPORT void ascsim_interleave(ascsim::Call call, ascsim::Type type, bool separates,
                                     const ascsim::Tensor* const (&dst)[2], const ascsim::Tensor* const (&src)[2],
                                     int64_t count);
ASCSIM_EXPORT void ascsim_broadcast_shapes(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                           const ascsim::Tensor* src, uint32_t rank, const uint32_t* dstShape,
                                           const uint32_t* srcShape);
ASCSIM_EXPORT void ascsim_scale(ascsim::Call call, ascsim::Mapped dst, ascsim::Mapped src,
                                const ascsim::Scaling& scaling);
// Equal values keep their order, and NaN is the largest. With no indices given, they count from 0.
ASCSIM_EXPORT void ascsim_sort_values(ascsim::Call call, ascsim::Mapped dst, ascsim::Mapped dstIndices,
                                      ascsim::Mapped src, ascsim::Mapped srcIndices, int64_t count, bool descends);
ASCSIM_EXPORT void ascsim_philox(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                 const ascsim::Philox& philox);
