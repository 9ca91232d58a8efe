"""A scalar loop counts for exactly the bytes that it touches, whatever its width, step, length and direction."""

import json
import random
import subprocess
from pathlib import Path

import pytest
from conftest import SANITIZED

from ascsim.run.program import RunOptions

BYTES = 6 << 20


def random_walk(generator):
    width, stores = generator.choice([1, 2, 4, 8]), generator.random() < 0.5
    step = generator.choice([1, 1, 1, 1, 2, 3, 7, 64, 65, 1024, 5001]) * generator.choice([1, 1, -1])
    count = min(generator.choice([2, 10, 70, 300, 5000, 40000]), BYTES // width // abs(step) // 4 * 2)
    reach = abs(step) * count
    first = generator.randrange(16, BYTES // width - reach - 16) + (reach if step < 0 else 0)
    touched = {first + step * index for index in range(count)}
    element = (
        first + step * generator.choice([0, count - 1, generator.randrange(count)]) + generator.choice([0, 0, 1, -1])
    )
    place = element if stores else element * width + generator.randrange(width)
    return [width, int(stores), first, step, count, place, generator.randrange(2)], element in touched


@pytest.mark.parametrize("level", "02")
def test_a_walk_touches_its_elements_and_no_others(build, compiler, level, tmp_path):
    generator = random.Random(f"{compiler}{level}")
    walks = [random_walk(generator) for _ in range(160)]
    program = build(Path(__file__).with_name("marks.asc"), compiler=compiler, optimisation=level)
    text = "".join(" ".join(map(str, numbers)) + "\n" for numbers, _ in walks)
    variables = RunOptions().variables(tmp_path) | SANITIZED
    lines = iter(
        subprocess.run([program.path], input=text, capture_output=True, text=True, env=variables).stdout.splitlines()
    )
    for numbers, is_touched in walks:
        has_value = (line := next(lines)) == "same 1"
        record = tmp_path / f"{next(lines) if has_value else line}.jsonl"
        rules = {
            entry["name"].partition("/")[0]
            for entry in map(json.loads, record.read_bytes().splitlines())
            if entry.get("error")
        }
        if numbers[1]:
            assert rules == (set() if is_touched else {"uninitialized-read"}), numbers
            assert has_value or not is_touched, numbers
        else:
            assert rules == ({"core-race"} if is_touched else set()), numbers


READS_BACK = """
#include "../checks/scenarios/scenario.h"
SCENARIO(prefix_sums, 1) {
    GlobalTensor<float> sums = Global(fresh);
    sums.SetValue(0, 0);
    for (uint32_t i = 1; i < N; ++i) sums.SetValue(i, sums.GetValue(i - 1) + 1);
    Global(y).SetValue(0, sums.GetValue(N - 1));
}
SCENARIO(past_the_stores, 1) {
    LocalTensor<float> row = Local(0, N);
    for (uint32_t i = 0; i < 1000; ++i) row.SetValue(i, 1.0f);
    float sum = 0;
    for (uint32_t i = 0; i <= 1000; ++i) sum += row.GetValue(i);  // <- unwritten
    Global(y).SetValue(0, sum);
}
SCENARIO(one_line_and_two_buffers, 1) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> first, second;
    pipe.InitBuffer(first, 1024), pipe.InitBuffer(second, 1024);
    const LocalTensor<float> rows[] = {second.Get<float>(), first.Get<float>()};
    for (uint32_t i = 0; i < 513; ++i) rows[i >= 256].SetValue(i - 256 * (i >= 256), 1.0f);  // <- outside
}
__global__ __vector__ void Count(GM_ADDR out) {
    for (uint32_t i = 0; i <= 500; ++i) Global(out).SetValue(i, 1);  // <- half outside
}
HOST_SCENARIO(last_element_is_cut_off) { Count<<<1, nullptr, test.stream>>>(test.Allocate(2002)); }
"""


@pytest.mark.parametrize(
    ("scenario", "errors"),
    [
        ("prefix_sums", {}),
        ("past_the_stores", {"uninitialized-read": "unwritten"}),
        ("one_line_and_two_buffers", {"out-of-bounds": "outside"}),
        ("last_element_is_cut_off", {"out-of-bounds": "half outside"}),
    ],
)
def test_a_quick_loop_is_checked_to_its_last_element(build, compiler, scenario, errors):
    program = build(READS_BACK, compiler=compiler, optimisation="2")
    ran = program.run(scenario)
    assert {each.rule: each.location.line for each in ran.errors} == {
        rule: program.line_of(f"// <- {marker}") for rule, marker in errors.items()
    }
    assert errors or "y[0]: 4095\n" in ran.stdout
