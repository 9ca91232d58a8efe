"""`ascend-profiler`, `msprof --report`, `msopdump`, `msobjdump` and $ASCEND_HOME, as people type them."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ascsim.toolkit.binaries import bare_name

DOCS = Path(__file__).parents[2] / "docs"
SOURCE = Path(__file__).with_name("inspected.asc")


def fenced(kind, page="msprof.md"):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def shell(toolkit):
    """Its profiler is apart from every other test's."""

    def shell(script, status=0, **variables):
        script = f'ascsim() {{ {shlex.quote(sys.executable)} -m ascsim "$@"; }}\n{script}'
        done = toolkit.shell(script, env={"XDG_STATE_HOME": str(toolkit.home / "state")} | variables)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return shell


@pytest.fixture(scope="module")
def printed(shell):
    """What the manual's commands print."""
    return shell("".join(fenced("bash"))).stdout


@pytest.fixture(scope="module")
def inspected(toolkit, build):
    return shutil.copy(build(SOURCE, optimisation="2").path, toolkit.home / "inspected")


def test_the_manuals_commands_print_what_it_shows(printed):
    for shown in fenced("text"):
        pattern = " +".join(map(re.escape, re.split(" +", shown))).replace(re.escape("..."), r"\w+")
        assert re.search(pattern, printed), printed
    assert "asc-prof (ascsim " in printed


def test_a_recording_is_reported_in_either_language(shell, printed):
    report = shell("msprof --input=memory --report=memory", ASCSIM_LANG="zh").stdout
    assert fenced("text", "zh/msprof.md")[0] in report


def test_only_programs_between_start_and_stop_are_recorded(shell, toolkit, inspected):
    # The second program has gone by the end, as when a script cleans its build.
    report = shell("""
        ./inspected member || true
        ascend-profiler --start --output '记录 1'
        ./inspected right
        cp inspected brief && ./brief queue || rm brief
        ascend-profiler --stop
        ./inspected member || true
        msprof --input '记录 1' --report memory
    """).stdout
    right = report.partition("memory of kernel `Right`")[2].partition("memory of kernel")[0]
    events = re.findall(r"(?m)^    (\S+) +(\S+) .* x(\d+)$", right.partition("outQueue: VECOUT")[2])
    calls = ["AllocTensor", "Duplicate", "EnQue", "DeQue", "DataCopy", "FreeTensor"]
    steps = zip(["allocated", "written", "enqueued", "dequeued", "read", "freed"], calls, "333333", strict=True)
    assert events[:7] == [("set-up", "InitBuffer", "1"), *steps]
    line = toolkit.line_of(SOURCE, "<- queue")
    assert re.search(rf"`inQueue` of kernel `Wrong` was used and never set up: AllocTensor at \S+:{line} ", report)
    assert "scratch" not in report
    assert [each.name for each in toolkit.home.glob("记录 1/*/*")] == ["memory.json"]


@pytest.mark.parametrize(
    ("fault", "row"),
    [("member", r"Add +scratch\.Get<T>\(\), ones, ones, 64"), ("pointer", "scalar-store +4 B"), ("cube", "Trap")],
)
def test_the_logs_offset_is_the_row_of_the_faulting_call(shell, toolkit, inspected, fault, row):
    log = shell(f"ASCEND_LOG_PRINT_TO_STDOUT=1 ./inspected {fault} || true").stdout
    offset = re.search(r"instruction offset (0x[0-9a-f]+) of \S.*/inspected,", log)[1]
    shell("[ -d listed ] || msopdump --model inspected --output_dir listed")
    listing = (toolkit.home / "listed/Wrong.asm").read_text()
    assert re.search(rf"(?m)^  {offset} +{row} +; \S+:{toolkit.line_of(SOURCE, f'<- {fault}')}: \S", listing), listing
    assert "calls, not machine code" in listing
    assert "FreeTensor" not in listing and "FreeTensor" in (toolkit.home / "listed/Right.asm").read_text()


@pytest.mark.parametrize(
    ("signature", "name"),
    [
        ("AscendC::LocalTensor<int> AscendC::TBuf<(AscendC::TPosition)11>::Get<int>() const", "Get"),
        ("float (&ascsim::localArray<float [256]>(ascsim::Memory, unsigned long)) [256]", "localArray"),
        ("AscendC::LocalTensor<float>::operator[](long) const", "operator[]"),
        ("(anonymous namespace)::add(unsigned char*)", "add"),
        ("加法", "加法"),
    ],
)
def test_a_calls_name(signature, name):
    assert bare_name(signature) == name


def test_msobjdump_lists_the_kernels(shell, inspected):
    assert sorted(shell("msobjdump --list-elf inspected").stdout.split()) == ["Right", "Wrong"]
    assert "\nSIGNATURE: mine::Wrong<float>(unsigned char*, char)\n" in shell("msobjdump inspected").stdout


def test_a_listing_replaces_no_file_of_the_users(shell, toolkit, inspected):
    done = shell("mkdir own && echo mine > own/Wrong.asm && msopdump --model inspected --output_dir own", status=1)
    assert "would overwrite" in done.stderr
    assert {each.name: each.read_text() for each in (toolkit.home / "own").iterdir()} == {"Wrong.asm": "mine\n"}


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("ascend-profiler --stop", 1, "it is not recording"),
        ("ascend-profiler --start --output a; trap 'rm -r a' EXIT; ascend-profiler --start", 1, "already recording"),
        ("ascend-profiler --start --output b; rm -r b; ascend-profiler --stop", 1, "has been removed"),
        ("msprof --input nowhere --report memory", 1, "holds no recording"),
        ("msprof --input . --report timeline", 3, "msprof --report timeline"),
        ("mkdir MEMORY_1; echo {} > MEMORY_1/memory.json; msprof --input MEMORY_1 --report memory", 1, "is damaged"),
        ("echo text > model.om; msopdump --model model.om", 1, "is not a built program"),
        ("msobjdump /bin/true", 1, "has no kernel"),
        ("msobjdump --extract-elf /bin/true", 3, "msobjdump --extract-elf"),
    ],
)
def test_a_mistake_is_named(shell, toolkit, script, status, said):
    (toolkit.home / "state/ascsim/profiler").unlink(missing_ok=True)
    assert said in shell(script, status=status).stderr


def test_asc_tools_has_every_command(shell):
    names = "build prof report tile-analyzer dma-profiler"
    script = f'cd "$ASCEND_HOME/toolkit/tools/asc-tools"; for n in {names}; do bin/asc-$n --version; done'
    assert re.findall(r"(?m)^asc-(\S+) \(ascsim", shell(script).stdout) == names.split()
