// The parameters and configurations of the high-level API, for kernels and host code alike.
#pragma once

#include "ascsim/abi.h"
#include "ascsim/core/data_format.h"
#include "ascsim/library/tilings.h"

namespace AscendC {

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool checksTiling, uint32_t rows = 0, uint32_t columns = 0,
                            SoftmaxMode outputs = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checksTiling), oriSrcM(rows), oriSrcK(columns), mode(outputs) {}

    bool isCheckTiling;
    uint32_t oriSrcM, oriSrcK;
    SoftmaxMode mode;
};
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375f;
};

enum class ReducePattern : uint32_t {
    // clang-format off
    AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA
    // clang-format on
};
namespace Pattern {
namespace Reduce {
struct AR {};
struct RA {};
}  // namespace Reduce
}  // namespace Pattern
struct SumParams {
    uint32_t outter = 1, inner, n;
};
struct MeanParams {
    uint32_t outter = 1, inner, n;
};

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct WelfordUpdateConfig {
    constexpr WelfordUpdateConfig(bool keepsTheRest) : isInplace(keepsTheRest) {}

    bool isInplace;
};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec;
    float rRecWithCorrection = 0;  // The 950's.
};
struct WelfordFinalizeConfig {
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}

    ASCSIM_HELPER WelfordFinalizePara applied(WelfordFinalizePara para) const {
        if (isCorrection) para.rRec = para.rRecWithCorrection;
        return para;
    }

    bool isCorrection;
};

struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t temporaryBytes)
        : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(temporaryBytes) {}

    uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
};
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
struct TopKInfo {
    int32_t outter = 1, inner, n;
};
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false, hasSrcIndex = false, hasDstIndex = false;
};

struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct PadParams {
    constexpr PadParams(uint16_t left = 0, uint16_t right = 0, int32_t value = 0)
        : leftPad(left), rightPad(right), padValue(value) {}

    uint16_t leftPad, rightPad;
    int32_t padValue;
};
struct UnPadParams {
    constexpr UnPadParams(uint16_t left = 0, uint16_t right = 0) : leftPad(left), rightPad(right) {}

    uint16_t leftPad, rightPad;
};
struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};
template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

// Host code may be C++11, and has no use for these.
#if __cplusplus >= 201703L
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{true};
inline constexpr LayerNormConfig LNCFG_NORM{};
inline constexpr NormalizeConfig NLCFG_NORM{}, NLCFG_NOBETA{ReducePattern::AR, -1, true},
    NLCFG_NOGAMMA{ReducePattern::AR, -1, false, true}, NLCFG_NOOPT{ReducePattern::AR, -1, true, true};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{false};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{false};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{0, 0, 0, 0};
#endif

}  // namespace AscendC
