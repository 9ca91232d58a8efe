// Surrounds each plane with a border of one value.
#include <algorithm>

#include "constant_pad2d_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr int64_t TILE_ELEMENTS = 512;

static int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDimNum() != 3 || shape.GetShapeSize() <= 0) return ge::GRAPH_FAILED;
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    const int64_t left = *attrs->GetInt(0);
    const int64_t right = *attrs->GetInt(1);
    const int64_t top = *attrs->GetInt(2);
    const int64_t bottom = *attrs->GetInt(3);
    if (left < 0 || right < 0 || top < 0 || bottom < 0) return ge::GRAPH_FAILED;
    const int64_t height = shape.GetDim(1);
    const int64_t width = shape.GetDim(2);
    const int64_t outHeight = top + height + bottom;
    const int64_t outWidth = left + width + right;
    const int64_t outRows = shape.GetDim(0) * outHeight;
    if (outRows > INT32_MAX / outWidth) return ge::GRAPH_FAILED;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t rowsPerCore = CeilDiv(outRows, platform.GetCoreNumAiv());
    context->SetBlockDim(CeilDiv(outRows, rowsPerCore));
    context->GetWorkspaceSizes(1)[0] = 0;

    ConstantPad2dCustomTiling tiling;
    tiling.set_height(height);
    tiling.set_width(width);
    tiling.set_outHeight(outHeight);
    tiling.set_outRows(outRows);
    tiling.set_rowsPerCore(rowsPerCore);
    tiling.set_tileLength(TILE_ELEMENTS);
    tiling.set_left(left);
    tiling.set_right(right);
    tiling.set_top(top);
    tiling.set_value(*attrs->GetFloat(4));
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const gert::RuntimeAttrs* attrs = context->GetAttrs();
    gert::Shape* y = context->GetOutputShape(0);
    *y = *context->GetInputShape(0);
    y->SetDim(1, y->GetDim(1) + *attrs->GetInt(2) + *attrs->GetInt(3));
    y->SetDim(2, y->GetDim(2) + *attrs->GetInt(0) + *attrs->GetInt(1));
    return ge::GRAPH_SUCCESS;
}

class ConstantPad2dCustom : public OpDef {
public:
    explicit ConstantPad2dCustom(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT};
        const std::vector<ge::Format> formats{ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Attr("left").AttrType(OPTIONAL).Int(1);
        this->Attr("right").AttrType(OPTIONAL).Int(1);
        this->Attr("top").AttrType(OPTIONAL).Int(1);
        this->Attr("bottom").AttrType(OPTIONAL).Int(1);
        this->Attr("value").AttrType(OPTIONAL).Float(0.0);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(ConstantPad2dCustom);

}  // namespace ops
