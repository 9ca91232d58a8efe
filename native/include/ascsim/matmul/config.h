// Matmul's template arguments. Most of a configuration chooses among schedules that give the same result.
#pragma once

#include "ascsim/core/tensor.h"
#include "ascsim/cube/tiling.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class DecompressionMode { DECOMP_NONE };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

constexpr uint32_t SHARED_CO1_BUFFER_SIZE = 64 * 1024;

// Programs initialise these by position, so the order is the real one.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit = true;
    BatchMode batchMode;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse, enableL1CacheUB, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = SHARED_CO1_BUFFER_SIZE;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void applyTo(MatmulConfig& c) const {
        c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
        c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
    }
};

struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;

    constexpr void applyTo(MatmulConfig& c) const {
        c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;

    constexpr void applyTo(MatmulConfig& c) const {
        c.isNBatch = isNBatch, c.batchMode = batchMode, c.isBiasBatch = isBiasBatch, c.bmmOutMode = bmmOutMode;
    }
};

struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, enableL1BankConflictOptimise = false, enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;

    constexpr void applyTo(MatmulConfig& c) const {
        c.intrinsicsCheck = intrinsicsCheck, c.enVecND2NZ = enVecND2NZ, c.enableDoubleCache = enableDoubleCache;
        c.enableL1CacheUB = enableL1CacheUB, c.doMTE2Preload = doMTE2Preload, c.iterateOrder = iterateOrder;
        c.scheduleType = scheduleType, c.enableReuse = enableReuse, c.enableUBReuse = enableUBReuse;
        c.isPartialOutput = isPartialOutput, c.isA2B2Shared = isA2B2Shared, c.enableRelu = enableRelu;
        c.isEnableChannelSplit = isEnableChannelSplit, c.enableKdimReorderLoad = enableKdimReorderLoad;
        c.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};

struct MatmulBiasParams {
    bool enableSetBias = true;

    constexpr void applyTo(MatmulConfig& c) const { c.enableSetBias = enableSetBias; }
};

namespace ascsim {

constexpr MatmulConfig configOf(bool MatmulConfig::* kind, bool checks, bool loops, bool onVector, BatchMode mode,
                                bool flags) {
    MatmulConfig c{};
    c.*kind = c.enableUBReuse = true;
    c.intrinsicsCheck = checks, c.isNBatch = loops, c.enVecND2NZ = onVector, c.batchMode = mode, c.enUnitFlag = flags;
    return c;
}

}  // namespace ascsim

constexpr MatmulConfig GetNormalConfig(bool checks = false, bool loops = false, bool onVector = false,
                                       BatchMode mode = BatchMode::BATCH_LESS_THAN_L1, bool reuses = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool flags = true,
                                       bool dual = false, BatchOutMode out = SINGLE_BATCH) {
    MatmulConfig c = ascsim::configOf(&MatmulConfig::doNorm, checks, loops, onVector, mode, flags);
    c.enableReuse = reuses, c.iterateOrder = order, c.scheduleType = schedule, c.enableMixDualMaster = dual,
    c.bmmOutMode = out;
    return c;
}

constexpr MatmulConfig GetMDLConfig(bool checks = false, bool loops = false, uint32_t preload = 0,
                                    bool onVector = false, bool perTensor = false, bool offset = false,
                                    bool flags = false, bool reuses = true, bool reusesUb = true, bool caches = false,
                                    bool dual = false, bool reorders = false, bool banks = false) {
    MatmulConfig c = ascsim::configOf(&MatmulConfig::doMultiDataLoad, checks, loops, onVector, BatchMode::NONE, flags);
    c.doMTE2Preload = preload, c.isPerTensor = perTensor, c.hasAntiQuantOffset = offset, c.enableReuse = reuses;
    c.enableUBReuse = reusesUb, c.enableL1CacheUB = caches, c.enableMixDualMaster = dual;
    c.enableKdimReorderLoad = reorders, c.enableL1BankConflictOptimise = banks;
    return c;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool checks = false, bool loops = false, uint32_t preload = 0,
                                           bool onVector = false, bool perTensor = false, bool offset = false) {
    MatmulConfig c = GetMDLConfig(checks, loops, preload, onVector, perTensor, offset);
    c.doMultiDataLoad = false, c.doSpecialMDL = true;
    return c;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool checks = false, bool loops = false,
                                      BatchMode mode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig c = ascsim::configOf(&MatmulConfig::doBasicBlock, checks, loops, false, mode, false);
    c.basicM = m, c.basicN = n, c.basicK = k;
    return c;
}

constexpr MatmulConfig GetIBShareNormConfig(bool checks = false, bool loops = false, bool onVector = false,
                                            BatchMode mode = BatchMode::BATCH_LESS_THAN_L1, bool twice = false,
                                            bool flags = true) {
    MatmulConfig c = ascsim::configOf(&MatmulConfig::doIBShareNorm, checks, loops, onVector, mode, flags);
    c.enableDoubleCache = twice;
    return c;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    constexpr MatmulConfig starts[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = starts[static_cast<int>(mode)];
    (params.applyTo(config), ...);
    return config;
}

// A field of -1 is taken from the tiling that Init is given.
struct MatmulApiStaticTiling {
#define ASCSIM_FIELD(name) int32_t name = -1;
    ASCSIM_CUBE_TILING_FIELDS(ASCSIM_FIELD)
#undef ASCSIM_FIELD
    MatmulConfig cfg = CFG_NORM;
};

namespace ascsim {

constexpr MatmulApiStaticTiling staticTilingOf(const MatmulApiStaticTiling& tiling) { return tiling; }

constexpr MatmulApiStaticTiling staticTilingOf(const MatmulConfig& config) {
    MatmulApiStaticTiling t;
    t.cfg = config;
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) return t;
    t.baseM = config.basicM, t.baseN = config.basicN, t.baseK = config.basicK;
    return t;
}

}  // namespace ascsim

namespace AscendC {

template <TPosition position, CubeFormat layoutInMemory, typename Element, bool transposes = false,
          LayoutMode batchLayout = LayoutMode::NONE, bool shares = false, TPosition source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = position, srcPos = source;
    static constexpr CubeFormat format = layoutInMemory;
    static constexpr bool isTrans = transposes, ibShare = shares, isSparse = false, isScaled = false;
    static constexpr LayoutMode layout = batchLayout;
    static constexpr CubeFormat scaleFormat = format;
};

template <TPosition position, TPosition indexPosition, CubeFormat format, typename Element, bool transposes = false,
          LayoutMode layout = LayoutMode::NONE, bool shares = false>
struct SparseMatmulType : MatmulType<position, format, Element, transposes, layout, shares> {
    static constexpr TPosition indexPos = indexPosition;
    static constexpr bool isSparse = true;
};

#if __NPU_ARCH__ == 3510
template <TPosition position, TPosition placeOfScales, CubeFormat format, typename Element, bool transposes = false,
          TPosition source = TPosition::GM, CubeFormat formatOfScales = format, bool transposesScales = transposes,
          TPosition sourceOfScales = source>
struct MatmulTypeWithScale : MatmulType<position, format, Element, transposes, LayoutMode::NONE, false, source> {
    static constexpr TPosition scalePosition = placeOfScales, srcScalePos = sourceOfScales;
    static constexpr CubeFormat scaleFormat = formatOfScales;
    static constexpr bool isScaleTrans = transposesScales, isScaled = true;
};
#endif

// Elements in the 32 bytes of a fractal's row.
template <typename T>
constexpr int32_t AuxGetC0Size() {
    return 32 * 8 / ascsim::bitsOf<T>;
}

// L0 holds a factor of an MX product in its own type here.
template <typename T, bool isMxType = false>
struct GetL0DataType {
    using Type = T;
};

template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<ascsim::typeOf<T> <= ascsim::Type::UInt8, int32_t, float>;
};

template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = 512 * 1024) {
    MatmulApiStaticTiling t = ascsim::staticTilingOf(config);
    if (t.baseK < 0) return t;
    const int32_t leftBytes = t.baseM * t.baseK * ascsim::bitsOf<typename A::T> / 8;
    const int32_t rightBytes = t.baseN * t.baseK * ascsim::bitsOf<typename B::T> / 8;
    t.dbL0A = leftBytes <= 32 * 1024 ? 2 : 1, t.dbL0B = rightBytes <= 32 * 1024 ? 2 : 1;
    t.isBias = config.enableSetBias;
    if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) return t;
    t.M = t.singleCoreM = config.singleCoreM, t.N = t.singleCoreN = config.singleCoreN;
    t.Ka = t.Kb = t.singleCoreK = config.singleCoreK;
    const int32_t room = (l1Size - t.isBias * t.baseN * 4) / (2 * (leftBytes + rightBytes));
    const int32_t steps = (t.singleCoreK + t.baseK - 1) / t.baseK;
    t.stepKa = t.stepKb = room < 1 ? 1 : room < steps ? room : steps;
    t.depthA1 = t.depthB1 = room < 1 ? 1 : 2 * t.stepKa;
    t.stepM = t.stepN = t.dbL0C = 1;
    t.iterateOrder = t.transLength = t.shareMode = t.shareUbSize = 0;
    t.shareL1Size = t.depthA1 * (leftBytes + rightBytes), t.shareL0CSize = t.baseM * t.baseN * 4;
    return t;
}

struct DataCopyOutParams {
    uint16_t cBurstNum, burstLen, srcStride;
    uint32_t dstStride;
    uint16_t oriNSize;
    bool enUnitFlag;
    uint64_t quantScalar, cbufWorkspaceAddr;
};

}  // namespace AscendC
