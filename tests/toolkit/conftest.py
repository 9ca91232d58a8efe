import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

PROJECTS = Path(__file__).with_name("projects")


@dataclass
class Toolkit:
    """Runs commands with a toolkit directory whose path has a space and Chinese in it."""

    home: Path

    @property
    def variables(self):
        return os.environ | {"XDG_DATA_HOME": str(self.home)}

    @property
    def root(self):
        return Path(self.shell('printf %s "$ASCEND_HOME_PATH"').stdout)

    def _run(self, command, cwd, env):
        done = subprocess.run(
            command, cwd=cwd or self.home, env=self.variables | (env or {}), capture_output=True, text=True, timeout=300
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def shell(self, script, cwd=None, env=None):
        """A script after `eval "$(ascsim env)"`."""
        return self._run(["sh", "-euc", f'eval "$("$0" -m ascsim env)"\n{script}', sys.executable], cwd, env)

    def exec(self, *words, options=(), cwd=None, env=None):
        """`ascsim exec`. The process has the JSON as `.result`."""
        path = self.home / "result.json"
        path.unlink(missing_ok=True)
        done = self._run([sys.executable, "-m", "ascsim", "exec", "--json", path, *options, "--", *words], cwd, env)
        done.result = json.loads(path.read_text())
        done.places = [(each["rule"], *each["location"].values()) for each in done.result["findings"]]
        return done

    def project(self, name, label=""):
        return shutil.copytree(PROJECTS / name, self.home / f"my {name}{label}")

    @staticmethod
    def line_of(path, marker="<- fault"):
        (line,) = [number for number, text in enumerate(path.read_text().splitlines(), 1) if marker in text]
        return line


@pytest.fixture(scope="module")
def toolkit(tmp_path_factory):
    return Toolkit(tmp_path_factory.mktemp("my 数据", numbered=True))
