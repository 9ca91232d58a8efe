"""The command line."""

import configparser
import json
import shlex
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.diagnose.handover import hand_over
from ascsim.diagnose.output import deliver, replace_file
from ascsim.operators.documents import Field
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.source.text import decode
from ascsim.spec.chips import UnknownChipError, find_chip
from ascsim.toolkit.flags import read_flags
from ascsim.toolkit.msopst.cases import read_cases, thresholds_of
from ascsim.toolkit.msopst.creating import cases_for
from ascsim.toolkit.msopst.running import Settings, run_cases
from ascsim.toolkit.msprof.folders import say
from ascsim.toolkit.wrapping import check_choice, check_number

USAGE = """\
usage: msopst create -i OP_HOST_FILE [-out DIR]
       msopst run -i CASES.json -soc CHIP [-out DIR] [-c CASE,...] [-d DEVICE] [-err_thr "[0.01,0.05]"]
                  [-conf msopst.ini] [-err_report true]

Simulated by ascsim: it runs an installed operator's cases on the CPU, with every check on.\
"""
_SHARED = {"-i": "input", "-out": "output"}
_OPTIONS = {
    "create": _SHARED | {"-m": "model"},
    "run": _SHARED
    | {"-soc": "soc_version", "-c": "case_name", "-d": "device_id", "-err_thr": "error_threshold"}
    | {"-conf": "config_file", "-err_report": "error_report"},
}
_LACKED_COMMANDS = ("ascendc_test", "mi")
_LACKED_MODES = ("only_gen_without_run", "only_run_without_gen", "performance_mode")


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status, which is that of `ascsim run`. Raises BuildError and OSError."""
    if not arguments or {"-h", "--help"}.intersection(arguments):
        print(USAGE)
        return 0 if arguments else 2
    command, *rest = arguments
    if command in _LACKED_COMMANDS:
        raise UnsupportedError(f"msopst {command}")
    if command not in _OPTIONS:
        raise BuildError(f"the commands are create and run, not {command!r}")
    names = _OPTIONS[command] | {f"--{name}": name for name in _OPTIONS[command].values()}
    given = read_flags([each for each in rest if each not in ("-q", "--quiet")], names)
    for name in ("input", "soc_version"):
        if name in names.values() and name not in given:
            raise BuildError(f"--{name} is needed; see `msopst --help`")
    return _create(given) if command == "create" else _run(given, shlex.join(["msopst", *arguments]))


def _unused(folder: str, pattern: str) -> Path:
    """A name with the time in it."""
    while (path := Path(folder, time.strftime(pattern)).absolute()).exists():
        time.sleep(0.1)
    return path


def _create(given: Mapping[str, str]) -> int:
    if "model" in given:
        raise UnsupportedError("msopst create --model")
    for operator, cases in cases_for(Path(given["input"])).items():
        path = _unused(given.get("output", "."), f"{operator}_case_%Y%m%d%H%M%S.json")
        replace_file(path, f"{json.dumps(cases, indent=4)}\n".encode())
        say(f"Fill in the shapes of the cases in {path}")
    say("Process finished!")
    return 0


def _run(given: Mapping[str, str], command: str) -> int:
    try:
        chip = find_chip(given["soc_version"])
    except UnknownChipError as error:
        raise BuildError(str(error)) from None
    device, reports_errors = given.get("device_id", "0"), given.get("error_report", "false").lower()
    check_number("device_id", device, 0, 255)
    check_choice("error_report", reports_errors, ("true", "false"))
    if "config_file" in given:
        _check_configuration(Path(given["config_file"]))
    wanted = [each.strip() for each in given.get("case_name", "all").split(",")]
    cases = read_cases(Path(given["input"]), [] if wanted == ["all"] else wanted)
    if "error_threshold" in given:
        thresholds = thresholds_of(Field(given["error_threshold"], ("--error_threshold",), "the command line", ""))
        cases = [replace(each, thresholds=thresholds) for each in cases]
    folder = _unused(given.get("output", "."), "%Y%m%d%H%M%S")
    folder.mkdir(parents=True)
    result = run_cases(cases, Settings(folder, chip, int(device), reports_errors == "true", command))
    hand_over(result)
    status = deliver(result)
    say("Process finished!")
    return status


def _check_configuration(path: Path) -> None:
    """Its other settings are for logs, and for building the vendor's test program."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(f"[RUN]\n{decode(path.read_bytes())}")
    except configparser.Error as error:
        raise BuildError(f"cannot read {path}: {error.message.splitlines()[0]}") from None
    for section in parser.values():
        for mode in _LACKED_MODES:
            if section.get(mode, "").strip("\"'").lower() == "true":
                raise UnsupportedError(f"msopst with {mode} = True")
