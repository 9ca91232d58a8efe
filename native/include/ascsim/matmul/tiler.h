// The host's classes that choose a TCubeTiling. Their choices are valid, and are ascsim's own.
#pragma once

#include "ascsim/cube/tiling.h"
#include "graph/types.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TCubeTiling)
#define ASCSIM_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name);
ASCSIM_CUBE_TILING_FIELDS(ASCSIM_FIELD)
#undef ASCSIM_FIELD
END_TILING_DATA_DEF;

}  // namespace optiling

namespace matmul_tiling {

// The vendor's is a double too, and tiling functions size their workspaces by it.
#if !defined(__CCE__) && !defined(ASCSIM_BUILT_FOR)
using half = double;
#endif

constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

// clang-format off
enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33, DT_HIFLOAT8, DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX,
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX,
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    SysTilingTempBufSize(int32_t ub = 0, int32_t l1 = 0, int32_t l0c = 0) : ubSize(ub), l1Size(l1), l0cSize(l0c) {}

    int32_t ubSize, l1Size, l0cSize;
};

struct MatTilingType {
    MatTilingType(TPosition place = TPosition::GM, CubeFormat format = CubeFormat::ND,
                  DataType element = DataType::DT_FLOAT, bool isTransposed = false)
        : pos(place), type(format), dataType(element), isTrans(isTransposed) {}

    TPosition pos;
    CubeFormat type;
    DataType dataType;
    bool isTrans;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool caches = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool onVector = false)
        : mmConfigType(type), enableL1CacheUB(caches), scheduleType(schedule), traverse(order), enVecND2NZ(onVector) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace ascsim {

// Sizes along M, N and K. One that is not above 0 is not given.
struct Extents {
    Extents(int32_t rows = -1, int32_t columns = -1, int32_t depth = -1) : m(rows), n(columns), k(depth) {}

    int32_t m, n, k;
};

struct TilingRequest {
    matmul_tiling::MatTilingType a, b, c, bias;
    Extents shape, single, leastSingle, mostSingle, singleUnit, base, leastBase, mostBase;
    int32_t cores = 1;  // Below 0 for all the cube cores.
    int64_t l1Bytes = -1, l0cBytes = -1, ubBytes = -1;
    bool splitsK = false, hasScales = false, isScaled = false;
    AscendC::tiling::TCubeTiling given;  // The whole shape, the layouts, the bias and the order.
};

}  // namespace ascsim

// Returns 0, or -1 with a warning that says why there is no tiling.
ASCSIM_EXPORT int ascsim_tile_matmul(ascsim::Call call, const ascsim::TilingRequest* request,
                                     AscendC::tiling::TCubeTiling* tiling);

namespace matmul_tiling {

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() {}
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo& platform) {
        SetBufferSpace(platform.l1Size, platform.l0CSize, platform.ubSize);
    }
    virtual ~MatmulApiTilingBase() {}

    int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
        return set(asked.a, {pos, type, dataType, isTrans});
    }
    int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
        return set(asked.b, {pos, type, dataType, isTrans});
    }
    int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType) { return set(asked.c, {pos, type, dataType}); }
    int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
        return set(asked.bias, {pos, type, dataType});
    }
    int32_t SetDequantType(DequantType type) { return set(asked.hasScales, type == DequantType::TENSOR); }
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set(asked.shape, {m, n, k}); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        return given().M = m, given().N = n, given().Ka = ka, set(given().Kb, kb);
    }
    int32_t EnableBias(bool isOn = false) { return set(given().isBias, isOn); }
    int32_t SetBias(bool isOn = false) { return EnableBias(isOn); }
    int32_t SetBatchNum(int32_t batch) { return set(given().BatchNum, batch); }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(asked.base, {m, n, k}); }
    int32_t SetTraverse(MatrixTraverse order) { return set(given().iterateOrder, order == MatrixTraverse::FIRSTN); }

#define ASCSIM_SET_LAYOUT(X, S, D)                                                            \
    int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {           \
        given().X##LayoutInfoB = b, given().X##LayoutInfo##S = s, given().X##LayoutInfoN = n; \
        return given().X##LayoutInfoG = g, set(given().X##LayoutInfo##D, d);                  \
    }
    ASCSIM_SET_LAYOUT(A, S, D)
    ASCSIM_SET_LAYOUT(B, S, D)
    ASCSIM_SET_LAYOUT(C, S1, S2)
#undef ASCSIM_SET_LAYOUT

    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
        SetALayout(batchA, m, 1, 1, k), SetBLayout(batchB, n, 1, 1, k);
        return SetCLayout(batchA < batchB ? batchB : batchA, m, 1, 1, n);
    }

    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t = -1) {
        return asked.l1Bytes = l1Size, asked.l0cBytes = l0CSize, set(asked.ubBytes, ubSize);
    }

    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                          int32_t minK = -1) {
        return asked.mostBase = {maxM, maxN, maxK}, set(asked.leastBase, {minM, minN, minK});
    }

    void SetMatmulConfigParams(const MatmulConfigParams& params) {
        if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
    }
    void SetMatmulConfigParams(int32_t type = 1, bool caches = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse order = MatrixTraverse::NOSET, bool onVector = false) {
        SetMatmulConfigParams(MatmulConfigParams(type, caches, schedule, order, onVector));
    }

    // Every tiling of ours is valid with and without these.
    int32_t SetSparse(bool = false) { return 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    bool EnableL1BankConflictOptimise() { return false; }

    int32_t SetMadType(MatrixMadType type) { return set(asked.isScaled, type == MatrixMadType::MXMODE); }
    // The scales take no part in the choice.
    int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return 0; }
    int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return 0; }

    int32_t GetBaseM() const { return chosen.baseM; }
    int32_t GetBaseN() const { return chosen.baseN; }
    int32_t GetBaseK() const { return chosen.baseK; }

    ASCSIM_API int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
        if (ascsim_tile_matmul(ASCSIM_CALL("GetTiling"), &asked, &chosen) != 0) return -1;
        return set(tiling, chosen);
    }

    ASCSIM_API int64_t GetTiling(optiling::TCubeTiling& tiling) {
        if (ascsim_tile_matmul(ASCSIM_CALL("GetTiling"), &asked, &chosen) != 0) return -1;
#define ASCSIM_FIELD(name) tiling.set_##name(chosen.name);
        ASCSIM_CUBE_TILING_FIELDS(ASCSIM_FIELD)
#undef ASCSIM_FIELD
        return 0;
    }

protected:
    template <typename T, typename Value = T>
    static int32_t set(T& field, const Value& value) {
        return field = value, 0;
    }

    AscendC::tiling::TCubeTiling& given() { return asked.given; }

    int32_t countCores(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
        if (chosen.usedCoreNum == 0) return -1;
        mDim = ((asked.shape.m > 0 ? asked.shape.m : chosen.M) - 1) / chosen.singleCoreM + 1;
        nDim = ((asked.shape.n > 0 ? asked.shape.n : chosen.N) - 1) / chosen.singleCoreN + 1;
        return set(dim, chosen.usedCoreNum);
    }

    ascsim::TilingRequest asked;
    AscendC::tiling::TCubeTiling chosen;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    template <typename... Platform>
    explicit MultiCoreMatmulTiling(const Platform&... platform) : MatmulApiTilingBase(platform...) {
        asked.cores = -1;
    }

    int32_t SetDim(int32_t dim) { return dim < 0 ? -1 : set(asked.cores, dim); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return set(asked.single, {m, n, k}); }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return set(asked.singleUnit, {m, n, k}); }
    void EnableMultiCoreSplitK(bool isOn) { asked.splitsK = isOn; }
    void SetSplitK(bool isOn) { asked.splitsK = isOn; }

    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1) {
        return asked.mostSingle = {maxM, maxN, maxK}, set(asked.leastSingle, {minM, minN, minK});
    }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        return m = chosen.singleCoreM, n = chosen.singleCoreN, k = chosen.singleCoreK, chosen.usedCoreNum == 0 ? -1 : 0;
    }

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const { return countCores(dim, mDim, nDim); }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) const {
        return batchCoreM = batchCoreN = 1, countCores(dim, mDim, nDim);
    }
};

}  // namespace matmul_tiling

#define ASCSIM_BUFFER_SIZES(name)                                                                               \
    inline int32_t name(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {            \
        return sizes = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()}, 0;      \
    }                                                                                                           \
    inline int32_t name##V2(AscendC::tiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) { \
        return sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize}, 0;                        \
    }
ASCSIM_BUFFER_SIZES(MatmulGetTmpBufSize)
ASCSIM_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
ASCSIM_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
#undef ASCSIM_BUFFER_SIZES
