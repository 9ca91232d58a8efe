// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta, along the last axis.
#include <algorithm>

#include "layer_norm_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

// A whole row, with its weights, has to fit in the unified buffer.
constexpr int64_t MOST_COLUMNS = 4096;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t size = shape.GetShapeSize();
    if (shape.GetDimNum() == 0 || size <= 0 || size > INT32_MAX) return ge::GRAPH_FAILED;
    const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
    if (columns > MOST_COLUMNS) return ge::GRAPH_FAILED;
    if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != columns) return ge::GRAPH_FAILED;
    if (context->GetInputShape(2)->GetStorageShape().GetShapeSize() != columns) return ge::GRAPH_FAILED;
    const float epsilon = *context->GetAttrs()->GetFloat(0);
    if (epsilon < 0.0f) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t rows = size / columns;
    const int64_t cores = std::min<int64_t>(platform.GetCoreNumAiv(), rows);
    context->SetBlockDim(cores);
    context->GetWorkspaceSizes(1)[0] = 0;

    LayerNormCustomTiling tiling;
    tiling.set_columns(columns);
    tiling.set_rowsPerCore(rows / cores);
    tiling.set_extraRows(rows % cores);
    tiling.set_inverseColumns(1.0f / columns);
    tiling.set_epsilon(epsilon);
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

class LayerNormCustom : public OpDef {
public:
    explicit LayerNormCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT16};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("gamma").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("beta").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-5);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(LayerNormCustom);

}  // namespace ops
