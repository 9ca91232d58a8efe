"""The console scripts of the `asc-*` commands. They import nothing slow until Ctrl-C is held."""

import importlib

from ascsim import _hold_signals


def _start(name: str) -> None:
    _hold_signals()
    getattr(importlib.import_module("ascsim.cli.tutorial"), name)()


def prof() -> None:
    _start("prof")


def build() -> None:
    _start("build")


def report() -> None:
    _start("report")


def tile_analyzer() -> None:
    _start("tile_analyzer")


def dma_profiler() -> None:
    _start("dma_profiler")
