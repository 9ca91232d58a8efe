import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
TASK = (
    "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),Task Duration(us),"
    "Task Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,Input Shapes,Input Data Types,Input Formats,"
    "Output Shapes,Output Data Types,Output Formats,Context ID"
)
SEVERAL = """
#include <cstdlib>
#include "host.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR x, int at) {
    ((__gm__ int*)x)[at + 16 * AscendC::GetBlockIdx()] = 1;  // <- fault
}
extern "C" __global__ __aicore__ void idle() {}
int main() {
    Host host;
    uint8_t* x = host.Allocate(256);
    idle<<<1, nullptr, host.stream>>>();
    for (int i = 0; i < 3; ++i) fill<<<1, nullptr, host.stream>>>(x, 0);
    idle<<<1, nullptr, host.stream>>>();
    if (const char* at = getenv("AT")) fill<<<1, nullptr, host.stream>>>(x, atoi(at));
    aclrtSynchronizeStream(host.stream);
}
"""


@pytest.fixture
def msprof(toolkit, tmp_path):
    def msprof(*words):
        for old in list(tmp_path.rglob("PROF_*")):
            shutil.rmtree(old)
        done = toolkit.exec("msprof", *words, cwd=tmp_path)
        done.folder = next(tmp_path.rglob("PROF_*"), None)
        for name in ("summary", "statistic"):
            for path in tmp_path.rglob(f"mindstudio_profiler_output/op_{name}_{'[0-9]' * 14}.csv"):
                setattr(done, name, list(csv.DictReader(path.read_text().splitlines())))
        return done

    return msprof


@pytest.fixture(scope="module")
def several(build):
    return build(SEVERAL, include_dirs=[EXAMPLES], chip="Ascend310B1")


def test_a_vector_kernel_as_contest_scripts_run_it(msprof, build, cli, tmp_path):
    (tmp_path / "execute_op").symlink_to(build(EXAMPLES / "add.asc").path)
    done = msprof("--application=execute_op", "--output=./")
    assert done.returncode == 0 and "sums are right" in done.stdout and "predicted" in done.stdout
    assert re.fullmatch(r"PROF_000001_\d{17}_[A-Z]{16}", done.folder.name)
    assert "predicted" in (done.folder / "mindstudio_profiler_output/README.txt").read_text()
    (row,) = done.summary
    assert ",".join(row).startswith(f"{TASK},aicore_time(us),") and len(row) == 46
    names = ("Op Name", "Task Type", "Block Dim", "Mix Block Dim", "Input Shapes", "aiv_icache_miss_rate")
    assert [row[name] for name in names] == ["add", "AI_VECTOR_CORE", "8", "0", "N/A", "N/A"]
    assert {float(value) for name, value in row.items() if name.startswith(("aic", "cube"))} == {0}
    (launch,) = json.loads(cli("report", "--input", done.folder, "--format", "json").stdout)["launches"]
    assert float(row["Task Duration(us)"]) == pytest.approx(launch["time_us"], abs=1e-3)
    time_us = float(row["aiv_time(us)"])
    assert int(row["aiv_total_cycles"]) == pytest.approx(8 * 1800 * time_us, rel=1e-3)
    for name, pipe in (("vec", "vector"), ("mte2", "mte2"), ("mte3", "mte3"), ("scalar", "scalar")):
        assert float(row[f"aiv_{name}_time(us)"]) == pytest.approx(launch["pipes"][pipe], abs=1e-3)
        assert float(row[f"aiv_{name}_ratio"]) == pytest.approx(launch["pipes"][pipe] / time_us, abs=1e-3)
    # Each of 8 cores adds 32,768 pairs, for which it loads 256 KiB.
    assert msprof("--aic-metrics=ArithmeticUtilization", "execute_op").summary[0]["aiv_vector_fops"] == str(8 * 32768)
    (row,) = msprof("--aic-metrics", "Memory", "execute_op").summary
    assert float(row["aiv_main_mem_read_bw(GB/s)"]) == pytest.approx(256 * 1.024 / time_us, rel=1e-3)
    assert ",".join(msprof("--ai-core=off", "execute_op").summary[0]) == TASK


def test_a_fused_kernel(msprof, build):
    (row,) = msprof(build(EXAMPLES / "matmul_relu.asc").path).summary
    assert (row["Task Type"], int(row["Mix Block Dim"])) == ("MIX_AIC", 2 * int(row["Block Dim"]))
    assert all(float(value) > 0 for name, value in row.items() if name.startswith("ai") and "icache" not in name), row
    share = int(row["aic_total_cycles"]) / (1800 * 20 * float(row["Task Duration(us)"]))
    assert float(row["cube_utilization(%)"]) == pytest.approx(100 * share, rel=1e-2)


def test_launches_are_in_order_with_the_columns_of_the_310b(msprof, several, toolkit, tmp_path):
    (tmp_path / "my 脚本").mkdir()
    (tmp_path / "my 脚本/run.sh").write_text(f"{shlex.quote(str(several.path))}\n" * 2)
    done = msprof("--application=sh 'my 脚本/run.sh'", "--task-time=l1", "--aic-freq=100", "--l2=on", "--hccl=off")
    assert done.folder.parent.name == "my 脚本" and "does not implement the files of --l2." in done.stdout
    assert [row["Op Name"] for row in done.summary] == ["idle", "fill", "fill", "fill", "idle"] * 2
    assert [int(row["Task ID"]) for row in done.summary] == list(range(10))
    row = done.summary[1]
    assert list(row)[22:25] == ["total_cycles", "vec_exe_time(us)", "vec_exe_ratio"] and len(row) == 38
    assert "N/A" not in list(row.values())[21:] and row["Task Type"] == "AI_VECTOR_CORE"
    assert {each["OP Type"]: each["Count"] for each in done.statistic} == {"fill": "6", "idle": "4"}
    for each in done.statistic:
        times = [float(row["Task Duration(us)"]) for row in done.summary if row["OP Type"] == each["OP Type"]]
        figures = [float(each[f"{name} Time(us)"]) for name in ("Total", "Min", "Avg", "Max")]
        assert figures == pytest.approx([sum(times), min(times), sum(times) / len(times), max(times)], abs=0.01)
    assert sum(float(each["Ratio(%)"]) for each in done.statistic) == pytest.approx(100, abs=0.01)
    exported = toolkit.exec("msprof", "--export=on", f"--output={done.folder.parent}")
    assert exported.returncode == 0 and str(done.folder) in exported.stdout


def test_findings_reach_the_enclosing_command(msprof, several):
    done = msprof("--environment=OTHER=1;AT=100000", several.path)
    assert done.returncode == 1
    assert done.places == [("out-of-bounds", str(several.source), several.line_of("<- fault"))]


def test_what_is_lacked_or_wrong_is_named(toolkit):
    for words, status, message in (
        ("true", 0, "No kernel was launched"),
        ("--help", 0, "PROF_*"),
        ("--duration=3 true", 3, "msprof --duration"),
        ("--type=db true", 3, "msprof --type=db"),
        ("--export=on --output=none", 3, "msprof --export"),
        ("--aic-metrics=Memry true", 1, "or MemoryUB or"),
        ("--environment=A true", 1, "A=1;B=2"),
        ("--outptu=x true", 1, "unknown option --outptu"),
        ("--output=x", 1, "no program was given"),
        ("false", 4, "exited with status 1"),
    ):
        done = toolkit.shell(f"msprof {words}")
        assert done.returncode == status and message in done.stdout + done.stderr, words
