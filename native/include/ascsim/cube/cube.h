// The cube's basic API: LoadData, Fill, Mmad and Fixpipe.
#pragma once

#include "ascsim/core/tensor.h"
#include "ascsim/cube/abi.h"
#include "ascsim/keywords.h"

namespace ascsim {

template <typename T>
inline constexpr Type elementType = typeOf<AscendC::PrimT<T>>;

// The small reals may differ. The library knows which.
template <typename Left, typename Right>
inline constexpr bool canMultiply = elementType<Left> == elementType<Right> ||
                                    (elementType<Left> >= Type::Float8E4M3 && elementType<Right> >= Type::Float8E4M3);

template <typename T>
ASCSIM_HELPER void loadWindows(Call call, const Tensor& dst, const Tensor& src, const AscendC::LoadData3DParamsV2<T>& p,
                               AscendC::IsResetLoad3dConfig config) {
    CubeRegisters& registers = *ascsim_cube_registers(call);
    if (config.isSetFMatrix)
        registers.featureMaps[p.fMatrixCtrl] = {p.l1H, p.l1W, {p.padList[0], p.padList[1], p.padList[2], p.padList[3]}};
    if (config.isSetPadding) registers.padBits = toBits(p.padValue);
    const uint16_t extents[] = {p.kExtension, p.mExtension, p.kStartPt, p.mStartPt};
    const uint8_t filter[8] = {p.strideW, p.strideH, p.filterW, p.filterH, p.dilationFilterW, p.dilationFilterH};
    const AscendC::LoadData3DParamsV2Pro packed(p.channelSize, p.enTranspose, p.enSmallK, p.filterSizeW, p.filterSizeH,
                                                p.fMatrixCtrl, toBits(extents), toBits(filter));
    ascsim_load_3d(call, typeOf<T>, &dst, &src, &packed);
}

template <typename T>
ASCSIM_HELPER void fillMatrix(Call call, const Tensor& dst, const AscendC::InitConstValueParams<T>& params) {
    const Bursts bursts{params.repeatTimes, params.blockNum, 0, params.dstGap};
    ascsim_fill_matrix(call, typeOf<T>, &dst, &bursts, toBits(params.initValue));
}

}  // namespace ascsim

namespace AscendC {

template <typename T>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
    ascsim_load_2d(ASCSIM_CALL("LoadData"), ascsim::elementType<T>, &dst.view, &src.view, &params);
}

template <typename T>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params) {
    ascsim_load_2d(ASCSIM_CALL("LoadData"), ascsim::elementType<T>, &dst.view, &src.view, &params);
}

// Kernels for several chips name this form of the 950 in code that A2 never reaches.
template <typename T, typename Source>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const Source& src, const LoadData2DParamsV2& params) {
    ascsim_load_bands(ASCSIM_CALL("LoadData"), ascsim::elementType<T>, &dst.view, &src.view, params);
}

// Every call copies its configuration at compile time, because Clang 16 crashes on any other use of one that is a
// static local of a template.
template <typename T, const IsResetLoad3dConfig& given = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename = PrimT<T>>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                         const LoadData3DParamsV2<PrimT<T>>& params) {
    constexpr auto config = given;
    ascsim::loadWindows(ASCSIM_CALL("LoadData"), dst.view, src.view, params, config);
}

template <typename T>
ASCSIM_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
    ascsim_load_3d(ASCSIM_CALL("LoadData"), ascsim::elementType<T>, &dst.view, &src.view, &params);
}

template <typename T>
ASCSIM_API void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const LoadData2dTransposeParams& params) {
    ascsim_load_transposed(ASCSIM_CALL("LoadDataWithTranspose"), ascsim::elementType<T>, &dst.view, &src.view, &params);
}

template <typename T = int8_t, typename U = uint8_t>
ASCSIM_API void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                                   const LoadData2DParams& params) {
    static_assert(std::is_same_v<PrimT<T>, int8_t> && std::is_same_v<PrimT<U>, uint8_t>, "takes int8_t and uint8_t");
    ascsim_load_sparse(ASCSIM_CALL("LoadDataWithSparse"), ascsim::Type::Int8, &dst.view, &src.view, &idx.view, &params);
}

template <typename T, typename = PrimT<T>>
ASCSIM_API void Fill(const LocalTensor<T>& dst, const InitConstValueParams<PrimT<T>>& params) {
    ascsim::fillMatrix(ASCSIM_CALL("Fill"), dst.view, params);
}

template <typename T, typename = PrimT<T>>
ASCSIM_API void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<PrimT<T>>& params) {
    ascsim::fillMatrix(ASCSIM_CALL("InitConstValue"), dst.view, params);
}

ASCSIM_API void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& mode) {
    ascsim_set_feature_map(ASCSIM_CALL("SetFmatrix"), mode == FmatrixMode::FMATRIX_RIGHT,
                           {l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}});
}

template <typename T>
ASCSIM_API void SetLoadDataPaddingValue(T padValue) {
    ascsim_cube_registers(ASCSIM_CALL("SetLoadDataPaddingValue"))->padBits = ascsim::toBits(padValue);
}

// The library's own spellings, which kernels borrow.
ASCSIM_API void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4]) {
    ascsim_cube_registers(ASCSIM_CALL("SetFmatrix"))->featureMaps[0] = {
        l1H, l1W, {padList[0], padList[1], padList[2], padList[3]}};
}

template <typename T>
ASCSIM_API void Load3DSetPaddingCal(T padValue) {
    ascsim_cube_registers(ASCSIM_CALL("SetLoadDataPaddingValue"))->padBits = ascsim::toBits(padValue);
}

#define ASCSIM_SET_REGISTER(name, parameter, field, value) \
    ASCSIM_API void name(parameter) { ascsim_cube_registers(ASCSIM_CALL(#name))->field = value; }

ASCSIM_SET_REGISTER(SetLoadDataBoundary, uint32_t boundaryValue, boundary, boundaryValue)
ASCSIM_SET_REGISTER(SetLoadDataRepeat, const LoadDataRepeatParam& repeatParams, repeat, repeatParams)
ASCSIM_SET_REGISTER(SetHF32Mode, bool isOn, usesHf32, isOn)
ASCSIM_SET_REGISTER(SetHF32Mode, HF32Mode mode, usesHf32, mode == HF32Mode::ENABLE)
ASCSIM_SET_REGISTER(SetHF32TransMode, bool towardZero, hf32TiesToZero, towardZero)
ASCSIM_SET_REGISTER(SetHF32TransMode, HF32TransMode mode, hf32TiesToZero, mode == HF32TransMode::NEAREST_ZERO)
ASCSIM_SET_REGISTER(SetMMRowMajor, , isColumnMajor, false)
ASCSIM_SET_REGISTER(SetMMColumnMajor, , isColumnMajor, true)
ASCSIM_SET_REGISTER(SetMMLayoutTransform, bool isRowMajor, isColumnMajor, !isRowMajor)
ASCSIM_SET_REGISTER(SetFixpipePreQuantFlag, uint64_t config, quantScalar, config)
#undef ASCSIM_SET_REGISTER

ASCSIM_API void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride) {
    ascsim::CubeRegisters& registers = *ascsim_cube_registers(ASCSIM_CALL("SetFixpipeNz2ndFlag"));
    registers.ndNum = ndNum;
    registers.srcNdStride = srcNdStride;
    registers.dstNdStride = dstNdStride;
}

template <typename T>
ASCSIM_API void SetFixPipeConfig(const LocalTensor<T>&, const LocalTensor<T>& quantPre, bool isUnitFlag = false) {
    ascsim_set_scales(ASCSIM_CALL("SetFixPipeConfig"), &quantPre.view, false, isUnitFlag);
    if (isUnitFlag) ascsim_clear_unit_flags(ASCSIM_CALL("SetFixPipeConfig"));
}

template <typename T, bool setRelu = false>
ASCSIM_API void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false) {
    ascsim_set_scales(ASCSIM_CALL("SetFixPipeConfig"), &preData.view, setRelu, isUnitFlag);
    if (isUnitFlag) ascsim_clear_unit_flags(ASCSIM_CALL("SetFixPipeConfig"));
}

template <typename T, typename U, typename S>
ASCSIM_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                     const MmadParams& params) {
    static_assert(ascsim::canMultiply<U, S>, "the two factors must have one type");
    ASCSIM_NEEDS_CUBE_CORES;
    ascsim_multiply(ASCSIM_CALL("Mmad"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &fm.view,
                    &filter.view, nullptr, &params, {false, false, ascsim::elementType<S>});
}

template <typename T, typename U, typename S, typename V>
ASCSIM_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                     const LocalTensor<V>& bias, const MmadParams& params) {
    static_assert(ascsim::canMultiply<U, S>, "the two factors must have one type");
    ASCSIM_NEEDS_CUBE_CORES;
    ascsim_multiply(ASCSIM_CALL("Mmad"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &fm.view,
                    &filter.view, &bias.view, &params, {false, false, ascsim::elementType<S>});
}

template <typename T = int32_t, typename U = int8_t>
ASCSIM_API void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                               const MmadParams& params) {
    static_assert(std::is_same_v<PrimT<T>, int32_t> && std::is_same_v<PrimT<U>, int8_t>, "takes int32_t and int8_t");
    ASCSIM_NEEDS_CUBE_CORES;
    ascsim_multiply(ASCSIM_CALL("MmadWithSparse"), ascsim::Type::Int32, &dst.view, ascsim::Type::Int8, &fm.view,
                    &filter.view, nullptr, &params, {true});
}

#define ASCSIM_FIXPIPE(To)                                                                                           \
    template <typename T, typename U, const FixpipeConfig& given = CFG_ROW_MAJOR>                                    \
    ASCSIM_API void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {          \
        constexpr auto config = given;                                                                               \
        ascsim_fixpipe(ASCSIM_CALL("Fixpipe"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &src.view, \
                       nullptr, &params, config.format);                                                             \
    }                                                                                                                \
    template <typename T, typename U, const FixpipeConfig& given = CFG_ROW_MAJOR, typename S = uint64_t>             \
    ASCSIM_API void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,        \
                            const FixpipeParamsV220& params) {                                                       \
        static_assert(std::is_same_v<PrimT<S>, uint64_t>, "the scales must be uint64_t");                            \
        constexpr auto config = given;                                                                               \
        ascsim_fixpipe(ASCSIM_CALL("Fixpipe"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &src.view, \
                       &cbufWorkspace.view, &params, config.format);                                                 \
    }                                                                                                                \
    template <typename T, typename U>                                                                                \
    ASCSIM_API void DataCopy(const To<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {     \
        ascsim_copy_result(ASCSIM_CALL("DataCopy"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>,       \
                           &src.view, &params);                                                                      \
    }

ASCSIM_FIXPIPE(GlobalTensor)
ASCSIM_FIXPIPE(LocalTensor)
#undef ASCSIM_FIXPIPE

// An older form. A burst is 16 columns of the result, and its length is in blocks.
template <typename T = int32_t>
struct FixpipeParams {
    ASCSIM_HELPER FixpipeParams(uint16_t count = 0, uint16_t length = 0, uint16_t sourceGap = 0, uint32_t stride = 0)
        : cburstNum(count), burstLen(length), srcStride(sourceGap), dstStride(stride) {}

    uint16_t cburstNum, burstLen, srcStride;
    uint32_t dstStride;
    struct {
        bool nz2ndEn;
        uint16_t ndNum, srcNdStride, dstNdStride, originalNSize;
    } nz2ndParams = {};
    struct {
        QuantMode_t quantPre;
        uint64_t deqScalar = 0;
    } quantParams = {};
    bool reluEn = false;
    uint8_t unitFlag = 0;
};

// The units of its other strides are not documented.
template <template <typename> class To, typename D, typename T>
ASCSIM_API void Fixpipe(const To<D>& dst, const LocalTensor<T>& src, const FixpipeParams<T>& old) {
    if (!old.nz2ndParams.nz2ndEn || old.nz2ndParams.ndNum > 1 || old.srcStride != 0)
        ascsim_unsupported(ASCSIM_CALL("Fixpipe"), "Fixpipe with FixpipeParams, other than one whole matrix to ND");
    const uint16_t rows = static_cast<uint16_t>(old.burstLen * 2 / sizeof(T));
    const FixpipeParamsV220 params(old.nz2ndParams.originalNSize, rows, static_cast<uint16_t>((rows + 15) / 16 * 16),
                                   old.dstStride, old.reluEn, old.quantParams.quantPre,
                                   static_cast<int64_t>(old.quantParams.deqScalar), 1, 0, 0, old.unitFlag);
    ascsim_fixpipe(ASCSIM_CALL("Fixpipe"), ascsim::elementType<D>, &dst.view, ascsim::elementType<T>, &src.view,
                   nullptr, &params, CO2Layout::ROW_MAJOR);
}

template <typename To, typename T, typename S>
ASCSIM_API void Fixpipe(const To&, const LocalTensor<T>&, const LocalTensor<S>&, const FixpipeParams<T>&) {
    ascsim_unsupported(ASCSIM_CALL("Fixpipe"), "Fixpipe with FixpipeParams");
}

template <typename T, typename U, typename... Enhanced, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
ASCSIM_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
                         const Enhanced&...) {
    const ascsim::Bursts bursts{params.blockCount, params.blockLen, params.srcStride, params.dstStride};
    ascsim_load_table(ASCSIM_CALL("DataCopy"), ascsim::elementType<T>, &dst.view, ascsim::elementType<U>, &src.view,
                      &bursts);
}

}  // namespace AscendC
