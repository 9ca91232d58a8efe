#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(MatmulReluTiling)
TILING_DATA_FIELD_DEF(float, slope);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(MatmulReluCustom, MatmulReluTiling)

static ge::graphStatus Tile(gert::TilingContext* context) {
    using namespace matmul_tiling;
    constexpr int32_t blocks = 2;
    const gert::Shape &a = context->GetInputShape(0)->GetOriginShape(),
                      &b = context->GetInputShape(1)->GetOriginShape();
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    MultiCoreMatmulTiling tiler(platform);
    tiler.SetAType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT16);
    tiler.SetBType(TPosition::GM, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT16);
    tiler.SetCType(TPosition::VECIN, CubeFormat::ND, matmul_tiling::DataType::DT_FLOAT);
    tiler.SetOrgShape(a[0], b[1], a[1]);
    tiler.SetDim(2 * blocks);
    tiler.SetSingleShape(a[0] / (2 * blocks), b[1], a[1]);
    tiler.SetFixSplit(a[0] / (2 * blocks), 32);
    MatmulReluTiling tiling;
    if (tiler.GetTiling(tiling.cube) != 0) return ge::GRAPH_FAILED;
    tiling.set_slope(0.25f);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    const bool forgets = *context->GetAttrs()->GetBool(0);
    context->GetWorkspaceSizes(1)[0] = forgets ? 0 : platform.GetLibApiWorkSpaceSize();  // <- workspace
    return context->SetBlockDim(blocks);
}

}  // namespace optiling

namespace ops {

struct MatmulReluCustom : OpDef {
    explicit MatmulReluCustom(const char* name) : OpDef(name) {
        Input("a").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Input("b").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Output("c").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("forgets_workspace").AttrType(OPTIONAL).Bool(false);
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};

OP_ADD(MatmulReluCustom);

}  // namespace ops
