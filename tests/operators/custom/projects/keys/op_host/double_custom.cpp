#include "../op_kernel/double_custom_tiling.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
    const uint32_t total = context->GetInputShape(0)->GetOriginShape().GetShapeSize();
    context->GetTilingData<DoubleTiling>()->total = total;
    const uint32_t type = context->GetInputDesc(0)->GetDataType(), tile = total % 256 == 0 ? 256 : total % 16 ? 1 : 16;
    ASCENDC_TPL_SEL_PARAM(context, type, tile, *context->GetAttrs()->GetAttrPointer<bool>(0));  // <- key
    return context->SetBlockDim(3);
}

namespace ops {

struct DoubleCustom : OpDef {
    explicit DoubleCustom(const char* name) : OpDef(name) {
        Input("x").DataTypeList({ge::DT_FLOAT16, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        Output("y").Follow("x");
        Attr("negates").Bool();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

OP_ADD(DoubleCustom);

}  // namespace ops
