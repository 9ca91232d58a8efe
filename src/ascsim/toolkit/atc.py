"""`atc --singleop`: the models that aclopExecuteV2 looks for."""

from collections.abc import Sequence
from pathlib import Path

from ascsim.diagnose import destination
from ascsim.diagnose.output import replace_file
from ascsim.operators.single import models_of
from ascsim.source.errors import BuildError, UnsupportedError
from ascsim.spec.chips import UnknownChipError, find_chip
from ascsim.toolkit.flags import read_flags
from ascsim.toolkit.tools import TOOLKIT_VERSION

_USAGE = f"""atc {TOOLKIT_VERSION} (simulated by ascsim)
usage: atc --singleop=OP.json --output=DIR --soc_version=CHIP"""
_NEEDED = ("singleop", "output", "soc_version")
# These choose among the vendor's implementations, or say what is logged and kept.
_IDLE = (
    *("log", "op_select_implmode", "optypelist_for_implmode", "precision_mode", "precision_mode_v2", "op_debug_level"),
    *(
        "op_precision_mode",
        "debug_dir",
        "op_compiler_cache_mode",
        "op_compiler_cache_dir",
        "core_type",
        "deterministic",
    ),
    *("disable_reuse_memory", "op_debug_config"),
)
_FOR_NETWORKS = ("--model", "--framework", "--om", "--mode", "--weight")


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    if not arguments or {"-h", "--help", "--version"}.intersection(arguments):
        print(_USAGE)
        return 0 if arguments else 2
    if flag := next(
        (each for each in _FOR_NETWORKS if any(word.partition("=")[0] == each for word in arguments)), None
    ):
        raise UnsupportedError(f"atc {flag}")
    given = read_flags(arguments, {f"--{name}": name for name in (*_NEEDED, *_IDLE)}, _NEEDED)
    try:
        chip = find_chip(given["soc_version"])
    except UnknownChipError as error:
        raise BuildError(str(error)) from error
    models = {Path(given["output"], name): text for name, text in models_of(Path(given["singleop"]), chip).items()}
    for path in models:
        destination.check(path, destination.MODEL)
    for path, text in models.items():
        replace_file(path, text.encode("ascii"))
    print("ATC run success (simulated by ascsim)")
    return 0
