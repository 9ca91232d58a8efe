// With d = predict - target: gradient = (|d| < beta ? d / beta : sign(d)) * dout * weight[column].
// If the loss was a mean, that is divided by the number of elements.
#include <algorithm>

#include "register/op_def_registry.h"
#include "smooth_l1_grad_custom_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t REPEAT_ELEMENTS = 64;
constexpr int64_t TILE_ELEMENTS = 2048;
constexpr int64_t MOST_TILE_COLUMNS = 512;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t total = shape.GetShapeSize();
    // A stride in bytes must fit in 32 bits.
    if (shape.GetDimNum() != 2 || total <= 0 || total > INT32_MAX / 2) return ge::GRAPH_FAILED;
    const int64_t rows = shape.GetDim(0);
    const int64_t columns = shape.GetDim(1);
    if (context->GetInputShape(1)->GetStorageShape() != shape) return ge::GRAPH_FAILED;
    if (context->GetInputShape(2)->GetStorageShape() != shape) return ge::GRAPH_FAILED;
    if (context->GetInputShape(3)->GetStorageShape().GetShapeSize() != columns) return ge::GRAPH_FAILED;
    const float beta = *context->GetAttrs()->GetFloat(0);
    const bool mean = *context->GetAttrs()->GetBool(1);
    if (beta <= 0) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t rowsPerCore = CeilDiv(rows, platform.GetCoreNumAiv());
    const int64_t tileColumns = std::min(CeilDiv(columns, REPEAT_ELEMENTS) * REPEAT_ELEMENTS, MOST_TILE_COLUMNS);
    context->SetBlockDim(CeilDiv(rows, rowsPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    SmoothL1GradCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_tileRows(std::min(TILE_ELEMENTS / tileColumns, rowsPerCore));
    tiling.set_tileColumns(tileColumns);
    tiling.set_beta(beta);
    tiling.set_inverseBeta(1.0f / beta);
    tiling.set_normaliser(mean ? 1.0f / total : 1.0f);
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

class SmoothL1GradCustom : public OpDef {
public:
    explicit SmoothL1GradCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("predict").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("target").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("dout").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("weight").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("gradient").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("beta").AttrType(OPTIONAL).Float(1.0);
        this->Attr("mean").AttrType(OPTIONAL).Bool(false);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(SmoothL1GradCustom);

}  // namespace ops
