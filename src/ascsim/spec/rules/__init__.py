"""The rules. Each has one file here: what it means, a faulty and a fixed example, and the words of its findings.

`kernel` and `host` fill the two holes of example.txt: a line that starts with "-" is in the faulty example only, and
one that starts with "+" in the fixed example only. `[findings.NAME]` has format strings for the finding RULE/NAME.
"""

import textwrap
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any


@dataclass(frozen=True)
class Rule:
    """One rule's file."""

    name: str
    summary: str
    about: str
    device: str
    fixes: tuple[str, ...]
    kernel: str
    findings: Mapping[str, Mapping[str, Any]]
    host: str = ""
    header: str = ""
    functions: str = ""
    chip: str | None = None
    blocks: int = 1
    severity: str = "error"
    timeout: float | None = None

    def excerpt(self, *, fixed: bool) -> str:
        """The lines of the example that matter."""
        launch = f"// On the host, after the launch:\n{_version(self.host, fixed)}" if self.host else ""
        return "\n".join(filter(None, [_version(self.functions, fixed), _version(self.kernel, fixed), launch]))

    def program(self, *, fixed: bool) -> str:
        """The example as a whole source file."""
        frame = Template(Path(__file__).with_name("example.txt").read_text(encoding="utf-8"))
        how = f" Run it with --timeout {self.timeout:g}." if self.timeout and not fixed else ""
        how += f" Run it with --chip {self.chip}." if self.chip else ""
        return frame.substitute(
            functions=f"{_version(self.functions, fixed)}\n\n" if self.functions else "",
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
def all_rules() -> list[str]:
    """Their names, in order."""
    return sorted(path.stem for path in Path(__file__).parent.glob("*.toml"))


@cache
def find_rule(name: str) -> Rule | None:
    if name not in all_rules():
        return None
    row = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    row["fixes"] = tuple(row["fixes"])
    return Rule(name, **row)


def rule_pages() -> dict[str, Rule]:
    """Every rule by name."""
    return {rule.name: rule for rule in map(find_rule, all_rules()) if rule}
