"""Starts ascsim so that every process and temporary file that comes of it can be told from the machine's others."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from ascsim.build.cache import cache_dir


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return outcome


class Scene:
    """Commands run in `folder`, and keep their temporary files in `temporary`."""

    def __init__(self, root):
        self.root, self.folder, self.temporary = root, root / "home", root / "tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.env = os.environ | {
            "TMPDIR": str(self.temporary),
            "SCENE": str(root),
            "ASCSIM_CACHE_DIR": str(cache_dir()),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()

    def start(self, *words, env=None, **options):
        command = [sys.executable, "-m", "ascsim", *map(str, words)]
        settings = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "cwd": self.folder,
        }
        settings |= {"encoding": "utf-8", "errors": "replace", "start_new_session": True}
        return subprocess.Popen(command, env=self.env | (env or {}), **(settings | options))

    def run(self, *words, **options):
        process = self.start(*words, **options)
        stdout, stderr = process.communicate(timeout=900)
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def processes(self):
        """Known by their environment, or by their folder if they have cleared it."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("SCENE") == str(self.root) or process.cwd().startswith(f"{self.root}/"):
                    found.append(process)
        return found

    def named(self, name):
        """The processes whose program has a name that starts so."""
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                found += [process] if process.name().startswith(name) else []
        return found

    def leftovers(self):
        return [*self.processes(), *self.temporary.iterdir()]

    def assert_clean_soon(self):
        with suppress(AssertionError):
            wait_until(lambda: not self.leftovers(), 20)
        assert not self.leftovers()
