// One step of Adam with bias correction and decoupled weight decay.
#include <algorithm>
#include <cmath>

#include "adam_step_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t BLOCK_ELEMENTS = 8;
constexpr int64_t TILE_ELEMENTS = 2048;
constexpr int64_t LEAST_PER_CORE = 512;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const int64_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (total <= 0 || total > INT32_MAX) return ge::GRAPH_FAILED;
    for (size_t input = 1; input < 4; ++input) {
        if (context->GetInputShape(input)->GetStorageShape().GetShapeSize() != total) return ge::GRAPH_FAILED;
    }
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const double lr = *attrs->GetFloat(0);
    const double beta1 = *attrs->GetFloat(1);
    const double beta2 = *attrs->GetFloat(2);
    const double epsilon = *attrs->GetFloat(3);
    const double weightDecay = *attrs->GetFloat(4);
    const int64_t step = *attrs->GetInt(5);
    if (beta1 < 0 || beta1 >= 1 || beta2 < 0 || beta2 >= 1 || epsilon <= 0 || step < 1) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t cores = std::min<int64_t>(platform.GetCoreNumAiv(), CeilDiv(total, LEAST_PER_CORE));
    const int64_t coreLength = CeilDiv(CeilDiv(total, cores), BLOCK_ELEMENTS) * BLOCK_ELEMENTS;
    context->SetBlockDim(CeilDiv(total, coreLength));
    context->GetWorkspaceSizes(1)[0] = 0;

    AdamStepCustomTiling tiling;
    tiling.set_totalLength(total);
    tiling.set_coreLength(coreLength);
    tiling.set_tileLength(std::min(coreLength, TILE_ELEMENTS));
    tiling.set_beta1(beta1);
    tiling.set_beta2(beta2);
    tiling.set_epsilon(epsilon);
    tiling.set_stepSize(lr / (1.0 - std::pow(beta1, step)));
    tiling.set_varianceCorrection(1.0 / (1.0 - std::pow(beta2, step)));
    tiling.set_decayFactor(1.0 - lr * weightDecay);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    for (size_t output = 0; output < 3; ++output) *context->GetOutputShape(output) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class AdamStepCustom : public OpDef {
public:
    explicit AdamStepCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("param").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("grad").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("m").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("v").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("param_out").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("m_out").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("v_out").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("lr").AttrType(OPTIONAL).Float(1e-3);
        this->Attr("beta1").AttrType(OPTIONAL).Float(0.9);
        this->Attr("beta2").AttrType(OPTIONAL).Float(0.999);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-8);
        this->Attr("weight_decay").AttrType(OPTIONAL).Float(0.01);
        this->Attr("step").AttrType(OPTIONAL).Int(1);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(AdamStepCustom);

}  // namespace ops
