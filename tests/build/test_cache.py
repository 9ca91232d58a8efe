import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ascsim.build import cache
from ascsim.source.errors import BuildError


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCSIM_CACHE_DIR", str(tmp_path / "cache"))


class Filler:
    def __init__(self, content=b"content"):
        self.calls = 0
        self.content = content

    def __call__(self, folder):
        self.calls += 1
        time.sleep(0.02)
        (folder / "file").write_bytes(self.content)


def test_concurrent_builds_fill_an_entry_once(own_cache):
    fill = Filler()
    with ThreadPoolExecutor(6) as pool:
        texts = list(pool.map(lambda _: (cache.obtain("test", "ab", fill) / "file").read_bytes(), range(6)))
    assert (texts, fill.calls) == ([b"content"] * 6, 1)


DAMAGE = {
    "truncated": lambda entry: (entry / "file").write_bytes(b""),
    "changed": lambda entry: (entry / "file").write_bytes(b"CONTENT"),
    "removed": lambda entry: (entry / "file").unlink(),
    "unsealed": lambda entry: (entry / cache.SEAL).write_bytes(b"\xff{"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_filled_again(own_cache, damage):
    fill = Filler()
    DAMAGE[damage](cache.obtain("test", "ab", fill))
    assert (cache.obtain("test", "ab", fill) / "file").read_bytes() == b"content"
    assert fill.calls == 2


def test_a_killed_build_leaves_no_entry_and_no_lock(own_cache):
    script = """
import os
from ascsim.build import cache
cache.obtain("test", "ab", lambda folder: ((folder / "file").write_text("half"), os.kill(os.getpid(), 9)))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert (cache.obtain("test", "ab", Filler()) / "file").read_bytes() == b"content"


def test_the_least_recently_used_entries_go_first(own_cache, monkeypatch):
    old, used = (cache.obtain("test", key, Filler(bytes(1000))) for key in ("aa", "bb"))
    os.utime(old, (1000, 1000))
    os.utime(used, (2000, 2000))
    monkeypatch.setattr(cache, "LIMIT_BYTES", 2500)
    monkeypatch.setattr(cache, "PRUNE_EVERY_SECONDS", -1)
    new = cache.obtain("test", "cc", Filler(bytes(1000)))
    assert (old.exists(), used.exists(), new.exists()) == (False, True, True)


def test_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ASCSIM_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(BuildError, match="ASCSIM_CACHE_DIR"):
        cache.obtain("test", "ab", Filler())
