"""Reads the command line of a tool whose flags each take one value."""

from collections.abc import Mapping, Sequence

from ascsim.source.errors import BuildError


def read_flags(arguments: Sequence[str], names: Mapping[str, str], needed: Sequence[str] = ()) -> dict[str, str]:
    """The values of `FLAG VALUE` and `FLAG=VALUE`, by each flag's name. Raises BuildError."""
    given, rest = {}, iter(arguments)
    for argument in rest:
        flag, equals, value = argument.partition("=")
        if flag not in names:
            raise BuildError(f"unknown argument: '{argument}'")
        given[names[flag]] = value if equals else next(rest, "")
        if not given[names[flag]]:
            raise BuildError(f"argument to '{flag}' is missing")
    if missing := [flag for flag, name in names.items() if name in needed and name not in given]:
        raise BuildError(f"{missing[0]} is needed; --help shows the usage")
    return given
