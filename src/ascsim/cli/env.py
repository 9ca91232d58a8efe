"""`ascsim env`."""

import os
import sys
from typing import Any

import click

from ascsim import language
from ascsim.cli import options
from ascsim.diagnose.model import Result
from ascsim.diagnose.output import deliver
from ascsim.source.errors import BuildError
from ascsim.spec import costs
from ascsim.toolkit.environment import shell_code
from ascsim.toolkit.layout import obtain_toolkit


@click.command()
@options.toolchain
def command(**given: Any) -> None:
    """Print the shell exports for the simulated toolkit: eval "$(ascsim env)"."""
    try:
        root = obtain_toolkit()
    except BuildError as error:
        sys.exit(deliver(Result(build_error=str(error))))
    chosen = {"ASCSIM_CHIP": given["chip"] and given["chip"].name, "ASCSIM_CXX": given["compiler"]}
    chosen |= {name: os.environ.get(name) for name in (language.VARIABLE, costs.VARIABLE)}
    sys.stdout.buffer.write(os.fsencode(shell_code(root, {name: value for name, value in chosen.items() if value})))
