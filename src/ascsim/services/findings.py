"""Lines of a record as findings. `modules` are the lines that name the process's files."""

from collections.abc import Sequence
from pathlib import Path

from ascsim.diagnose.handover import hand_over, take_over
from ascsim.diagnose.model import Location, Result
from ascsim.diagnose.record import parse_entries, read_entries
from ascsim.diagnose.sources import Names
from ascsim.diagnose.suppress import suppress
from ascsim.diagnose.symbols import Place, Symbols, lines_of


def resolved(lines: Sequence[str], modules: Sequence[str]) -> Result:
    return read_entries(parse_entries([*modules, *lines]), Names())


def located(place: Place, modules: Sequence[str]) -> Location:
    paths = {each["id"]: each["path"] for each in parse_entries(modules)["module"]}
    return Symbols(paths, [place], Names()).innermost(place)


def lines(places: Sequence[tuple[str, int]]) -> list[Location]:
    return lines_of(places, Names())


def sifted(result: Result) -> Result:
    """With what is suppressed set aside."""
    suppress(result)
    return result


def of_compilers(folder: str) -> Result:
    """Takes what other processes have left in the folder, and hands it on."""
    built = Result()
    take_over(built, Path(folder), Names())
    for path in Path(folder).glob("*.result"):
        path.unlink()
    hand_over(built)
    return built
