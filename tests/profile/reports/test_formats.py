"""`ascsim report` as text, JSON and a trace. staged.asc moves 128 KiB in and out on each of 40 cores."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise

import pytest
from msgspec.structs import replace

from ascsim.profile import store
from ascsim.profile.reports import text
from ascsim.profile.reports.comparison import compare
from ascsim.profile.reports.groups import Selection


def test_the_summary_has_the_figures_lines_regions_and_advice(cli, profiles):
    profile = profiles.load("slow")
    (launch,) = profile.launches
    summary = cli("report", "--input", profiles.slow).stdout
    assert summary == text.render(profile)
    assert " ".join(profile.machine.note.split()) in " ".join(summary.split())
    assert re.search(rf"Predicted total time +{launch.time_us:.2f} us", summary)
    assert re.search(rf"DMA transfer efficiency +{launch.dma_efficiency:.1%} <- low: below 60%", summary)
    assert re.search(rf"mte2 +{profiles.place('<- load')} +DataCopy\(in, xGm", summary)
    assert re.search(r"\n    whole .*\n      load .* 128 +mte2 .*\n      compute .* 128 ", summary)
    assert re.search(r"staged.asc:\d+: small-tiles\n.*Evidence: .*Predicted gain: \d\.\d\dx", summary, re.DOTALL)


@pytest.mark.parametrize(
    ("changes", "marks"),
    [
        ({"dma_efficiency": 0.6}, []),
        ({"dma_efficiency": 0.59}, ["60%"]),
        ({"dma_efficiency": None, "bound": "vector", "vector_utilization": 0.79}, ["80%"]),
        ({"dma_efficiency": None, "bound": "mte2", "vector_utilization": 0.1}, []),
    ],
)
def test_low_figures_are_marked(profiles, changes, marks):
    profile = profiles.load("slow")
    profile.distinct = [replace(profile.distinct[0], **changes)]
    assert re.findall(r"low: below (\S+)", text.render(profile)) == marks


def test_thousands_of_launches_give_a_short_summary(profiles):
    profile = profiles.load("many")
    assert re.search(r"\n  mark +3,000 ", text.render(profile))
    (slow,) = profiles.load("slow").distinct
    profile.distinct = [replace(slow, kernel=f"k{n % 500}", time_us=n + 1.0, advice=[]) for n in range(3000)]
    profile.distinct[0] = replace(slow, kernel="brief", time_us=0.5, notes=["A rare note."])
    profile.order = list(range(3000))
    summary = text.render(profile)
    assert len(summary.splitlines()) < 200
    assert "small-tiles, in brief (launch 0)" in summary
    assert "A rare note." in summary
    assert "Not shown in full: 2,996 launches" in summary


def test_a_users_text_cannot_steer_the_terminal(profiles):
    profile = profiles.load("slow")
    profile.program = profile.distinct[0].kernel = profile.distinct[0].regions[0].name = "a\x1b[2J\nb"
    profile.sources = {file: ["\x1b[2J"] * len(lines) for file, lines in profile.sources.items()}
    assert "\x1b" not in text.render(profile)
    assert text.render(profile).count("a\ufffd[2J b") == 3


def test_the_summary_imports_nothing_heavy():
    code = "import sys, ascsim.profile.reports.text; sys.exit(bool({'numpy', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_json_has_every_launch_in_order(cli, profiles, tmp_path):
    assert cli("report", "--input", profiles.many, "--output", "new folder/r.json").returncode == 0
    report = json.loads((tmp_path / "new folder/r.json").read_text())
    assert (report["schema"], report["chip"], report["times"]) == (1, "Ascend910B3", "predicted")
    launches = report["launches"]
    assert [(each["index"], each["kernel"]) for each in launches] == list(enumerate(["twice"] + ["mark"] * 3000))
    assert report["time_us"] == pytest.approx(sum(each["time_us"] for each in launches))
    wanted = {"blocks", "time_us", "bound", "pipes", "dma_efficiency", "vector_utilization", "lines", "advice"}
    assert all(wanted <= each.keys() and not {"timelines", "sites"} & each.keys() for each in launches)
    assert [each["path"] for each in launches[0]["regions"]] == ["whole", "whole/load", "whole/compute"]
    assert len(launches[0]["cores"]) == 40
    assert len(launches[launches[-1]["like"]]["cores"]) == 1


@pytest.mark.parametrize(
    ("choice", "numbers"),
    [
        (["--kernel", "tw*"], [0]),
        (["--launch", "7,2-3", "--launch", "2999-9999"], [2, 3, 7, 2999, 3000]),
        (["--kernel", "mark", "--launch", "0-1"], [1]),
    ],
)
def test_launches_are_chosen_by_kernel_and_number(cli, profiles, choice, numbers):
    report = json.loads(cli("report", "--input", profiles.many, "--format", "json", *choice).stdout)
    assert [each["index"] for each in report["launches"]] == numbers


def test_a_trace_has_a_process_for_each_core_and_lanes_that_never_overlap(cli, profiles, tmp_path):
    cli("report", "--input", profiles.slow, "--output", "r.trace.json")
    events = json.loads((tmp_path / "r.trace.json").read_text())["traceEvents"]
    names = {(each["pid"], each.get("tid")): each["args"]["name"] for each in events if each["name"].endswith("_name")}
    lanes = defaultdict(list)
    for each in events:
        if each["ph"] == "X":
            lanes[names[each["pid"], None], names[each["pid"], each["tid"]]].append(each)
    assert {process for process, _ in lanes} == {"launches (predicted)", *(f"aiv{n}" for n in range(40))}
    for lane in lanes.values():
        times = sorted((round(each["ts"] * 1000), round((each["ts"] + each["dur"]) * 1000)) for each in lane)
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(times))
    loads = [each for each in lanes["aiv0", "mte2"] if each["cat"] == "instruction"]
    assert [(each["name"], each["args"]["source"]) for each in loads] == [("DataCopy", profiles.place("<- load"))] * 128
    busy = profiles.load("slow").launches[0].cores[0].pipes["mte2"]
    assert sum(each["dur"] for each in loads) == pytest.approx(busy, rel=0.01)
    assert "waiting for DMA in" in {each["name"] for each in lanes["aiv0", "vector"]}
    assert {each["name"] for each in lanes["aiv0", "region whole/load"]} == {"load"}


def test_a_comparison_gives_the_gain_and_the_advice_that_went(cli, profiles):
    gain = profiles.load("slow").time_us / profiles.load("fast").time_us
    both = ["report", "--input", profiles.fast, "--compare", profiles.slow]
    summary = cli(*both).stdout
    assert f"predicted to be {gain:.2f}x faster than the baseline" in summary
    assert re.search(r"Advice that no longer applies\n.*small-tiles", summary)
    comparison = json.loads(cli(*both, "--format", "json").stdout)["comparison"]
    assert comparison["speedup"] == comparison["kernels"][0]["speedup"] == pytest.approx(gain)
    assert f"{gain:.2f}x slower" in cli("report", "--input", profiles.slow, "--compare", profiles.fast).stdout


def test_a_comparison_follows_renamed_kernels_and_moved_lines(profiles):
    old, new = profiles.load("slow"), profiles.load("slow")
    (launch,) = old.distinct
    moved = replace(launch, lines=[replace(line, line=line.line + 2) for line in launch.lines])
    old.distinct, old.order = [replace(launch, kernel=name) for name in ("f<1>", "g", "gone")], [0, 1, 2]
    new.distinct, new.order = [replace(moved, kernel=name) for name in ("f<2>", "g")], [0, 1]
    new.sources = {file: ["", "", *lines] for file, lines in old.sources.items()}
    changes = compare(Selection.whole(old), Selection.whole(new)).kernels
    assert [(each.kernel.baseline, each.kernel.current) for each in changes] == [
        ("f<1>", "f<2>"),
        ("g", "g"),
        ("gone", None),
    ]
    assert {row.location.current.line - row.location.baseline.line for row in changes[0].lines} == {2}


@pytest.mark.parametrize(
    ("spoil", "arguments", "message"),
    [
        (lambda content: None, [], "there is no profile in kept"),
        (lambda content: content[:-50], [], "is damaged"),
        (lambda content: content.replace(b'"schema":1', b'"schema":2'), [], "install a newer ascsim"),
        (lambda content: content.replace(b'"sizes":', b'"size":'), [], "memory map is damaged"),
        (bytes, ["--compare", "absent"], "there is no profile in absent"),
        (bytes, ["--compare", "kept", "--format", "trace"], "a trace is of one profile"),
        (bytes, ["--kernel", "other"], "no kernel 'other'; it has twice"),
        (bytes, ["--launch", "1"], "no launch 1; it has 1 launch"),
        (bytes, ["--launch", "3-1"], "expected numbers from 0"),
        (bytes, ["--output", "kept/profile.json"], "would overwrite an input"),
        (bytes, ["--output", "old.html/r.html"], "cannot write old.html/r.html"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(cli, profiles, tmp_path, spoil, arguments, message):
    (tmp_path / "kept").mkdir()
    (tmp_path / "old.html").write_text("<!DOCTYPE html><title>old: predicted profile</title>")
    if content := spoil((profiles.fast / store.FILE_NAME).read_bytes()):
        (tmp_path / "kept" / store.FILE_NAME).write_bytes(content)
    done = cli("report", "--input", "kept", "--output", "old.html", *arguments)
    assert done.returncode == 2
    assert message in done.stderr
    assert (tmp_path / "old.html").read_text() == "<!DOCTYPE html><title>old: predicted profile</title>"
