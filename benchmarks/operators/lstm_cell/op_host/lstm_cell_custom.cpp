// The pointwise part of an LSTM step. A row of gates holds the input, forget, candidate and output parts in turn.
#include <algorithm>

#include "lstm_cell_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t GATE_COUNT = 4;
constexpr int64_t BLOCK_ELEMENTS = 8;
constexpr int64_t TILE_ELEMENTS = 512;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(1)->GetStorageShape();
    if (shape.GetDimNum() != 2 || shape.GetShapeSize() <= 0 || shape.GetShapeSize() > INT32_MAX / 4)
        return ge::GRAPH_FAILED;
    const int64_t batch = shape.GetDim(0);
    const int64_t hidden = shape.GetDim(1);
    const gert::Shape& gates = context->GetInputShape(0)->GetStorageShape();
    if (gates.GetDimNum() != 2 || gates.GetDim(0) != batch || gates.GetDim(1) != GATE_COUNT * hidden)
        return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t tileLength = std::min(CeilDiv(hidden, BLOCK_ELEMENTS) * BLOCK_ELEMENTS, TILE_ELEMENTS);
    const int64_t tilesPerRow = CeilDiv(hidden, tileLength);
    const int64_t tileCount = batch * tilesPerRow;
    const int64_t tilesPerCore = CeilDiv(tileCount, platform.GetCoreNumAiv());
    context->SetBlockDim(CeilDiv(tileCount, tilesPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    LstmCellCustomTiling tiling;
    tiling.set_hidden(hidden);
    tiling.set_tileLength(tileLength);
    tiling.set_tilesPerRow(tilesPerRow);
    tiling.set_tileCount(tileCount);
    tiling.set_tilesPerCore(tilesPerCore);
    tiling.set_forgetBias(*context->GetAttrs()->GetFloat(0));
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(1);
    *context->GetOutputShape(1) = *context->GetInputShape(1);
    return ge::GRAPH_SUCCESS;
}

class LstmCellCustom : public OpDef {
public:
    explicit LstmCellCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("gates").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("c").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("h_out").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("c_out").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("forget_bias").AttrType(OPTIONAL).Float(1.0);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(LstmCellCustom);

}  // namespace ops
