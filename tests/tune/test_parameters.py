import re
import subprocess

import pytest

from ascsim.build.options import BuildOptions
from ascsim.spec.chips import default_chip
from ascsim.tune.definitions import TuneError, read_sources
from ascsim.tune.parameters import gather, parse_values
from ascsim.tune.target import Sources


@pytest.fixture
def parameters(tmp_path):
    def parameters(text, *wanted, defines=(), uses="TILE + BUFFERS"):
        path = tmp_path / "k.asc"
        path.write_text(f"{text}\nint f() {{ return {uses}; }}\n")
        return {each.name: each for each in gather(wanted, read_sources([path], []), defines, default_chip())}

    return parameters


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2,4", [1, 2, 4]),
        ("1..3,8", [1, 2, 3, 8]),
        ("32..100:32", [32, 64, 96]),
        ("256..2048:x2", [256, 512, 1024, 2048]),
        ("0x100,64u,-1", [256, 64, -1]),
        ("half,Shape<1,2>,1<<4,F(1, 2)", ["half", "Shape<1,2>", "1<<4", "F(1, 2)"]),
    ],
)
def test_values(text, values):
    assert parse_values(text) == values


@pytest.mark.parametrize("text", ["1,,2", "8..1", "1..8:0", "0..8:x2", "a..b", "1 2 4", "1..99999999999999", "1:8"])
def test_wrong_values(text):
    with pytest.raises(ValueError):
        parse_values(text)


@pytest.mark.parametrize(
    ("line", "current", "values"),
    [
        ("#define BUFFERS 1 // tunable: 1, 2, 3", 1, (1, 2, 3)),
        ("#  define BUFFERS (1) /* Tunable [2, 4] */", "(1)", (2, 4)),
        ("constexpr int BUFFERS = 2;  // tunable", 2, (1, 2)),
        ("constexpr int BUFFERS{1};  // queue depth, tunable", 1, (1, 2)),
        ("// tunable: 1..3 (three at most)\nstatic const int BUFFERS = 1;", 1, (1, 2, 3)),
        ("int TILE = 8;  // tunable\uff1a8\uff0c16 可调", 8, (8, 16)),
        ("template <int TILE = 4>  // tunable: 4, 8\nstruct S;", 4, (4, 8)),
        ("enum {\n TILE = 4,  // tunable: 4, 8\n OTHER = 1 };", 4, (4, 8)),
        ("constexpr bool TILE = true;  // tunable", "true", ("false", "true")),
        (
            "constexpr int TILE = 8 * 1024;  // tunable: tile length",
            "8 * 1024",
            (2048, 4096, 8192, 16384, 32768, 65536),
        ),
    ],
)
def test_marks(parameters, line, current, values):
    (found,) = parameters(line).values()
    assert (found.current, found.values) == (current, values)


@pytest.mark.parametrize(
    ("name", "value", "values"),
    [
        ("blockDim", 8, (1, 2, 4, 8, 16, 20, 32, 40)),
        ("USE_CORE_NUM", 6, (1, 2, 4, 6, 8, 16, 20, 32, 40)),
        ("BLOCK_LENGTH", 16384, (4096, 8192, 16384, 32768, 65536)),
        ("TILE_NUM", 8, (1, 2, 4, 8, 16, 32)),
        ("DOUBLE_BUFFER", 0, (0, 1)),
        ("baseM", 128, (32, 64, 128, 256, 512)),
    ],
)
def test_usual_values_go_by_the_name(parameters, name, value, values):
    assert parameters(f"uint32_t {name} = {value};  // tunable", uses=name)[name].values == values


@pytest.mark.parametrize(
    "text",
    ["// Tunable parameters\nint TILE = 1;", "int TILE = 1;  // not tunable", 'auto s = "// tunable"; int TILE = 1;'],
)
def test_what_is_no_mark(parameters, text):
    assert not parameters(text)


@pytest.mark.parametrize(
    ("text", "wanted", "message"),
    [
        ("g(TILE);  // tunable", [], "k.asc:1: `// tunable` must mark a line that defines one value"),
        ("int TILE = 1, BUFFERS = 2;  // tunable", [], "defines one value"),
        ("int TILE = g();  // tunable", [], "list the values to try for TILE"),
        ("int TILE = 1;  // tunable: 4..2", [], "k.asc:1: '4..2' is no rising range"),
        ("", ["TILES=1,2"], "never uses TILES; did you mean TILE?"),
        ("#ifndef IDLE\n#define IDLE 1\n#endif\n// IDLE", ["IDLE=1,2"], "never uses IDLE"),
        ("", ["TILE="], "takes NAME=A,B,C"),
        ("", ["TILE=1", "TILE=2"], "given twice"),
    ],
)
def test_errors(parameters, text, wanted, message):
    with pytest.raises(TuneError, match=re.escape(message)):
        parameters(text, *wanted)


def test_every_form_of_definition_is_varied_and_no_line_moves(tmp_path, compiler):
    folder = tmp_path / "my 算子"
    (folder / "src").mkdir(parents=True)
    (folder / "inc").mkdir()
    (folder / "inc/far.h").write_bytes(
        "\ufeff#pragma once\r\n#define PLAIN 1 + \\\r\n 0\r\nconstexpr int header = __LINE__;\r\n".encode()
    )
    (folder / "inc/found.h").write_bytes("// 中文\nconstexpr int CONSTANT =\n    1;\n".encode("gbk"))
    (folder / "inc/rooted.h").write_text("#define ROOTED 1\n")
    (folder / "src/named.h").write_text("constexpr int named = 9;\n")
    source = folder / "src/main.cpp"
    source.write_text(f"""#include <cstdio>
        #include "../inc/far.h"
        #include <found.h>
        #include "{folder}/inc/rooted.h"
        #define NAME "named.h"
        #include NAME
        #ifndef GUARDED
        #define GUARDED 1
        #endif
        int main() {{
            int variable = 1;
            std::printf("%d %d %d %d %d %d, ", PLAIN, CONSTANT, ROOTED, GUARDED, FLAG, variable);
            std::printf("%d %d %d %s", named, header, __LINE__, __FILE__);
        }}""")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    options = BuildOptions(compiler=compiler, include_dirs=(str(folder / "inc"),), defines=("GUARDED=0", "FLAG"))
    target = Sources([source], options)
    values = {"PLAIN": 2, "CONSTANT": 3, "ROOTED": 4, "GUARDED": 5, "FLAG": 6, "variable": 7}
    found = gather([f"{name}={value}" for name, value in values.items()], target.files, options.defines, options.chip)
    assert subprocess.check_output(target.build((), {}).command).decode() == f"1 1 1 0 1 1, 9 4 13 {source}"
    assert subprocess.check_output(target.build(found, values).command).decode() == f"2 3 4 5 6 7, 9 4 13 {source}"
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before
