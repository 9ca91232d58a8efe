"""The options that several commands share. A command collects them as `**given`."""

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from ascsim.build.options import BuildOptions
from ascsim.diagnose.handover import hand_over
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.diagnose.suppress import BASELINE, NO_COMMENTS, UPDATING, split_rules, suppress
from ascsim.run.program import THREADS, RunOptions
from ascsim.spec.chips import Chip, find_chip

Command = TypeVar("Command", bound=Callable[..., Any])
TRACE_LENGTH = 16
LONGEST_TRACE = 10_000
LONGEST_TIMEOUT = 10**6
MOST_THREADS = 1024
_BLOCKS = r"-?[0-9]{1,5}(\.\.-?[0-9]{1,5})?"


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def matching(pattern: str, expected: str) -> Callable[[str], str]:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.DOTALL):
            raise ValueError(f"expected {expected}, not {value!r}")
        return value

    return check


def _rules(text: str) -> list[str]:
    from ascsim.spec.rules import all_rules

    for rule in set(split_rules(text)) - {*all_rules()}:
        raise ValueError(f"unknown rule {rule!r}; the rules are {', '.join(all_rules())}")
    return split_rules(text)


def _disregard_comments(_context: click.Context, _option: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        os.environ[NO_COMMENTS] = "1"


def seconds(text: str) -> float:
    if not 0 < float(text) <= LONGEST_TIMEOUT:
        raise ValueError(f"expected more than 0 and at most {LONGEST_TIMEOUT} seconds, not {text}")
    return float(text)


def _chip(name: str) -> Chip:
    """A calibrated chip is one of the table's. Its quantities reach every process through the environment."""
    if not name.endswith(".json"):
        return find_chip(name)
    from ascsim.profile.calibration import card
    from ascsim.spec import costs

    calibrated = card.load(Path(name))
    os.environ[costs.VARIABLE] = costs.as_variable(calibrated.quantities)
    return find_chip(calibrated.calibrated_chip)


chip = click.option(
    "--chip",
    "--npu-arch",
    type=_chip,
    envvar="ASCSIM_CHIP",
    metavar="NAME",
    help="Such as Ascend910B3, a2, dav-2201, or a file from `ascsim calibrate`.",
)
toolchain = _together(chip, click.option("--compiler", metavar="NAME", help="clang, gcc or a path. Also ASCSIM_CXX."))
timeout = click.option("--timeout", type=seconds, metavar="SECONDS", help="Stop the program after this long.")
threads = click.option(
    "--threads",
    type=click.IntRange(1, MOST_THREADS),
    envvar=THREADS,
    metavar="N",
    help=f"Host threads for a launch. Also {THREADS}.",
)
blocks = click.option(
    "--blocks",
    type=matching(f"{_BLOCKS}(,{_BLOCKS})*", "a list of blocks such as 0,4..7,-1"),
    metavar="LIST",
    help="Run only these blocks of each launch, such as 0,4..7,-1. The last is -1.",
)
running = _together(
    timeout,
    threads,
    blocks,
    click.option(
        "--order", type=click.IntRange(1, 2**32 - 1), metavar="SEED", help="Start the cores in another order."
    ),
    click.option("--no-checks", is_flag=True, help="Give values only, at the highest speed."),
    click.option("--trace", is_flag=True, help="Show the instructions that led to each fault."),
    click.option(
        "--trace-length",
        type=click.IntRange(1, LONGEST_TRACE),
        metavar="N",
        help=f"Show N of them, not {TRACE_LENGTH}.",
    ),
    click.option("--memory", is_flag=True, help="Draw on-chip memory, and list each buffer's events."),
)
expect = click.option(
    "--expect",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="Compare what the program copies back with this raw or .npy file, and explain a difference.",
)
preprocessing = _together(
    click.option(
        "-D",
        "defines",
        multiple=True,
        type=matching(r"[A-Za-z_]\w*(\(.*\))?(=.*)?", "NAME or NAME=VALUE"),
        metavar="NAME[=VALUE]",
        help="Define a macro.",
    ),
    click.option("-I", "include_dirs", multiple=True, metavar="DIR", help="Look for headers here too."),
    toolchain,
)
building = _together(
    preprocessing,
    click.option("-L", "library_dirs", multiple=True, metavar="DIR", help="Look for libraries here too."),
    click.option("-l", "libraries", multiple=True, metavar="NAME", help="Link a library."),
    click.option("-O", "optimisation", type=click.Choice(list("0123sg")), help="Optimise. The default is 0."),
    click.option("-g", "debug", is_flag=True, help="Keep variables for a debugger. Lines are always kept."),
    click.option(
        "--std",
        "standard",
        type=matching(r"(c|gnu)\+\+(17|20)", "c++17 or c++20"),
        metavar="NAME",
        help="c++17 (the default) or c++20.",
    ),
    click.option(
        "--cce-auto-sync",
        "auto_sync",
        type=bool,
        metavar="on|off",
        help="The device compiler's automatic synchronisation.",
    ),
)
json_output = click.option("--json", "json_path", type=Path, metavar="FILE", help="Write the result as JSON.")
ignore = click.option(
    "--ignore", multiple=True, type=_rules, metavar="RULE", help="Suppress a rule. Also ASCSIM_IGNORE."
)
no_suppression_comments = click.option(
    "--no-suppression-comments",
    is_flag=True,
    expose_value=False,
    callback=_disregard_comments,
    help=f"Report what `ascsim: ignore` comments would suppress. Also {NO_COMMENTS}=1.",
)
baseline = _together(
    click.option(
        "--baseline",
        "baseline_path",
        type=Path,
        envvar=BASELINE,
        metavar="FILE",
        help=f"Fail only on findings that this file does not hold. Also {BASELINE}.",
    ),
    click.option("--update-baseline", is_flag=True, help="Add this run's findings to that file, or make it."),
)
reporting = _together(
    json_output,
    click.option("--sarif", "sarif_path", type=Path, metavar="FILE", help="Write the findings as SARIF."),
    ignore,
    no_suppression_comments,
    baseline,
)


def build_options(given: Mapping[str, Any]) -> BuildOptions:
    """From the options of `toolchain`, `preprocessing` or `building`."""
    chosen = {field.name: given[field.name] for field in fields(BuildOptions) if given.get(field.name) is not None}
    return BuildOptions(**chosen)


def run_options(given: Mapping[str, Any], arguments: Sequence[str] = ()) -> RunOptions:
    """From the options of `running` and `chip`."""
    return RunOptions(
        arguments=arguments,
        chip=given["chip"] and given["chip"].name,
        timeout=given["timeout"],
        trace=given["trace_length"] or (TRACE_LENGTH if given["trace"] else 0),
        memory=given["memory"],
        threads=given["threads"],
        blocks=given["blocks"],
        order=given["order"],
        checks=not given["no_checks"],
        gdb=given.get("gdb", False) or given.get("stop_at_launch", False),
        stops_at_launch=given.get("stop_at_launch", False),
    )


def expecting(files: Sequence[Path], sources: Sequence[Path], run: Callable[[], Result]) -> Result:
    """From the option `expect`."""
    if not files:
        return run()
    import tempfile

    from ascsim.debug.expecting import Expectations
    from ascsim.diagnose.sources import Names

    with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
        try:
            expectations = Expectations(files, Path(folder))
        except ValueError as error:
            raise click.UsageError(str(error)) from None
        os.environ |= expectations.variables
        result = run()
        expectations.judge(result, Names(sources))
    return result


def baseline_of(given: Mapping[str, Any], others: Sequence[Path]) -> Path | None:
    """From the options of `baseline`. `others` are the command's inputs and outputs. Raises OutputError."""
    path: Path | None = given.get("baseline_path")
    if path is None and given.get("update_baseline"):
        raise click.UsageError("--update-baseline needs --baseline FILE")
    if path is not None:
        from ascsim.diagnose.baseline import check

        check(path, others, updates=given["update_baseline"])
    return path


@dataclass(frozen=True)
class Reporting:
    """Where a command's result goes."""

    json_path: Path | None
    sarif_path: Path | None
    ignored: Sequence[str]
    updated_baseline: Path | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], inputs: Sequence[Path] = ()) -> "Reporting":
        """From the options of `reporting`. The files of an earlier run go at once. Raises OutputError."""
        json_path, sarif_path = given.get("json_path"), given.get("sarif_path")
        if json_path or sarif_path:
            from ascsim.diagnose import destination

            if json_path:
                destination.claim(json_path, destination.RESULT, [*inputs, *filter(None, [sarif_path])])
            if sarif_path:
                destination.claim(sarif_path, destination.SARIF, inputs)
        if path := baseline_of(given, [*inputs, *filter(None, [json_path, sarif_path])]):
            # What the command starts must not look for a file that is yet to be made.
            updates = given["update_baseline"]
            os.environ |= {BASELINE: "", UPDATING: "1"} if updates else {BASELINE: os.path.abspath(path)}
        ignored = [rule for rules in given.get("ignore", ()) for rule in rules]
        return cls(json_path, sarif_path, ignored, path if given.get("update_baseline") else None)

    def finish(self, result: Result) -> NoReturn:
        """Suppresses, prints and writes the findings, and exits with the result's status."""
        suppress(result, self.ignored)
        if self.updated_baseline:
            from ascsim.diagnose.baseline import entry_of, update

            click.echo(f"ascsim: {update(self.updated_baseline, [*map(entry_of, result.known)])}", err=True)
        hand_over(result)
        sys.exit(deliver(result, json_path=self.json_path, sarif_path=self.sarif_path))
