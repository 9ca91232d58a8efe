// The 950's own calls on the cube: scaled products, results in UB, and loads by bands.
#pragma once

#include "ascsim/copy/copy.h"
#include "ascsim/core/small_types.h"
#include "ascsim/cube/cube.h"

enum class QuantMode_post : uint64_t { NoConv };

namespace AscendC {

using mx_fp8_e4m3_t = fp8_e4m3fn_t;
using mx_fp8_e5m2_t = fp8_e5m2_t;

struct Dn2NzParams {
    ASCSIM_HELPER Dn2NzParams() {}
    ASCSIM_HELPER Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t sourceMatrixStride,
                              uint64_t sourceStride, uint16_t blockStride, uint16_t rowStride, uint32_t matrixStride)
        : dnNum(matrices),
          nValue(rows),
          dValue(columns),
          srcDnMatrixStride(sourceMatrixStride),
          srcDValue(sourceStride),
          dstNzC0Stride(blockStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

template <typename T, bool enableSmallC0 = false>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& p) {
    if (enableSmallC0) ascsim_unsupported(ASCSIM_CALL("DataCopy"), "DataCopy with enableSmallC0");
    const Nd2NzParams shape(p.dnNum, p.nValue, p.dValue, p.srcDnMatrixStride, p.srcDValue, p.dstNzC0Stride,
                            p.dstNzNStride, p.dstNzMatrixStride);
    ascsim_copy_columns_to_nz(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view, shape.wide());
}

template <typename T, bool enableSmallC0>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    if (enableSmallC0) ascsim_unsupported(ASCSIM_CALL("DataCopy"), "DataCopy with enableSmallC0");
    ascsim_copy_to_nz(ASCSIM_CALL("DataCopy"), ascsim::movedAs<PrimT<T>>, &dst.view, &src.view, params.wide());
}

template <typename T, uint8_t subBlockId = 0>
ASCSIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    ascsim_copy_l1_to_ub(ASCSIM_CALL("DataCopyL1ToUB"), ascsim::movedAs<T>, &dst.view, &src.view,
                         {p.blockCount, p.blockLen, p.srcStride, p.dstStride}, subBlockId);
}
template <typename T, uint8_t subBlockId = 0>
ASCSIM_API void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    ascsim_copy_l1_to_ub(ASCSIM_CALL("DataCopyL1ToUB"), ascsim::movedAs<T>, &dst.view, &src.view,
                         {1, static_cast<int64_t>(count * sizeof(T) / 32), 0, 0}, subBlockId);
}

struct LoadData2DMxParams {
    ASCSIM_HELPER LoadData2DMxParams() {}
    ASCSIM_HELPER LoadData2DMxParams(uint16_t firstBlock, uint16_t firstPair, uint8_t blocks, uint8_t pairs,
                                     uint16_t sourceStride, uint16_t stride)
        : xStartPosition(firstBlock),
          yStartPosition(firstPair),
          xStep(blocks),
          yStep(pairs),
          srcStride(sourceStride),
          dstStride(stride) {}

    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;
};

template <typename T, typename U = T>
ASCSIM_API void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& srcMx,
                         const LoadData2DParamsV2& params, const LoadData2DMxParams& p) {
    ascsim_load_bands(ASCSIM_CALL("LoadData"), ascsim::elementType<T>, &dst.view, &src.view, params);
    ascsim_load_scales(ASCSIM_CALL("LoadData"), &dst.view, &srcMx.view,
                       {p.xStartPosition, p.yStartPosition, p.xStep, p.yStep, p.srcStride, p.dstStride});
}

struct LoadData2dTransposeParamsV2 : private LoadData2dTransposeParams {
    ASCSIM_HELPER LoadData2dTransposeParamsV2() {}
    ASCSIM_HELPER LoadData2dTransposeParamsV2(uint16_t first, uint8_t repeats, uint16_t sourceStride, uint16_t gap,
                                              uint16_t fractalGap, uint16_t sourceFractalGap, uint8_t mode = 0)
        : LoadData2dTransposeParams(first, repeats, sourceStride, gap, fractalGap, mode),
          srcFracGap(sourceFractalGap) {}
    ASCSIM_HELPER const LoadData2dTransposeParams& common() const { return *this; }

    using LoadData2dTransposeParams::startIndex, LoadData2dTransposeParams::repeatTimes,
        LoadData2dTransposeParams::srcStride, LoadData2dTransposeParams::dstGap, LoadData2dTransposeParams::dstFracGap,
        LoadData2dTransposeParams::addrMode;
    uint16_t srcFracGap = 0;
};

template <typename T>
ASCSIM_API void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const LoadData2dTransposeParamsV2& params) {
    ascsim_load_transposed_apart(ASCSIM_CALL("LoadDataWithTranspose"), ascsim::elementType<T>, &dst.view, &src.view,
                                 params.common(), params.srcFracGap);
}

using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

ASCSIM_API void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& repeatParams) {
    ascsim_cube_registers(ASCSIM_CALL("SetLoadDataRepeatWithStride"))->repeat = repeatParams;
}

template <typename T, const IsResetLoad3dConfig& given = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename = PrimT<T>>
ASCSIM_API void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const LoadData3DParamsV2<PrimT<T>>& params) {
    constexpr auto config = given;
    ascsim::loadWindows(ASCSIM_CALL("LoadDataWithStride"), dst.view, src.view, params, config);
}
template <typename T>
ASCSIM_API void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                   const LoadData3DParamsV2Pro& params) {
    ascsim_load_3d(ASCSIM_CALL("LoadDataWithStride"), ascsim::elementType<T>, &dst.view, &src.view, &params);
}

template <typename T, typename U, typename S>
ASCSIM_API void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const MmadParams& params) {
    ASCSIM_NEEDS_CUBE_CORES;
    ascsim_multiply(ASCSIM_CALL("MmadMx"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &fm.view,
                    &filter.view, nullptr, &params, {false, true, ascsim::elementType<S>});
}
template <typename T, typename U, typename S, typename V>
ASCSIM_API void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                       const LocalTensor<V>& bias, const MmadParams& params) {
    ASCSIM_NEEDS_CUBE_CORES;
    ascsim_multiply(ASCSIM_CALL("MmadMx"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &fm.view,
                    &filter.view, &bias.view, &params, {false, true, ascsim::elementType<S>});
}

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

struct Nz2NdParams {
    ASCSIM_HELPER Nz2NdParams(uint16_t matrices = 1, uint16_t sourceStride = 0, uint32_t stride = 0)
        : ndNum(matrices), srcNdStride(sourceStride), dstNdStride(stride) {}

    uint16_t ndNum, srcNdStride;
    uint32_t dstNdStride;
};

struct Nz2DnParams {
    ASCSIM_HELPER Nz2DnParams(uint16_t matrices = 1, uint16_t sourceStride = 0, uint32_t stride = 0,
                              uint16_t rowStride = 0)
        : dnNum(matrices), srcNzMatrixStride(sourceStride), dstDnMatrixStride(stride), srcNzC0Stride(rowStride) {}

    uint16_t dnNum, srcNzMatrixStride;
    uint32_t dstDnMatrixStride;
    uint16_t srcNzC0Stride;
};

template <CO2Layout format>
struct TransformParams {
    using PARAMS = std::conditional_t<format == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    ASCSIM_HELPER FixpipeParamsArch3510() {}
    ASCSIM_HELPER FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t sourceStride, uint32_t stride)
        : nSize(columns), mSize(rows), srcStride(sourceStride), dstStride(stride) {}

    ASCSIM_HELPER ascsim::Unloading unloading(ascsim::Call call) const {
        if (preReluMode > ReluMode::NORMAL_RELU || preClipReluMode != ClipReluMode::NOCLIP_RELU)
            ascsim_unsupported(call, "Fixpipe with leaky ReLU or clipping");
        ascsim::Unloading how{format,    nSize,         mSize,     srcStride,
                              dstStride, quantPre,      deqScalar, reluEn || preReluMode == ReluMode::NORMAL_RELU,
                              unitFlag,  isChannelSplit};
        if constexpr (format == CO2Layout::ROW_MAJOR) {
            how.matrices = params.ndNum, how.srcMatrixStride = params.srcNdStride;
            how.dstMatrixStride = params.dstNdStride;
        } else if constexpr (format == CO2Layout::COLUMN_MAJOR) {
            how.matrices = params.dnNum, how.srcMatrixStride = params.srcNzMatrixStride;
            how.dstMatrixStride = params.dstDnMatrixStride, how.srcRowStride = params.srcNzC0Stride;
        }
        how.halving = dualDstCtl, how.subBlock = subBlockId;
        return how;
    }

    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0, vectorRelu = 0;
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool subBlockId = false;
    typename TransformParams<format>::PARAMS params = {};
    bool isChannelSplit = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

#define ASCSIM_FIXPIPE(To)                                                                                             \
    template <typename T, typename U, const FixpipeConfig& given = CFG_ROW_MAJOR, CO2Layout format>                    \
    ASCSIM_API void Fixpipe(const To<T>& dst, const LocalTensor<U>& src,                                               \
                            const FixpipeParamsArch3510<format>& params) {                                             \
        constexpr auto config = given;                                                                                 \
        static_assert(config.format == format, "the parameters must be those of the configuration's layout");          \
        const ascsim::Call call = ASCSIM_CALL("Fixpipe");                                                              \
        ascsim_unload(call, ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &src.view, nullptr,             \
                      params.unloading(call));                                                                         \
    }                                                                                                                  \
    template <typename T, typename U, const FixpipeConfig& given = CFG_ROW_MAJOR, CO2Layout format>                    \
    ASCSIM_API void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& cbufWorkspace,   \
                            const FixpipeParamsArch3510<format>& params) {                                             \
        constexpr auto config = given;                                                                                 \
        static_assert(config.format == format, "the parameters must be those of the configuration's layout");          \
        const ascsim::Call call = ASCSIM_CALL("Fixpipe");                                                              \
        ascsim_unload(call, ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &src.view, &cbufWorkspace.view, \
                      params.unloading(call));                                                                         \
    }
ASCSIM_FIXPIPE(GlobalTensor)
ASCSIM_FIXPIPE(LocalTensor)
#undef ASCSIM_FIXPIPE

}  // namespace AscendC
