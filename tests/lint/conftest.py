import re

import pytest

from ascsim.build.options import BuildOptions
from ascsim.lint.kernels import lint_paths
from ascsim.spec.chips import find_chip

HEAD = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
KERNEL = """__global__ __vector__ void k(GM_ADDR x, uint32_t n, uint32_t mode) {
TPipe pipe; TBuf<TPosition::VECCALC> b; TQue<TPosition::VECIN, 1> q; GlobalTensor<float> g;
%s
}
"""


@pytest.fixture
def lint(tmp_path):
    """Lints a kernel's body, or a whole file, and checks it against its `// error RULE` and `// warning RULE` marks."""

    def lint(text, *, before="", name="k.asc", chip="a2", defines=()):
        is_whole = "__global__" in text or "Process" in text
        text = HEAD + before + "\n" + (text if is_whole else KERNEL % text)
        (tmp_path / name).write_text(text, encoding="utf-8")
        linted = lint_paths([tmp_path / name], BuildOptions(chip=find_chip(chip), defines=tuple(defines)))
        marks = [
            (number, *mark)
            for number, line in enumerate(text.splitlines(), 1)
            for mark in re.findall(r"// (error|warning) ([\w-]+)", line)
        ]
        assert linted.result.build_error is None
        assert linted.kernels
        assert sorted((each.location.line, each.severity, each.rule) for each in linted.result.findings) == marks
        return linted

    return lint
