import os
import shlex
import subprocess
import sys
from functools import cache

import pytest

from ascsim.build.options import BuildOptions
from ascsim.operators.folders import project_of
from ascsim.operators.package import build_package


@pytest.fixture(scope="session")
def package():
    """Builds a project's folder, once."""
    options = BuildOptions()
    return cache(lambda folder: build_package(project_of([folder], options.chip), options))


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a script with `ascsim` on the PATH, and a toolkit of its own. `shell.home` has a space and Chinese in it."""
    home = tmp_path_factory.mktemp("my 算子", numbered=True)
    command = home / "bin/ascsim"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m ascsim "$@"\n')
    command.chmod(0o755)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("ASCEND_")}
    variables |= {"XDG_DATA_HOME": str(home / "data"), "PATH": f"{command.parent}:{os.environ['PATH']}"}

    def shell(script, *, cwd=home, check=True, toolkit=True):
        start = 'eval "$(ascsim env)"\n' if toolkit else ""
        done = subprocess.run(
            ["bash", "-ec", start + script], cwd=cwd, env=variables, capture_output=True, text=True, timeout=300
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stdout[-2000:] + done.stderr
        return done

    shell.home = home
    return shell
