// z = alpha x + y: its definition, and the tiling function that runs before each call.
#include "axpy_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t TILE = 256;  // tunable: 256, 1024, 4096
constexpr uint64_t ONLY_ADDS = 1, SCALES = 2;

static ge::graphStatus Tile(gert::TilingContext* context) {
    const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != total) return ge::GRAPH_FAILED;
    const float alpha = *context->GetAttrs()->GetFloat(0);
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->SetBlockDim(std::min(platform.GetCoreNumAiv(), (total + TILE - 1) / TILE));
    context->SetTilingKey(alpha == 1 ? ONLY_ADDS : SCALES);
    context->GetWorkspaceSizes(1)[0] = 0;

    AxpyTiling tiling;
    tiling.set_total(total);
    tiling.set_tile(TILE);
    tiling.set_alpha(alpha);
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

class AxpyCustom : public OpDef {
public:
    explicit AxpyCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT16, ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("z").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("alpha").AttrType(OPTIONAL).Float(1);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};

OP_ADD(AxpyCustom);

}  // namespace ops
