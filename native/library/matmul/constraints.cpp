#include "library/matmul/constraints.h"

#include "library/matmul/geometry.h"
#include "machine/constraint.h"

namespace ascsim::matmul {

namespace {

bool isServed(const MatmulState& state) { return state.mode != MatmulMode::Direct; }

// A scale does nothing to results of other types.
bool isScaled(const MatmulState& state) {
    const bool takesScale =
        widthInBits(state.c.type) == 8 || (widthInBits(state.factors[0].type) <= 8 && state.c.type == Type::Half);
    return takesScale && (state.hasScale || state.hasScales);
}

bool isServedByRequests(const MatmulState& state) { return state.mode == MatmulMode::Served && !chip().unifiedCore; }

bool isLocal(const MatmulOperand& operand) { return operand.position != AscendC::TPosition::GM; }

bool ignoresTransposition(const MatmulOperand& operand) {
    return operand.isSet && operand.mayTranspose && !operand.isTransposed && widthInBits(operand.type) != 16;
}

bool isTooShort(const MatmulOperand& operand, int64_t elements) {
    return operand.localBytes != 0 && static_cast<int64_t>(operand.localBytes) < bytesOf(operand.type, elements);
}

int64_t bytesIn(Memory memory) { return chip().memoryBytes[indexOf(memory)]; }

}  // namespace

void checkTiling(Call call, const MatmulState& state) {
    const auto& t = state.tiling;
    const MatmulConfig& config = *state.config;
    const Type type = state.factors[0].type;
    const constraints::MatmulTiling tiling{.singleCoreM = t.singleCoreM,
                                           .singleCoreN = t.singleCoreN,
                                           .singleCoreK = t.singleCoreK,
                                           .baseM = t.baseM,
                                           .baseN = t.baseN,
                                           .baseK = t.baseK,
                                           .depthA1 = t.depthA1,
                                           .depthB1 = t.depthB1,
                                           .stepM = t.stepM,
                                           .stepN = t.stepN,
                                           .stepKa = t.stepKa,
                                           .stepKb = t.stepKb,
                                           .dbL0A = t.dbL0A,
                                           .dbL0B = t.dbL0B,
                                           .dbL0C = t.dbL0C,
                                           .isBias = t.isBias,
                                           .iterateOrder = t.iterateOrder,
                                           .doMTE2Preload = config.doMTE2Preload,
                                           .C0 = rowElements(type),
                                           .bytesOfA = bytesOf(type, t.baseM * t.baseK),
                                           .bytesOfB = bytesOf(type, t.baseN * t.baseK) / (state.isSparse ? 2 : 1),
                                           .bytesOfL0 = bytesIn(Memory::L0A),
                                           .isWhole = config.basicK == 0,
                                           .isMdl = state.loadsManyBlocks,
                                           .isSpecialMdl = config.doSpecialMDL,
                                           .isBasicBlock = config.doBasicBlock || config.doSpecialBasicBlock,
                                           .isOfIntegers = widthInBits(type) <= 8,
                                           .isOuterProduct = config.scheduleType == ScheduleType::OUTER_PRODUCT,
                                           .sharesL0 = config.isA2B2Shared,
                                           .hasPartialOutput = state.hasPartialOutput,
                                           .splitsChannels = state.splitsChannels,
                                           .givesFloatNz = state.c.type == Type::Float &&
                                                           state.c.format == CubeFormat::NZ &&
                                                           state.c.position == AscendC::TPosition::GM,
                                           .isServed = isServed(state),
                                           .sharesInputs = config.doIBShareNorm,
                                           .isSparse = state.isSparse,
                                           .hasOrder = config.iterateOrder != IterateOrder::UNDEF,
                                           .cachesUbInL1 = config.enableL1CacheUB,
                                           .isUnifiedCore = chip().unifiedCore};
    checkConstraints(call, tiling);
}

void checkCall(Call call, const MatmulState& state, uint8_t mode, uint8_t atomic, bool accumulates) {
    const auto& t = state.tiling;
    const MatmulConfig& config = *state.config;
    const constraints::MatmulCall made{
        .singleCoreM = t.singleCoreM,
        .singleCoreN = t.singleCoreN,
        .baseM = t.baseM,
        .baseN = t.baseN,
        .enAtomic = atomic,
        .isServed = isServedByRequests(state),
        .isDualMaster = state.mode == MatmulMode::DualMaster,
        .isIterateAll = mode == ITERATE_MODE_ALL,
        .isGetTensorC = mode == 0,
        .isInIterateMode = (config.iterateMode & mode) == mode,
        .accumulates = accumulates,
        .allowsGetTensorC = config.enableGetTensorC,
        .hasBias = state.bias.isSet,
        .allowsBias = config.enableSetBias,
        .hasTail = state.hasTail,
        .allowsTail = config.enableSetTail,
        .hasOrgShape = state.hasOrgShape,
        .allowsOrgShape = config.enableSetOrgShape,
        .hasScale = isScaled(state),
        .allowsScale = config.enableQuantVector,
        .usesHf32 = state.usesHf32,
        .isOuterProduct = config.scheduleType == ScheduleType::OUTER_PRODUCT &&
                          (mode == ITERATE_MODE_NORMAL || mode == ITERATE_MODE_ALL),
        .hasLocalInput =
            isLocal(state.factors[0]) || isLocal(state.factors[1]) || (state.bias.isSet && isLocal(state.bias)),
        .ignoresTransposition = ignoresTransposition(state.factors[0]) || ignoresTransposition(state.factors[1]),
        .hasRaggedLocalRows = mode != ITERATE_MODE_NORMAL && memoryOf(state.c.position) == Memory::UB &&
                              state.c.format == CubeFormat::ND &&
                              bytesOf(state.c.type, t.singleCoreN) % blockBytes != 0,
        .hasShortInput = isTooShort(state.factors[0], int64_t{t.singleCoreM} * t.singleCoreK) ||
                         isTooShort(state.factors[1], int64_t{t.singleCoreK} * t.singleCoreN) ||
                         (state.bias.isSet && isTooShort(state.bias, t.singleCoreN)),
        .passesDataByAddress = !config.enableReuse,
        .hasUserData = state.userData != 0};
    checkConstraints(call, made);
}

void checkBatches(Call call, const MatmulState& state, bool waits, const MatmulOutput& output,
                  const MatmulBatch& batch) {
    const auto& t = state.tiling;
    const MatmulConfig& config = *state.config;
    const MatmulOperand &a = state.factors[0], &b = state.factors[1];
    const bool isNBatch = output.tensor == nullptr;
    checkCall(call, state, isNBatch ? ITERATE_MODE_N_BATCH : ITERATE_MODE_BATCH, output.atomic, batch.accumulates);
    const int64_t lines =
        batch.counts[0] * up(t.singleCoreM, fractalRows) + batch.counts[1] * up(t.singleCoreN, fractalRows);
    const constraints::MatmulBatches batches{
        .bytesOfBatches = bytesOf(a.type, lines * up(t.singleCoreK, rowElements(a.type))),
        .bytesOfL1 = bytesIn(Memory::L1),
        .headsOfA = t.ALayoutInfoN * t.ALayoutInfoG,
        .headsOfB = t.BLayoutInfoN * t.BLayoutInfoG,
        .batchA = batch.counts[0],
        .batchB = batch.counts[1],
        .isNorm = config.doNorm,
        .hasOneLayout = a.layout == b.layout,
        .isInterleaved = a.layout == LayoutMode::BSNGD || a.layout == LayoutMode::SBNGD,
        .isAllNd = a.format != CubeFormat::NZ && b.format != CubeFormat::NZ && state.c.format != CubeFormat::NZ,
        .isSequential = output.isSequential,
        .hasScale = isScaled(state),
        .isOfInt4 = a.type == Type::Int4,
        .mustFitL1 = a.layout != LayoutMode::NORMAL || config.batchMode == BatchMode::BATCH_LESS_THAN_L1,
        .isNBatch = isNBatch,
        .allowsNBatch = config.isNBatch,
        .isAsyncToUb = !waits && !isNBatch && output.tensor->memory == Memory::UB,
        .needsBatchedBias = config.batchMode == BatchMode::SINGLE_LARGE_THAN_L1 && !config.isBiasBatch,
        .isServed = isServedByRequests(state),
        .hasBatchNum = state.hasBatchNum,
        .isBsngd = a.layout == LayoutMode::BSNGD};
    checkConstraints(call, batches);
}

}  // namespace ascsim::matmul
