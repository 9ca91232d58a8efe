"""The manual's page, run as it is printed."""

import json
import re
import shutil

import numpy as np
import pytest
from operators.custom.calling import EXAMPLE, call

PAGE = (EXAMPLE.parents[1] / "docs/custom-operators.md").read_text()
RIGHT = "300300 of 300300 results are right"
TILING = json.loads(f"{{{re.search(r'```json(.*?)```', PAGE, re.DOTALL)[1]}}}")["tiling"]


@pytest.fixture(scope="module")
def printed(shell):
    shutil.copytree(EXAMPLE, shell.home / "operator")
    done = shell("".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)), toolkit=False)
    assert "warning" not in done.stderr
    return done.stdout


def test_each_way_of_calling_is_right(printed):
    # Run, prof, the installed package, plain g++, and aclopExecuteV2.
    assert printed.count(RIGHT) == 5


def test_the_summary_shows_the_tiling(printed):
    assert "key=2, total=300300, tile=256, alpha=0.5" in printed


def test_tuning_finds_the_constant_of_the_host_code(printed):
    assert re.search(r"(?i)best.*TILE=(1024|4096)", printed), printed


@pytest.mark.parametrize("arguments", ["", "models"])
def test_the_result_has_the_tiling(shell, printed, arguments):
    done = shell(f"source opp/vendors/customize/bin/set_env.bash; ascsim run --json - ./demo -- {arguments}")
    (launch,) = json.loads(done.stdout.removeprefix(RIGHT))["launches"]
    assert (launch["kernel"], launch["blocks"], launch["tiling"]) == ("axpy_custom", 40, TILING)


def test_msprof_names_the_operator_by_its_type(shell, printed):
    script = "source opp/vendors/customize/bin/set_env.bash; msprof --output=timed ./demo >&2"
    done = shell(f"{script}; cut -d, -f5-8 timed/PROF_*/*/op_summary_*.csv")
    assert done.stdout.splitlines()[1:] == ["AxpyCustom,AxpyCustom,dynamic,AI_VECTOR_CORE"]


def test_each_report_has_the_tiling(shell, printed):
    shell("ascsim prof operator operator/main.cpp -o profile")
    reports = {
        form: shell(f"ascsim report --input profile --format {form} --output report; cat report").stdout
        for form in ("json", "html")
    }
    assert json.loads(reports["json"])["launches"][0]["tiling"] == TILING
    assert '["total","300300"]' in reports["html"].replace(" ", "")


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize(("alpha", "key"), [(1.0, 1), (-2.0, 2)])
def test_each_type_and_key_of_the_installed_package(shell, printed, rng, dtype, alpha, key):
    x, y = rng.uniform(-9, 9, (2, 3, 1111)).astype(dtype)
    library = shell.home / "opp/vendors/customize/op_api/lib/libcust_opapi.so"
    called = call(library, "AxpyCustom", x, y, alpha, np.zeros_like(x))
    assert called.is_clean, called
    assert called.tiling["key"] == key
    np.testing.assert_array_equal(called.output, alpha * x + y)


def test_a_repeated_call_compiles_nothing(shell, printed):
    """A wrapper is only asked for its macros, which show the compiler behind it."""
    script = """
        printf '#!/bin/sh\\n[ "$*" = "-xc++ -E -dM -" ] || echo >> compiled\\nexec g++ "$@"\\n' > spy; chmod +x spy
        export ASCSIM_CXX=$PWD/spy
        ascsim build operator -o spied; source spied/vendors/customize/bin/set_env.bash
        ./demo; test -s compiled; rm compiled
        ascsim build operator -o spied; ./demo; test ! -e compiled
    """
    assert shell(script).stdout.count(RIGHT) == 2


def test_tuning_a_kernels_constant_rejects_what_is_wrong(shell):
    kernel = shutil.copytree(EXAMPLE, shell.home / "tuned") / "op_kernel/axpy_custom.cpp"
    text = kernel.read_text().replace("Queue, 2,", "Queue, BUFFERS,")
    kernel.write_text(text.replace("using namespace", "constexpr int BUFFERS = 1; using namespace"))
    done = shell("ascsim tune tuned tuned/main.cpp --param BUFFERS=2,80 --json -")
    tuned = json.loads(done.stdout)
    assert {each["params"]["BUFFERS"]: each["status"] for each in tuned["trials"]} == {2: "ok", 80: "findings"}
    assert tuned["best"]["time_us"] < tuned["baseline"]["time_us"]
    assert "at tuned/op_kernel/axpy_custom.cpp:15" in done.stderr
