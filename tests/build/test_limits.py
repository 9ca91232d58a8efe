"""Sources far beyond real use are refused with their cause, and large real ones are not."""

import re

import pytest

from ascsim.build import limits
from ascsim.build.options import BuildOptions
from ascsim.build.rewrite import rewrite
from ascsim.run.sources import build_sources
from ascsim.source.errors import SourceError
from ascsim.source.tokens import Tokens

KERNEL = "__global__ __aicore__ void k() {{ {} }}"
DOUBLING = "".join(f"#define M{n} M{n - 1} M{n - 1}\n" for n in range(1, 60))
HOSTILE = {
    "macro": (f'#define M0 "{"x" * 4000}"\n{DOUBLING}M59', "once preprocessed|more than 1 GiB"),
    "endless-header": ('#include "/dev/zero"\nint x = ;', "more than 1 GiB|expected"),
    "own-header": ('#include "a.asc"', "nested"),
    "brackets": ("int x = " + "(" * 100_000 + "1" + ")" * 100_000 + ";", "nest"),
    "large": ("//" + "x" * (17 << 20), "larger than the 16 MiB"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_refusal(cli, tmp_path, compiler, name):
    (tmp_path / "a.asc").write_text(HOSTILE[name][0])
    done = cli("run", "a.asc", "--compiler", compiler)
    assert done.returncode == 2 and re.search(HOSTILE[name][1], done.stderr) and len(done.stderr) < 5000, done.stderr


def test_a_macro_that_never_ends_and_prints_nothing(tmp_path, compiler, monkeypatch):
    (tmp_path / "a.c").write_text(f"#define M0\n{DOUBLING}M59")
    monkeypatch.setattr(limits, "PREPROCESSING", limits.PREPROCESSING._replace(seconds=1))
    program, result = build_sources([tmp_path / "a.c"], BuildOptions(compiler=compiler))
    assert program is None and result.build_error.startswith("preprocessing "), result


def read(source):
    tokens = Tokens(f'# 1 "a.asc"\n{source}')
    rewrite(tokens, BuildOptions())
    return tokens.text()


@pytest.mark.parametrize(
    "source", ["__aicore__ " * 20_000, KERNEL.format("a<<<" * 20_000)], ids=["qualifiers", "launches"]
)
def test_a_tangle_is_refused(source):
    with pytest.raises(SourceError) as raised:
        read(source)
    assert "too tangled" in raised.value.complaints[0].message


def test_a_long_table_and_many_kernels_are_read():
    table = "Row rows[] = {" + "Row(1, 2), " * 20_000 + "};"
    kernels = "".join(f"__global__ __aicore__ void k{n}(GM_ADDR x) {{ f(x); }}" for n in range(2000))
    assert read(table + kernels).count("::ascsim::enter<") == 2000
