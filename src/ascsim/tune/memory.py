"""Runs of earlier searches. Each variant is built first, so the caches of builds answer for all that a build reads."""

from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from ascsim.build import cache
from ascsim.diagnose.output import replace_file
from ascsim.reuse.evidence import Evidence, Present, UnknownInputsError, gather
from ascsim.reuse.observer import Observer

Outcome = TypeVar("Outcome")


class Memory(Generic[Outcome]):
    """`settings` is all that the runs of one search share."""

    def __init__(self, kind: type[Outcome], settings: object) -> None:
        self.doubt: str | None = None  # Why a run could not be kept.
        self._kind, self._present = kind, Present()
        self._key = cache.digest(settings, self._present.code, self._present.environment)

    def _file(self, variant: object) -> Path:
        return cache.entries_dir() / f"trial-{cache.digest(self._key, variant)}" / "trial"

    def recall(self, variant: object) -> Outcome | None:
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            evidence, outcome = msgspec.json.decode(self._file(variant).read_bytes())
            if not self._present.change(msgspec.convert(evidence, Evidence), ""):
                return msgspec.convert(outcome, self._kind)
        return None

    def keep(self, variant: object, outcome: Outcome, observer: Observer) -> None:
        try:
            evidence = gather(observer, self._present.code, self._present.environment, "")
        except UnknownInputsError as error:
            self.doubt = str(error)
            return
        with suppress(OSError, UnicodeError):
            replace_file(self._file(variant), msgspec.json.encode([evidence, outcome]))
