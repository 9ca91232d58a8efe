#include "aclnn/opdev/platform.h"
#include "element_count.h"
#include "log/log.h"
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TwiceTiling)
TILING_DATA_FIELD_DEF(uint32_t, count);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Twice, TwiceTiling)

}  // namespace optiling

static ge::graphStatus Tile(gert::TilingContext* context) {
    if (op::GetCurrentPlatformInfo().GetSocVersion() != op::SocVersion::ASCEND910B || ElementCount(context) % 8 != 0) {
        OP_LOGE("only whole blocks");
        return ge::GRAPH_FAILED;
    }
    optiling::TwiceTiling tiling;
    if (tiling.GetDataSize() != 8) return ge::GRAPH_FAILED;
    tiling.set_count(ElementCount(context));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Twice).Tiling(Tile);
