"""Compares an audit with an earlier one's audit.json."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from ascsim.audit.files import AuditError
from ascsim.audit.gaps import IMPACTS
from ascsim.audit.model import SCHEMA, Audit, Changes, Fixed, Priority
from ascsim.audit.path import Impact
from ascsim.source.text import decode

LARGEST_BYTES = 256 << 20


class _Header(Struct):
    schema: int


class _Earlier(Struct):
    key: str
    items: list[str]
    impact: Impact
    priority: Priority
    title: str


class Baseline(Struct):
    path: str
    operator: str | None
    blockpoints: list[_Earlier]


def load(place: Path) -> Baseline:
    """Reads an audit.json, or the folder that has one."""
    file = place / "audit.json" if os.path.isdir(place) else place
    try:
        with open(file, "rb") as stream:
            text = decode(stream.read(LARGEST_BYTES))
        if (version := msgspec.json.decode(text, type=_Header).schema) > SCHEMA:
            raise AuditError(f"{file} has format version {version}, and this ascsim reads up to {SCHEMA}")
        return msgspec.json.decode(text, type=Baseline)
    except OSError as error:
        raise AuditError(f"cannot read the baseline {file}: {error.strerror}") from None
    except (msgspec.MsgspecError, RecursionError) as error:
        raise AuditError(f"the baseline {file} is damaged, or is no audit.json ({error})") from None


def changes(baseline: Baseline, audit: Audit) -> Changes:
    """A blockpoint is new if it has an item or an impact that it did not have; one that only shrank is not."""
    if (baseline.path, baseline.operator) != (audit.path, audit.operator):
        was, now = (" ".join(filter(None, [each.path, each.operator])) for each in (baseline, audit))
        raise AuditError(f"the baseline is of the path {was}, and this audit is of {now}")
    earlier = {each.key: each for each in baseline.blockpoints}
    new = [
        each.id
        for each in audit.blockpoints
        if (old := earlier.get(each.key)) is None
        or not set(each.items) <= set(old.items)
        or IMPACTS.index(each.impact) < IMPACTS.index(old.impact)
    ]
    keys = {each.key for each in audit.blockpoints}
    return Changes(new, [Fixed(key, each.title, each.priority) for key, each in earlier.items() if key not in keys])
