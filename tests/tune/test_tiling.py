import json
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ascsim

BYTES = {"half": 2, "float": 4, "int8": 1, "int64": 8, "int4": 0.5}
CHIPS = {"a2": (192, 40), "910B1": (192, 48), "950": (248, 64), "310P3": (256, 8), "KirinX90": (128, 1)}
types = st.sampled_from(list(BYTES))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.one_of(st.integers(1, 3000), st.integers(1, 20_000_000)),
    st.lists(types, min_size=1, max_size=4),
    st.lists(types, max_size=3),
    st.lists(types, max_size=5),
    st.integers(1, 3),
    st.sampled_from(list(CHIPS)),
    st.one_of(st.none(), st.integers(1, 100)),
    st.sampled_from([0, 8192, 100_001]),
)
def test_tiles_cover_each_element_once_and_fit(total, inputs, outputs, temporaries, buffers, chip, blocks, reserve):
    tensors = {"inputs": inputs, "outputs": outputs, "temporaries": temporaries}
    plan = ascsim.tiling(total, **tensors, buffers=buffers, chip=chip, blocks=blocks, reserve=reserve)
    kib, cores = CHIPS[chip]
    spans = [span for block in range(plan.blocks) for span in plan.spans(block)]
    assert [offset for offset, _ in spans] == [0, *np.cumsum([length for _, length in spans])[:-1]]
    assert sum(spans[-1]) == total
    assert all(0 < length <= plan.tile for _, length in spans)
    assert all(offset * BYTES[each] % 32 == 0 for offset, _ in spans for each in inputs + outputs + temporaries)
    each_element = buffers * sum(BYTES[each] for each in inputs + outputs) + sum(BYTES[each] for each in temporaries)
    assert plan.ok and plan.ub_used_bytes == plan.tile * each_element <= kib * 1024 - reserve
    line = 512 / min(BYTES[each] for each in inputs + outputs)
    assert (plan.largest_tile + line) * each_element > kib * 1024 - reserve
    assert plan.blocks <= (blocks or cores)
    assert plan.tiles == max(len(list(plan.spans(block))) for block in range(plan.blocks))
    assert plan.shares[0].elements - plan.shares[-1].elements < 2 * line


def test_a_large_add():
    plan = ascsim.tiling(40 * 20_000 * 128, "float")
    # Six buffers of 32 KiB fill UB, and 2,560,000 elements a core are 312.5 tiles.
    assert (plan.tile, plan.tiles, plan.tail, plan.blocks, plan.ub_used_bytes) == (8192, 313, 4096, 40, 192 * 1024)
    assert all(offset * 4 % 512 == 0 for block in range(40) for offset, _ in plan.spans(block))


@pytest.mark.parametrize("dtype", ["half", "FP16", "bfloat16_t", np.float16, np.dtype("int16"), ml_dtypes.bfloat16])
def test_types_as_people_spell_them(dtype):
    assert ascsim.tiling(np.int64(10**8), dtype).tile == 16384


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"elements": 0}, "elements must be from 1"),
        ({"elements": 1.5}, "whole number"),
        ({"dtype": "hlaf"}, "unknown type 'hlaf'"),
        ({"inputs": 0, "outputs": 0}, "at least one"),
        ({"inputs": -1}, "inputs must be"),
        ({"inputs": 40}, "at most 64"),
        ({"reserve": 196600}, "not even 8 elements"),
        ({"chip": "910Z"}, "unknown chip"),
    ],
)
def test_what_has_no_answer_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ascsim.tiling(**{"elements": 1000} | arguments)


@pytest.mark.parametrize(("total", "buffers", "blocks"), [(1, 2, None), (100_003, 2, 3), (1_500_001, 1, None)])
def test_a_kernel_built_from_the_answer_runs_clean(build, total, buffers, blocks):
    plan = ascsim.tiling(total, "half", temporaries=["float"], buffers=buffers, blocks=blocks)
    ran = run_tiled(build, plan, buffers)
    assert (ran.status, ran.findings) == ("ok", []), ran


def test_a_proposed_tile_is_refused_where_the_device_refuses_it(build):
    for tile, fits in ((12288, True), (12304, False)):
        plan = ascsim.tiling(50_000, "half", temporaries=["float"], blocks=1, tile=tile)
        assert plan.ok == fits
        assert run_tiled(build, plan, 2).rules[:1] == ([] if fits else ["out-of-memory"])


def run_tiled(build, plan, buffers):
    spans = [list(plan.spans(block)) for block in range(plan.blocks)]
    shares = [number for each in spans for number in (each[0][0], sum(each[-1]) - each[0][0])]
    return build(Path(__file__).with_name("tiled.asc")).run(plan.elements, plan.tile, buffers, *shares)


def test_the_command(cli):
    done = cli("tiling", "8x2048", "--dtype", "half", "--blocks", "8", "--outputs", "float,int8", result=True)
    assert (done.returncode, done.result["tile"], done.result["ub_used_bytes"]) == (0, 2048, 2048 * 2 * (2 + 2 + 4 + 1))
    assert "36864 of 196608 bytes" in done.stdout
    assert json.loads(cli("tiling", "1000", "--json", "-", "--chip", "950").stdout)["ub_bytes"] == 248 * 1024
    done = cli("tiling", "1000000", "--tile", "8196")
    assert done.returncode == 1 and "Tiles of 8192 fit" in done.stdout and "multiple of 8" in done.stdout
    for wrong in ([], ["many"], ["0"], ["10", "--dtype", "text"]):
        assert cli("tiling", *wrong).returncode == 2


def test_importing_ascsim_imports_nothing_else():
    code = "import sys; known = set(sys.modules); import ascsim; print(*set(sys.modules) - known)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["ascsim"]
