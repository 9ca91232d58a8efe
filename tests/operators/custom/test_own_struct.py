"""A tiling struct that the host declares by macros, and that the kernel also defines."""

import numpy as np
from operators.custom.calling import call

HOST = """
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Sizes)
TILING_DATA_FIELD_DEF(int32_t, total);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Count, Sizes)
}
static ge::graphStatus Plan(gert::TilingContext* context) {
    optiling::Sizes sizes;
    sizes.set_total(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
    sizes.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(sizes.GetDataSize());
    return context->SetBlockDim(1);
}
struct Count : ops::OpDef {
    explicit Count(const char* name) : OpDef(name) {
        Input("x").ParamType(ops::REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").ParamType(ops::REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Plan).AddConfig("ascend910b");
    }
};
namespace ops { OP_ADD(Count); }
"""
KERNEL = """
#include "kernel_operator.h"
struct alignas(8) Sizes {
    int32_t total;
    __aicore__ int32_t Twice() const { return 2 * total; }
};
extern "C" __global__ __aicore__ void count(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(sizes, tiling);
    AscendC::GlobalTensor<int32_t> out;
    out.SetGlobalBuffer((__gm__ int32_t*)y, 1);
    out.SetValue(0, sizes.Twice());
}
"""


def test_the_kernels_own_struct_is_the_one_that_it_reads(package, tmp_path):
    for part, text in (("op_host", HOST), ("op_kernel", KERNEL)):
        (tmp_path / part).mkdir()
        (tmp_path / part / "count.cpp").write_text(text)
    called = call(package(tmp_path).library(), "Count", np.zeros(21, np.int32), np.zeros(1, np.int32))
    assert called.is_clean, called
    assert called.output.tolist() == [42]
