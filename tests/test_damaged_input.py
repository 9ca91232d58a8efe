"""Each of our parsers answers damaged input with a result or with its own error.

A `check` returns whether the input was taken. A parser that refused all, or took all, would be tested for nothing.
"""

import json
import subprocess
from contextlib import suppress

import pytest
from conftest import TESTS
from fuzzing import ROUNDS, damaged_document, damaged_text, seeded

from ascsim.batch.job import BatchError, Flags, Job
from ascsim.batch.manifest import jobs_of
from ascsim.batch.results import Results
from ascsim.batch.summary import one_line
from ascsim.build.failures import explain_failure
from ascsim.build.options import BuildOptions
from ascsim.build.rewrite import QUALIFIERS, rewrite
from ascsim.diagnose.memory import render_map
from ascsim.diagnose.record import RecordError, read_record
from ascsim.diagnose.sarif import to_sarif
from ascsim.diagnose.sources import Names
from ascsim.diagnose.text import TextRenderer
from ascsim.lint.kernels import lint_paths
from ascsim.operators.cmake_calls import calls_of
from ascsim.operators.prototype import read_prototypes
from ascsim.operators.scaffold import project_files
from ascsim.profile import store
from ascsim.profile.reports import comparison_text, dma, document, page, text, tiles, trace
from ascsim.profile.reports.comparison import compare
from ascsim.profile.reports.groups import Selection
from ascsim.run.program import RunOptions
from ascsim.source.errors import BuildError, MachineError
from ascsim.source.tokens import Tokens
from ascsim.spec.chips import default_chip

SOURCES = [
    *sorted((TESTS / "cases").glob("*.asc")),
    *(TESTS / name for name in ("build/extensions.asc", "build/refusals.asc", "toolkit/projects/launch/kernels.cpp")),
]
_WORDS = r"""( ) [ ] { } < > <<< >>> , ; : :: = * & ... . -> ? " ' \ # R"( 0 -1 1e999 99999999999999999999 0x / % <<
template operator typedef using struct void auto static extern inline alignas __attribute__ asm "trap" for while if
__BLOCK_LOCAL__ KERNEL_TASK_TYPE_DEFAULT __func__ [aicore] [host,aicore] __mix__(1,2) else"""
WORDS = [*QUALIFIERS, *_WORDS.split(), "\xff", '\n# 1 "\\u4e2d\\N"\n', "\n#pragma unroll\n"]


@pytest.fixture
def rng(request):
    return seeded(request.node.name)


def assert_takes_some(outcomes):
    assert {*outcomes} == {True, False}


def check_rewriting(source, **options):
    tokens = Tokens(f'# 1 "a.asc"\n{source}')
    with suppress(BuildError):
        rewrite(tokens, BuildOptions(**options))
        assert tokens.text().count("\n") == 1 + source.count("\n")
        return True
    return False


def test_the_rewriter_moves_no_line(rng):
    sources = [path.read_text("latin-1") for path in SOURCES]
    assert all(map(check_rewriting, sources[:5]))
    assert_takes_some(
        check_rewriting(damaged_text(rng, source, WORDS), exports=rng.random() < 0.5, cube_side=rng.random() < 0.2)
        for source in rng.choices(sources, [len(each) ** 2 for each in sources], k=150 * ROUNDS)
    )


def test_a_line_marker_with_escapes_that_no_compiler_writes():
    assert Tokens('# 7 "\\346\\265\\213\\N\\"\\u4e2d"\nword').place(0) == ('测N"u4e2d', 7)


def check_lint(path):
    linted = lint_paths([path], BuildOptions())
    assert linted.files == 1 or linted.result.build_error
    return bool(linted.kernels)


def test_lint(rng, tmp_path):
    followed = 0
    for path in rng.choices(SOURCES, k=15 * ROUNDS):
        (tmp_path / "a.asc").write_text(damaged_text(rng, path.read_text("latin-1"), WORDS), "latin-1")
        followed += check_lint(tmp_path / "a.asc")
    assert followed > 5 * ROUNDS


COMPLAINTS = """In file included from a.asc:1:
a.asc:3:5: error: use of undeclared identifier 'Hccl'
a.asc:4:1: note: in instantiation of function template specialization 'k<float>' requested here
a.asc:9:2: error: 'class AscendC::TPipe' {aka 'X'} has no member named 'Init'
a.asc:2:10: fatal error: 'hccl/hccl.h' file not found
a.asc:7:   required from here
ld: unit.o: undefined reference to `main'
"""


def test_a_compilers_complaints(rng):
    kinds = set()
    for _ in range(200 * ROUNDS):
        output = damaged_text(rng, COMPLAINTS, WORDS).encode("latin-1")
        failure = explain_failure(output, default_chip())
        assert str(failure)
        kinds.add(type(failure).__name__)
    assert {"SourceError", "UnsupportedError"} <= kinds


def check_record(folder):
    with suppress(RecordError):
        result = read_record(folder, Names())
        assert TextRenderer().result(result) is not None and all(map(render_map, result.memory))
        assert json.dumps([result.to_json(), to_sarif(result)])
        return bool(result.findings)
    return False


def test_a_record(build, rng, tmp_path):
    """A program's stray store can reach what the library has yet to write."""
    program = build(TESTS / "cli/story.asc", defines=["FORGET"])
    subprocess.run(program.path, env=RunOptions(trace=4, memory=True).variables(tmp_path), capture_output=True)
    (path,) = tmp_path.glob("*.jsonl")
    original = path.read_text()
    lines = [*map(json.loads, original.splitlines())]
    assert {"finding", "trace", "memory", "launch"} <= {line["type"] for line in lines}
    assert check_record(tmp_path)
    outcomes = []
    for _ in range(50 * ROUNDS):
        reworked = "".join(f"{json.dumps(line)}\n" for line in damaged_document(rng, lines))
        path.write_text(reworked if rng.random() < 0.8 else damaged_text(rng, original, WORDS), "latin-1")
        outcomes.append(check_record(tmp_path))
    assert_takes_some(outcomes)


def check_profile(folder, intact):
    with suppress(store.ProfileError):
        selection = Selection.whole(store.load(folder))
        comparison = compare(intact, selection)
        assert text.render_selection(selection, 4) and comparison_text.render(comparison, selection)
        assert page.render(selection, comparison) and dma.render(selection, 4) and tiles.render(selection, 4)
        assert json.loads(document.render(selection, comparison)) and json.loads(trace.render(selection))
        return True
    return False


def test_a_profile(rng, tmp_path):
    stored = TESTS / "profile/stored/1"
    intact, original = Selection.whole(store.load(stored)), json.loads((stored / store.FILE_NAME).read_bytes())
    outcomes = []
    for _ in range(150 * ROUNDS):
        (tmp_path / store.FILE_NAME).write_text(json.dumps(damaged_document(rng, original)))
        outcomes.append(check_profile(tmp_path, intact))
    assert_takes_some(outcomes)


def assert_survives_damage(check, rng, path, originals):
    """Each original is taken. It is then damaged as a document or as text."""
    for original in {*originals}:
        path.write_text(original)
        assert check(path), original
    outcomes = []
    for original in originals:
        as_data = rng.random() < 0.7
        text = (
            json.dumps(damaged_document(rng, json.loads(original))) if as_data else damaged_text(rng, original, WORDS)
        )
        path.write_text(text, "latin-1")
        outcomes.append(check(path))
    assert_takes_some(outcomes)


def check_operators(path):
    with suppress(BuildError):
        assert all(
            text.encode() for files in project_files(read_prototypes(path), ["ascend910b"]) for text in files.values()
        )
        return True
    return False


def test_an_op_json(rng, tmp_path):
    original = (TESTS.parent / "examples/operator/op.json").read_text()
    assert_survives_damage(check_operators, rng, tmp_path / "op.json", [original] * 200 * ROUNDS)


CMAKE = """set(FLAGS -DA=1 "-I${CMAKE_CURRENT_SOURCE_DIR}/a b") # [[ comment
list(APPEND FLAGS ${FLAGS})
if("${TYPE}" STREQUAL "Debug" OR NOT (FLAGS AND DEFINED X))
    add_ops_compile_options(ALL OPTIONS ${FLAGS} [=[-g]=])
elseif(FLAGS MATCHES "A.*")
else()
    npu_op_kernel_options(kernels Add OPTIONS -O2)
endif()
"""


def check_cmake(path):
    try:
        assert calls_of(path.parent, {})[-1].name == "vendor_name"
    except BuildError as error:
        assert not isinstance(error, MachineError), path.read_bytes()
        return False
    return True


def test_a_projects_cmake_file(rng, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CMAKE)
    assert check_cmake(tmp_path / "CMakeLists.txt")
    outcomes = []
    for _ in range(40 * ROUNDS):
        (tmp_path / "CMakeLists.txt").write_text(damaged_text(rng, CMAKE, [*WORDS, "${", "endif()", "NOT"]), "latin-1")
        outcomes.append(check_cmake(tmp_path / "CMakeLists.txt"))
    assert_takes_some(outcomes)


MANIFEST = {
    "defaults": {"flags": "-O2", "timeout": 5.0, "max_memory": "1G", "chips": ["a2", "a3"]},
    "jobs": [
        {"name": "a", "sources": ["a.asc"], "args": "1 '2 3'", "files": ["."], "max_output": 100, "chip": "910b1"},
        {"command": ["sh", "run.sh"], "folder": ".", "build_timeout": 9},
    ],
}


def check_manifest(path):
    with suppress(BatchError):
        assert all(job.sources or job.command for job in jobs_of(path, Job(""), lambda *_: Flags()))
        return True
    return False


def test_a_manifest(rng, tmp_path):
    assert_survives_damage(check_manifest, rng, tmp_path / "jobs.json", [json.dumps(MANIFEST)] * 200 * ROUNDS)


def check_results(path):
    shown = []
    with suppress(BatchError), Results(path) as results:
        results.keep_only(lambda verdict: not shown.append(one_line(verdict)))
    return any(shown)


def test_a_batchs_results(rng, tmp_path):
    lines = (TESTS / "batch/stored/1/results.jsonl").read_text().splitlines(keepends=True)
    assert_survives_damage(check_results, rng, tmp_path / "results.jsonl", rng.choices(lines, k=100 * ROUNDS))
