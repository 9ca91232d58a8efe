// The host's tiling functions. Each fills the kernel's structure or its twin in `optiling`, which has the same fields.
// They set the fields that describe the shape; those that would steer the device's loops stay 0.
#pragma once

#include "ascsim/library/host_sizes.h"
#include "ascsim/library/tiling_data.h"

namespace ascsim {

template <typename Plain>
void giveTiling(const Plain& plain, Plain& tiling) {
    tiling = plain;
}

template <typename Plain, typename Twin, typename = typename Twin::AscsimPlain>
void giveTiling(const Plain& plain, Twin& tiling) {
    static_assert(sizeof(typename Twin::AscsimPlain) == sizeof(Plain), "this function fills another kind of tiling");
    tiling.ascsimLoad(&plain);
}

template <typename Tiling>
void giveSoftmaxTiling(Call call, const SpaceQuery& query, uint32_t statisticBytes, uint32_t workspace, Tiling& tiling,
                       bool broadcasts = true) {
    ascsim_check_tiling_room(call, query, workspace);
    giveTiling(softmaxTiling<::AscendC::tiling::SoftMaxTiling>(query.rows, query.columns, statisticBytes, workspace,
                                                               broadcasts),
               tiling);
}

// From {B, S, H}, which H before padding may follow.
template <typename Plain>
Plain layerTiling(const ge::Shape& shape, uint32_t originalH = 0) {
    Plain plain;
    plain.bLength = dimOf(shape, 0);
    plain.sLength = dimOf(shape, 1);
    plain.hLength = dimOf(shape, 2);
    plain.originalHLength = originalH != 0 ? originalH : columnsOf(shape);
    return plain;
}

template <typename Plain>
Plain layerNormTiling(const ge::Shape& shape, uint32_t originalH = 0) {
    Plain plain = layerTiling<Plain>(shape, originalH);
    plain.meanVarSize = plain.bLength * plain.sLength;
    plain.inputXSize = plain.meanVarSize * plain.hLength;
    plain.lastDimValueBack = 1.0f / static_cast<float>(plain.originalHLength);
    return plain;
}

inline bool isPaddingOf(const ge::Shape& padded, const ge::Shape& original, uint32_t elementBytes, bool isBasicBlock) {
    const uint32_t columns = columnsOf(padded), used = columnsOf(original);
    return padded.GetDimNum() == 3 && rowsOf(padded) == rowsOf(original) && columns * elementBytes % 32 == 0 &&
           used != 0 && (isBasicBlock ? used == columns : used <= columns);
}

}  // namespace ascsim

#define ASCSIM_TILER(Result, Name, ...) \
    template <typename Tiling>          \
    Result Name(const TensorShape& srcShape, __VA_ARGS__)

namespace AscendC {

ASCSIM_TILER(ASCSIM_API void, SoftMaxTilingFunc, uint32_t dataTypeSize, uint32_t localWorkSpaceSize, Tiling& tiling) {
    ascsim::giveSoftmaxTiling(ASCSIM_CALL("SoftMaxTilingFunc"),
                              ascsim::queryOf(ascsim::Function::SoftMax, dataTypeSize, srcShape), dataTypeSize,
                              localWorkSpaceSize, tiling);
}
ASCSIM_TILER(ASCSIM_API void, LogSoftMaxTilingFunc, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
             Tiling& tiling) {
    ascsim::giveSoftmaxTiling(ASCSIM_CALL("LogSoftMaxTilingFunc"),
                              ascsim::queryOf(ascsim::Function::LogSoftMax, dataTypeSize, srcShape), dataTypeSize,
                              localWorkSpaceSize, tiling);
}
ASCSIM_TILER(ASCSIM_API void, SoftMaxFlashTilingFunc, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
             Tiling& tiling, bool = false) {
    ascsim::giveSoftmaxTiling(ASCSIM_CALL("SoftMaxFlashTilingFunc"),
                              ascsim::queryOf(ascsim::Function::SoftmaxFlash, dataTypeSize, srcShape), dataTypeSize,
                              localWorkSpaceSize, tiling);
}
ASCSIM_TILER(ASCSIM_API void, SoftMaxGradTilingFunc, uint32_t dataTypeSize, uint32_t localWorkSpaceSize, Tiling& tiling,
             bool = false) {
    ascsim::giveSoftmaxTiling(ASCSIM_CALL("SoftMaxGradTilingFunc"),
                              ascsim::queryOf(ascsim::Function::SoftmaxGrad, dataTypeSize, srcShape), dataTypeSize,
                              localWorkSpaceSize, tiling);
}
ASCSIM_TILER(ASCSIM_API void, SoftMaxFlashV2TilingFunc, uint32_t dataTypeSize, uint32_t dataTypeSize2,
             uint32_t localWorkSpaceSize, Tiling& tiling, bool, bool = false, bool isFlashOutputBrc = false) {
    ascsim::giveSoftmaxTiling(ASCSIM_CALL("SoftMaxFlashV2TilingFunc"),
                              ascsim::queryOf(ascsim::Function::SoftmaxFlashV2, dataTypeSize, srcShape), dataTypeSize2,
                              localWorkSpaceSize, tiling, !isFlashOutputBrc);
}
ASCSIM_TILER(ASCSIM_API void, SoftMaxFlashV3TilingFunc, uint32_t dataTypeSize, uint32_t dataTypeSize2,
             uint32_t localWorkSpaceSize, Tiling& tiling, bool, bool isBasicBlock = false) {
    ascsim_check_flash_v3_sizes(ASCSIM_CALL("SoftMaxFlashV3TilingFunc"), dataTypeSize, dataTypeSize2, isBasicBlock);
    ascsim::giveSoftmaxTiling(ASCSIM_CALL("SoftMaxFlashV3TilingFunc"),
                              ascsim::queryOf(ascsim::Function::SoftmaxFlashV3, dataTypeSize, srcShape), dataTypeSize2,
                              localWorkSpaceSize, tiling);
}

template <typename Tiling>
bool IsBasicBlockInSoftMax(const Tiling& tiling, uint32_t dataTypeSize = 2) {
    ::AscendC::tiling::SoftMaxTiling plain;
    ascsim::giveTiling(tiling, plain);
    return plain.splitM % 8 == 0 && plain.tailM % 8 == 0 && plain.srcK % 64 == 0 && plain.srcK < 2048 &&
           plain.srcK * dataTypeSize >= 256;
}

ASCSIM_TILER(void, GetLayerNormNDTilingInfo, uint32_t, uint32_t, bool, Tiling& tiling) {
    ascsim::giveTiling(ascsim::layerNormTiling<::AscendC::tiling::LayerNormTiling>(srcShape), tiling);
}
ASCSIM_TILER(void, GetLayerNormNDTillingInfo, uint32_t, uint32_t, bool, Tiling& tiling) {
    ascsim::giveTiling(ascsim::layerNormTiling<::AscendC::tiling::LayerNormTiling>(srcShape), tiling);
}
ASCSIM_TILER(void, GetLayerNormNDTilingInfo, uint32_t, uint32_t, bool, bool, Tiling& tiling) {
    ::AscendC::tiling::LayerNormSeparateTiling plain;
    plain.meanVarSize = plain.aLength = ascsim::rowsOf(srcShape);
    plain.rLength = ascsim::columnsOf(srcShape);
    plain.inputXSize = plain.aLength * plain.rLength;
    plain.rValueBack = 1.0f / static_cast<float>(plain.rLength);
    ascsim::giveTiling(plain, tiling);
}
ASCSIM_TILER(void, GetLayerNormGradNDTilingInfo, uint32_t stackBufferSize, uint32_t, bool, Tiling& tiling) {
    auto plain = ascsim::layerTiling<::AscendC::tiling::LayerNormGradTiling>(srcShape);
    plain.stackBufferSize = stackBufferSize;
    ascsim::giveTiling(plain, tiling);
}
ASCSIM_TILER(void, GetLayerNormGradBetaNDTilingInfo, uint32_t stackBufferSize, uint32_t, bool, Tiling& tiling) {
    auto plain = ascsim::layerTiling<::AscendC::tiling::LayerNormGradBetaTiling>(srcShape);
    plain.stackBufferSize = stackBufferSize;
    plain.bsLength = plain.bLength * plain.sLength;
    plain.bshLength = plain.bsLength * plain.hLength;
    ascsim::giveTiling(plain, tiling);
}

ASCSIM_TILER(bool, GetRmsNormTilingInfo, const TensorShape& originSrcShape, uint32_t stackBufferByteSize,
             uint32_t typeSize, Tiling& tiling, bool isBasicBlock = false) {
    uint32_t most = 0, least = 0;
    if (!GetRmsNormMaxMinTmpSize(srcShape, typeSize, most, least, isBasicBlock) || stackBufferByteSize < least ||
        !ascsim::isPaddingOf(srcShape, originSrcShape, typeSize, isBasicBlock)) {
        return false;
    }
    auto plain = ascsim::layerTiling<::AscendC::tiling::RmsNormTiling>(srcShape, ascsim::columnsOf(originSrcShape));
    plain.reciprocalOfHLength = 1.0f / static_cast<float>(plain.originalHLength);
    ascsim::giveTiling(plain, tiling);
    return true;
}
ASCSIM_TILER(bool, GetDeepNormTilingInfo, const TensorShape& originSrcShape, uint32_t stackBufferSize,
             uint32_t typeSize, bool isReuseSource, bool isBasicBlock, Tiling& tiling) {
    uint32_t most = 0, least = 0;
    if (!GetDeepNormMaxMinTmpSize(srcShape, typeSize, isReuseSource, isBasicBlock, most, least) ||
        stackBufferSize < least || !ascsim::isPaddingOf(srcShape, originSrcShape, typeSize, isBasicBlock)) {
        return false;
    }
    ascsim::giveTiling(
        ascsim::layerNormTiling<::AscendC::tiling::DeepNormTiling>(srcShape, ascsim::columnsOf(originSrcShape)),
        tiling);
    return true;
}
ASCSIM_TILER(bool, GetBatchNormNDTilingInfo, const TensorShape& originSrcShape, uint32_t stackBufferByteSize,
             uint32_t typeSize, bool, Tiling& tiling, bool isBasicBlock = false) {
    uint32_t most = 0, least = 0;
    if (!GetBatchNormMaxMinTmpSize(srcShape, originSrcShape, typeSize, false, most, least, isBasicBlock) ||
        stackBufferByteSize < least || ascsim::dimOf(srcShape, 1) * ascsim::dimOf(srcShape, 2) * typeSize % 32 != 0) {
        return false;
    }
    ::AscendC::tiling::BatchNormTiling plain;
    plain.originalBLength = ascsim::dimOf(originSrcShape, 0);
    plain.meanVarSize = ascsim::dimOf(srcShape, 1) * ascsim::dimOf(srcShape, 2);
    plain.firstDimValueBack = 1.0f / static_cast<float>(plain.originalBLength);
    ascsim::giveTiling(plain, tiling);
    return true;
}
ASCSIM_TILER(void, GetGroupNormNDTilingInfo, uint32_t, uint32_t typeSize, bool, uint32_t groupNum, Tiling& tiling) {
    ::AscendC::tiling::GroupNormTiling plain;
    plain.n = ascsim::dimOf(srcShape, 0);
    plain.c = ascsim::dimOf(srcShape, 1);
    plain.hw = ascsim::dimOf(srcShape, 2) * ascsim::dimOf(srcShape, 3);
    plain.g = groupNum;
    plain.d = groupNum == 0 ? 0 : plain.c / groupNum;
    plain.hwAlignSize = typeSize == 0 ? 0 : (plain.hw * typeSize + 31) / 32 * 32 / typeSize;
    plain.dhwAlignSize = plain.d * plain.hwAlignSize;
    plain.inputXSize = plain.n * plain.c * plain.hwAlignSize;
    plain.meanVarSize = plain.n * plain.g;
    plain.factor = 1.0f / static_cast<float>(plain.d * plain.hw);
    ascsim::giveTiling(plain, tiling);
}

template <typename Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest, Tiling& tiling) {
    if (dataTypeSize == 0 || inner % 32 != 0) return false;
    ::AscendC::tiling::TopkTiling plain;
    uint32_t most = 0, least = 0;
    GetTopKMaxMinTmpSize(platform, inner, outter, false, isInitIndex, mode, isLargest, dataTypeSize, most, least);
    plain.tmpLocalSize = least / dataTypeSize;
    plain.allDataSize = inner * outter;
    plain.sortRepeat = inner / 32;
    plain.kAlignFourBytes = (k + 7) / 8 * 8;
    plain.kAlignTwoBytes = (k + 15) / 16 * 16;
    ascsim::giveTiling(plain, tiling);
    return true;
}

ASCSIM_TILER(void, PadTilingFunc, const TensorShape& oriSrcShape, uint32_t, uint32_t, Tiling& tiling) {
    ascsim::giveTiling(::AscendC::tiling::PadTiling{ascsim::rowsOf(srcShape), ascsim::columnsOf(srcShape),
                                                    ascsim::columnsOf(oriSrcShape)},
                       tiling);
}
ASCSIM_TILER(void, UnPadTilingFunc, uint32_t, uint32_t, Tiling& tiling) {
    ascsim::giveTiling(::AscendC::tiling::UnPadTiling{ascsim::rowsOf(srcShape), ascsim::columnsOf(srcShape)}, tiling);
}

ASCSIM_TILER(void, GetTransposeTilingInfo, uint32_t, uint32_t, uint32_t, Tiling& tiling) {
    ::AscendC::tiling::ConfusionTransposeTiling plain{ascsim::dimOf(srcShape, 0), ascsim::dimOf(srcShape, 1),
                                                      ascsim::dimOf(srcShape, 2), ascsim::dimOf(srcShape, 3)};
    plain.param17 = ascsim::transposeTilingMark;
    ascsim::giveTiling(plain, tiling);
}
ASCSIM_TILER(void, GetConfusionTransposeTilingInfo, uint32_t bytes, uint32_t typeSize, uint32_t type, Tiling& tiling) {
    GetTransposeTilingInfo(srcShape, bytes, typeSize, type, tiling);
}
ASCSIM_TILER(void, GetConfusionTransposeOnlyTilingInfo, uint32_t bytes, uint32_t typeSize, Tiling& tiling) {
    GetTransposeTilingInfo(srcShape, bytes, typeSize, 7, tiling);
}

}  // namespace AscendC

#undef ASCSIM_TILER
