// Maps each row so that its least element becomes 0 and its greatest nearly gain.
#include <algorithm>

#include "min_max_scale_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t BLOCK_ELEMENTS = 8;
constexpr int64_t TILE_ELEMENTS = 2048;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() <= 0 || shape.GetShapeSize() > INT32_MAX / 4)
        return ge::GRAPH_FAILED;
    const int64_t rows = shape.GetDim(0);
    const int64_t columns = shape.GetDim(1);
    const float gain = *context->GetAttrs()->GetFloat(0);
    const float epsilon = *context->GetAttrs()->GetFloat(1);
    if (epsilon <= 0) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t tileLength = std::min(CeilDiv(columns, BLOCK_ELEMENTS) * BLOCK_ELEMENTS, TILE_ELEMENTS);
    const int64_t tileCount = CeilDiv(columns, tileLength);
    context->SetBlockDim(std::min<int64_t>(rows, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;

    MinMaxScaleCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_tileLength(tileLength);
    tiling.set_tileCount(tileCount);
    tiling.set_tailLength(columns - (tileCount - 1) * tileLength);
    tiling.set_gain(gain);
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

class MinMaxScaleCustom : public OpDef {
public:
    explicit MinMaxScaleCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("gain").AttrType(OPTIONAL).Float(1.0);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-5);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(MinMaxScaleCustom);

}  // namespace ops
