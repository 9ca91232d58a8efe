"""The race and bounds checks against a naive oracle, on seeded random streams of instructions.

The oracle keeps every access to every word, and order as explicit sets. Every operand here is whole 4-byte words.
"""

import json
import os
import random
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

CORES, UB_WORDS, GM_WORDS, GM_PADDING = 3, 256, 512, 8
LOAD, STORE, ADD, GET, SET, SET_FLAG, WAIT_FLAG, BARRIER, SYNC_ALL = range(9)
S, V, MTE2, MTE3, ALL = 0, 1, 4, 5, 6
PIPES = (S, V, MTE2, MTE3)
PIPE_OF = {LOAD: MTE2, STORE: MTE3, ADD: V, GET: S, SET: S}


class Step(NamedTuple):
    core: int
    operation: int
    to: int = 0
    source: int = 0
    runs: int = 0
    length: int = 0
    to_gap: int = 0
    source_gap: int = 0
    value: int = 0

    def words(self, memory, start, gap):
        row = self.length if memory == "gm" or self.operation in (GET, SET) else (self.length + 7) // 8 * 8
        return [(memory, start + run * (row + gap) + i) for run in range(self.runs) for i in range(self.length)]

    def reads(self):
        memory = "gm" if self.operation == LOAD else self.core
        return [] if self.operation == SET else self.words(memory, self.source, self.source_gap)

    def writes(self):
        memory = "gm" if self.operation == STORE else self.core
        return [] if self.operation == GET else self.words(memory, self.to, self.to_gap)


class Oracle:
    def __init__(self, auto_sync):
        self.auto_sync = auto_sync
        self.steps = []
        self.values = {("gm", i): i for i in range(GM_WORDS)}
        self.values |= {(core, i): 1000 * (core + 1) + i for core in range(CORES) for i in range(UB_WORDS)}
        self.history = defaultdict(list)
        self.issued = defaultdict(frozenset)
        self.ended_before = defaultdict(frozenset)
        self.flags = {}

    def released(self, core, pipe):
        return self.ended_before[core, pipe] | self.issued[core, pipe]

    def acquire(self, core, pipe, ended):
        for each in PIPES if pipe in (S, ALL) else (pipe,):
            self.ended_before[core, each] |= ended

    def conflicts(self, step):
        """(earlier step, word, whether both write) for each pair of accesses in no order."""
        ended = self.ended_before[step.core, PIPE_OF[step.operation]]
        return [
            (number, word, writes and wrote)
            for words, writes in ((step.reads(), False), (step.writes(), True))
            for word in words
            for number, wrote in self.history[word]
            if (writes or wrote) and number not in ended and not self.in_scalar_order(self.steps[number], step)
        ]

    @staticmethod
    def in_scalar_order(first, second):
        both_scalar = PIPE_OF[first.operation] == PIPE_OF[second.operation] == S
        return first.core == second.core and (both_scalar or first.operation == GET)

    def is_automatic(self, first, second):
        pipes = {PIPE_OF[first.operation], PIPE_OF[second.operation]}
        return self.auto_sync and first.core == second.core and (S in pipes or pipes == {V})

    def results(self, step):
        sources = [self.values[word] for word in step.reads()] or [0] * step.runs
        return {word: value + step.value for word, value in zip(step.writes(), sources, strict=False)}

    def judge(self, step):
        """The rules that the step would break, or None where the documented rules leave it open."""
        if step.operation not in PIPE_OF:
            return set()
        reads, writes = step.reads(), step.writes()
        beyond = [(memory, i - (GM_WORDS if memory == "gm" else UB_WORDS)) for memory, i in reads + writes]
        if any(excess >= (GM_PADDING if memory == "gm" else 0) for memory, excess in beyond):
            return {"out-of-bounds"}
        if any(excess >= 0 for _, excess in beyond) or set(reads) & set(writes):
            return None
        results = self.results(step)
        races = [
            (self.steps[number], both_write and results[word] == self.values[word])
            for number, word, both_write in self.conflicts(step)
            if not self.is_automatic(self.steps[number], step)
        ]
        if any(writes_the_same for _, writes_the_same in races):
            return None
        return {"pipe-race" if earlier.core == step.core else "core-race" for earlier, _ in races}

    def take(self, step):
        core, number = step.core, len(self.steps)
        if step.operation in PIPE_OF:
            pipe = PIPE_OF[step.operation]
            for other in {PIPE_OF[self.steps[earlier].operation] for earlier, _, _ in self.conflicts(step)}:
                self.acquire(core, pipe, self.released(core, other))
            self.values |= self.results(step)
            for words, writes in ((step.reads(), False), (step.writes(), True)):
                for word in words:
                    self.history[word].append((number, writes))
            self.issued[core, pipe] |= {number}
        elif step.operation == SET_FLAG:
            self.flags[step._replace(operation=WAIT_FLAG)] = self.released(core, step.source)
        elif step.operation == WAIT_FLAG:
            self.acquire(core, step.to, self.flags.pop(step))
        elif step.operation == BARRIER and step.to != ALL:
            self.acquire(core, step.to, self.issued[core, step.to])
        else:
            cores = range(CORES) if step.operation == SYNC_ALL else (core,)
            ended = frozenset().union(*(self.released(each, pipe) for each in cores for pipe in PIPES))
            for each in cores:
                self.acquire(each, ALL, ended)
        self.steps.append(step)


def random_access(rng):
    core, operation = rng.randrange(CORES), rng.choice([LOAD, LOAD, STORE, STORE, ADD, ADD, GET, SET])
    runs = rng.choice([1, 1, 2, 3])

    def local():
        return 8 * rng.randrange(UB_WORDS // 8), 8 * rng.randrange(3)

    if operation in (GET, SET):
        start, gap = rng.randrange(UB_WORDS), rng.randrange(3)
        return Step(core, operation, start, start, rng.randint(1, 12), 1, gap, gap, rng.randrange(10**5, 10**6))
    (to, to_gap), (source, source_gap) = local(), local()
    if operation == LOAD:
        return Step(core, LOAD, to, rng.randrange(GM_WORDS), runs, 8 * rng.randint(1, 3), to_gap, source_gap)
    if operation == STORE:
        return Step(
            core, STORE, rng.randrange(GM_WORDS), source, runs, rng.randint(1, 20), rng.randrange(9), source_gap
        )
    return Step(core, ADD, to, source, runs, rng.randint(1, 24), to_gap, source_gap, rng.randrange(10**4, 10**5))


def random_step(rng, oracle):
    core, draw = rng.randrange(CORES), rng.random()
    if draw < 0.65:
        return random_access(rng)
    if draw < 0.78:
        wait = Step(core, WAIT_FLAG, *rng.sample(PIPES, 2), value=rng.randrange(2))
        return wait if wait in oracle.flags else wait._replace(operation=SET_FLAG)
    if draw < 0.92 and oracle.flags:
        return rng.choice(list(oracle.flags))
    return Step(core, BARRIER, rng.choice([V, MTE2, MTE3, ALL])) if draw < 0.99 else Step(-1, SYNC_ALL)


def streams_of(seed, auto_sync):
    """A stream with no fault, extended in turn by several last steps, each with the rules that it breaks."""
    rng, oracle = random.Random(seed), Oracle(auto_sync)
    for _ in range(rng.randint(10, 200)):
        step = random_step(rng, oracle)
        if oracle.judge(step) == set():
            oracle.take(step)
    for _ in range(12):
        last = random_access(rng)
        if (rules := oracle.judge(last)) is not None:
            yield [*oracle.steps, last, *oracle.flags], rules


@pytest.mark.parametrize("auto_sync", [True, False])
def test_checks_agree_with_the_oracle(build, tmp_path, auto_sync):
    seeds = range(int(os.environ.get("ASCSIM_ORACLE_SEEDS", "40")))
    streams = [stream for seed in seeds for stream in streams_of(seed, auto_sync)]
    text = "".join(
        f"{len(steps)}\n" + "".join(" ".join(map(str, step)) + "\n" for step in steps) for steps, _ in streams
    )
    probe = build(Path(__file__).with_name("streams.asc"), auto_sync=auto_sync)
    environment = os.environ | {"ASCSIM_RECORD_DIR": str(tmp_path)}
    done = subprocess.run([probe.path], input=text, env=environment, capture_output=True, text=True, check=True)

    for (steps, expected), line in zip(streams, done.stdout.splitlines(), strict=True):
        process, status = line.split()
        entries = map(json.loads, (tmp_path / f"{process}.jsonl").read_text().splitlines())
        found = {entry["name"].split("/")[0] for entry in entries if entry["type"] == "finding"}
        assert status == "0"
        # A step that leaves its buffer may break other rules too.
        assert found >= expected if "out-of-bounds" in expected else found == expected, (found, expected, steps)
    verdicts = Counter(rule for _, rules in streams for rule in rules or {"clean"})
    assert all(verdicts[each] >= 10 for each in ("clean", "pipe-race", "core-race", "out-of-bounds")), verdicts
