"""An operator's project is read for what it does, not for the words in it."""

import json

import numpy as np
import pytest

import ascsim
from ascsim.operators.folders import project_of
from ascsim.operators.keys import Keys
from ascsim.source.errors import BuildError
from ascsim.source.tokens import Tokens
from ascsim.spec.chips import default_chip

HOST = """
#include "register/op_def_registry.h"
static ge::graphStatus Plan(gert::TilingContext* context) {
    context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
namespace ops {
struct Flag : OpDef {
    explicit Flag(const char* name) : OpDef(name) {
        Output("y").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Plan).AddConfig("ascend910b");
    }
};
OP_ADD(Flag);
}
"""
KERNEL = """
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
template <typename M> __aicore__ void unused(AscendC::TPipe& pipe, M& m) { REGIST_MATMUL_OBJ(&pipe, nullptr, m); }
__global__ __aicore__ void other(GM_ADDR, GM_ADDR) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); }
extern "C" __global__ __aicore__ void flag(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC *(__gm__ int32_t*)y = 7;
}
"""


@pytest.fixture
def folder(tmp_path):
    for part, text in (("op_host", HOST), ("op_kernel", KERNEL)):
        (tmp_path / part).mkdir()
        (tmp_path / part / "flag.cpp").write_text(text)
    return tmp_path


def test_a_kernel_has_its_own_cores_and_needs_a_workspace_only_for_its_own_matmul(folder):
    assert ascsim.load(folder).Flag(np.zeros(16, np.int32))[0] == 7


def test_a_key_is_the_constant_of_its_own_scope():
    text = """# 1 "k.cpp"
        namespace slow { constexpr int KEY = 1; } struct Fast { static constexpr int KEY = 2; };
        __ascsim_key__ == (Fast::KEY); __ascsim_key__ == (::slow::KEY + 2);"""
    assert list(Keys(Tokens(text), [], 0, "k").handled()) == [2, 3]
    assert Keys(Tokens(text + "__ascsim_key__ == (KEY);"), [], 0, "k").choose(1)


@pytest.mark.parametrize(
    "text",
    ["{", "", "[]", '{"configurePresets": 3}', '{"configurePresets": [{"cacheVariables": {"vendor_name": [1]}}]}'],
)
def test_malformed_presets_are_refused(folder, text):
    (folder / "CMakePresets.json").write_text(text)
    with pytest.raises(BuildError) as caught:
        project_of([folder], default_chip())
    assert "CMakePresets.json" in str([caught.value, caught.value.complaints])


def test_the_vendor_is_that_of_the_default_preset(folder):
    presets = [{"name": name, "cacheVariables": {"vendor_name": {"value": name}}} for name in ("debug", "base")]
    document = {"configurePresets": [*presets, {"name": "default", "inherits": "base"}]}
    (folder / "CMakePresets.json").write_text(json.dumps(document), "utf-8-sig")
    assert project_of([folder], default_chip()).vendor == "base"
