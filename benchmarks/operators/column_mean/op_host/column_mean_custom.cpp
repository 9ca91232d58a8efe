// y = the mean of a matrix x along its first axis.
#include <algorithm>

#include "column_mean_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t HALVES_PER_BLOCK = 16;
constexpr uint32_t MOST_TILE_COLUMNS = 256;
constexpr uint32_t MOST_TILE_ROWS = 32;

static uint32_t CeilDiv(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() <= 0 || shape.GetShapeSize() > INT32_MAX)
        return ge::GRAPH_FAILED;
    const uint32_t rows = shape.GetDim(0);
    const uint32_t columns = shape.GetDim(1);

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint32_t cores = platform.GetCoreNumAiv();
    const uint32_t columnsPerCore = CeilDiv(CeilDiv(columns, cores), HALVES_PER_BLOCK) * HALVES_PER_BLOCK;
    const uint32_t tileColumns = std::min(columnsPerCore, MOST_TILE_COLUMNS);
    const uint32_t columnTiles = CeilDiv(columns, tileColumns);
    context->SetBlockDim(std::min(cores, columnTiles));
    context->GetWorkspaceSizes(1)[0] = 0;

    ColumnMeanCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_columns(columns);
    tiling.set_tileRows(std::min(rows, MOST_TILE_ROWS));
    tiling.set_tileColumns(tileColumns);
    tiling.set_columnTiles(columnTiles);
    tiling.set_inverseRows(1.0f / rows);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const gert::Shape* input = context->GetInputShape(0);
    if (input->GetDimNum() != 2) return ge::GRAPH_FAILED;
    gert::Shape* output = context->GetOutputShape(0);
    output->SetDimNum(1);
    output->SetDim(0, input->GetDim(1));
    return ge::GRAPH_SUCCESS;
}

class ColumnMeanCustom : public OpDef {
public:
    explicit ColumnMeanCustom(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(ColumnMeanCustom);

}  // namespace ops
