// y = x - max(x) - log(sum(exp(x - max(x)))), along the last axis.
#include <algorithm>

#include "log_softmax_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t REPEAT_ELEMENTS = 64;
constexpr int64_t TILE_ELEMENTS = 2048;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t total = shape.GetShapeSize();
    if (shape.GetDimNum() == 0 || total <= 0 || total > INT32_MAX) return ge::GRAPH_FAILED;
    const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
    const int64_t rows = total / columns;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t cores = std::min<int64_t>(platform.GetCoreNumAiv(), rows);
    const int64_t tileLength = std::min(CeilDiv(columns, REPEAT_ELEMENTS) * REPEAT_ELEMENTS, TILE_ELEMENTS);
    const int64_t tileCount = CeilDiv(columns, tileLength);
    context->SetBlockDim(cores);
    context->GetWorkspaceSizes(1)[0] = 0;

    LogSoftmaxCustomTiling tiling;
    tiling.set_columns(columns);
    tiling.set_rowsPerCore(rows / cores);
    tiling.set_extraRows(rows % cores);
    tiling.set_tileLength(tileLength);
    tiling.set_tileCount(tileCount);
    tiling.set_lastTileLength(columns - (tileCount - 1) * tileLength);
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

class LogSoftmaxCustom : public OpDef {
public:
    explicit LogSoftmaxCustom(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(LogSoftmaxCustom);

}  // namespace ops
