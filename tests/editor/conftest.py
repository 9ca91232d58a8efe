import shutil
import subprocess
import sys

import pytest
from conftest import TESTS, lacking


@pytest.fixture(scope="session")
def clangd():
    """The errors that `clangd --check` gives on a file."""
    program = shutil.which("clangd") or shutil.which("clangd-16") or lacking("clangd is not installed")

    def errors(path):
        # Without a range of lines, it also tries each of its refactorings on each token.
        done = subprocess.run([program, f"--check={path}", "--check-lines=1"], capture_output=True, text=True)
        found = [line for line in done.stderr.splitlines() if line.startswith("E[")]
        assert "All checks completed" in done.stderr and bool(found) == bool(done.returncode), done.stderr
        return found

    return errors


@pytest.fixture(scope="session")
def operator(tmp_path_factory):
    """A new operator project, in a folder whose name has a space and Chinese."""
    folder = tmp_path_factory.mktemp("editor") / "我的 算子"
    command = [sys.executable, "-m", "ascsim", "init", folder, "--operator", "AddCustom"]
    subprocess.run(command, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    folder = shutil.copytree(TESTS.parent / "examples", tmp_path_factory.mktemp("editor") / "my examples")
    subprocess.run([sys.executable, "-m", "ascsim", "init"], cwd=folder, check=True, capture_output=True)
    return folder
