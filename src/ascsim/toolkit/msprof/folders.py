"""What both profilers do with their folder of results."""

import os
import random
import shlex
import shutil
import string
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ascsim.diagnose.text import printable
from ascsim.profile import store
from ascsim.profile.model import Profile
from ascsim.source.errors import BuildError


def say(text: str, level: str = "INFO") -> None:
    with suppress(BrokenPipeError):
        print(printable(f"[{level}] {text}"), flush=True)


def prepare(output: Path) -> None:
    """A long run must not end in a folder that cannot be made."""
    output.mkdir(parents=True, exist_ok=True)
    if not os.access(output, os.W_OK):
        raise BuildError(f"cannot write to {output}")


def new_name(output: Path, start: str) -> Path:
    return output.absolute() / f"{start}_{''.join(random.choices(string.ascii_uppercase, k=16))}"


def note_of(profile: Profile) -> str:
    return f"No device measured these figures for {profile.chip}. {profile.machine.note}"


@contextmanager
def publishing(folder: Path, profile: Profile) -> Iterator[Path]:
    """Gives a folder to fill, which then gets its name."""
    scratch = folder.with_name(f".{folder.name}")
    try:
        scratch.mkdir(parents=True)
        yield scratch
        (scratch / "README.txt").write_text(f"{note_of(profile)}\n", encoding="utf-8")
        store.save(profile, scratch)
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def conclude(folder: Path, warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(warning, "WARN")
    say(f"For the pipeline, the source lines and advice: ascsim report --input {shlex.quote(str(folder))}")
    say(f"Profiling results saved in {folder}")
