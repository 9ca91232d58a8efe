import re
from pathlib import Path

import pytest

from ascsim.build.arguments import parse
from ascsim.spec.rules import all_rules
from ascsim.toolkit import mssanitizer

EXAMPLES = Path(__file__).parents[2] / "examples"
FAULTS = """
#include <cstring>
#include "host.h"
__global__ __vector__ void store(GM_ADDR x, int at) { ((__gm__ int*)x)[at] = 1; }  // <- outside
__global__ __vector__ void share(GM_ADDR x) { *(__gm__ int*)x = AscendC::GetBlockIdx(); }  // <- race
int main(int, char** words) {
    Host host;
    uint8_t* x = host.Allocate(64);
    void* lost;
    if (strstr(words[1], "leak")) aclrtMalloc(&lost, 100, ACL_MEM_MALLOC_HUGE_FIRST);  // <- leak
    if (strstr(words[1], "race")) share<<<2, nullptr, host.stream>>>(x);
    store<<<1, nullptr, host.stream>>>(x, strstr(words[1], "outside") ? 1000 : 0);
    aclrtSynchronizeStream(host.stream);
    return strstr(words[1], "fail") != nullptr;
}
"""


@pytest.fixture(scope="module")
def faults(build):
    return build(FAULTS, include_dirs=[EXAMPLES])


@pytest.mark.parametrize(
    ("options", "steps", "status", "listed"),
    [
        ("", "none", 0, []),
        ("", "leak", 0, []),
        ("-t racecheck --leak-check=yes", "leak", 0, ["leak"]),
        ("--tool=memcheck --block-id=0 --", "race,outside", 1, ["outside"]),
        ("--tool racecheck", "race,outside", 1, ["race"]),
        ("-t memcheck -t racecheck", "race,outside", 1, ["race", "outside"]),
        ("--tool=initcheck", "race", 1, []),
        ("--kernel-name=har", "race,outside", 1, []),
        ("", "fail", 4, []),
    ],
)
def test_options_choose_the_report_and_not_the_verdict(toolkit, faults, options, steps, status, listed):
    done = toolkit.exec("mssanitizer", *options.split(), faults.path, steps)
    assert done.returncode == status
    places = [f"{faults.source}:{faults.line_of(f'<- {name}')}" for name in listed]
    assert list(dict.fromkeys(re.findall(r"(?m)^======    #0 (.*)", done.stdout))) == places
    assert ("No error detected" in done.stdout) == (status == 0 and not listed)
    assert ("====== ERROR" in done.stdout) == bool(listed or status == 4)
    assert ("core-race" in [rule for rule, *_ in done.places]) == ("race" in steps)


def test_the_log_replaces_only_a_log(toolkit, faults, tmp_path):
    def run(steps, log="日志/my.log"):
        return toolkit.exec("mssanitizer", f"--log-file={log}", faults.path, steps, cwd=tmp_path)

    assert "======" not in run("outside").stdout
    assert "====== ERROR: illegal access" in (tmp_path / "日志/my.log").read_text()
    assert run("none").returncode == 0
    assert (tmp_path / "日志/my.log").read_text().splitlines()[1:] == [
        "[mssanitizer] Start memcheck sanitizer on kernel store",
        "[mssanitizer] Sanitizer finished on kernel store. No error detected.",
    ]
    (tmp_path / "notes").write_text("mine")
    done = run("none", "notes")
    assert (done.returncode, done.result["launches"], (tmp_path / "notes").read_text()) == (2, [], "mine")


def test_what_is_lacked_or_wrong_is_named(toolkit):
    for words, status, message in (
        ("--version", 0, "simulated by ascsim"),
        ("-h", 0, "usage:"),
        ("true", 0, "No kernel was launched"),
        ("--check-unused-memory=yes true", 3, "mssanitizer --check-unused-memory=yes"),
        ("-t memchek true", 1, "memcheck or racecheck"),
        ("--block-id=x true", 1, "from 0 to 200"),
        ("-t memcheck", 1, "no program was given"),
    ):
        done = toolkit.shell(f'"$ASCEND_HOME_PATH/tools/mssanitizer/bin/mssanitizer" {words}')
        assert done.returncode == status and message in done.stdout + done.stderr, words


def test_the_flags_of_its_builds_change_nothing():
    flags = ["-sanitizer", "--sanitizer", "--cce-enable-sanitizer", "--cce-ignore-always-inline=false"]
    assert parse([*flags, "-c", "a.asc"]) == parse(["-c", "a.asc"])


def test_it_sorts_only_rules_that_exist():
    assert mssanitizer._RULES.keys() <= {*all_rules()}
