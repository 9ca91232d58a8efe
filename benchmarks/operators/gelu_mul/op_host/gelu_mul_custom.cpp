// y = gelu(x) * up, with the tanh approximation of GELU.
#include <algorithm>

#include "gelu_mul_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t BLOCK_BYTES = 32;
constexpr uint32_t TILE_LENGTH = 2048;
constexpr uint32_t LEAST_CORE_LENGTH = 1024;

static uint32_t CeilDiv(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const int64_t size = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (size <= 0 || size > INT32_MAX) return ge::GRAPH_FAILED;
    if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != size) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint32_t totalLength = static_cast<uint32_t>(size);
    const uint32_t elementBytes = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT16 ? 2 : 4;
    const uint32_t blockLength = BLOCK_BYTES / elementBytes;
    const uint32_t cores = std::min(platform.GetCoreNumAiv(), CeilDiv(totalLength, LEAST_CORE_LENGTH));
    // Whole blocks, so that no two cores write to the same one.
    const uint32_t coreLength = CeilDiv(CeilDiv(totalLength, cores), blockLength) * blockLength;
    context->SetBlockDim(CeilDiv(totalLength, coreLength));
    context->GetWorkspaceSizes(1)[0] = 0;

    GeluMulCustomTiling tiling;
    tiling.set_totalLength(totalLength);
    tiling.set_coreLength(coreLength);
    tiling.set_tileLength(TILE_LENGTH);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class GeluMulCustom : public OpDef {
public:
    explicit GeluMulCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("up").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(GeluMulCustom);

}  // namespace ops
