// y[..., i] = mean(x[..., i : i + 4]), with stride 1 and no padding.
#include <algorithm>

#include "avg_pool1d_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

constexpr int64_t WINDOW = 4;

namespace optiling {

constexpr int64_t REPEAT_ELEMENTS = 64;
constexpr int64_t TILE_ELEMENTS = 1024;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t total = shape.GetShapeSize();
    if (shape.GetDimNum() == 0 || total <= 0 || total > INT32_MAX) return ge::GRAPH_FAILED;
    const int64_t inLength = shape.GetDim(shape.GetDimNum() - 1);
    if (inLength < WINDOW) return ge::GRAPH_FAILED;
    const int64_t rows = total / inLength;
    const int64_t outLength = inLength - WINDOW + 1;
    const int64_t tileLength = std::min(CeilDiv(outLength, REPEAT_ELEMENTS) * REPEAT_ELEMENTS, TILE_ELEMENTS);
    const int64_t tilesPerRow = CeilDiv(outLength, tileLength);
    const int64_t totalTiles = rows * tilesPerRow;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->SetBlockDim(std::min<int64_t>(platform.GetCoreNumAiv(), totalTiles));
    context->GetWorkspaceSizes(1)[0] = 0;

    AvgPool1dCustomTiling tiling;
    tiling.set_inLength(inLength);
    tiling.set_outLength(outLength);
    tiling.set_tileLength(tileLength);
    tiling.set_tilesPerRow(tilesPerRow);
    tiling.set_totalTiles(totalTiles);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    gert::Shape* output = context->GetOutputShape(0);
    *output = *context->GetInputShape(0);
    if (output->GetDimNum() == 0) return ge::GRAPH_FAILED;
    const size_t lastAxis = output->GetDimNum() - 1;
    output->SetDim(lastAxis, output->GetDim(lastAxis) - WINDOW + 1);
    return ge::GRAPH_SUCCESS;
}

class AvgPool1dCustom : public OpDef {
public:
    explicit AvgPool1dCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(AvgPool1dCustom);

}  // namespace ops
