// y = x * cos + rotate_half(x) * sin. x is [batch, sequence, heads, headSize], and each table [sequence, headSize].
#include <algorithm>

#include "register/op_def_registry.h"
#include "rope_custom_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

// Each half of a head has to start at a block.
constexpr uint32_t HEAD_ALIGNMENT = 16;
constexpr uint32_t TILE_LENGTH = 2048;

static uint32_t CeilDiv(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 4 || shape.GetShapeSize() <= 0 || shape.GetShapeSize() > INT32_MAX)
        return ge::GRAPH_FAILED;
    const uint32_t batch = shape.GetDim(0);
    const uint32_t sequenceLength = shape.GetDim(1);
    const uint32_t heads = shape.GetDim(2);
    const uint32_t headSize = shape.GetDim(3);
    if (headSize % HEAD_ALIGNMENT != 0 || headSize > TILE_LENGTH) return ge::GRAPH_FAILED;
    for (size_t input : {1, 2}) {
        const gert::Shape& table = context->GetInputShape(input)->GetStorageShape();
        if (table.GetDimNum() != 2 || table.GetDim(0) != sequenceLength || table.GetDim(1) != headSize)
            return ge::GRAPH_FAILED;
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint32_t tokens = batch * sequenceLength;
    const uint32_t tokensPerCore = CeilDiv(tokens, platform.GetCoreNumAiv());
    context->SetBlockDim(CeilDiv(tokens, tokensPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    RopeCustomTiling tiling;
    tiling.set_tokens(tokens);
    tiling.set_sequenceLength(sequenceLength);
    tiling.set_heads(heads);
    tiling.set_headSize(headSize);
    tiling.set_tokensPerCore(tokensPerCore);
    tiling.set_tileHeads(std::min(heads, TILE_LENGTH / headSize));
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

class RopeCustom : public OpDef {
public:
    explicit RopeCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("cos").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("sin").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(RopeCustom);

}  // namespace ops
