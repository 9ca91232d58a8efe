"""Operators that are installed one after another are all there, each as it was last built."""

import json
import shutil

import pytest
from conftest import TESTS

from ascsim.operators.installed import HEADERS, LIBRARY, MANIFEST
from ascsim.toolkit.installer import installer_of

RIGHT = "300300 of 300300"


@pytest.fixture(scope="module")
def projects(shell):
    """The example as Axpy, and a copy of it as Bxpy."""
    for name in ("Axpy", "Bxpy"):
        for source in (TESTS.parent / "examples/operator").rglob("*.*"):
            path = (
                shell.home
                / name
                / str(source.relative_to(TESTS.parent / "examples/operator")).replace("axpy", name.lower())
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            text = source.read_text()
            path.write_text(text.replace("Axpy", name).replace("axpy", name.lower()).replace("AXPY", name.upper()))
    return shell.home


@pytest.fixture
def vendor(shell, projects):
    folder = shell('printf %s "$ASCEND_OPP_PATH"').stdout
    shutil.rmtree(f"{folder}/vendors")
    sources = {path: path.read_bytes() for path in projects.glob("?xpy/op_*/*")}
    yield projects / folder / "vendors/customize"
    for path, content in sources.items():
        path.write_bytes(content)


def call(shell, name):
    """By aclnn and by name, which must agree."""
    script = f"ascsim run {name}/main.cpp; atc --singleop={name}/single.json --output=m{name} --soc_version=Ascend910B3"
    return shell(f"{script}; ascsim run {name}/main.cpp -- m{name}", check=False)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_one_does_not_remove_another(shell, vendor):
    shell("ascsim build Axpy")
    (vendor / "notes.txt").write_text("mine")
    shell("ascsim build Bxpy")
    for name in ("Axpy", "Bxpy"):
        done = call(shell, name)
        assert done.stdout.count(RIGHT) == 2 and "out of date" not in done.stderr, done.stderr
    assert (vendor / "notes.txt").read_text() == "mine"


def test_nor_does_an_installer(shell, projects, vendor):
    shell("ascsim build Axpy; ascsim build Bxpy -o elsewhere")
    built = projects / "elsewhere/vendors/customize"
    files = {
        str(path.relative_to(built)): path.read_bytes()
        for path in built.rglob("*")
        if path.is_file() and not path.is_symlink()
    }
    (projects / "b.run").write_bytes(installer_of(files, "customize", projects))
    shell("sh b.run")
    assert [call(shell, name).stdout.count(RIGHT) for name in ("Axpy", "Bxpy")] == [2, 2]


def test_one_of_a_package_is_edited_then_rebuilt_then_broken(shell, projects, vendor):
    shell("ascsim build Axpy Bxpy")
    kernel = projects / "Axpy/op_kernel/axpy_custom.cpp"
    edit(kernel, "Add(", "Sub(")
    done = call(shell, "Axpy")
    assert done.stdout.count(RIGHT) == 2 and done.stderr.count(f"AxpyCustom is out of date: {kernel}") == 2

    shell("ascsim build Axpy")
    done = call(shell, "Axpy")
    assert "results are right" in done.stdout and RIGHT not in done.stdout and "out of date" not in done.stderr
    assert RIGHT not in shell("ascsim run Axpy/main.cpp -- mAxpy", check=False).stdout

    kernel.write_text("broken")
    assert "AxpyCustom is no longer installed" in shell("! ascsim build Axpy").stderr
    assert [path.name for path in (vendor / HEADERS).iterdir()] == ["aclnn_bxpy_custom.h"]
    assert "aclnnAxpy" not in shell(f'nm -D "{vendor / LIBRARY}"').stdout
    # A program that has the earlier header and model finds it by name no more.
    by_name = shell(
        'sed \'s/"BxpyCustom"/"AxpyCustom"/\' Bxpy/main.cpp > by_name.cpp; ! ascsim run by_name.cpp -- mAxpy'
    )
    assert "the call failed" in by_name.stdout
    done = call(shell, "Bxpy")
    assert done.stdout.count(RIGHT) == 2 and "out of date" not in done.stderr


def test_a_change_of_host_code_is_pointed_out(shell, projects, vendor):
    shell("ascsim build Axpy")
    edit(projects / "Axpy/op_host/axpy_custom_tiling.h", "\n", " \n")
    assert "axpy_custom_tiling.h has changed" in shell("ascsim run Axpy/main.cpp").stderr


def test_the_only_operator_fails_to_build(shell, projects, vendor):
    shell("ascsim build Axpy")
    (projects / "Axpy/op_host/axpy_custom.cpp").write_text("broken")
    assert "is installed; searched" in shell("! ascsim build Axpy; ! ascsim run Axpy/main.cpp").stderr
    shell("ascsim build Bxpy; ascsim run Bxpy/main.cpp")


def test_what_the_first_release_installed_is_not_lost(shell, vendor):
    shell("ascsim build Axpy")
    manifest = json.loads((vendor / MANIFEST).read_bytes())
    (vendor / MANIFEST).write_text(json.dumps({"version": 1, "operators": manifest["operators"]}))
    assert "has AxpyCustom, which cannot be linked" in shell("! ascsim build Bxpy").stderr
    shell("ascsim run Axpy/main.cpp; ascsim build Axpy; ascsim build Bxpy; ascsim run Axpy/main.cpp")


def test_a_refused_kernel_fails_a_program_that_is_started_directly(shell, projects, vendor):
    edit(
        projects / "Axpy/op_kernel/axpy_custom.cpp",
        "GET_TILING_DATA(",
        "volatile double d = 2; d = d * d; GET_TILING_DATA(",
    )
    done = shell("! ascsim build Axpy; ascsim build Axpy/main.cpp -o demo; ./demo", check=False)
    assert done.returncode == 1 and RIGHT in done.stdout
