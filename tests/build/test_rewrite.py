from pathlib import Path

import pytest

HERE = Path(__file__).parent


def test_every_extension(build, compiler):
    ran = build(HERE / "extensions.asc", compiler=compiler).run()
    assert ran.status == "ok" and not ran.findings, ran
    assert dict(line.split(" ", 1) for line in ran.stdout.splitlines()) == {
        "macro": "2",
        "header": "3",
        "template": "15",
        "specialised": "-1",
        "pointer": "21",
        "parameters": "36",
        "pack": "6",
        "sides": "2201",
        "variables": str(2 * (1 + 2 + 3 + 4) + len("variables") + 1),
        "arrays": str(7 + 64 + 32 + 512),
        "workspace": "1",
        "text": "k<<<1>>>(__gm____global__",
    }
    assert [(launch["kernel"], launch["blocks"]) for launch in ran.launches][-3] == ("variables", 4)


LINES = """
#include "kernel_operator.h"
#include "case.h"
using namespace AscendC;
__aicore__ __attribute__((always_inline)) inline void Store(GlobalTensor<int32_t>& to, int32_t index) {
    to.SetValue(index, 1);  // <- helper
}
__global__ __vector__ void
store(GM_ADDR out,
      int32_t which)
{
    GlobalTensor<int32_t> to;
    to.SetGlobalBuffer((__gm__ int32_t*)out);
    if (which == 0) {
        to.SetValue(1 << 20, 1);  // <- first
    } else if (which == 1) {
        to.SetValue(1 << 20, 1);  // <- second
    } else if (which == 2) {
        Store(to, 1 << 20);  // <- caller
    } else {
        ((__gm__ int32_t*)out)[1 << 20] = 1;  // <- raw
    }
}
int main(int, char** argv) {
    Case test;
    const int which = atoi(argv[1]);
    store
        <<<1,
           NULL, test.stream>>>(
        test.Allocate(64), which);
    if (which == 4) store(nullptr, 0);  // <- direct
    aclrtSynchronizeStream(test.stream);
}
"""


@pytest.mark.parametrize("level", ["0", "2"])
def test_each_call_keeps_its_line(build, compiler, level):
    program = build(LINES, compiler=compiler, optimisation=level)
    for which, marker in enumerate(["<- first", "<- second", "<- helper", "<- raw"]):
        (error,) = program.run(which).errors
        assert (error.rule, error.location.line) == ("out-of-bounds", program.line_of(marker))
        assert [frame.line for frame in error.stack] == ([program.line_of("<- caller")] if which == 2 else [])
    direct = program.run(4).errors[-1]
    assert (direct.rule, direct.location.line) == ("not-on-device", program.line_of("<- direct"))


def test_a_name_of_a_standard_header_that_is_not_included(build, compiler):
    source = '#include "kernel_operator.h"\nconstexpr int y1 = 7, gamma = 2;\nint main() { return y1 * gamma; }'
    assert build(source, compiler=compiler).run().exit_code == 14


def test_a_switch_defined_before_the_include(build):
    source = """
    #ifdef QUIET
    #define ASCENDC_DUMP 0
    #endif
    #include "kernel_operator.h"
    #include "case.h"
    __global__ __vector__ void say() { AscendC::printf("said\\n"); }
    int main() { Case test; say<<<1, nullptr, test.stream>>>(); return aclrtSynchronizeStream(test.stream); }
    """
    assert "said" in build(source).run().stdout
    assert build(source, defines=["QUIET"]).run().stdout == ""


ASSERTIONS = """
#include "kernel_operator.h"
#include "case.h"
__global__ __vector__ void check(int32_t given) {
    int32_t copy = given ASSERT(given != 0);
    ASSERT(copy == given)
    if (copy == 1) ASSERT(copy == 2); else AscendC::printf("%d\\n", copy);
}
int main() {
    Case test;
    check<<<1, nullptr, test.stream>>>(7);
    return aclrtSynchronizeStream(test.stream);
}
"""


def test_an_assertion_may_share_a_semicolon_as_on_the_device(build):
    ran = build(ASSERTIONS).run()
    assert (ran.status, ran.stdout) == ("ok", "7\n"), ran
