"""`ascsim test`."""

import itertools
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ascsim.cli import options
from ascsim.diagnose.model import WRONG_RESULT, Result, Status
from ascsim.diagnose.output import replace_file, write_json
from ascsim.toolkit.commands import chosen_variables

if TYPE_CHECKING:
    from ascsim.testing.search import Outcome

LAUNCH_SECONDS = 20


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Path, metavar="OPERATOR_FOLDER...")
@click.option("--reference", required=True, type=Path, metavar="FILE.py", help="Has a function named as the operator.")
@click.option("--seconds", default="30", type=options.seconds, metavar="S", help="Search this long. The default is 30.")
@click.option("--seed", default=0, type=int, metavar="N", help="Try other cases.")
@click.option("--contest", is_flag=True, help="Judge by the tolerances of Huawei's contests.")
@click.option("--output", "-o", default=".", type=Path, metavar="DIR", help="Write the scripts of failures here.")
@click.option("--timeout", type=options.seconds, metavar="SECONDS", help=f"Limit each launch, not to {LAUNCH_SECONDS}.")
@options.preprocessing
@options.json_output
@options.ignore
def command(folders: Sequence[Path], reference: Path, output: Path, **given: Any) -> None:
    """Find the smallest input that breaks an operator."""
    reporting = options.Reporting.of(given, [*folders, reference])
    for folder in folders:
        if not folder.is_dir():
            raise click.UsageError(f"{folder} is no folder of an operator; for a kernel, use ascsim.assert_matches")
    if output.exists() and not output.is_dir():
        raise click.UsageError(f"the output {output} is no folder")
    os.environ |= chosen_variables(reporting.ignored, given["compiler"])

    from ascsim.interop.errors import BuildError, UnsupportedError
    from ascsim.testing.report import json_of, status_of, text_of
    from ascsim.testing.space import SpaceError

    try:
        outcomes = _search(folders, reference, given)
    except SpaceError as error:
        reporting.finish(Result(build_error=str(error)))
    except (BuildError, UnsupportedError) as error:
        reporting.finish(error.result)
    _write_scripts(outcomes, output)
    click.echo("\n\n".join(map(text_of, outcomes)), err=True)
    if reporting.json_path:
        write_json(reporting.json_path, json_of(outcomes))
    status = status_of(outcomes)
    sys.exit((Status.FINDINGS if status == WRONG_RESULT else Status(status)).exit_status)


def _search(folders: Sequence[Path], reference: Path, given: dict[str, Any]) -> list["Outcome"]:
    from hypothesis.configuration import set_hypothesis_home_dir

    from ascsim.build.cache import cache_dir
    from ascsim.build.coverage import SWITCH
    from ascsim.interop.module import as_defines, load
    from ascsim.interop.native import calling_from
    from ascsim.testing.references import References
    from ascsim.testing.search import search
    from ascsim.testing.subjects import OperatorSubject

    set_hypothesis_home_dir(cache_dir() / "hypothesis")
    references = References(reference)
    operators = load(
        *folders,
        defines=as_defines(given["defines"]) | {SWITCH: None},
        include_dirs=given["include_dirs"],
        chip=given["chip"] and given["chip"].name,
        timeout=given["timeout"] or LAUNCH_SECONDS,
    )
    tolerance = "contest" if given["contest"] else references.tolerance
    functions = references.of(dir(operators))
    subjects = {
        name: OperatorSubject(operators[name], references.description, each) for name, each in functions.items()
    }
    outcomes = []
    for name, function in functions.items():
        code = getattr(function, "__code__", None)
        with calling_from(*((code.co_filename, code.co_firstlineno) if code else (str(reference), 1))):
            outcomes.append(search(subjects[name], function, given["seconds"], given["seed"], tolerance))
    return outcomes


def _write_scripts(outcomes: Sequence["Outcome"], folder: Path) -> None:
    """No file is replaced, since an earlier failure's script may have become a test."""
    from ascsim.testing.scripts import script_of
    from ascsim.testing.subjects import OperatorSubject

    for outcome in outcomes:
        assert isinstance(outcome.subject, OperatorSubject)
        for failure in outcome.failures:
            script = script_of(outcome.subject, failure, folder).encode()
            names = (folder / f"failure_{number}.py" for number in itertools.count(1))
            path = next(
                each for each in names if not os.path.lexists(each) or (each.is_file() and each.read_bytes() == script)
            )
            replace_file(path, script)
            failure.script = str(path)
