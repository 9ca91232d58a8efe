"""`ascsim doctor`."""

import shutil
import sys
from typing import Any

import click

from ascsim.build.cache import cache_dir
from ascsim.build.compiler import find_compiler
from ascsim.build.installation import native_dir
from ascsim.cli import options
from ascsim.diagnose.model import Result
from ascsim.diagnose.sarif import version
from ascsim.diagnose.symbols import find_addr2line
from ascsim.run.program import RunOptions
from ascsim.run.sources import run_sources
from ascsim.source.errors import BuildError


def _show(title: str, value: object) -> None:
    click.echo(f"{title + ':':<10} {value}")


@click.command()
@options.toolchain
@options.json_output
def command(**given: Any) -> None:
    """Check the installation by building and running a kernel."""
    reporting = options.Reporting.of(given)
    build_options = options.build_options(given)
    _show("ascsim", version())
    _show("python", sys.executable)
    _show("cache", cache_dir())
    _show("chip", build_options.chip.name)
    try:
        example = native_dir() / "examples/add.asc"
        _show("examples", example.parent)
        found = find_compiler(build_options.compiler)
    except BuildError as error:
        reporting.finish(Result(build_error=str(error)))
    _show("compiler", f"{found.path} ({found.family} {found.version})")
    _show("gdb", shutil.which("gdb") or "not found; only --gdb needs it")
    if find_addr2line() is None:
        reporting.finish(Result(build_error="addr2line was not found, so findings have no lines; install binutils"))
    result = run_sources([example], build_options, RunOptions(timeout=60))
    _show("kernel", "ok" if result.status == "ok" else "failed")
    reporting.finish(result)
