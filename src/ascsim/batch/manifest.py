"""Reads a manifest: jobs with their own sources, commands, flags, chips and limits."""

import codecs
import json
import os
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from ascsim.batch.job import BatchError, Flags, Job, Limits
from ascsim.source.text import decode
from ascsim.spec.chips import find_chip

SUFFIXES = (".toml", ".json", ".jsonl")
LARGEST_BYTES = 64 << 20  # Of a manifest, or of one line of JSON Lines.
LONGEST_SECONDS = 10**6

# Reads the words of `flags`, whose folders start from the path. Raises ValueError.
FlagReader = Callable[[tuple[str, ...], Path], Flags]
_Text = Annotated[str, Meta(pattern=r"^[^\x00]*\Z")]
_Words = _Text | list[_Text]
_Seconds = Annotated[float, Meta(gt=0, le=LONGEST_SECONDS)]


def size(given: str | int) -> int:
    """Bytes, from such as 4096, "64K", "1.5G" or "512 MiB"."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", str(given).strip().upper())
    count = int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " ")) if found else 0
    if not 0 < count < 1 << 60:
        raise ValueError(f"expected a size such as 512M or 2G, not {given!r}")
    return count


class _Shared(Struct, forbid_unknown_fields=True):
    """What `defaults` may hold too."""

    flags: _Words = []
    args: _Words | None = None
    files: list[_Text] = []
    chip: str | None = None
    chips: list[str] | None = None
    timeout: _Seconds | None = None
    build_timeout: _Seconds | None = None
    max_memory: str | int | None = None
    max_output: str | int | None = None
    max_disk: str | int | None = None


class _Entry(_Shared, forbid_unknown_fields=True):
    name: _Text | None = None
    source: _Text | None = None
    sources: list[_Text] = []
    operator: _Text | None = None
    command: _Words | None = None
    folder: _Text | None = None


class _Manifest(Struct, forbid_unknown_fields=True):
    jobs: list[Any]
    defaults: _Shared = msgspec.field(default_factory=_Shared)


def jobs_of(path: Path, common: Job, read_flags: FlagReader) -> Iterator[Job]:
    """Raises BatchError, which names the job and its field."""
    place = str(path)
    try:
        for place, defaults, given in _entries(path):  # noqa: B007
            entry = msgspec.convert(json.loads(given) if path.suffix.lower() == ".jsonl" else given, _Entry)
            job = _with(entry, _with(defaults, common, path.parent, read_flags), path.parent, read_flags)
            job = _with_program(entry, job, path.parent)
            chips = dict.fromkeys(find_chip(each).name for each in _chips(entry) or _chips(defaults))
            for chip in chips or [job.flags.chip]:
                yield replace(job, flags=replace(job.flags, chip=chip), variant=chip if len(chips) > 1 else None)
    except OSError as error:
        raise BatchError(f"cannot read {path}: {error.strerror}") from None
    except RecursionError:
        raise BatchError(f"{place}: it is nested too deeply") from None
    except (ValueError, msgspec.MsgspecError) as error:
        raise BatchError(f"{place}: {str(error).replace('`$.', '`')}") from None


def _entries(path: Path) -> Iterator[tuple[str, _Shared, Any]]:
    """Each job's place, its defaults, and its fields: as text, for JSON Lines."""
    with path.open("rb") as file:
        if path.suffix.lower() == ".jsonl":
            if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise ValueError("JSON Lines cannot be UTF-16; save it as UTF-8")
            for number, line in enumerate(iter(lambda: file.readline(LARGEST_BYTES + 1), b""), 1):
                if text := _text(line).strip():
                    yield f"{path}:{number}", _Shared(), text
            return
        text = _text(file.read(LARGEST_BYTES + 1))
    document = tomllib.loads(text) if path.suffix.lower() == ".toml" else json.loads(text)
    manifest = msgspec.convert({"jobs": document} if isinstance(document, list) else document, _Manifest)
    for number, given in enumerate(manifest.jobs, 1):
        yield f"{path}, job {number}", manifest.defaults, given


def _text(content: bytes) -> str:
    if len(content) > LARGEST_BYTES:
        raise ValueError(f"it is larger than {LARGEST_BYTES >> 20} MiB; write it as .jsonl, with a line for each job")
    return decode(content)


def _split(words: str | list[str]) -> tuple[str, ...]:
    return tuple(shlex.split(words) if isinstance(words, str) else words)


def _chips(settings: _Shared) -> list[str]:
    return [*filter(None, [settings.chip]), *(settings.chips or ())]


def _existing(base: Path, name: str) -> str:
    if not os.path.exists(base / name):
        raise ValueError(f"{base / name}: no such file or folder")
    return os.path.abspath(base / name)


def _with(settings: _Shared, job: Job, base: Path, read_flags: FlagReader) -> Job:
    given = {name: value for name in asdict(Limits()) if (value := getattr(settings, name)) is not None}
    limits = {name: size(value) if name.startswith("max_") else value for name, value in given.items()}
    places = (os.path.normpath(name) for name in settings.files)
    # What lies outside the manifest's folder keeps only its own name.
    files = [
        (os.path.basename(each) if each.startswith(("/", "../")) else each, _existing(base, each)) for each in places
    ]
    if any(place == ".." for place, _ in files):
        raise ValueError("`files` cannot hold a folder above the manifest's; name it as `folder`")
    return replace(
        job,
        flags=job.flags.then(read_flags(_split(settings.flags), base)),
        arguments=job.arguments if settings.args is None else _split(settings.args),
        files=(*job.files, *files),
        limits=replace(job.limits, **limits),
    )


def _with_program(entry: _Entry, job: Job, base: Path) -> Job:
    sources = [*filter(None, [entry.operator, entry.source]), *entry.sources]
    if bool(sources) == bool(entry.command):
        raise ValueError("a job needs either `source`, `sources` or `operator`, or else `command`")
    if entry.folder is not None and not os.path.isdir(base / entry.folder):
        raise ValueError(f"{base / entry.folder}: no such folder")
    command = ("sh", "-c", entry.command) if isinstance(entry.command, str) else tuple(entry.command or ())
    first = next(iter(sources), entry.folder)
    return replace(
        job,
        source=entry.name or command[-1] if first is None else os.path.normpath(base / first),
        name=entry.name,
        # A generator that failed may have written no source, which is that job's fault alone.
        sources=tuple(os.path.abspath(base / each) for each in sources),
        command=command,
        folder=None if entry.folder is None else os.path.abspath(base / entry.folder),
    )
