// y = x for 64 floats, by way of the workspace. The attribute names a fault to make.
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

struct FaultyTiling {
    uint32_t count;
    uint32_t offset;
};

struct SwappedTiling {
    uint32_t offset;
    uint32_t count;
};

struct ShortTiling {
    uint32_t count;
};

struct HugeTiling {
    uint32_t table[100000];
};

template <typename Tiling>
static void Fill(Tiling* tiling, uint32_t offset) {
    tiling->count = 64;
    tiling->offset = offset;
}

static ge::graphStatus Tile(gert::TilingContext* context) {  // <- returns
    const std::string fault = context->GetAttrs()->GetStr(0);
    const size_t reserved = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
    context->SetBlockDim(fault == "blocks" ? 0 : 1);                         // <- blocks
    context->SetTilingKey(fault == "key" ? 7 : fault == "compile" ? 3 : 1);  // <- key
    size_t* workspace = context->GetWorkspaceSizes(1);                       // <- workspace
    *workspace = fault == "workspace" ? reserved + 128 : fault == "no-reserve" ? 256 : reserved + 256;
    if (fault == "returns") return ge::GRAPH_FAILED;
    uint32_t strides[4] = {};
    const auto rank = static_cast<uint32_t>(fault.size());
    if (fault == "array") strides[rank - 1] = 1;                    // <- array
    if (fault == "wrap") strides[0] = (rank << 14) * (rank << 14);  // <- wrap
    if (fault == "throws") throw std::runtime_error("no such layout");
    if (fault == "logs") {
        OP_LOGE(context, "the rank must be %d", 3);  // <- logs
        return ge::GRAPH_FAILED;
    }
    if (fault == "null") return context->GetInputShape(5)->GetStorageShape().GetDimNum();  // <- null
    if (fault == "data") return *context->GetInputTensor(0)->GetData<float>() > 0;         // <- data
    if (fault == "attribute") context->GetAttrs()->GetAttrPointer<float>(1);               // <- attribute
    if (fault == "overflow") return context->GetTilingData<HugeTiling>() == nullptr;       // <- overflow
    if (fault == "swapped") return Fill(context->GetTilingData<SwappedTiling>(), 0), 0;    // <- swapped
    if (fault == "short") return context->GetTilingData<ShortTiling>()->count = 64, 0;     // <- short
    FaultyTiling* tiling = context->GetTilingData<FaultyTiling>();                         // <- written
    Fill(tiling, fault == "kernel" ? 4096 : 0);
    if (fault == "memset") std::memset(tiling, 1, 40000);
    return ge::GRAPH_SUCCESS;
}

namespace ops {

struct Faulty : OpDef {
    explicit Faulty(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("fault").String();
        Attr("number").AttrType(OPTIONAL).Int(4);
        AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend310b");
    }
};

OP_ADD(Faulty);

}  // namespace ops
