// The parameter structures of the cube's loads, of Mmad and of Fixpipe.
#pragma once

#include "ascsim/abi.h"

enum QuantMode_t : unsigned {
    NoQuant = 0,
    F322F16 = 1,
    VREQ8 = 8,
    REQ8 = 9,
    VDEQF16 = 10,
    DEQF16 = 11,
    F322BF16 = 16,
    VQF322B8_PRE = 23,
    QF322B8_PRE = 24,
    // Named only: their numbers on A2 are those that later chips give to other modes.
    VSHIFTS322S16 = 29,
    SHIFTS322S16 = 30,
    // Fixpipe takes these on later chips. Kernels that serve several chips name them on all.
    VQF322HIF8_PRE = 2,
    QF322HIF8_PRE = 3,
    VQF322HIF8_PRE_HYBRID = 4,
    QF322HIF8_PRE_HYBRID = 5,
    VQF322FP8_PRE = 12,
    QF322FP8_PRE = 13,
    VQF322F32_PRE = 14,
    QF322F32_PRE = 15,
    VQF322F16_PRE = 31,
    QF322F16_PRE = 32,
    VQF322BF16_PRE = 33,
    QF322BF16_PRE = 34,
    VQS322BF16_PRE = 35,
    QS322BF16_PRE = 36,
};

namespace AscendC {

struct LoadData2DParams {
    ASCSIM_HELPER LoadData2DParams() {}
    ASCSIM_HELPER LoadData2DParams(uint16_t first, uint8_t repeats, uint16_t sourceStride, uint8_t stream, uint16_t gap,
                                   bool transposes, uint8_t mode)
        : startIndex(first),
          dstGap(gap),
          srcStride(sourceStride),
          ifTranspose(transposes),
          repeatTimes(repeats),
          sid(stream),
          addrMode(mode) {}

    uint16_t startIndex = 0;
    uint16_t dstGap = 0;
    uint16_t srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0;
    uint8_t sid = 0;
    uint8_t addrMode = 0;
};

using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    ASCSIM_HELPER LoadData2DParamsV2() {}
    ASCSIM_HELPER LoadData2DParamsV2(uint32_t firstRow, uint32_t firstBand, uint16_t rows, uint16_t bands,
                                     int32_t sourceStride, uint16_t stride, bool transposes = false, uint8_t stream = 0)
        : mStartPosition(firstRow),
          kStartPosition(firstBand),
          mStep(rows),
          kStep(bands),
          srcStride(sourceStride),
          dstStride(stride),
          ifTranspose(transposes),
          sid(stream) {}

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
    ASCSIM_HELPER LoadData2dTransposeParams() {}
    ASCSIM_HELPER LoadData2dTransposeParams(uint16_t first, uint8_t repeats, uint16_t sourceStride, uint16_t gap,
                                            uint16_t fractalGap, uint8_t mode = 0)
        : startIndex(first),
          repeatTimes(repeats),
          srcStride(sourceStride),
          dstGap(gap),
          dstFracGap(fractalGap),
          addrMode(mode) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <typename T>
struct LoadData3DParamsV2 {
    ASCSIM_HELPER LoadData3DParamsV2() {}
    ASCSIM_HELPER LoadData3DParamsV2(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t channels,
                                     uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow,
                                     uint8_t stepW, uint8_t stepH, uint8_t windowW, uint8_t windowH, uint8_t dilationW,
                                     uint8_t dilationH, bool transposes, bool smallK, T padding, bool wideW = false,
                                     bool wideH = false, bool right = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(columns),
          mExtension(rows),
          kStartPt(firstColumn),
          mStartPt(firstRow),
          strideW(stepW),
          strideH(stepH),
          filterW(windowW),
          filterH(windowH),
          dilationFilterW(dilationW),
          dilationFilterH(dilationH),
          enTranspose(transposes),
          enSmallK(smallK),
          padValue(padding),
          filterSizeW(wideW),
          filterSizeH(wideH),
          fMatrixCtrl(right) {}

    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0, mExtension = 0;
    uint16_t kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1;
    uint8_t filterW = 1, filterH = 1;
    uint8_t dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    T padValue = T();
    bool filterSizeW = false, filterSizeH = false;
    bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    ASCSIM_HELPER LoadData3DParamsV2Pro() {}
    ASCSIM_HELPER LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool smallK, bool wideW, bool wideH,
                                        bool right, uint64_t extents, uint64_t filter)
        : channelSize(channels),
          enTranspose(transposes),
          enSmallK(smallK),
          filterSizeW(wideW),
          filterSizeH(wideH),
          fMatrixCtrl(right),
          extConfig(extents),
          filterConfig(filter) {}

    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false, filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool setsFeatureMap = true, bool setsPadding = true)
        : isSetFMatrix(setsFeatureMap), isSetPadding(setsPadding) {}

    bool isSetFMatrix, isSetPadding;
};

inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
    ASCSIM_HELPER LoadDataRepeatParam() {}
    ASCSIM_HELPER LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t bandStride = 0)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(bandStride) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint8_t reserved = 0;
    uint16_t dstStride = 0;  // The 950's.
};

template <typename T>
struct InitConstValueParams {
    ASCSIM_HELPER InitConstValueParams() {}
    ASCSIM_HELPER InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    ASCSIM_HELPER InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue = T();
};

struct MmadParams {
    ASCSIM_HELPER MmadParams() {}
    ASCSIM_HELPER MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulates, int32_t offset,
                             bool sparse, bool winogradA, bool winogradB)
        : m(rows),
          n(columns),
          k(depth),
          isBias(accumulates),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB) {}
    ASCSIM_HELPER MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromBias,
                             bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}

    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false;  // The 950's.
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    constexpr FixpipeConfig(CO2Layout layout, bool toUb = false, bool = false) : format(layout), isToUB(toUb) {}

    CO2Layout format;
    bool isToUB;
};

inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    ASCSIM_HELPER FixpipeParamsV220() {}
    ASCSIM_HELPER FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride, bool relu,
                                    QuantMode_t mode = NoQuant, int64_t scalar = 0, uint16_t matrices = 1,
                                    uint16_t sourceMatrixStride = 0, uint16_t matrixStride = 0, uint8_t flag = 0,
                                    bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(sourceStride),
          dstStride(stride),
          quantPre(mode),
          deqScalar(static_cast<uint64_t>(scalar)),
          ndNum(matrices),
          srcNdStride(sourceMatrixStride),
          dstNdStride(matrixStride),
          reluEn(relu),
          unitFlag(flag),
          isChannelSplit(splits) {}

    uint16_t nSize = 0, mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct DataCopyCO12DstParams {
    ASCSIM_HELPER DataCopyCO12DstParams() {}
    ASCSIM_HELPER DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t stride, uint16_t sourceStride,
                                        QuantMode_t mode, uint8_t relu, bool splits, bool toRows)
        : nSize(columns),
          mSize(rows),
          dstStride(stride),
          srcStride(sourceStride),
          quantPre(mode),
          reluPre(relu),
          channelSplit(splits),
          nz2ndEn(toRows) {}

    uint8_t sid = 0;
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
};

}  // namespace AscendC
