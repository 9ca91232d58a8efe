// The negative log-likelihood of counts under Poisson rates, averaged over each row.
#include <algorithm>

#include "poisson_loss_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t BLOCK_ELEMENTS = 8;
constexpr int64_t TILE_ELEMENTS = 1024;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() <= 0 || shape.GetShapeSize() > INT32_MAX / 4)
        return ge::GRAPH_FAILED;
    if (context->GetInputShape(1)->GetStorageShape() != shape) return ge::GRAPH_FAILED;
    const int64_t rows = shape.GetDim(0);
    const int64_t columns = shape.GetDim(1);
    const float epsilon = *context->GetAttrs()->GetFloat(0);

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t rowsPerCore = CeilDiv(rows, platform.GetCoreNumAiv());
    const int64_t tileLength = std::min(CeilDiv(columns, BLOCK_ELEMENTS) * BLOCK_ELEMENTS, TILE_ELEMENTS);
    context->SetBlockDim(CeilDiv(rows, rowsPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    PoissonLossCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_tileLength(tileLength);
    tiling.set_epsilon(epsilon);
    tiling.set_meanFactor(1.0f / columns);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    gert::Shape* loss = context->GetOutputShape(0);
    loss->SetDimNum(1);
    loss->SetDim(0, context->GetInputShape(0)->GetDim(0));
    return ge::GRAPH_SUCCESS;
}

class PoissonLossCustom : public OpDef {
public:
    explicit PoissonLossCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("rate").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("target").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("loss").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-8);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(PoissonLossCustom);

}  // namespace ops
