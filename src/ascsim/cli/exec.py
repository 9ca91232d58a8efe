"""`ascsim exec`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ascsim.cli import options
from ascsim.diagnose.model import Result
from ascsim.run.command import run_command
from ascsim.source.errors import BuildError
from ascsim.toolkit.commands import command_variables
from ascsim.toolkit.scripts import INSTALLER_VARIABLE, advice_on_toolkits, installer_named_in


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="-- COMMAND...")
@options.toolchain
@options.reporting
@options.running
@options.expect
@click.pass_obj
def command(after_dashes: Sequence[str], /, words: Sequence[str], **given: Any) -> None:
    """Run a command with the simulated toolkit, and collect the findings of all that it starts."""
    reporting = options.Reporting.of(given, given["expect"])
    words = [*words, *(["--"] if words and after_dashes else []), *after_dashes]
    if not words:
        raise click.UsageError("no command was given, as in `ascsim exec -- bash run.sh`")
    try:
        environment = command_variables(reporting.ignored, given["compiler"])
    except BuildError as error:
        reporting.finish(Result(build_error=str(error)))
    scripts = [*map(Path, words)]
    if INSTALLER_VARIABLE not in os.environ and (installer := installer_named_in(scripts)):
        environment[INSTALLER_VARIABLE] = installer
    run_options = replace(options.run_options(given), environment=environment)
    result = options.expecting(given["expect"], (), lambda: run_command(words, run_options))
    if result.failure and result.exit_code and (advice := advice_on_toolkits(scripts)):
        result.failure += f"; {advice}"
    reporting.finish(result)
