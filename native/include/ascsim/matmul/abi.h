// A Matmul object as the library sees it.
#pragma once

#include "ascsim/cube/abi.h"
#include "ascsim/matmul/config.h"

namespace ascsim {

struct MatmulCallbacks {
    using CopyOut = void (*)(const void*, const AscendC::LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);
    using CopyIn = void (*)(const AscendC::LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t);

    CopyOut copyOut;
    CopyIn copyIn[2];
};

enum class Triangle : uint8_t { Whole, Upper, Lower };

// Who does the work: the caller, the cube core that serves it, or a cube core that runs the same code.
enum class MatmulMode : uint8_t { Direct, Served, DualMaster };

struct MatmulOperand {
    Type type;
    CubeFormat format;
    LayoutMode layout;
    AscendC::TPosition position;
    bool mayTranspose;
    bool isTransposed = false;
    bool isSet = false;
    bool isWhole = false;  // It holds one core's share alone, as a tensor in L1 does.
    Tensor tensor = {};
    uint64_t localBytes = 0;  // The size of a tensor that was given in UB.
};

struct MatmulState {
    // Fixed by the template's arguments.
    MatmulOperand factors[2], c, bias;
    MatmulCallbacks callbacks;
    MatmulMode mode;
    Triangle triangle;
    bool isSparse, isShared, hasPartialOutput, splitsChannels, hasBatchedBias, hasRelu, checksStrides;
    bool loadsManyBlocks, usesUnitFlag;
    const MatmulConfig* config;
    Halving halving;
    bool isScaled;
    MatmulOperand factorScales[2];

    AscendC::tiling::TCubeTiling tiling = {};
    bool isInitialised = false;
    uint32_t index = 0;   // Among those that were registered together.
    int32_t outputN = 0;  // The pitch of C, if it is not N.
    int32_t batches[2] = {};
    Tensor sparseIndices = {}, scales = {}, workspace = {};
    bool hasScales = false, hasScale = false, usesHf32 = false, hf32TiesToZero = false;
    uint64_t scale = 0, userInfo = 0, userData = 0;
    uint8_t subBlock = 0;
    bool hasTail = false, hasOrgShape = false, hasBatchNum = false;
    int64_t announced = 0;  // Calls whose end is signalled, and that no wait has taken.

    uint64_t version = 0;  // Changes with the inputs.
    int64_t nextBlock = 0;
    int64_t lastBlock = -1;  // The one that L0C holds.
    // Of an asynchronous Iterate or IterateNBatch: its first request, how many it made, and how many have been taken.
    uint64_t firstTicket = 0;
    int64_t started = 0, taken = 0;
    uint64_t lastTicket = 0;
};

struct MatmulOutput {
    const Tensor* tensor;
    uint8_t atomic;
    bool isSequential;
    bool isAnnounced = false;  // A later call waits for its end.
};

struct MatmulBatch {
    uint32_t loops, counts[2], strides[2];
    bool accumulates;
};

enum class MatmulInput : uint8_t { A, B, Bias, Scales, Output, ScaleA, ScaleB };

}  // namespace ascsim

#define ASCSIM_MATMUL_PARAMETERS ascsim::Call call, ascsim::MatmulState *state
// `tiling` may be null if `fixed` is complete.
ASCSIM_EXPORT void ascsim_matmul_init(ASCSIM_MATMUL_PARAMETERS, const AscendC::tiling::TCubeTiling* tiling,
                                      const MatmulApiStaticTiling* fixed);
ASCSIM_EXPORT void ascsim_matmul_input(ASCSIM_MATMUL_PARAMETERS, ascsim::MatmulInput which,
                                       const ascsim::Tensor* tensor, bool isTransposed);
// `sums` is the caller's own part of L0C, or null.
ASCSIM_EXPORT bool ascsim_matmul_iterate(ASCSIM_MATMUL_PARAMETERS, bool waits, bool accumulates,
                                         const ascsim::Tensor* sums);
// With no tensor to write, an asynchronous block is left in the workspace, and `cached` says where.
ASCSIM_EXPORT void ascsim_matmul_take(ASCSIM_MATMUL_PARAMETERS, ascsim::MatmulOutput output, ascsim::Tensor* cached);
ASCSIM_EXPORT void ascsim_matmul_all(ASCSIM_MATMUL_PARAMETERS, bool waits, ascsim::MatmulOutput output, bool isFake);
ASCSIM_EXPORT void ascsim_matmul_batch(ASCSIM_MATMUL_PARAMETERS, bool waits, ascsim::MatmulOutput output,
                                       const ascsim::MatmulBatch* batch);
ASCSIM_EXPORT void ascsim_matmul_take_batch(ASCSIM_MATMUL_PARAMETERS, bool waits, uint32_t count,
                                            const ascsim::Tensor* to, ascsim::Tensor* cached);
ASCSIM_EXPORT void ascsim_matmul_wait(ASCSIM_MATMUL_PARAMETERS);
#undef ASCSIM_MATMUL_PARAMETERS
ASCSIM_EXPORT void ascsim_matmul_wait_for_copy(ascsim::Call call);

// On a cube core, serves the vector cores of its block until they end. True if the kernel is then to return.
ASCSIM_EXPORT bool ascsim_matmul_serve(ascsim::Call call, const void* workspace, ascsim::MatmulState* const* objects,
                                       uint32_t count);
