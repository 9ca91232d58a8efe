"""Starts the programs of the toolkit directory."""

import importlib
from collections.abc import Sequence

from ascsim import _hold_signals

# The release whose documented behaviour ascsim follows, for scripts that choose by version.
TOOLKIT_VERSION = "9.2.0"
PROFILERS = ("msprof", "msopprof")
RUNNERS = (*PROFILERS, "mssanitizer", "msopst")
OPERATOR_TOOLS = ("msopgen", "atc", "op_build", "opc")
INSPECTORS = ("ascend-profiler", "msopdump", "msobjdump")
ABSENT_TOOLS = ("msdebug",)
TEMPLATE_SCRIPTS = (
    *("parse_ini_to_json.py", "ascendc_impl_build.py", "ascendc_bin_param_build.py", "ascendc_ops_config.py"),
    "gen_version_info.sh",
)
_OF_SEVERAL_NAMES = dict.fromkeys(PROFILERS, "msprof.command") | dict.fromkeys(("bisheng", "ccec"), "bisheng")
_MODULES = {name: name.replace("-", "_") for name in ("npu-smi", "ascendc", "operators", *OPERATOR_TOOLS, *INSPECTORS)}
_MODULES |= _OF_SEVERAL_NAMES | {"asc_opc": "opc", "mssanitizer": "mssanitizer", "msopst": "msopst.command"}


def main(name: str, arguments: Sequence[str]) -> int:
    """Runs a program, and returns its exit status."""
    _hold_signals()
    from ascsim.process import owner
    from ascsim.source.errors import BuildError, UnsupportedError

    module = importlib.import_module(f"ascsim.toolkit.{_MODULES[name]}") if name in _MODULES else None
    try:
        # A runner starts the user's program, which must not outlive it.
        with owner.owning() if name in RUNNERS else owner.heeding_signals():
            if module:
                return int(module.main(name, arguments) if name in _OF_SEVERAL_NAMES else module.main(arguments))
        raise UnsupportedError(name)
    except BuildError as error:
        failure = error
    except OSError as error:
        failure = BuildError(f"{error.filename or 'output'}: {error.strerror}" if error.strerror else str(error))
    from ascsim.toolkit import messages

    return messages.fail(name, failure)
