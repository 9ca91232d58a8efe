from itertools import combinations

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

LOAD, STORE, ATOMIC = 1, 2, 3


def test_threads_know_their_places(result_of):
    expected = np.tensordot([10000, 1000, 100, 10, 1], np.indices((2, 3, 2, 3, 4)), 1).astype(np.int32)
    assert_array_equal(result_of("places", [], expected), expected)


def test_mathematics(result_of):
    x = np.random.default_rng(0).uniform(0.1, 9, 64).astype(np.float32)
    rows = [np.exp(x), np.log(x), x**-0.5, np.sin(x), np.tanh(x), x**1.5, np.floor(x), x.astype(np.float16)]
    expected = np.stack(rows).astype(np.float32)
    assert_allclose(result_of("mathematics", [x], expected), expected, rtol=1e-6)


def test_warp_calls(result_of):
    x, lanes = np.random.default_rng(1).integers(-99, 99, (2, 32)).astype(np.int32), np.arange(32)
    votes = ((x > 0) << lanes).sum(1, keepdims=True)
    rows = [
        x[:, [5]],
        x[:, np.where(lanes % 16 < 13, lanes + 3, lanes)],
        x[:, lanes ^ 9],
        x.sum(1, keepdims=True),
        votes,
    ]
    expected = np.stack(np.broadcast_arrays(*rows)).astype(np.int32)
    assert_array_equal(result_of("warps", [x], expected), expected)


def test_cooperative_groups(result_of):
    x = np.random.default_rng(3).integers(-99, 99, (8, 8)).astype(np.int32)
    is_active = x.reshape(2, 32) > 0
    rows = [
        np.tensordot([100, 1], np.indices((8, 8)), 1),
        x[:, [3]],
        ((x > 0) << np.arange(8)).sum(1, keepdims=True),
        np.where(is_active, is_active.cumsum(1) - 1, -1).reshape(8, 8),
    ]
    expected = np.stack(np.broadcast_arrays(*rows)).astype(np.int32)
    assert_array_equal(result_of("groups", [x], expected), expected)


def test_shared_memory_barriers_and_atomics(result_of):
    x = np.random.default_rng(2).integers(0, 16, 480).astype(np.int32)
    expected = np.bincount(x, minlength=16).astype(np.int32)
    assert_array_equal(result_of("histogram", [x], expected), expected)


def test_a_thread_function_in_a_kernel_of_cores(result_of):
    x = np.arange(64, dtype=np.int32)
    assert_array_equal(result_of("mixed", [x], x, [64]), x[::-1])


def test_a_thread_that_waits_by_plain_loads_lets_the_others_run(result_of):
    assert result_of("spinning", [], np.zeros(2, np.int32), [1]).tolist() == [1, 7]


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e5m2])
def test_narrow_reals_may_be_volatile(result_of, dtype):
    x = np.linspace(-9, 9, 64, dtype=np.float32)
    expected = 2 * x[:32].astype(dtype).astype(np.float32)
    assert_array_equal(result_of(np.dtype(dtype).name, [x], expected), expected)


def has_race(kinds, places, barriers):
    """Two threads touch a place between the same barriers, and one of them stores to it."""
    phases = np.cumsum([0, *barriers])
    touches = [(phases[step], places[step, own], own, kinds[step, own]) for step, own in np.argwhere(kinds)]
    return any(a[:2] == b[:2] and a[2] != b[2] and STORE in (a[3], b[3]) for a, b in combinations(touches, 2))


def test_the_race_check_agrees_with_a_naive_oracle(attempt):
    verdicts = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        threads, steps = random.choice([8, 40, 70]), 4
        kinds = random.integers(LOAD, ATOMIC + 1, (steps, 1)) * (random.random((steps, threads)) < 0.7)
        # Mostly each thread has a place of its own, in a row that may have moved.
        places = np.arange(threads) * random.choice([1, 2]) + random.choice([0, 0, 0, 1, 150], (steps, 1))
        places = np.where(random.random(places.shape) < 0.01, random.integers(0, 300, places.shape), places)
        barriers = random.random(steps) < 0.4
        numbers = [threads, steps, (barriers << np.arange(steps)).sum()]
        ran = attempt("scripted", [(places * 4 + kinds).astype(np.int32)], 4096, numbers)
        verdicts.append(has_race(kinds, places, barriers))
        assert set(ran.rules) == ({"thread-race"} if verdicts[-1] else set()), (seed, ran)
    assert 10 < sum(verdicts) < 50


def has_race_in_turn(places, values):
    """The first two rows are stores and the third is loads. To store what is there races with no earlier store."""
    memory, storers, has_changed = {}, {}, False
    for own in range(places.shape[1]):
        for place, value in zip(places[:2, own], values[:, own], strict=True):
            has_changed |= bool(storers.setdefault(place, set()) - {own}) and memory[place] != value
            memory[place] = value
            storers[place].add(own)
    return has_changed or any(storers.get(place, set()) - {own} for own, place in enumerate(places[2]))


def test_threads_in_lockstep_agree_with_a_naive_oracle(attempt):
    verdicts = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        threads = random.choice([9, 70, 300])
        # Rows of places may overlap, run backwards, and cross a page of the journal, at 4096.
        starts = random.choice([1000, 1003, 2500, 4090], (3, 1)) + np.array([[0], [1], [2000 * random.integers(2)]])
        places = starts + np.arange(threads) * random.choice([1, 1, 2, -1, 0], (3, 1))
        values = (places[:2] // 16 % 2) ^ (random.random((2, threads)) < random.choice([0, 1 / threads]))
        values[1] = np.where(places[0] == places[1], values[0], values[1])
        ran = attempt("straight", [places.astype(np.int32), values.astype(np.int32)], 36864, [threads])
        verdicts.append(has_race_in_turn(places, values))
        assert set(ran.rules) == ({"thread-race"} if verdicts[-1] else set()), (seed, ran)
    assert 10 < sum(verdicts) < 50


@pytest.mark.parametrize(
    ("name", "rule", "thread"),
    [
        ("missed", "deadlock", "0"),
        ("spinning", "timeout", "0"),
        ("inactive", "uninitialized-read", "0"),
        ("gap", "uninitialized-read", "50"),
        ("beyond", "out-of-bounds", "64"),
    ],
)
def test_a_fault_names_its_line_and_its_thread(probe, attempt, name, rule, thread):
    ran = attempt(name)
    assert (ran.errors[0].rule, ran.errors[0].location.line) == (rule, probe.line_of(f"// <- {name}"))
    assert f"thread {thread}" in ran.text


def test_more_threads_than_the_launch_bound(attempt):
    assert "128 threads run a function whose limit is 64" in attempt("mixed", numbers=[128]).text


def test_threads_that_wait_for_the_scalar_unit_are_not_blamed(attempt):
    ran = attempt("beside")
    assert (ran.errors, ran.unsupported) == ([], ["threads that wait for their core's scalar unit"])
