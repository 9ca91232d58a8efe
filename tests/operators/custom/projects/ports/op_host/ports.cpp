// Operators with every kind of parameter. Their kernels are scalar loops over a few numbers.
#include "../op_kernel/ports.h"

#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

struct Chip {
    uint32_t cores;
};

ge::graphStatus Parse(gert::TilingParseContext* context) {
    context->GetCompiledInfo<Chip>()->cores =
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    return ge::GRAPH_SUCCESS;
}

PortsTiling& Start(gert::TilingContext* context) {
    context->SetBlockDim(1);
    PortsTiling& tiling = *context->GetTilingData<PortsTiling>();
    tiling.count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    return tiling;
}

ge::graphStatus TileStep(gert::TilingContext* context) {
    const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (count > 2) return Start(context), ge::GRAPH_SUCCESS;
    context->SetBlockDim(1);
    context->SetTilingKey(count);
    // For two numbers it is the wrong one.
    context->GetTilingData<OneTiling>()->step = 0.5;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileBlend(gert::TilingContext* context) {
    PortsTiling& tiling = Start(context);
    tiling.tensors = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    tiling.hasBias = context->GetOptionalInputTensor(1) != nullptr;
    const auto* weights = context->GetAttrs()->GetListInt(0);
    std::copy_n(weights->GetData(), weights->GetSize(), tiling.inner.weights);
    tiling.inner.cores = context->GetCompileInfo<Chip>()->cores;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilePick(gert::TilingContext* context) {
    const gert::Tensor* places = context->GetInputTensor(1);
    PortsTiling& tiling = Start(context);
    tiling.count = places->GetShapeSize();
    std::copy_n(places->GetData<int64_t>(), tiling.count, tiling.inner.weights);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilePositives(gert::TilingContext* context) {
    Start(context);
    context->GetWorkspaceSizes(1)[0] = 1024;
    return context->SetNeedAtomic(true);
}

ge::graphStatus InferPick(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(1);
    return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

// The weighted sum of a list, plus a bias.
struct Blend : OpDef {
    explicit Blend(const char* name) : OpDef(name) {
        Input("xs").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).AutoContiguous();
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Attr("weights").AttrType(OPTIONAL).ListInt({1, 1, 1, 1});
        AICore().AddConfig("ascend910b");
    }
};

// x[places] times a scalar.
struct Pick : OpDef {
    explicit Pick(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("places").DataType({ge::DT_INT64}).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED);
        Input("factor").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).Scalar().To("x");
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        SetInferShape(InferPick).AICore().SetTiling(TilePick).AddConfig("ascend910b");
    }
};

// x plus a scalar that is converted to no other type.
struct Shift : OpDef {
    explicit Shift(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("amount").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).Scalar();
        Output("y").Follow("x");
        AICore().SetTiling(TileStep).AddConfig("ascend910b");
    }
};

// Adds STEP in place.
struct Step : OpDef {
    explicit Step(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().SetTiling(TileStep).AddConfig("ascend910b");
    }
};

// The positive numbers, 100 plus their count, and a list of copies of x.
struct Positives : OpDef {
    explicit Positives(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").Follow("x", FollowType::DTYPE).OutputShapeDependOnCompute();
        Output("count").Follow("x", FollowType::DTYPE).InitValue({ScalarType::INT32, 100});
        Output("copies").ParamType(DYNAMIC).Follow("x");
        AICore().SetTiling(TilePositives).AddConfig("ascend910b");
    }
};

OP_ADD(Blend);
OP_ADD(Positives);
OP_ADD(Pick);
OP_ADD(Shift);
OP_ADD(Step);
IMPL_OP_OPTILING(Blend).Tiling(TileBlend).TilingParse<Chip>(Parse);

}  // namespace ops
