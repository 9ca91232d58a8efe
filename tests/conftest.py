"""Fixtures for tests that build and run Ascend C.

@pytest.fixture(scope="module")
def probe(build):
    return build(Path(__file__).with_name("probe.asc"), defines=["TILE=64"])

def test_misuse(probe):
    ran = probe.run("misuse", 3, stdin=b"...")
    assert ran.rules == ["queue-misuse"]
    assert ran.errors[0].location.line == probe.line_of("// <- misuse")
"""

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

import ascsim
from ascsim.build.cache import cache_dir
from ascsim.build.compiler import find_compiler
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import replace_file
from ascsim.diagnose.record import read_record
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.diagnose.text import TextRenderer
from ascsim.run.program import RunOptions, describe_exit
from ascsim.run.sources import build_sources
from ascsim.source.errors import BuildError
from ascsim.spec.chips import default_chip, find_chip

# A shell starts background jobs with Ctrl-C ignored, which every program that a test starts would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Tests expect English, whatever the developer's locale, and must not be recorded by their `ascend-profiler`.
os.environ |= {"ASCSIM_LANG": "en", "XDG_STATE_HOME": os.devnull}

TESTS = Path(__file__).parent
# scripts/sanitize names a library with sanitizers, which stands in for the one that programs were linked with.
SANITIZED = {"LD_PRELOAD": preload} if (preload := os.environ.get("ASCSIM_TESTS_PRELOAD")) else {}
# scripts/test-arm names a library for another processor, and what runs its programs.
EMULATOR = os.environ.get("ASCSIM_TESTS_EMULATOR", "").split()
if EMULATOR:
    ascsim.__path__ = [os.environ["ASCSIM_TESTS_PACKAGE"], *ascsim.__path__]
SANITIZER_REPORT = re.compile(rb"ERROR: AddressSanitizer|ThreadSanitizer|: runtime error: ")


@dataclass(repr=False)
class Ran:
    """One run. Findings are ascsim.diagnose.model.Finding; `output` is standard output as bytes."""

    result: Result
    output: bytes
    stderr: str

    status = property(lambda self: self.result.status.value)
    exit_code = property(lambda self: self.result.exit_code)
    stdout = property(lambda self: self.output.decode(errors="replace"))
    findings = property(lambda self: self.result.findings)
    errors = property(lambda self: [each for each in self.findings if each.severity == "error"])
    warnings = property(lambda self: [each for each in self.findings if each.severity == "warning"])
    rules = property(lambda self: [each.rule for each in self.findings])
    unsupported = property(lambda self: [each.name for each in self.result.unsupported])
    launches = property(lambda self: self.result.launches)
    text = property(lambda self: TextRenderer().result(self.result))

    def __repr__(self):
        return f"<{self.status}>\n{self.text}{self.stderr}{self.stdout[:400]}"


@dataclass
class Program:
    """A built program. `built` has what the build itself found."""

    path: Path
    source: Path
    built: Result

    def run(self, *arguments, stdin=b"", env=None, cwd=None, **options):
        """Runs it as `ascsim run` would. The options are RunOptions's, such as chip and timeout."""
        run_options = RunOptions(environment=env or {}, **options)
        with tempfile.TemporaryDirectory() as record:
            done = subprocess.run(
                [*EMULATOR, self.path, *map(str, arguments)],
                input=stdin.encode() if isinstance(stdin, str) else stdin,
                capture_output=True,
                cwd=cwd,
                env=run_options.variables(Path(record)) | SANITIZED,
                timeout=120,
            )
            assert not SANITIZER_REPORT.search(done.stderr), done.stderr.decode(errors="replace")
            result = read_record(Path(record), Names([self.source]))
        result.exit_code, result.failure = done.returncode, describe_exit(done.returncode)
        result.findings[:0] = self.built.findings
        suppress(result)
        return Ran(result, done.stdout, done.stderr.decode(errors="replace"))

    def lines_of(self, marker):
        """The numbers of the source's lines that hold the marker."""
        lines = self.source.read_bytes().splitlines()
        return [number for number, line in enumerate(lines, 1) if marker.encode() in line]

    def line_of(self, marker):
        """The number of the one line that holds the marker."""
        (line,) = self.lines_of(marker)
        return line


@pytest.fixture(scope="session")
def build():
    """Builds source text or a Path, once, and fails the test if it does not build.

    The options are BuildOptions's, such as defines=["FAULT"], compiler="gcc", optimisation="2", auto_sync=False and
    chip="310P3". tests/cases is on the include path, for case.h.
    """
    # A source's path is part of what is cached, so it stays the same from run to run.
    folder = cache_dir() / "test-sources"
    programs = {}

    def build(source, *, chip=None, include_dirs=(), **options):
        if isinstance(source, str):
            text, source = source, folder / f"{hashlib.sha256(source.encode()).hexdigest()[:12]}.asc"
            replace_file(source, text.encode())
        build_options = BuildOptions(
            chip=find_chip(chip) if chip else default_chip(),
            include_dirs=(*map(str, include_dirs), str(TESTS / "cases")),
            **{name: tuple(value) if isinstance(value, list) else value for name, value in options.items()},
        )
        key = (source, build_options)
        if key not in programs:
            path, result = build_sources([source], build_options)
            if path is None:
                pytest.fail(TextRenderer().result(result), pytrace=False)
            programs[key] = Program(path, source, result)
        return programs[key]

    return build


@pytest.fixture(scope="session", params=["gcc", "clang"])
def compiler(request):
    """Runs a test once with each compiler: pass it on as build(..., compiler=compiler)."""
    try:
        find_compiler(request.param)
    except BuildError as error:
        lacking(str(error))
    return request.param


@pytest.fixture(scope="session")
def gdb():
    """For a test that needs gdb."""
    return shutil.which("gdb") or lacking("gdb is not installed")


def lacking(reason):
    (pytest.fail if os.environ.get("ASCSIM_TESTS_NEED_TOOLS") else pytest.skip)(reason)


@pytest.fixture
def cli(tmp_path):
    """Runs the ascsim command in tmp_path, and returns the finished process with text output.

    With result=True it adds --json, and the process has the parsed file as `.result`.
    """

    def cli(*arguments, result=False, env=None, cwd=tmp_path, stdin=""):
        path = tmp_path / "result.json"
        path.unlink(missing_ok=True)
        arguments = [*arguments[:1], *(["--json", path] if result else []), *arguments[1:]]
        done = subprocess.run(
            [sys.executable, "-m", "ascsim", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            cwd=cwd,
            env=os.environ | (env or {}),
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        done.result = json.loads(path.read_text()) if result else None
        return done

    return cli
