// How high-level calls cross the C ABI.
#pragma once

#include "ascsim/library/functions.h"
#include "ascsim/vector/transpose.h"

namespace ascsim {

// What every high-level call passes.
struct Request {
    Call call;
    Function function;
    Type type;
    const Tensor* temporary;  // Null for the free end of UB.
    bool reusesSource = false;
    bool isBasicBlock = false;
    bool usesReserved = false;  // An argument that must keep its default has not.
};

// A source with no tensor is the scalar.
struct Formula {
    const Tensor *dst, *src0, *src1;
    int64_t count;
    double scalar = 0;
    Type sourceType = Type::None;
    bool isWhole = false;    // The call gave no count.
    bool isPrecise = false;  // Its steps are in float, whatever the type.
};

// The tensors of any Softmax. Those that a form lacks are null.
struct SoftmaxTensors {
    const Tensor *dst, *src;
    const Tensor *sum = nullptr, *max = nullptr, *expMax = nullptr, *inSum = nullptr, *inMax = nullptr;
    const Tensor *rowMax = nullptr, *mean = nullptr, *inMean = nullptr;
};

struct SoftmaxShape {
    const AscendC::SoftMaxShapeInfo& given;
    uint32_t ofSource;  // The source's ShapeInfo, for when none is given.
    const void* tiling;
    bool isNz = false;
    const AscendC::SoftmaxConfig& config = AscendC::SOFTMAX_DEFAULT_CFG;
};

// A matrix whose rows are `pitch` elements apart.
struct Rows {
    uint64_t rows, columns, pitch;
};

struct NormTensors {
    const Tensor *output, *input, *gamma, *beta = nullptr, *mean = nullptr, *variance = nullptr, *rstd = nullptr;
    const Tensor* residual = nullptr;
};

// A scale or an offset: `count` elements of a tensor, or else one value.
struct Factor {
    const Tensor* tensor;
    uint64_t count;
    float value = 0;
    uint32_t shape = 0;
};

struct TopKTensors {
    const Tensor *values, *indices, *src, *srcIndices, *finished;
};

}  // namespace ascsim

#define ASCSIM_LIBRARY(name, ...) ASCSIM_EXPORT void ascsim_##name(const ascsim::Request& request, __VA_ARGS__)
#define ASCSIM_IN const ascsim::Tensor*

ASCSIM_LIBRARY(formula, const ascsim::Formula& formula);
ASCSIM_LIBRARY(cumulative_sum, ASCSIM_IN dst, ASCSIM_IN lastRow, ASCSIM_IN src, const AscendC::CumSumInfo& info,
               bool alongRows);

ASCSIM_LIBRARY(softmax, const ascsim::SoftmaxTensors& tensors, ascsim::Type statistics,
               const ascsim::SoftmaxShape& shape, bool updates, const AscendC::SoftMaxParams* shifts);
ASCSIM_LIBRARY(softmax_gradient, ASCSIM_IN dst, ASCSIM_IN grad, ASCSIM_IN src, const ascsim::SoftmaxShape& shape,
               bool onlySums);
ASCSIM_EXPORT bool ascsim_adjust_softmax(const ascsim::Request& request, ASCSIM_IN result, ASCSIM_IN max,
                                         ascsim::Type maxType, uint32_t from, float to,
                                         const ascsim::SoftmaxShape& shape, bool isPacked);

// `weights` is the type of gamma and beta, and `statistics` that of the mean, the variance and rstd.
ASCSIM_LIBRARY(normalise_rows, const ascsim::NormTensors& tensors, const ascsim::Rows& shape, ascsim::Type weights,
               ascsim::Type statistics, float epsilon, float alpha);
ASCSIM_LIBRARY(batch_norm, const ascsim::NormTensors& tensors, const BatchNormTiling& tiling, float epsilon);
ASCSIM_LIBRARY(group_norm, const ascsim::NormTensors& tensors, const GroupNormTiling& tiling, float epsilon);
ASCSIM_LIBRARY(layer_norm_gradient, const ascsim::NormTensors& tensors, ASCSIM_IN normalised, ASCSIM_IN dy,
               const ascsim::Rows& shape, float epsilon);
ASCSIM_LIBRARY(weight_gradients, ASCSIM_IN gamma, ASCSIM_IN beta, ASCSIM_IN normalised, ASCSIM_IN dy,
               const ascsim::Rows& shape);
ASCSIM_LIBRARY(welford_update, ASCSIM_IN mean, ASCSIM_IN variance, ASCSIM_IN inMean, ASCSIM_IN inVariance, ASCSIM_IN x,
               const AscendC::WelfordUpdateParam& para, bool keepsTheRest);
ASCSIM_LIBRARY(welford_finalise, ASCSIM_IN mean, ASCSIM_IN variance, ASCSIM_IN inMean, ASCSIM_IN inVariance,
               ASCSIM_IN counts, const AscendC::WelfordFinalizePara& para);

ASCSIM_LIBRARY(quantise, ASCSIM_IN dst, ASCSIM_IN src, ascsim::Factor scale, ascsim::Factor offset, uint64_t count,
               const AscendC::AscendQuantConfig& config);
ASCSIM_LIBRARY(dequantise, ASCSIM_IN dst, ASCSIM_IN src, ascsim::Type scaleType, const ascsim::Factor& scale,
               AscendC::DequantParams params, bool foldsOneRow);
ASCSIM_LIBRARY(antiquantise, ASCSIM_IN dst, ASCSIM_IN src, ascsim::Type srcType, const ascsim::Factor& offset,
               const ascsim::Factor& scale, uint32_t k, bool isTransposed, const AscendC::AntiQuantShapeInfo& shape);

// A pitch of 0 is the row's length rounded up to a block.
ASCSIM_LIBRARY(reduce_axis, ASCSIM_IN dst, ASCSIM_IN src, ascsim::Rows shape, bool alongRows, ascsim::Type accumulator,
               bool isPadded);
ASCSIM_LIBRARY(xor_sum, ASCSIM_IN dst, ASCSIM_IN src0, ASCSIM_IN src1, uint64_t count);

ASCSIM_LIBRARY(sort, ASCSIM_IN dst, ASCSIM_IN scores, ASCSIM_IN indices, int64_t repeats);
ASCSIM_LIBRARY(extract, ASCSIM_IN values, ASCSIM_IN indices, ASCSIM_IN sorted, int64_t repeats);
ASCSIM_LIBRARY(top_k, const ascsim::TopKTensors& tensors, int64_t k, const AscendC::TopKInfo& info, bool isSmall,
               bool isLargest);

ASCSIM_LIBRARY(arange, ASCSIM_IN dst, double first, double step, int64_t count);
ASCSIM_LIBRARY(drop_out, ASCSIM_IN dst, ASCSIM_IN src, ASCSIM_IN mask, float keepProb,
               const AscendC::DropOutShapeInfo& info, uint32_t mode);
ASCSIM_LIBRARY(select_by_bytes, ASCSIM_IN dst, ASCSIM_IN src, uint64_t scalar, bool scalarIfSet, ASCSIM_IN mask,
               ascsim::Type maskType, const AscendC::SelectWithBytesMaskShapeInfo& info);

ASCSIM_LIBRARY(broadcast, ASCSIM_IN dst, ASCSIM_IN src, const uint32_t* dstShape, const uint32_t* srcShape,
               int32_t rank, int32_t axis);
ASCSIM_LIBRARY(pad, ASCSIM_IN dst, ASCSIM_IN src, const AscendC::PadParams& params, const PadTiling& tiling);
ASCSIM_LIBRARY(unpad, ASCSIM_IN dst, ASCSIM_IN src, const AscendC::UnPadParams& params, const UnPadTiling& tiling);
ASCSIM_LIBRARY(transpose_heads, ASCSIM_IN dst, ASCSIM_IN src, AscendC::TransposeType type,
               const ConfusionTransposeTiling& tiling);
ASCSIM_LIBRARY(change_format, ASCSIM_IN dst, ASCSIM_IN src, const AscendC::TransDataConfig& config,
               const uint32_t ncdhw[5]);

#undef ASCSIM_LIBRARY
#undef ASCSIM_IN
