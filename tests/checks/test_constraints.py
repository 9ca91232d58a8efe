"""Each row of spec/constraints is broken by its own change to a legal example."""

import re
from collections import defaultdict

import pytest

from ascsim.spec.constraints import all_subjects

PROGRAM = """
#include "case.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"
using namespace AscendC;

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}
%s
int main(int, char** arguments) {
    Case test;
    uint8_t *x = test.Input<float>(1 << 18, [](int) { return 0; }), *y = test.Allocate(1 << 20);
    uint8_t* workspace = test.Allocate(16 << 20);
    %s
    aclrtSynchronizeStream(test.stream);
}
"""
ROWS = defaultdict(list)
for subject in all_subjects():
    ROWS[subject.example] += subject.rows


def broken(example, row):
    for old, new in row.breaks:
        assert old in example, old
        example = example.replace(old, new)
    return example


@pytest.fixture(scope="module")
def run(build):
    """Runs an example as it is, or with a row's change. Those of one example are one program."""

    def run(example, row=None):
        kernels = [example, *(broken(example, each) for each in ROWS[example])]
        spaces = "".join(f"namespace case{index} {{\n{kernel}}}\n" for index, kernel in enumerate(kernels))
        call = "<<<1, nullptr, test.stream>>>(x, y, workspace)" if "__global__" in example else "(x, y, test.stream)"
        launch = "if (std::atoi(arguments[1]) == {0}) case{0}::probe" + call + ";\n"
        program = build(PROGRAM % (spaces, "".join(map(launch.format, range(len(kernels))))))
        return program.run(1 + ROWS[example].index(row) if row else 0)

    return run


@pytest.mark.parametrize("example", ROWS, ids=range(len(ROWS)))
def test_the_example_is_legal(run, example):
    ran = run(example)
    assert (ran.status, ran.findings) == ("ok", []), ran


@pytest.mark.parametrize(
    ("example", "row"),
    [pytest.param(example, row, id=re.sub(r"\W+", "-", row.says)[:60]) for example in ROWS for row in ROWS[example]],
)
def test_a_violation_is_named(run, example, row):
    ran = run(example, row)
    named = [(each.rule, each.severity) for each in ran.findings if each.message.endswith(row.says)]
    assert set(named) == {("invalid-argument", "warning" if row.warning else "error")}, ran


def test_a_finding_gives_the_values(run):
    ((example, row),) = (
        (example, row) for example in ROWS for row in ROWS[example] if "depthA1 must be once" in row.says
    )
    assert run(example, row).findings[0].label == "depthA1 is 3, stepM is 1, stepKa is 1"
