"""Each misuse of the high-level API is named at the user's call, and its correct twin is clean."""

import subprocess

import numpy as np
import pytest
from library.calls import Calls, out

from ascsim.build.installation import native_dir

SIN = "GetSinMaxMinTmpSize(SHAPE(256), sizeof(T), false, RANGE)"
SOFTMAX = "SoftMax(t(0), t(1), tmp, SoftMaxTiling{}, "
REST = (
    "LocalTensor<T> rest; PopStackBuffer<T, TPosition::LCM>(rest); Duplicate(rest, T(1), 256); PipeBarrier<PIPE_V>(); "
)
# The call, then the severity and rule of its one finding. Tensors 0 to 2 hold 256 floats each.
MISUSES = {
    "small": ("Sin(t(0), t(1), tmp[32], 256)", "error out-of-bounds"),
    "small for rows": (SOFTMAX.replace("tmp", "tmp[736]") + "{4, 64, 4, 64})", "error out-of-bounds"),
    "small for Sort": (
        "Sort<T, true>(t(0), t(1), as(uint32_t, 2), tmp[512].ReinterpretCast<T>(), 3)",
        "error out-of-bounds",
    ),
    "no buffer": ("Sin(t(0), t(1), LocalTensor<uint8_t>(), 256)", "error uninitialized-buffer"),
    "over source": ("Sin(t(0), t(1), as(uint8_t, 1), 256)", "error operand-overlap"),
    "over result": ("Sin(t(0), t(1), as(uint8_t, 0)[256], 256)", "error operand-overlap"),
    "full stack": (
        "TBuf<> all; GetTPipePtr()->InitBuffer(all, 192 * 1024 - 3 * 1024 - 256 - 32); Sin(t(0), t(1), 256)",
        "error out-of-memory",
    ),
    "source on stack": (REST + "Sin(t(0), rest, 256)", "error operand-overlap"),
    "shifted": ("Trunc(t(0)[8], t(0), 128)", "error operand-overlap"),
    "in place": ("Sigmoid(t(0), t(0), 256)", "warning operand-overlap"),
    "Silu in place": ("Silu(t(0), t(0), 256)", "error operand-overlap"),
    "long": ("Tanh(t(0), t(1)[8], 256)", "error out-of-bounds"),
    "misaligned": ("Tanh(t(0)[1], t(1), 64)", "error misaligned"),
    "type": ("Erf(as(bfloat16_t, 0), as(bfloat16_t, 1), 256)", "error not-on-device"),
    "half sum": (
        "uint32_t s[] = {2, 16}; ReduceSum<half, Pattern::Reduce::AR>(as(half, 0), as(half, 1), s, true)",
        "error not-on-device",
    ),
    "angle": ("Muls(t(2), t(1), 1e6f, 256); PipeBarrier<PIPE_V>(); Cos(t(0), t(2), 256)", "warning invalid-argument"),
    "ragged": (SOFTMAX + "{4, 60, 4, 60})", "error invalid-argument"),
    "basic block": (SOFTMAX.replace("(", "<T, false, true>(", 1) + "{4, 64, 4, 64})", "warning invalid-argument"),
    "no shape": (SOFTMAX + "{})", "error invalid-argument"),
    "no tiling": ("RmsNorm(t(0), t(1), t(2), 0.1f, RmsNormTiling{})", "error invalid-argument"),
    "huge": ("Sum(t(0), t(1), {0xFFFFFFFF, 0xFFFFFFF8, 0xFFFFFFF0})", "error out-of-bounds"),
    "k": ("TopK(t(0), as(int32_t, 2), t(1), {}, {}, 33, {}, {1, 32, 32})", "error invalid-argument"),
    "axis": ("uint32_t d[] = {4, 8}, s[] = {4, 1}; Broadcast<T, 2, 0>(t(0), t(1), d, s)", "error invalid-argument"),
    "no barrier": ("Adds(t(2), t(1), 1.0f, 256); Tanh(t(0), t(2), 256)", "error pipe-race"),
}
# These lose data that the kernel goes on to use.
SPOILERS = {
    "live": "Sin(t(0), t(1), as(uint8_t, 2), 256); Add(t(0), t(0), t(2), 256)",
    "live on stack": REST + "Sin(t(0), t(1), 256); Add(t(0), t(0), rest, 256)",
    "given up": "Sin<T, true>(t(0), t(1), tmp, 256); Add(t(0), t(0), t(1), 256)",
}

CALLS = Calls()
for name, kernel in ({name: call for name, (call, _) in MISUSES.items()} | SPOILERS).items():
    CALLS.add(name, kernel, SIN, ["float"])
CALLS.add(
    "chain", "Sin(t(2), t(1), tmp, 256); Asin(t(0), t(2), 256); Trunc(t(2), t(2)); Add(t(0), t(0), t(1), 256)", SIN
)

X = np.linspace(0.1, 1, 256, dtype=np.float32)


@pytest.mark.parametrize("name", MISUSES)
def test_misuse(probe, name):
    ran = probe.run(name, "float", [X, X, X])
    found = [(f"{each.severity} {each.rule}", each.location.line) for each in ran.findings]
    assert found == [(MISUSES[name][1], probe.line(name, "float"))], ran


@pytest.mark.parametrize("name", SPOILERS)
def test_live_data_is_lost(probe, name):
    ran = probe.run(name, "float", [out(X, "float"), X, X], spare=32)
    assert [each.rule for each in ran.errors] == ["uninitialized-read"], ran
    assert "Sin overwrites" in ran.text
    assert np.isnan(np.frombuffer(ran.output, np.float32)).any()


def test_calls_in_a_row_need_no_barriers(probe):
    probe.check("chain", "float", [out(2 * X, "float"), X, X])


TILING_DATA = """
#include <cstdio>
#include "adv_api/activation/softmax_tiling.h"
#include "lib/math/sin_tiling.h"
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Data)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, sizes);
TILING_DATA_FIELD_DEF(float, scale);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF(uint32_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, Data)
}
int main(int argc, char**) {
    optiling::Data data;
    uint16_t sizes[] = {2, 3, 4};
    data.set_flag(1);
    data.set_sizes(sizes);
    data.set_scale(0.5f);
    data.set_last(data.get_sizes()[2] + 5);
    AscendC::SoftMaxTilingFunc(ge::Shape({2, 10, 64}), 4, 1 << 20, data.softmax);
    char saved[128] = {};
    data.SaveToBuffer(saved, data.GetDataSize() + 1 - argc);  // <- save
    std::fwrite(saved, data.GetDataSize(), 1, stdout);
}
"""


def test_tiling_data_has_the_kernels_layout(build):
    program = build(TILING_DATA)
    fields = [("flag", "u1"), ("sizes", "u2", 3), ("scale", "f4"), ("gap", "u4"), ("softmax", "u4", 16), ("last", "u4")]
    (data,) = np.frombuffer(program.run().output, np.dtype([*fields, ("padding", "u4")], align=True))
    assert (data["flag"], list(data["sizes"]), data["scale"], data["last"]) == (1, [2, 3, 4], 0.5, 9)
    assert list(data["softmax"][:6]) == [20, 64, 1280, 20, 8, 160]
    (finding,) = program.run("short").errors
    assert (finding.rule, finding.location.line) == ("invalid-argument", program.line_of("<- save"))


def test_headers_raise_no_warning_in_a_plain_compiler():
    source = TILING_DATA + '#include "lib/activation/softmax.h"\n#include "adv_api/kernel_api.h"\n'
    command = [
        "g++",
        "-std=c++17",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsyntax-only",
        f"-I{native_dir()}/include",
        "-xc++",
        "-",
    ]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
