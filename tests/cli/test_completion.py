import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ba", ["batch"]),
        ("run --tim", ["--timeout"]),
        ("run a.asc --chip ascend910b2", ["Ascend910B2", "Ascend910B2C"]),
        ("explain pipe", ["pipe-race"]),
        ("report --format h", ["html"]),
        ("run ker", ["-o default"]),
        ("prof a.asc --output ou", ["-o dirnames"]),
    ],
)
def test_bash_completes(typed, offered):
    script = f"""
        eval "$(ascsim completion bash)"
        compopt() {{ echo "$1 $2"; }}
        COMP_WORDS=(ascsim {typed}) COMP_CWORD={len(typed.split())}
        _ascsim_completion ascsim
        for each in "${{COMPREPLY[@]}}"; do echo "$each"; done
    """
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=variables, capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.stderr) == (offered, "")


def test_the_shell_is_the_users_own_unless_it_is_named(cli):
    assert "#compdef ascsim" in cli("completion", env={"SHELL": "/bin/zsh"}).stdout
    assert "name the shell" in cli("completion", env={"SHELL": "/bin/dash"}).stderr
