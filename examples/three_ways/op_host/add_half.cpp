// The operator's definition, from which the build makes aclnnAddHalf, and its tiling function.
#include "add_half_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context) {
    const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != total) return ge::GRAPH_FAILED;
    context->SetBlockDim(8);
    context->GetWorkspaceSizes(1)[0] = 0;

    AddHalfTiling tiling;
    tiling.set_total(total);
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

class AddHalf : public OpDef {
public:
    explicit AddHalf(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Input("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};

OP_ADD(AddHalf);

}  // namespace ops
