import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from ascsim.profile import store

SOURCE = Path(__file__).with_name("staged.asc")


@dataclass
class Profiles:
    """Real profiles of staged.asc, each made once."""

    home: Path

    def folder(self, *arguments):
        folder = self.home / "-".join(map(str, arguments))
        if not folder.exists():
            words = ["prof", SOURCE.name, "--output", folder, "--", *map(str, arguments)]
            done = subprocess.run([sys.executable, "-m", "ascsim", *words], cwd=self.home, capture_output=True)
            assert done.returncode == 0, done.stderr
        return folder

    slow = property(lambda self: self.folder(256))
    fast = property(lambda self: self.folder(8192))
    many = property(lambda self: self.folder(8192, 3000))

    def load(self, name):
        return store.load(getattr(self, name))

    @staticmethod
    def place(marker):
        (line,) = [number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if marker in text]
        return f"{SOURCE.name}:{line}"


@pytest.fixture(scope="session")
def profiles(tmp_path_factory):
    home = tmp_path_factory.mktemp("profiles 性能")
    shutil.copy(SOURCE, home)
    return Profiles(home)
