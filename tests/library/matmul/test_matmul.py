"""Matmul, on tilings from its own tiling class, against NumPy. The inputs make every sum exact."""

from pathlib import Path

import numpy as np
import pytest
from api.cube.script import TYPES, packed, up, values

DRIVES = [
    "all",
    "blocks",
    "through_ub",
    "asynchronous",
    "from_ub",
    "two_halves",
    "split_k",
    "batch",
    "batch_loop",
    "unawaited",
]
FORMS = {
    "half": ("half", "f4"),
    "banded": ("half", "f4"),
    "bfloat16": ("bfloat16", TYPES["bfloat16"]),
    "float": ("float", "f4"),
    "int8": ("int8", "i4"),
    "int4": ("int4", "i4"),
    "dequantised": ("int8", "f2"),
}


@pytest.fixture(scope="module")
def probe(build):
    return build(Path(__file__).with_name("probe.asc"))


def banded(matrix):
    return matrix.reshape(len(matrix), -1, 16).transpose(1, 0, 2)


def check(probe, rng, form, drive, shape, cores, *, served, transposes=(0, 0), largest_block=-1, batches=1, fault=None):
    (kind, dtype), (m, n, k) = FORMS[form], shape
    a, b = values(rng, kind, batches * m, k), values(rng, kind, k, n)
    has_bias, has_scales = int(rng.integers(2)), int(form == "dequantised" and rng.integers(2))
    has_bias *= drive != "split_k"  # The reference forbids it.
    bias = values(rng, "int32" if "int" in kind else "float", batches, n)
    scales = (rng.integers(1, 9, n if has_scales else 1) / 256).astype("f4")
    stored = [each.T if transposed else each for each, transposed in zip((a, b), transposes, strict=True)]
    inputs = [packed(kind, banded(each) if form == "banded" else each) for each in stored]
    inputs += [bias.tobytes(), scales.view("u4").astype("u8").tobytes()]
    arguments = (
        form,
        DRIVES.index(drive),
        *shape,
        cores,
        *transposes,
        has_bias,
        has_scales,
        batches,
        int(served),
        largest_block,
    )
    ran = probe.run(*arguments, stdin=b"".join(np.int64(len(each)).tobytes() + each for each in inputs))
    if fault:
        assert [finding.rule for finding in ran.findings] == [fault], ran
        return
    # The probe's MatmulTypes say "transposed", and only factors of 16 bits may then choose at run time.
    may_choose = kind in ("half", "bfloat16") or all(transposes)
    warned = ["must be transposed if its MatmulType says so" in finding.message for finding in ran.findings]
    assert (ran.status, set(warned)) == ("ok", set() if may_choose else {True}), (arguments, ran)

    expected = a.astype(float) @ b.astype(float) + has_bias * np.repeat(bias, m, 0)
    expected = (expected * scales if form == "dequantised" else expected).astype(dtype)
    expected = banded(expected) if form == "banded" else expected
    np.testing.assert_array_equal(np.frombuffer(ran.output, dtype), expected.ravel(), err_msg=str(arguments))


def random_shape(rng, unit=1, most=400):
    return [up(int(rng.integers(1, rng.choice([20, most]))), unit) for _ in range(3)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(4))
def test_types_transposes_and_ragged_shapes(probe, form, seed):
    rng = np.random.default_rng([seed, len(form)])
    for drive, served, largest_block in (("all", False, -1), ("all", True, 64), ("blocks", seed % 2, 64)):
        shape = random_shape(rng, {"banded": 16, "int4": 2}.get(form, 1))
        options = {"served": served, "transposes": divmod(seed, 2), "largest_block": largest_block}
        check(probe, rng, form, drive, shape, int(rng.integers(1, 9)), **options)


@pytest.mark.parametrize("drive", ["through_ub", "asynchronous", "from_ub", "split_k"])
@pytest.mark.parametrize("seed", range(4))
def test_other_ways_in_and_out(probe, drive, seed):
    rng = np.random.default_rng(seed)
    m, n, k = random_shape(rng, most=250)
    shape = (m, up(n, 8), k * 8 if drive == "split_k" else k)
    check(probe, rng, "half", drive, shape, 1 + 2 * seed, served=True, largest_block=32 * (1 + seed))


@pytest.mark.parametrize(("drive", "served"), [("batch", False), ("batch", True), ("batch_loop", True)])
def test_batches_share_the_right_factor(probe, drive, served):
    rng = np.random.default_rng(0)
    for _ in range(3):
        check(probe, rng, "half", drive, random_shape(rng, most=90), 1, served=served, largest_block=32, batches=3)


def test_partial_sums_of_two_vector_cores_outlast_each_other(probe):
    check(probe, np.random.default_rng(0), "half", "two_halves", (256, 256, 100), 2, served=True)


def test_a_block_that_is_not_awaited_races(probe):
    rng = np.random.default_rng(0)
    check(probe, rng, "half", "unawaited", (128, 32, 32), 1, served=True, largest_block=32, fault="pipe-race")


def test_depth_beyond_l1(probe):
    check(probe, np.random.default_rng(0), "half", "all", (130, 260, 3000), 1, served=False)


@pytest.mark.parametrize("drive", ["all", "blocks", "through_ub", "from_ub"])
@pytest.mark.parametrize("form", ["half", "int8"])
def test_a_310b_multiplies_on_its_one_core(build, form, drive):
    probe, rng = build(Path(__file__).with_name("probe.asc"), chip="310B1"), np.random.default_rng(len(drive))
    check(probe, rng, form, drive, random_shape(rng, 32, 150), 1, served=True, largest_block=64)
