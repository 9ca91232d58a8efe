"""Tells opc where the kernel is, and its options."""

from tbe.common.platform import get_soc_spec
from tbe.common.utils import para_check
from tbe.tikcpp import OpInfo, compile_op, get_code_channel

TYPES = {"float16": "half", "float32": "float"}


@para_check.check_op_params(para_check.REQUIRED_INPUT, para_check.REQUIRED_INPUT, para_check.REQUIRED_OUTPUT)
def axpy_custom(x_in__, y_in__, z_out_, alpha=1.0, kernel_name="axpy_custom"):
    assert get_soc_spec("SHORT_SOC_VERSION") == "Ascend310B"
    options = [f"-DDTYPE_{each['param_name'][0].upper()}={TYPES[each['dtype']]}" for each in (x_in__, y_in__, z_out_)]
    options += ["-x", "cce", "-I/no/such/toolkit", "-include../forced.h"]
    source, info = "copied/axpy_custom.cpp", OpInfo(kernel_name=kernel_name, op_type="AxpyCustom")
    compile_op(source, "axpy_custom", info, options, get_code_channel(source, kernel_name, "AxpyCustom", options))
