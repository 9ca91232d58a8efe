#include "element_count.h"
#include "platform/platform_info.h"
#include "register/tilingdata_base.h"
#include "tiling_templates.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
TILING_DATA_FIELD_DEF(float, factor);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTiling)

}  // namespace optiling

static ge::graphStatus Tile(gert::TilingContext* context) {
    std::string types;
    context->GetPlatformInfo()->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_fix_pipe_l0c2out", types);
    if (types.empty() || templateCount == 0) return ge::GRAPH_FAILED;
    optiling::ScaleTiling tiling;
    tiling.set_count(ElementCount(context));
    // The definition has a Float, and the aclnn function gives a double.
    tiling.set_factor(*context->GetAttrs()->GetAttrPointer<double>(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Scale).Tiling(Tile);
