"""Every tiling meets the constraints that the reference page of TCubeTiling lists."""

from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="module")
def tiler(build):
    return build(Path(__file__).with_name("tiler.asc"))


def test_any_shape_has_a_valid_tiling(tiler):
    rng, cases = np.random.default_rng(0), []
    for _ in range(3000):
        shape = np.exp(rng.uniform(0, rng.choice([6, 12, 21.4]), 3)).astype(int)
        l1 = rng.choice([512, 64, 16]) * 1024
        cases.append([rng.choice([4, 8, 16, 32]), *shape, rng.integers(1, 49), -1, -1, l1, *rng.integers(0, 2, 3)])
    ran = tiler.run(stdin="\n".join(" ".join(map(str, each)) for each in cases))
    assert ran.findings == []
    for case, line in zip(cases, ran.stdout.splitlines(), strict=True):
        bits, m, n, k, cores, _, _, l1, _, _, bias = map(int, case)
        status, used, single_m, single_n, single_k, base_m, base_n, base_k, *rest = map(int, line.split())
        depth_a, depth_b, step_a, step_b, double_a, double_b, double_c = rest
        left, right = base_m * base_k * bits // 8, base_n * base_k * bits // 8
        holds = [
            status == 0 and min(map(int, line.split()[1:])) > 0,
            used == -(-m // single_m) * -(-n // single_n) <= cores,
            single_m <= m and single_n <= n and single_k == k,
            base_m % 16 == base_n % 16 == base_k % max(16, 256 // bits) == 0,
            max(left * double_a, right * double_b) <= 64 * 1024,
            base_m * base_n * 4 * double_c <= 128 * 1024 and base_n * 4 * bias <= 1024,
            depth_a in (step_a, 2 * step_a) and depth_b in (step_b, 2 * step_b),
            left * depth_a + right * depth_b + base_n * 4 * bias <= l1,
        ]
        assert all(holds), (case, line, holds)


def test_a_deep_product_leaves_half_of_l1_to_the_left_factor(tiler):
    ran = tiler.run(stdin="16 2048 2048 8192 24 128 256 -1 0 0 0")
    *_, base_n, base_k, _, depth_b = map(int, ran.stdout.split()[:10])
    assert 0 < base_n * base_k * 2 * depth_b <= 256 * 1024


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("16 0 64 64 1 -1 -1 -1 0 0 0", "must be above 0"),
        ("16 64 64 64 0 -1 -1 -1 0 0 0", "SetDim"),
        ("16 512 512 64 1 256 256 -1 0 0 0", "L0C"),
        ("16 12 64 64 1 32 -1 -1 0 0 0", "baseM of SetFixSplit is larger"),
        ("16 64 64 64 1 -1 24 -1 0 0 0", "baseN of SetFixSplit is not a multiple"),
        ("16 16 512 64 1 -1 512 -1 0 0 1", "bias"),
        ("16 64 64 64 1 -1 -1 512 0 0 0", "fits the memories"),
    ],
)
def test_refusal_says_why(tiler, case, words):
    ran = tiler.run(stdin=case)
    assert ran.stdout.startswith("-1 ")
    assert words in ran.warnings[0].message
