"""The other faults that source alone shows, and the acceptance cases."""

from pathlib import Path

import pytest

from ascsim.build.options import BuildOptions
from ascsim.lint.kernels import lint_paths

ROOT = Path(__file__).parents[2]
CASES = sorted((ROOT / "tests/cases").glob("*.asc"))
# The faults of the others need a run.
SEEN_IN_SOURCE = """
alloc_without_free_in_loop compute_after_freetensor deque_on_empty_queue generator_without_initbuffer
initbuffer_given_elements_not_bytes initbuffer_skipped_on_branch int8_count_1000_tail pool_overallocated
shared_pool_longer_than_original ub_exhausted_by_double_buffering vector_operand_at_odd_offset waitflag_without_setflag
zero_size_from_host_argument"""
QUEUE = "pipe.InitBuffer(q, 2, 256);"
TENSOR = "pipe.InitBuffer(b, 256); auto t = b.Get<float>();"
CYCLE = "auto t = q.AllocTensor<float>(); q.EnQue(t); t = q.DeQue<float>(); q.FreeTensor(t);"

SOURCES = {
    "UB is full": "pipe.InitBuffer(b, 96 * 1024);\npipe.InitBuffer(q, 2, 48 * 1024 + 1); // error out-of-memory",
    "UB just fits": "pipe.InitBuffer(b, 96 * 1024); pipe.InitBuffer(q, 2, 48 * 1024);",
    "branches do not add up": "if (n) pipe.InitBuffer(b, 150000); if (!n) pipe.InitBuffer(q, 1, 150000);",
    "branches may add up": "if (n) pipe.InitBuffer(b, 150000);\n"
    "if (mode) pipe.InitBuffer(q, 1, 150000); // warning out-of-memory",
    "Reset frees": "for (int i = 0; i < 4; ++i) { pipe.InitBuffer(b, 150000); pipe.Reset(); }",
    "set up in a loop": "for (uint32_t i = 0; i < n; ++i)\npipe.InitBuffer(b, 64); // warning out-of-memory",
    "empty and touched": "pipe.InitBuffer(b, 3 / 4);\nDuplicate(b.Get<half>(), 0, 8); // error uninitialized-buffer",
    "empty and untouched": "pipe.InitBuffer(b, 0); b.Get<half>();",
    "past the end": TENSOR + "Abs(t, t, 64);\nAbs(t[8], t, 64); // error out-of-bounds",
    "Get past the end": TENSOR + "b.GetWithOffset<float>(56, 32);\nb.Get<float>(65); // error out-of-bounds",
    "rounded size": "pipe.InitBuffer(b, 4); Duplicate(b.Get<float>(), 0, 8);",
    "elements for bytes": "pipe.InitBuffer(b, n);\nDataCopy(b.Get<float>(), g, n); // warning out-of-bounds",
    "bytes for bytes": "pipe.InitBuffer(b, n); DataCopy(b.Get<int8_t>(), g, n);",
    "misaligned": TENSOR + "t[3].GetValue(0);\nAbs(t[3], t, 8); // error misaligned",
    "truncated": TENSOR + "DataCopy(t, g, 16);\nDataCopy(t, g, 17); // error truncated-copy",
    "under a missing macro": TENSOR + "if (VARIANT != 1)\nDataCopy(t, g, 17); // warning truncated-copy",
    "balanced queue": QUEUE + f"for (uint32_t i = 0; i < n; ++i) {{ if (mode == i) continue; {CYCLE} }}",
    "pipelined queue": QUEUE + "for (uint32_t i = 0; i <= n; ++i) { if (i < n) q.EnQue(q.AllocTensor<float>());"
    "if (i > 0) { auto t = q.DeQue<float>(); q.FreeTensor(t); } }",
    "empty queue": QUEUE + CYCLE + "\nq.DeQue<float>(); // error queue-misuse",
    "no free buffer": QUEUE + "for (int i = 0; i < 3; ++i)\nq.AllocTensor<float>(); // error queue-misuse",
    "never freed": QUEUE + "\nq.AllocTensor<float>(); // warning leak",
    "used after free": QUEUE + CYCLE + "\nAbs(t, t, 8); // error use-after-free",
    "wait without set": "SetFlag<HardEvent::V_S>(0);\nWaitFlag<HardEvent::S_V>(0); // error deadlock",
    "wait for the last pass": "for (uint32_t i = 0; i < n; ++i) {"
    "if (i > 1) WaitFlag<HardEvent::V_S>(0); if (i > 0) SetFlag<HardEvent::V_S>(0); }",
}


@pytest.mark.parametrize("name", SOURCES)
def test_finds_exactly_the_marked_faults(lint, name):
    lint(SOURCES[name])


def test_sizes_are_those_of_the_chip(lint):
    lint("pipe.InitBuffer(b, 200 * 1024);", chip="310P3")
    lint("pipe.InitBuffer(b, 200 * 1024); // error out-of-memory")


def test_constants_come_from_the_launch_unless_the_host_may_change_them(lint):
    kernel = "struct T { int tile; };\n__global__ void k(T t) { TPipe p; TBuf<> b;\np.InitBuffer(b, t.tile); %s\n}\n"
    host = "int main() { int tile = 1 << 20; %s k<<<1, nullptr, s>>>(T{tile}); }"
    lint(kernel % "// error out-of-memory" + host % "")
    for change in ('scanf("%d", &tile);', "std::cin >> tile;", "platform.GetCoreMemSize(UB, tile);", "Read(tile);"):
        lint(kernel % "" + host % change)


def test_correct_programs_have_no_finding():
    linted = lint_paths([ROOT / "tests/cases", ROOT / "examples/add.asc"], BuildOptions())
    assert len(linted.kernels) > len(CASES)
    assert linted.result.findings == []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_what_it_finds_in_a_faulty_case_is_that_fault(case):
    lines = case.read_text().splitlines()
    rules = lines[0].removeprefix("// rule: ").split(" | ")
    findings = lint_paths([case], BuildOptions(defines=("FAULT",))).result.findings
    assert findings or case.stem not in SEEN_IN_SOURCE.split()
    for finding in findings[:1]:
        assert finding.rule in rules
        assert lines[finding.location.line - 1].endswith("// <- fault")
