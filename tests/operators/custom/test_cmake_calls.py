"""Asking CMake what an operator's files say. The expected values follow CMake's manual."""

import pytest

from ascsim.operators.cmake_calls import calls_of
from ascsim.operators.folders import project_of
from ascsim.source.errors import SourceError, UnsupportedError
from ascsim.spec.chips import default_chip


@pytest.fixture
def folder(tmp_path):
    for part in ("op_host", "op_kernel"):
        (tmp_path / "my 算子" / part).mkdir(parents=True)
    (tmp_path / "my 算子/op_host/op.cpp").touch()
    return tmp_path / "my 算子"


def write(path, text):
    path.write_bytes(b"\xef\xbb\xbf" + f"# 中文\n{text}\n".replace("\n", "\r\n").encode("gbk"))


def said(folder, name="say"):
    return [call.arguments for call in calls_of(folder, {"MODE": "Release"}) if call.name == name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('say(a "b c" d;e)', [["a", "b c", "d", "e"]]),
        ("set(A 1 2)\nlist(APPEND A 3)\nSAY (${A} ${NONE})", [["1", "2", "3"]]),
        ("# say(no)\n#[[ say(no)\n]]\nsay(yes # no)\n)", [["yes"]]),
        ("set(MODE Debug CACHE STRING x)\nsay(${MODE})", [["Release"]]),
        ('if(MODE STREQUAL "Debug")\nsay(1)\nelseif(NOT NONE AND MODE)\nsay(2)\nelse()\nsay(3)\nendif()', [["2"]]),
        ("set(L 2)\nif(L EQUAL 2 AND (MODE MATCHES ^R OR NO))\nsay(1)\nelse()\nsay(2)\nendif()", [["1"]]),
        ("function(f x)\nsay(${x})\nendfunction()\nforeach(i RANGE 1 2)\nf(${i})\nendforeach()", [["1"], ["2"]]),
        ("file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} op_*/*.cpp)\nsay(${found})", [["op_host/op.cpp"]]),
        ('file(STRINGS CMakeLists.txt found REGEX "^s[a]y\\\\(")\nsay(${found})', [["say(${found})"]]),
        ("get_filename_component(A op_host ABSOLUTE)\nif(EXISTS ${A}/op.cpp)\nsay(1)\nendif()", [["1"]]),
    ],
)
def test_the_calls_that_are_reached(folder, text, expected):
    write(folder / "CMakeLists.txt", text)
    assert said(folder) == expected


def test_each_part_is_read_once_with_the_projects_variables_and_includes(folder):
    write(folder / "CMakeLists.txt", "project(p)\ninclude(own.cmake)\ninclude(CPack)\nadd_subdirectory(op_kernel)")
    write(folder / "own.cmake", "set(GAIN 3)\nfunction(add_ops_compile_options)\nendfunction()")
    write(folder / "op_kernel/CMakeLists.txt", "add_ops_compile_options(ALL OPTIONS -DGAIN=${GAIN})")
    write(folder / "op_host/CMakeLists.txt", "target_compile_definitions(host PRIVATE GAIN=${GAIN})")
    project = project_of([folder], default_chip())
    assert [flag for each in project.kernel_settings for flag in each.flags] == ["-DGAIN=3"]
    assert "-DGAIN=3" in project.host_sources[0].flags


def test_nothing_is_written_removed_or_started(folder):
    here = "${CMAKE_CURRENT_SOURCE_DIR}"
    write(
        folder / "CMakeLists.txt",
        f'file(WRITE "{here}/a" x)\nfile(REMOVE "{here}/op_host/op.cpp")\nexecute_process(COMMAND touch "{here}/b")\n'
        f'configure_file("{here}/CMakeLists.txt" "{here}/c")\nsay(done)',
    )
    before = sorted(folder.rglob("*"))
    assert (said(folder), sorted(folder.rglob("*"))) == ([["done"]], before)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("say(", SourceError),
        ("endif()", SourceError),
        ('if(${FROM_THE_LIBRARY} STREQUAL "x")\nendif()', UnsupportedError),
        (
            "execute_process(COMMAND id OUTPUT_VARIABLE V)\nadd_ops_compile_options(ALL OPTIONS -DV=${V})",
            UnsupportedError,
        ),
    ],
)
def test_what_cannot_be_read_is_never_guessed(folder, text, error):
    write(folder / "op_host/CMakeLists.txt", text)
    with pytest.raises(error):
        project_of([folder], default_chip())


def test_a_librarys_shared_headers_may_be_anywhere_in_it(folder):
    (folder.parent / "any/where").mkdir(parents=True)
    (folder.parent / "any/where/shared.h").touch()
    (folder.parent / "CMakeLists.txt").touch()
    next((folder / "op_host").glob("*.cpp")).write_text('#include "shared.h"')
    assert f"-I{folder.parent}/any/where" in project_of([folder], default_chip()).host_sources[0].flags
