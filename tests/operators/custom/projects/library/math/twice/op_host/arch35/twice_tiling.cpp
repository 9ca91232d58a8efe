#include "aclnn/opdev/platform.h"
#include "element_count.h"
#include "log/log.h"

struct TwiceTiling {
    uint32_t count;
};

static ge::graphStatus Tile(gert::TilingContext* context) {
    if (op::GetCurrentPlatformInfo().GetSocVersion() != op::SocVersion::ASCEND910B || ElementCount(context) % 8 != 0) {
        OP_LOGE("only whole blocks");
        return ge::GRAPH_FAILED;
    }
    context->GetTilingData<TwiceTiling>()->count = ElementCount(context);
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(Twice).Tiling(Tile);
