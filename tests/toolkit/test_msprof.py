import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from ascsim.toolkit.msprof.metrics import as_csv

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = {"OpBasicInfo": 9, "PipeUtilization": 48, "Memory": 38, "MemoryUB": 10, "MemoryL0": 12, "L2Cache": 24}
FILES |= {"ArithmeticUtilization": 20, "ResourceConflictRatio": 18}
SEVERAL = """
#include "host.h"
template <int N> __global__ __vector__ void fill(GM_ADDR x) { ((__gm__ int*)x)[N] = 1; }  // <- fault
__global__ __vector__ void idle() {}
int main(int count, char**) {
    Host host;
    uint8_t* x = host.Allocate(64);
    idle<<<1, nullptr, host.stream>>>();
    for (int i = 0; i < 3; ++i) fill<0><<<1, nullptr, host.stream>>>(x);
    if (count > 1) fill<1000><<<1, nullptr, host.stream>>>(x);
    aclrtSynchronizeStream(host.stream);
}
"""


@pytest.fixture
def msprof(toolkit, tmp_path):
    def msprof(*words):
        for old in tmp_path.glob("OPPROF_*"):
            shutil.rmtree(old)
        done = toolkit.exec(*words, cwd=tmp_path)
        done.folder = next(tmp_path.rglob("OPPROF_*"), None)
        return done

    return msprof


@pytest.fixture(scope="module")
def several(build):
    return build(SEVERAL, include_dirs=[EXAMPLES])


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_files_of_a_vector_kernel(msprof, build, cli):
    done = msprof("msprof", "op", "--output=my results", build(EXAMPLES / "add.asc").path)
    assert done.returncode == 0 and "sums are right" in done.stdout and "predicted" in done.stdout
    assert done.folder.parent.name == "my results" and re.fullmatch(r"OPPROF_\d{14}_[A-Z]{16}", done.folder.name)
    assert {path.stem for path in done.folder.glob("*.csv")} == set(FILES)
    for name, columns in FILES.items():
        lines = (done.folder / f"{name}.csv").read_text().splitlines()
        assert len(lines) == (2 if name == "OpBasicInfo" else 9)
        assert all(line.endswith(",") and line.count(",") == columns for line in lines), name
    (basic,) = rows(done.folder / "OpBasicInfo.csv")
    assert [basic[name] for name in ("Op Name", "Op Type", "Block Dim", "Rated Freq")] == ["add", "vector", "8", "1800"]
    (launch,) = json.loads(cli("report", "--input", done.folder, "--format", "json").stdout)["launches"]
    assert float(basic["Task Duration(us)"]) == pytest.approx(launch["time_us"], abs=1e-3)
    pipes = rows(done.folder / "PipeUtilization.csv")
    assert sum(float(row["aiv_mte2_time(us)"]) for row in pipes) / 8 == pytest.approx(launch["pipes"]["mte2"], rel=0.01)
    assert {value for row in pipes for name, value in row.items() if name.startswith("aic_")} == {"NA"}
    # Each core loads 16 tiles of 8 KiB twice, and stores them once.
    for block, row in enumerate(rows(done.folder / "Memory.csv")):
        assert (row["block_id"], row["sub_block_id"], row["aiv_mte2_instructions"]) == (str(block), "vector0", "32")
        assert (float(row["GM_to_UB_datas(KB)"]), float(row["UB_to_GM_datas(KB)"])) == (256, 128)
        rate = 256 * 1024 / float(row["aiv_time(us)"]) / 1000
        assert float(row["aiv_gm_to_ub_bw(GB/s)"]) == pytest.approx(rate)
        assert float(row["GM_to_UB_bw_usage_rate(%)"]) == pytest.approx(100 * rate / 214.11)
    arithmetic = rows(done.folder / "ArithmeticUtilization.csv")[0]
    assert (arithmetic["aiv_vec_fops"], arithmetic["aiv_vec_fp32_ratio"]) == ("32768", arithmetic["aiv_vec_ratio"])
    assert len(done.result["launches"]) == 1


def test_a_fused_kernel_has_rows_for_both_kinds_of_core(msprof, build):
    done = msprof("msopprof", build(EXAMPLES / "matmul_relu.asc").path)
    (basic,) = rows(done.folder / "OpBasicInfo.csv")
    assert (basic["Op Type"], int(basic["Mix Block Dim"])) == ("mix", 2 * int(basic["Block Dim"]))
    cube, first, second = rows(done.folder / "MemoryL0.csv")[:3]
    assert [row["sub_block_id"] for row in (cube, first, second)] == ["cube0", "vector0", "vector1"]
    assert all(float(value) > 0 for name, value in cube.items() if name.startswith("aic_")), cube
    assert (cube["aiv_time(us)"], first["aic_time(us)"]) == ("NA", "NA")


def test_launches_and_metrics_are_chosen(msprof, several):
    assert rows(msprof("msopprof", several.path).folder / "OpBasicInfo.csv")[0]["Op Name"] == "idle"
    chosen = ["--kernel-name=x|f*l", "--launch-count", "5", "--launch-skip-before-match=2", "--aic-metrics=Memory"]
    done = msprof("msprof", "op", f"--application={several.path}", *chosen)
    found = sorted(re.sub(r"\d{14}", "T", str(path.relative_to(done.folder))) for path in done.folder.rglob("*.csv"))
    assert found == [f"fill/{number}/{name}_T.csv" for number in "01" for name in ("Memory", "OpBasicInfo")]
    done = msprof("msopprof", "--kernel-name=other", several.path)
    assert (done.returncode, done.folder) == (4, None) and "the program launched idle, fill" in done.stderr


def test_findings_reach_the_enclosing_command(msprof, several):
    done = msprof("msopprof", several.path, "fault")
    assert done.returncode == 1
    assert done.places == [("out-of-bounds", str(several.source), several.line_of("<- fault"))]


def test_the_simulator_writes_timelines(msprof, build):
    program = build(EXAMPLES / "add.asc")
    done = msprof("msprof", "op", "simulator", "--soc-version=Ascend910B1", "--core-id=1", program.path)
    folder = done.folder / "simulator"
    assert sorted(path.name for path in folder.iterdir()) == ["core1.veccore0", "core1.veccore1", "trace.json"]
    events = json.loads((folder / "core1.veccore1/trace.json").read_text())["traceEvents"]
    assert {each["pid"] for each in events} == {"core1.veccore1"}
    assert [sum(each["tid"] == lane for each in events) for lane in ("MTE2", "VECTOR", "MTE3")] == [32, 16, 16]
    (add,) = [row for row in rows(folder / "core1.veccore1/core1.veccore1_instr_exe.csv") if row["pipe"] == "VECTOR"]
    assert (add["instr"], add["call_count"]) == ("Add", "16")
    assert int(add["cycles"]) == pytest.approx(float(add["running_time(us)"]) * 1850, abs=1)
    lines = [row["code"] for row in rows(folder / "core1.veccore1/core1.veccore1_code_exe.csv")]
    assert f"{program.source}:{program.line_of('Add(z')}" in lines


def test_what_is_lacked_or_wrong_is_named(toolkit):
    assert toolkit.shell("msprof --version; msprof op -v; msopprof --version").stdout.count("simulated by ascsim") == 3
    for words, status, message in (
        ("--config=a.json", 3, "msprof op --config"),
        ("--aic-metrics=Memry true", 1, "unknown metric"),
        ("--launch-count=0 true", 1, "from 1 to 5000"),
        ("--output=/dev/null/x true", 1, "/dev/null/x"),
        ("--warm-up=3", 1, "no program was given"),
        ("./missing", 2, "cannot run ./missing"),
    ):
        done = toolkit.shell(f"msopprof {words}")
        assert done.returncode == status and message in done.stderr


def test_text_stays_text():
    assert as_csv([["=1+1", 'a,"b"', "@x.asc:3", -1, None]]) == b'\'=1+1,"a,""b""",\'@x.asc:3,-1,NA\n'
