// loss[row] = log(sum(exp(logits[row]))) - logits[row, labels[row]]. Each label must be one of the classes.
#include <algorithm>

#include "cross_entropy_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t FLOATS_PER_BLOCK = 8;
constexpr uint32_t MOST_TILE_CLASSES = 2048;

static uint32_t CeilDiv(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() <= 0 || shape.GetShapeSize() > INT32_MAX)
        return ge::GRAPH_FAILED;
    const uint32_t rows = shape.GetDim(0);
    const uint32_t classes = shape.GetDim(1);
    if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != rows) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    // Whole blocks of losses, so that no two cores write to the same one.
    const uint32_t rowsPerCore = CeilDiv(CeilDiv(rows, platform.GetCoreNumAiv()), FLOATS_PER_BLOCK) * FLOATS_PER_BLOCK;
    const uint32_t alignedClasses = CeilDiv(classes, FLOATS_PER_BLOCK) * FLOATS_PER_BLOCK;
    context->SetBlockDim(CeilDiv(rows, rowsPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    CrossEntropyCustomTiling tiling;
    tiling.set_rows(rows);
    tiling.set_classes(classes);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_tileClasses(std::min(alignedClasses, MOST_TILE_CLASSES));
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(1);
    return ge::GRAPH_SUCCESS;
}

class CrossEntropyCustom : public OpDef {
public:
    explicit CrossEntropyCustom(const char* name) : OpDef(name) {
        this->Input("logits").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Input("labels").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        this->Output("loss").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(CrossEntropyCustom);

}  // namespace ops
