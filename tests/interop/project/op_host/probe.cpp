// An operator with one of each kind of argument.
#include <cstring>

#include "../op_kernel/probe_tiling.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
    ProbeTiling& tiling = *context->GetTilingData<ProbeTiling>() = {};
    while (context->GetDynamicInputShape(0, tiling.parts) != nullptr) ++tiling.parts;
    const auto* steps = context->GetAttrs()->GetListInt(0);
    for (size_t i = 0; i < steps->GetSize(); ++i) tiling.sum += steps->GetData()[i];
    tiling.letters = std::strlen(context->GetAttrs()->GetStr(1));
    tiling.isFine = *context->GetAttrs()->GetBool(2);
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = (16 << 20) + 64;
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetOutputShape(1) = {1};
    return ge::GRAPH_SUCCESS;
}

namespace ops {

class Probe : public OpDef {
public:
    explicit Probe(const char* name) : OpDef(name) {
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("extra").ParamType(OPTIONAL).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("total").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("count").ParamType(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND});
        Attr("steps").AttrType(REQUIRED).ListInt();
        Attr("word").AttrType(OPTIONAL).String("");
        Attr("fine").AttrType(OPTIONAL).Bool(true);
        SetInferShape(InferShape);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

OP_ADD(Probe);

}  // namespace ops
