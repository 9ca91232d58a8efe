// The exponential linear unit, with a scale on its result and on the exponent.
#include <algorithm>

#include "elu_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t BLOCK_ELEMENTS = 16;
constexpr int64_t TILE_ELEMENTS = 1024;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (total <= 0 || total > INT32_MAX) return ge::GRAPH_FAILED;
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const float alpha = *attrs->GetFloat(0);
    const float scale = *attrs->GetFloat(1);
    const float inputScale = *attrs->GetFloat(2);

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t blocks = CeilDiv(total, BLOCK_ELEMENTS);
    const int64_t cores = std::min<int64_t>(platform.GetCoreNumAiv(), CeilDiv(total, TILE_ELEMENTS));
    context->SetBlockDim(cores);
    context->GetWorkspaceSizes(1)[0] = 0;

    EluCustomTiling tiling;
    tiling.set_totalLength(total);
    tiling.set_blocksPerCore(blocks / cores);
    tiling.set_extraBlocks(blocks % cores);
    tiling.set_tileLength(TILE_ELEMENTS);
    tiling.set_alpha(alpha);
    tiling.set_scale(scale);
    tiling.set_inputScale(inputScale);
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

class EluCustom : public OpDef {
public:
    explicit EluCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT16};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("alpha").AttrType(OPTIONAL).Float(1.0);
        this->Attr("scale").AttrType(OPTIONAL).Float(1.0);
        this->Attr("input_scale").AttrType(OPTIONAL).Float(1.0);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(EluCustom);

}  // namespace ops
