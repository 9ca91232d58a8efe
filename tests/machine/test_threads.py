"""A launch gives the same record, results and output on one host thread and on several."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import EMULATOR, SANITIZED, SANITIZER_REPORT

from ascsim.run.profiling import Profiling
from ascsim.run.program import RunOptions

HERE = Path(__file__).parent
CASES = sorted((HERE.parent / "cases").glob("*.asc"))
EXAMPLES = sorted((HERE.parents[1] / "examples").glob("*.asc"))
LOAD, STORE, ADD, GET, SET, PUT, LOAD_TABLE, STORE_JUNK, WARN, WARN_AGAIN, ATOMIC, PRINT, MEET, TRAP = range(14)
# ThreadSanitizer takes the place of the callbacks through which the library sees a store through a pointer.
UNSEEN = [PUT] if "libtsan" in SANITIZED.get("LD_PRELOAD", "") else []
OF_THE_HOST = ("pid", "host_seconds", "host_threads")


def observed(program, threads, *arguments, stdin="", profiling=None):
    """All that a run gives, and how many of its launches had several threads."""
    with tempfile.TemporaryDirectory() as folder:
        variables = RunOptions(threads=threads, profiling=profiling).variables(Path(folder)) | SANITIZED
        done = subprocess.run(
            [*EMULATOR, program.path, *arguments], input=stdin.encode(), capture_output=True, env=variables, timeout=300
        )
        paths = sorted(Path(folder).glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns)
        lines = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr.decode(errors="replace")
    record = [{key: value for key, value in line.items() if key not in OF_THE_HOST} for line in lines]
    return (record, done.stdout, done.returncode), sum(line.get("host_threads", 1) > 1 for line in lines)


def compare(program, *arguments, threads=4, **how):
    (alone, shared), (together, count) = (observed(program, n, *arguments, **how) for n in (1, threads))
    assert shared == 0
    assert together == alone
    return alone[0], count


@pytest.mark.parametrize("defines", [[], ["FAULT"]], ids=["right", "faulty"])
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_a_case_has_one_record(build, case, defines):
    record, _ = compare(build(case, defines=defines))
    assert any(line["type"] == "launch" for line in record)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_has_one_record(build, example):
    record, count = compare(build(example))
    assert any(line["type"] == "launch" for line in record)
    # Only that one's blocks meet.
    assert count or example.stem == "sum" or all(line.get("blocks", 1) == 1 for line in record)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_has_one_profile(build, example):
    record, count = compare(build(example), profiling=Profiling())
    assert any(line["type"] == "timing" and line["calls"] for line in record)
    assert count or example.stem == "sum" or all(line.get("blocks", 1) == 1 for line in record)


def random_step(generator, operations, strays):
    operation = generator.choice([operation for operation in operations if operation not in UNSEEN])
    count, step = generator.choice([1, 3, 8, 16, 100, 200]), generator.choice([1, 1, 2, 3])
    # Only what is written may be read back by the scalar unit, unless the stream is meant to have errors.
    is_fresh = generator.random() < 0.4 and (strays or operation not in (GET, LOAD))
    is_fresh |= operation == STORE_JUNK and not strays
    neighbour = strays and generator.random() < 0.05
    at = 8 * generator.randrange(1 + (1024 - count * step) // 8)
    return [operation, generator.choice([1, 1, 2, 3]), int(is_fresh), int(neighbour), at, count, step]


def random_streams(seed, *, strays):
    generator = random.Random(seed)
    numbers = []
    for _ in range(25):
        operations = [*range(ATOMIC)] * 3 + ([ATOMIC, PRINT, MEET, TRAP] if generator.random() < 0.3 else [])
        numbers.append(launches := generator.randint(1, 3))
        for _ in range(launches):
            steps = [random_step(generator, operations, strays) for _ in range(generator.randint(1, 24))]
            numbers += [int(strays and generator.random() < 0.3), generator.choice([2, 5, 16, 48]), len(steps)]
            numbers += [number for step in steps for number in step]
    return " ".join(map(str, numbers))


SEEDS = range(int(os.environ.get("ASCSIM_TESTS_SEEDS", 4)))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_blocks_that_work_apart_have_one_record(build, seed):
    record, count = compare(build(HERE / "blocks.asc"), stdin=random_streams(seed, strays=False))
    assert count >= 15
    assert any(line["type"] == "count" for line in record)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_blocks_have_one_profile(build, seed):
    record, count = compare(build(HERE / "blocks.asc"), stdin=random_streams(seed, strays=False), profiling=Profiling())
    assert count >= 15
    assert sum(line["type"] == "timing" for line in record) >= count


@pytest.mark.parametrize("seed", SEEDS)
def test_random_blocks_that_stray_have_one_record(build, seed):
    record, count = compare(build(HERE / "blocks.asc"), stdin=random_streams(seed, strays=True), threads=2 + seed % 5)
    assert count
    assert {"core-race", "stream-race"} <= {line.get("name", "").partition("/")[0] for line in record}


@pytest.mark.parametrize(
    ("scenario", "is_shared"),
    [
        ("apart", True),
        ("rows_that_end_within_a_line", True),
        ("columns", True),
        ("in_place", True),
        ("scalar_columns", True),
        ("reads_a_table_of_the_program", True),
        ("counts_in_a_variable_of_the_program", False),
        ("shares_a_tensor_object", False),
        ("has_a_static_variable", False),
        ("writes_to_cout", False),
        ("crashes_in_a_late_block", False),
        ("adds_in_place_and_then_meets", False),
        ("polls", False),
    ],
)
def test_what_needs_one_thread_gets_it(build, compiler, scenario, is_shared):
    _, count = compare(build(HERE / "sharing.asc", compiler=compiler), scenario)
    assert bool(count) == is_shared


def test_an_attempt_that_is_undone_leaves_no_sum_behind(build):
    assert "y[0]: 1\n" in build(HERE / "sharing.asc").run("adds_in_place_and_then_meets", threads=4).stdout


def test_a_time_limit_names_the_line_on_any_thread(build):
    program = build(HERE / "sharing.asc")
    ran = program.run("one_block_runs_on", threads=4, timeout=0.5)
    assert [(each.rule, each.location.line, each.core) for each in ran.errors if each.core] == [
        ("timeout", program.line_of("// <- on"), "aiv5")
    ]


def test_a_wrong_number_of_threads_is_refused(build):
    done = subprocess.run(
        [build(HERE / "sharing.asc").path, "apart"], env={"ASCSIM_THREADS": "many"}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (
        2,
        "ascsim: error: ASCSIM_THREADS must be a number from 1 to 1024, and is 'many'\n",
    )


def test_two_machines_share_a_process():
    """scripts/install builds it from machines.cpp, with the library's own objects."""
    program = os.environ.get("ASCSIM_TESTS_MACHINES", HERE.parents[1] / "build/develop/machines")
    done = subprocess.run([program], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    first, second = (json.loads(line) for line in done.stdout.splitlines())
    # 200 KiB fit in the UB of a 310B, and not in that of an A2.
    assert (first["chip"], first["right"], first["findings"]) == ("Ascend910B3", 200, ["out-of-memory"])
    assert (second["chip"], second["right"], second["findings"]) == ("Ascend310B1", 200, [])
