// The high-level functions by number, and the temporary space that each one uses.
#pragma once

#include "ascsim/library/params.h"

namespace ascsim {

// clang-format off
enum class Function : uint8_t {
    // Element by element, with one source.
    Acos, Acosh, Asin, Asinh, Atan, Atanh, Ceil, ClampMax, ClampMin, Cos, Cosh, Digamma, Erf, Erfc, Exp, FasterGelu,
    FasterGeluV2, Floor, Frac, Gelu, Lgamma, Log, Log10, Log2, Round, Sigmoid, Sign, Silu, Sin, Sinh, Swish, Tan, Tanh,
    Trunc,
    // With two.
    Axpy, Fmod, GeGLU, Power, ReGlu, SwiGLU, Xor,
    // By rows.
    SoftMax, SimpleSoftMax, LogSoftMax, SoftmaxFlash, SoftmaxFlashV2, SoftmaxFlashV3, SoftmaxGrad, SoftmaxGradFront,
    LayerNorm, LayerNormGrad, LayerNormGradBeta, RmsNorm, DeepNorm, BatchNorm, GroupNorm, Normalize, WelfordUpdate,
    WelfordFinalize, AscendQuant, AscendDequant, AscendAntiQuant, Sum, Mean, ReduceSum, ReduceMean, ReduceProd,
    ReduceMax, ReduceMin, ReduceAny, ReduceAll, ReduceXorSum, CumSum, Sort, TopK, DropOut, Select, Broadcast, Pad,
    UnPad, Transpose, TransData,
};
// clang-format on

// In bytes. A call needs `least`, and uses as much as it is given up to `most`.
struct Space {
    uint32_t least, most;
};

// A call, as far as its temporary space depends on it.
struct SpaceQuery {
    // The forms of the reductions and CumSum, of Mean, of SoftmaxFlash, of SoftmaxFlashV2, and of Power.
    enum : uint8_t { downColumns = 1, widens = 1, updates = 1, narrowStatistics = 1, hasScalar = 1, ofIntegers = 2 };
    // Those of LayerNorm, of Broadcast, of Select, of AscendAntiQuant with `widens`, and of TopK.
    enum : uint8_t { givesRstd = 1, alongRows = 1, copiesMask = 1, transposes = 2 };
    enum : uint8_t { makesIndices = 1, isSmall = 2, takesSmallest = 4 };

    Function function;
    uint32_t elementBytes;
    uint64_t rows, columns;
    bool reusesSource;
    uint8_t form;
};

constexpr uint32_t softmaxBytesPerRow = 256;
// In the last field of a ConfusionTransposeTiling that our host functions filled. The first four hold the shape.
constexpr uint32_t transposeTilingMark = 0x61736373;

template <typename Tiling>
constexpr Tiling softmaxTiling(uint32_t rows, uint32_t columns, uint32_t statisticBytes, uint32_t workspace,
                               bool broadcasts = true) {
    const uint32_t width = broadcasts && statisticBytes != 0 ? 32 / statisticBytes : 1;
    uint32_t split = workspace / softmaxBytesPerRow;
    split = split >= rows ? rows : split > 8 ? split / 8 * 8 : split;
    if (split == 0) split = 1;
    const uint32_t tail = rows % split;
    // Field by field, because host code is also compiled as C++11.
    Tiling tiling;
    tiling.srcM = tiling.outMaxM = rows;
    tiling.srcK = tiling.splitK = columns;
    tiling.outMaxK = tiling.reduceK = width;
    tiling.splitM = tiling.reduceM = split;
    tiling.srcSize = rows * columns;
    tiling.outMaxSize = rows * width;
    tiling.splitSize = split * columns;
    tiling.reduceSize = split * width;
    tiling.rangeM = rows / split;
    tiling.tailM = tail;
    tiling.tailSplitSize = tail * columns;
    tiling.tailReduceSize = tail * width;
    return tiling;
}

}  // namespace ascsim

// What the host functions return. A `least` of 0 says that this form of the call uses none.
ASCSIM_EXPORT ascsim::Space ascsim_temporary_space(const ascsim::SpaceQuery& query);
// The same as so many copies of the source, in `least`, and so many bytes more, in `most`.
ASCSIM_EXPORT ascsim::Space ascsim_temporary_factor(const ascsim::SpaceQuery& query);
ASCSIM_EXPORT void ascsim_check_flash_v3_sizes(ascsim::Call call, uint32_t dataBytes, uint32_t statisticBytes,
                                               bool isBasicBlock);
ASCSIM_EXPORT void ascsim_check_norm_outputs(ascsim::Call call, bool lacksRstd, bool isOnlyOutput);
ASCSIM_EXPORT void ascsim_check_tiled_rows(ascsim::Call call, uint32_t rows, uint32_t tiledRows);
// Reports space that is too small for every form of the call.
ASCSIM_EXPORT void ascsim_check_tiling_room(ascsim::Call call, const ascsim::SpaceQuery& query, uint32_t bytes);
