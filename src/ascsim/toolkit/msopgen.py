"""`msopgen gen`: a new operator project from an op.json."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ascsim.diagnose.output import replace_file
from ascsim.diagnose.text import printable
from ascsim.operators.definition import chip_of, unit_of
from ascsim.operators.prototype import read_prototypes
from ascsim.operators.scaffold import RELEASES, project_files
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.toolkit.flags import read_flags
from ascsim.toolkit.tools import TOOLKIT_VERSION

_USAGE = f"""msopgen {TOOLKIT_VERSION} (simulated by ascsim)
usage: msopgen gen -i OP.json -c ai_core-CHIP[,ai_core-CHIP] [-lan cpp] [-out DIR] [-op NAME] [-m 0|1] [-f FRAMEWORK]
                   [--cann 9|8]"""
_FLAGS = {"-i": "input", "-c": "compute_unit", "-lan": "language", "-out": "output"}
_FLAGS |= {"-op": "operator", "-m": "mode", "-f": "framework", "--cann": "cann"}


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    if not arguments or {"-h", "--help", "--version"}.intersection(arguments):
        print(_USAGE)
        return 0 if arguments else 2
    if arguments[0] in ("compile", "sim", "mi"):
        raise UnsupportedError(f"msopgen {arguments[0]}")
    if arguments[0] != "gen":
        raise BuildError(f"there is no command {arguments[0]!r}; see `msopgen --help`")
    given = read_flags(arguments[1:], _FLAGS | {f"--{name}": name for name in _FLAGS.values()})
    if not given.get("input") or not given.get("compute_unit"):
        raise BuildError("-i and -c are needed, as in `msopgen gen -i op.json -c ai_core-Ascend910B3 -lan cpp -out Op`")
    if given.get("language", "cpp").lower() != "cpp":
        raise UnsupportedError(f"operators in the language {given['language']} (-lan)")
    if given.get("mode", "0") not in ("0", "1"):
        raise BuildError(f"-m is 0 for a new project or 1 to add to one, not {given['mode']!r}")
    if (release := given.get("cann", RELEASES[0])) not in RELEASES:
        raise BuildError(f"--cann is {' or '.join(RELEASES)}, not {release!r}")
    units = [*dict.fromkeys(map(_unit, given["compute_unit"].split(",")))]
    prototypes = read_prototypes(Path(given["input"]))
    chosen = [each for each in prototypes if given.get("operator", each.name) == each.name]
    if not chosen:
        names = ", ".join(each.name for each in prototypes)
        raise BuildError(f"{given['input']} has no operator {given['operator']}; it has {names}")
    folder, (frame, sources) = Path(given.get("output", ".")), project_files(chosen, units, release)
    if given.get("mode") == "1" and not (folder / "op_host").is_dir():
        raise BuildError(f"-m 1 adds to a project, and {folder} is not one")
    _write(folder, sources if given.get("mode") == "1" else frame | sources)
    print(printable(f"msopgen: {', '.join(each.name for each in chosen)} generated in {folder} (simulated by ascsim)"))
    return 0


def _unit(text: str) -> str:
    core, _, name = text.strip().partition("-")
    if core.lower() in ("aicpu", "ai_cpu", "vector_core"):
        raise UnsupportedError(f"operators for {core}")
    chip = chip_of(name) if core.lower() in ("ai_core", "aicore") else None
    if chip is None:
        raise BuildError(f"-c takes ai_core- and a chip, such as ai_core-Ascend910B3, not {text!r}")
    return unit_of(chip)


def _write(folder: Path, files: Mapping[str, str]) -> None:
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path, content in contents.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise BuildError(f"{path} is there already and would be lost; use another -out, or -m 1 to add an operator")
    for path, content in contents.items():
        replace_file(path, content, 0o777 if path.suffix == ".sh" else 0o666)
