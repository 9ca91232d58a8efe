// y = x / sqrt(mean(x * x) + epsilon) * gamma, along the last axis.
#include "register/op_def_registry.h"
#include "rms_norm_custom_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t MOST_COLUMNS = 4096;

static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t columns = shape.GetDim(shape.GetDimNum() - 1), rows = shape.GetShapeSize() / columns;
    if (columns > MOST_COLUMNS) return ge::GRAPH_FAILED;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->SetBlockDim(std::min<int64_t>(platform.GetCoreNumAiv(), rows));
    context->GetWorkspaceSizes(1)[0] = 0;

    RmsNormCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_epsilon(*context->GetAttrs()->GetFloat(0));
    tiling.set_perColumn(1.0f / columns);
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

class RmsNormCustom : public OpDef {
public:
    explicit RmsNormCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT16};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("gamma").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-5);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};

OP_ADD(RmsNormCustom);

}  // namespace ops
