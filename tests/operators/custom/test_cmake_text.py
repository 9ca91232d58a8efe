"""Reading an older project's CMake files without CMake."""

import pytest

from ascsim.operators.cmake_text import calls_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('say(a "b c" d;e -DX="y z")', [["a", "b c", "d", "e", '-DX="y z"']]),
        ('set(A 1 2)\nlist(APPEND A 3)\nSAY (${A} "${A}" ${NONE})', [["1", "2", "3", "1;2;3"]]),
        ("# say(no)\n#[[ say(no)\n]] say(yes # no)\n)", [["yes"]]),
        ("set(MODE Debug CACHE STRING x)\nsay(${MODE})", [["Release"]]),
        ('if(MODE STREQUAL "Debug")\nsay(1)\nelseif(NOT NONE AND MODE)\nsay(2)\nelse()\nsay(3)\nendif()', [["2"]]),
        ("if(OFF)\nif(ON)\nsay(1)\nelse()\nsay(2)\nendif()\nendif()\nsay(3)", [["3"]]),
        ("function(f)\nsay(1)\nendfunction()\nsay(2)", [["2"]]),
        ("endif() else() ) say(1) say(", [["1"]]),
    ],
)
def test_the_calls_that_are_reached(tmp_path, text, expected):
    path = tmp_path / "CMakeLists.txt"
    path.write_bytes(b"\xef\xbb\xbf" + f"# 中文\n{text}\n".replace("\n", "\r\n").encode("gbk"))
    assert [arguments for name, arguments in calls_in(path, {"MODE": "Release"}) if name == "say"] == expected
