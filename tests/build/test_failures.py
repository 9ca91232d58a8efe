import pytest

from ascsim.build.options import BuildOptions
from ascsim.run.sources import build_sources
from ascsim.spec.chips import find_chip

HEAD = """#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
"""
KERNEL = "__global__ __vector__ void k() {{ TPipe pipe; TBuf<> buf; LocalTensor<float> x; {} }}\n"


@pytest.fixture
def fails(tmp_path):
    def fails(text, chip="a2", **options):
        source = tmp_path / "bad.asc"
        source.write_text(HEAD + text)
        program, result = build_sources([source], BuildOptions(chip=find_chip(chip), **options))
        assert program is None
        return result

    return fails


INVENTED = {
    "TBuf<float16, 1024> typed;": "TBuf<TPosition::VECCALC>",
    "buf.InitBuffer(1024);": "pipe.InitBuffer(buf, ",
    "buf.Store(0, 1.0f);": "buf.Get<T>()",
    "float16 value;": "`half`",
    "dim3 grid(1);": "<<<numBlocks, 0, stream>>>",
    "int type = ACL_DT_FLOAT16;": "ACL_FLOAT16",
    "aclopCreateDesc();": "aclopExecuteV2",
    "aclopRegister(0);": "aclnnXxx",
    "TBufPoolAscendC::TPosition::VECCALC pool;": "TBufPool<AscendC::TPosition::VECCALC>",
    "pipe-InitBufPool(buf, 32);": "pipe->InitBufPool",
    'ASC_PROF_START("copy");': "MetricsProfStart",
    "auto mask = x > 0;": "Compares(",
    "Select(x, x, x + x, 0);": "Add(sum",
    "KernelContext context;": "GET_TILING_DATA",
    'aclrtLaunchKernel("k", 1, 256, nullptr, 0, nullptr);': "funcHandle",
    "auto bits = x>0;": "Compares(",
    "x[0] = 1.0f;": "SetValue(i, value)",
    "Add(x, x, 1.0f, 8);": "Adds(",
    "DataCopy(x, nullptr, 8);": "SetGlobalBuffer",
    "TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 32);": "number of buffers",
    "float first = x[0];": "GetValue(i)",
}


def test_invented_api_shows_the_real_form(fails, compiler):
    for start in range(0, len(INVENTED), 5):
        lines = list(INVENTED)[start : start + 5]
        text = "".join(KERNEL.format(line).replace(" k(", f" k{number}(") for number, line in enumerate(lines))
        result = fails(text, compiler=compiler)
        assert result.status == "build-error"
        for number, line in enumerate(lines, 4):
            advice = [error.help for error in result.compile_errors if error.location.line == number]
            assert any(INVENTED[line] in each for each in advice), (line, result.compile_errors)


@pytest.mark.parametrize(
    ("text", "advice"),
    [("__global__ void k() {}", "__global__ __vector__ void"), (KERNEL.format("__vector__ half v[8];"), "LocalTensor")],
)
def test_misused_qualifier(fails, text, advice):
    (error,) = fails(text).compile_errors
    assert advice in error.help and error.location.line == 4


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (KERNEL.format("AscendC::GetHcclContext(x, x);"), "GetHcclContext"),
        (KERNEL.format("HcclHandle parameters;"), "HcclHandle"),
        ("template <class T> __aicore__ void f(T x) { GetHcclContext(x); }" + KERNEL.format("f(x);"), "GetHcclContext"),
        (KERNEL.format("AscendC::HcclDataType config;"), "HcclDataType"),
        ("template <class T> __aicore__ void f(LocalTensor<T> x) { AscendC::GetHcclContext<T>(x); }", "GetHcclContext"),
        ("void Profile(aclgrphProfConfig* config) {}", "aclgrphProfConfig"),
        ('#include "lib/hccl/hccl.h"', "lib/hccl/hccl.h"),
        (KERNEL.format("pipe.GetQueueEndAddress();"), "GetQueueEndAddress"),
    ],
)
def test_real_api_that_is_lacking_is_unsupported(fails, compiler, text, name):
    result = fails(text, compiler=compiler)
    assert result.status == "unsupported"
    assert [(each.name, each.location.line) for each in result.unsupported] == [(name, 4)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (KERNEL.format("Sigmoidd(x, x);"), "Sigmoidd"),
        (KERNEL.format("DataCopy(x);"), "DataCopy"),
        (KERNEL.format("Process();"), "Process"),
        ("struct Own {};" + KERNEL.format("Own().GetHcclContext();"), "GetHcclContext"),
        (KERNEL.format("int y = ; GetHcclContext(x, x);"), "expected"),
        ('#include "missing.h"', "missing.h"),
    ],
)
def test_a_mistake_is_a_build_error(fails, compiler, text, cause):
    result = fails(text, compiler=compiler)
    assert result.status == "build-error"
    assert cause in result.compile_errors[0].message and result.compile_errors[0].location.line == 4


def test_a_file_without_main(fails):
    (error,) = fails(KERNEL.format("")).compile_errors
    assert "main" in error.message and "--shared" in error.help


@pytest.mark.parametrize("text", ["__global__ __vector__ void k( {", "int main() { k<<<1>>>(; }", "__ubuf__", "k<<<"])
def test_broken_extensions_are_left_to_the_compiler(fails, text):
    assert fails(text).status == "build-error"
