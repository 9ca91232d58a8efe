"""Whatever its arguments, a call ends in a result or a finding, and never in a crash of ascsim's."""

import re
import struct
from importlib import import_module

import numpy as np
import pytest
from api.cube.script import OPERATIONS, TYPES
from api.vector.model import IMAGE, Request
from conftest import TESTS
from fuzzing import ROUNDS, number, seeded


@pytest.fixture
def rng(request):
    return seeded(request.node.name)


def address(rng, most):
    return rng.randrange(most // 32) * 32 + (rng.randrange(32) if rng.random() < 0.03 else 0)


def assert_survives(probe, stdin, case, *arguments):
    ran = probe.run(*arguments, stdin=stdin, timeout=60)
    assert ran.exit_code >= 0 and not {"kernel-crash", "timeout"} & {*ran.rules}, (case, ran)
    return ran


def vector_calls(probe):
    names = re.findall(
        rb"(?<=\0)(?:[A-Z]\w+|v\w+)(?: (?:half|float|u?int\d+b?_t|bfloat16_t)){1,2}(?=\0)", probe.path.read_bytes()
    )
    return sorted({name.decode() for name in names} | {"Transpose16", "BilinearInterpolation"})


def test_vector_calls(build, rng):
    probe = build(TESTS / "api/vector/probe.asc")
    names, outcomes = vector_calls(probe), set()
    assert len(names) > 200
    for name in rng.choices(names, k=150 * ROUNDS):
        request = Request(
            name,
            form=rng.randrange(5),
            mask=rng.choice([number(rng, range(65)) % 2**64, 64, rng.getrandbits(rng.choice([64, 128]))]),
            repeats=number(rng, range(1, 5)),
            at=tuple(address(rng, IMAGE) for _ in range(4)),
            block=tuple(number(rng, range(3)) for _ in range(3)),
            repeat=tuple(number(rng, (8, 8, 8, 0, 4, 16)) for _ in range(3)),
            scalar=rng.choice([rng.randbytes(8), b"\3"]),
            extra=tuple(number(rng, (0, 0, 1, 2, 3, 4, 8, 15)) for _ in range(8)),
            saturates=rng.random() < 0.2,
            hole=(0, rng.choice([0, 0, address(rng, IMAGE)])),
        )
        # Offsets and patterns come from memory too.
        request.image[:] = np.frombuffer(rng.randbytes(IMAGE), np.uint8) & np.resize(
            np.array(rng.choice([[255] * 4, [0xE0, 3, 0, 0]]), np.uint8), IMAGE
        )
        outcomes.add(assert_survives(probe, request.encode(), request).status)
    assert {"ok", "findings"} <= outcomes


def test_copies(build, rng):
    probe, outcomes = build(TESTS / "api/copy/copies.asc"), set()
    for _ in range(80 * ROUNDS):
        form = rng.randrange(9)
        numbers = [number(rng, (0, 1, 1, 2, 3, 8, 16, 32), 0.02 if form == 6 else 0.15) % 2**32 for _ in range(32)]
        numbers[0] = rng.randrange(4) if form == 6 else numbers[0]  # The probe has room for three slices.
        head = (
            rng.randrange(8),
            rng.randrange(3),
            form,
            rng.choice([0, 0, 0, 1, 2, 3]),
            address(rng, 16384),
            address(rng, 16384),
            rng.randrange(2),
        )
        stdin = struct.pack("<7q8s32I", *head, rng.randbytes(8), *numbers) + rng.randbytes(32768)
        outcomes.add(assert_survives(probe, stdin, (head, numbers)).status)
    assert {"ok", "findings"} <= outcomes


def test_cube_instructions(build, rng):
    probe, outcomes = build(TESTS / "api/cube/probe.asc"), set()
    addresses = {"to_nz": (0, 1), "raw": (0, 1), "bias": (0,), "store": (1, 10), "fill": (1,)}
    for _ in range(80 * ROUNDS):
        kind, steps = rng.randrange(len(TYPES)), []
        for operation in rng.choices(OPERATIONS, k=rng.randrange(1, 3)):
            words = [number(rng, (0, 1, 1, 1, 2, 3, 4, 16, 16, 32), 0.06) for _ in range(22)]
            for index in addresses.get(operation, (1, 2) if operation.startswith("load") else ()):
                words[index] = rng.randrange(16) * 512
            words[0] %= 4 if operation == "store" else 2**64
            steps.append([OPERATIONS.index(operation), kind, *(each - 2**64 * (each >= 2**63) for each in words)])
        stdin = np.array([len(steps), 65536]).tobytes() + np.array(steps).tobytes() + rng.randbytes(65536)
        outcomes.add(assert_survives(probe, stdin, steps).status)
    assert {"ok", "findings"} <= outcomes


@pytest.mark.parametrize("family", ["formulas", "normalise", "reduce_and_move", "softmax"])
def test_high_level_calls(build, rng, family):
    probe, outcomes = import_module(f"library.test_{family}").CALLS.build(build), set()
    for which in rng.choices(range(len(probe.keys)), k=40 * ROUNDS):
        shape = [number(rng, (1, 2, 8, 16, 16, 32, 32, 64), 0.12) % 2**32 for _ in range(8)]
        factors = [rng.choice([0, 0.5, -3, 1e38, float("nan"), float("inf")]) for _ in range(2)]
        sizes = [rng.choice([32, *[8192] * 19]) for _ in range(10)]
        stdin = struct.pack("9I2fi10I", which, *shape, *factors, rng.choice([0, 0, 32768]), *sizes)
        stdin += b"".join(struct.pack("2I", 8192, slot << 16) + rng.randbytes(8192) for slot in range(10))
        outcomes.add(assert_survives(probe.program, stdin, (probe.keys[which], shape, factors, sizes)).status)
    assert {"ok", "findings"} <= outcomes


# How a script starts, so that its later calls have something to misuse, and how many of those it has at most.
SCRIPTS = {"buffers": ([0, 1, 2, 8, 9, 10, 15, 15], 6), "matmul": ([1], 2), "runtime": ([0, 0, 2, 4], 24)}


@pytest.mark.parametrize("layer", SCRIPTS)
def test_sequences_of_calls(build, rng, layer):
    probe, outcomes = build(TESTS / "checks/random_calls.asc"), set()
    start, most = SCRIPTS[layer]
    for _ in range(60 * ROUNDS):
        calls = [each for each in start if rng.random() < 0.8] + rng.choices(range(26), k=rng.randrange(most + 1))
        steps = [[call, *(number(rng, (0, 1, 1, 2, 2, 3, 4, 5), 0.08) for _ in range(7))] for call in calls]
        outcomes.add(assert_survives(probe, np.array(steps, np.int64).tobytes(), steps, layer).status)
    assert {"ok", "findings"} <= outcomes
