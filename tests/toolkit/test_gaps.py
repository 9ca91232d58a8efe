"""What ascsim lacks is not the user's error, whichever compiler meets it."""

import shutil

import pytest

CLANG = next(filter(shutil.which, ["clang++", *(f"clang++-{version}" for version in range(24, 14, -1))]), "")
OWN = ["g++", pytest.param(CLANG, marks=pytest.mark.skipif(not CLANG, reason="needs Clang"), id="clang")]
WITH_HEADERS = '-I"$ASCEND_HOME_PATH/include"'


def compile_with(toolkit, compiler, source, flags=WITH_HEADERS, after=""):
    (toolkit.home / "gap.cpp").write_text(source)
    return toolkit.exec("sh", "-c", f"{compiler} {flags} -c gap.cpp {after}")


@pytest.mark.parametrize("compiler", [*OWN, "bisheng -xasc"])
@pytest.mark.parametrize(
    ("source", "name"),
    [
        ('#include "mstx/ms_tools_ext.h"\n', "mstx/ms_tools_ext.h"),
        ('#include "runtime/rt.h"\nint f() { return rtDeviceSynchronize(); }\n', "rtDeviceSynchronize"),
    ],
)
def test_a_real_header_or_name_that_is_lacked_is_unsupported(toolkit, compiler, source, name):
    done = compile_with(toolkit, compiler, source)
    assert (done.returncode, done.result["unsupported"]) == (3, [name]), done.stderr


@pytest.mark.parametrize("compiler", OWN)
@pytest.mark.parametrize(
    "source",
    ['#include "acl/acl.h"', '#include "config.h"', '#include "utils.h"', "int i = typo;", "float f = sinf(1);"],
)
def test_the_users_own_error_only_fails_the_command(toolkit, compiler, source):
    done = compile_with(toolkit, compiler, source, flags="")
    assert (done.result["unsupported"], done.result["exit_code"], done.stderr.count("gap.cpp:1:")) == ([], 1, 1)


@pytest.mark.parametrize("compiler", OWN)
def test_has_include_tells_the_truth(toolkit, compiler):
    source = '#if __has_include("mstx/ms_tools_ext.h") || !__has_include("acl/acl.h")\n#error\n#endif\n'
    done = compile_with(toolkit, compiler, source, after="&& exit 7")
    assert (done.result["unsupported"], done.result["exit_code"]) == ([], 7)


def test_a_probe_of_cmakes_may_fail(toolkit):
    probe = "mkdir -p CMakeFiles/CMakeTmp && cd CMakeFiles/CMakeTmp && cp ../../gap.cpp . && g++"
    done = compile_with(toolkit, probe, '#include "mstx/ms_tools_ext.h"\n')
    assert (done.result["unsupported"], done.result["exit_code"]) == ([], 1)
