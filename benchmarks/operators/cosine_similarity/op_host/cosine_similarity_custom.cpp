// y[i] = dot(x1[i], x2[i]) / (max(norm(x1[i]), epsilon) * max(norm(x2[i]), epsilon)).
#include <algorithm>

#include "cosine_similarity_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t REPEAT_ELEMENTS = 64;
constexpr int64_t TILE_ELEMENTS = 1024;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& first = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& second = context->GetInputShape(1)->GetStorageShape();
    if (first.GetDimNum() != 2 || first != second) return ge::GRAPH_FAILED;
    if (first.GetShapeSize() <= 0 || first.GetShapeSize() > INT32_MAX) return ge::GRAPH_FAILED;
    const int64_t rows = first.GetDim(0);
    const int64_t columns = first.GetDim(1);
    const float epsilon = *context->GetAttrs()->GetFloat(0);
    if (epsilon <= 0) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t rowsPerCore = CeilDiv(rows, platform.GetCoreNumAiv());
    context->SetBlockDim(CeilDiv(rows, rowsPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    CosineSimilarityCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_tileLength(std::min(CeilDiv(columns, REPEAT_ELEMENTS) * REPEAT_ELEMENTS, TILE_ELEMENTS));
    tiling.set_epsilon(epsilon);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    gert::Shape* output = context->GetOutputShape(0);
    output->SetDimNum(1);
    output->SetDim(0, context->GetInputShape(0)->GetDim(0));
    return ge::GRAPH_SUCCESS;
}

class CosineSimilarityCustom : public OpDef {
public:
    explicit CosineSimilarityCustom(const char* name) : OpDef(name) {
        this->Input("x1").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Input("x2").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-8);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(CosineSimilarityCustom);

}  // namespace ops
