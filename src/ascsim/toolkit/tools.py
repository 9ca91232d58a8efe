"""Starts the programs of the toolkit directory."""

import importlib
import sys
from collections.abc import Sequence

# The release whose documented behaviour ascsim follows, for scripts that choose by version.
TOOLKIT_VERSION = "9.2.0"
PROFILERS = ("msprof", "msopprof")
OPERATOR_TOOLS = ("msopgen", "atc")
ABSENT_TOOLS = ("msopst", "opc", "op_build", "mssanitizer", "msdebug", "msobjdump")


def main(name: str, arguments: Sequence[str]) -> int:
    """Runs a program, and returns its exit status."""
    if name == "npu-smi":
        from ascsim.toolkit import npu_smi

        return npu_smi.main(arguments)
    from ascsim.build.errors import BuildError, UnsupportedError

    try:
        if name in PROFILERS:
            from ascsim.toolkit.msprof import command

            return command.main(name, arguments)
        if name in ("bisheng", "ccec"):
            from ascsim.toolkit import bisheng

            return bisheng.main(name, arguments)
        if name == "ascendc":
            from ascsim.toolkit import ascendc

            return ascendc.main(arguments)
        if name in ("operators", *OPERATOR_TOOLS):
            return int(importlib.import_module(f"ascsim.toolkit.{name}").main(arguments))
        if name in ("op_build", "opc"):
            raise UnsupportedError(f"{name}, which older operator projects call; use `ascsim build OPERATOR_DIR`")
        raise UnsupportedError(name)
    except BuildError as error:
        failure = error
    except OSError as error:
        failure = BuildError(f"{error.filename or 'output'}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)
    from ascsim.toolkit import messages

    return messages.fail(name, failure)
