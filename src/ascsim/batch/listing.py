"""Turns the paths of a command line into jobs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ascsim.batch import manifest
from ascsim.batch.job import BatchError, Job
from ascsim.build.driver import SOURCE_SUFFIXES


def jobs_in(paths: Sequence[Path], common: Job, read_flags: manifest.FlagReader) -> Iterator[Job]:
    """Each is `common`, with its own files. Raises BatchError."""
    for path in paths:
        if not os.path.exists(path):
            raise BatchError(f"{path}: no such file or folder")
        if path.suffix.lower() in manifest.SUFFIXES and not path.is_dir():
            yield from manifest.jobs_of(path, common, read_flags)
            continue
        for source in _programs(str(path)) if path.is_dir() else [str(path)]:
            yield replace(common, source=source, sources=(os.path.abspath(source),))


def _refuse(error: OSError) -> None:
    raise BatchError(f"cannot read {error.filename}: {error.strerror}")


def _programs(top: str) -> Iterator[str]:
    """Each source file is a program, and each operator project is one job."""
    for folder, folders, names in os.walk(top, onerror=_refuse):
        if {"op_host", "op_kernel"} <= {*folders}:
            folders.clear()
            yield os.path.normpath(folder)
            continue
        folders[:] = sorted(each for each in folders if not each.startswith(".") and each != "CMakeFiles")
        for name in sorted(names):
            if name.lower().endswith(SOURCE_SUFFIXES) and not name.startswith("."):
                yield os.path.normpath(os.path.join(folder, name))
