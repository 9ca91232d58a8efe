"""What the benchmarks of launches share: programs that time one launch for each line of their input."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Timer = Callable[[], float]


def build(source: Path, folder: Path, *flags: str) -> Path:
    program = folder / "".join([source.stem, *flags[:1]])
    subprocess.run([sys.executable, "-m", "ascsim", "build", source, *flags, "-o", program], check=True)
    return program


@contextmanager
def started(*command: object, threads: int = 2, checks: bool = True, said: list[str] | None = None) -> Iterator[Timer]:
    """Each call of the timer runs one launch. `said` gets the words that the program prints as it ends."""
    variables = os.environ | {"ASCSIM_THREADS": str(threads), "ASCSIM_NO_CHECKS": str(int(not checks))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": None if checks else subprocess.DEVNULL}
    with subprocess.Popen([*map(str, command)], env=variables, text=True, **pipes) as process:

        def launch() -> float:
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield launch
        rest, _ = process.communicate()
    if process.returncode != 0:
        sys.exit(f"{' '.join(process.args)} gave a wrong result")
    if said is not None:
        said += rest.split()


def timing(work: Callable[[], object]) -> Timer:
    def timer() -> float:
        work()  # The launch has just emptied the caches.
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return timer


def in_turns(rounds: int, *timers: Timer) -> list[float]:
    """The median of each."""
    return [
        statistics.median(times) for times in zip(*([timer() for timer in timers] for _ in range(rounds)), strict=True)
    ]


class Table:
    def __init__(self) -> None:
        self.status = 0

    def show(self, name: str, value: float, detail: str, *, most: float = 0, least: float = 0) -> None:
        is_missed = value < least or (most and value > most)
        self.status |= bool(is_missed)
        limit = f"at most {most:g}" if most else f"at least {least:g}" if least else ""
        print(f"{name:<58}{value:8.2f}  {limit:<14}{'MISSED  ' if is_missed else ''}{detail}", flush=True)

    def ratio(self, name: str, ours: float, peer: float, **limit: float) -> None:
        self.show(name, ours / peer, f"{ours * 1e3:.2f} ms against {peer * 1e3:.3f} ms", **limit)
