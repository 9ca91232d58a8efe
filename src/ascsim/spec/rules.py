"""The table of rules: what each one means, with a faulty and a fixed example."""

import textwrap
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template


@dataclass(frozen=True)
class Rule:
    """One page of rules.toml."""

    name: str
    summary: str
    about: str
    device: str
    fixes: tuple[str, ...]
    kernel: str
    host: str = ""
    header: str = ""
    blocks: int = 1
    severity: str = "error"
    timeout: float | None = None

    def excerpt(self, *, fixed: bool) -> str:
        """The lines of the example that matter."""
        launch = f"// On the host, after the launch:\n{_version(self.host, fixed)}" if self.host else ""
        return "\n".join(filter(None, [_version(self.kernel, fixed), launch]))

    def program(self, *, fixed: bool) -> str:
        """The example as a whole source file."""
        frame = Template(Path(__file__).with_name("rule_example.txt").read_text(encoding="utf-8"))
        how = f" Run it with --timeout {self.timeout:g}." if self.timeout and not fixed else ""
        return frame.substitute(
            title=f"The {'fixed' if fixed else 'faulty'} example of {self.name}.{how}",
            kernel=textwrap.indent(_version(self.kernel, fixed), "    "),
            host=textwrap.indent(_version(self.host, fixed), "    "),
            blocks=self.blocks,
            includes=f'#include "{self.header}"\n' if self.header else "",
        )


def _version(lines: str, fixed: bool) -> str:
    own, other = ("+", "-") if fixed else ("-", "+")
    return "\n".join(line.removeprefix(own) for line in lines.splitlines() if not line.startswith(other))


@cache
def rule_pages() -> dict[str, Rule]:
    """Every rule by name, in the table's order."""
    table = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
    return {name: Rule(name, **row | {"fixes": tuple(row["fixes"])}) for name, row in table.items()}
