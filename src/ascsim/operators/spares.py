"""Adds the host code that an operator needs and does not list: that of other generations, and of its library."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ascsim.operators.host import files_of
from ascsim.operators.libraries import Library
from ascsim.operators.project import HostSource, Project
from ascsim.operators.stand_ins import CLOSED, undefined_in
from ascsim.operators.symbols import definer_of


class Spares:
    """Each is given out once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sources = [*project.host_sources, *project.api_sources]

    def completing(self, objects: Sequence[Path], compile_all: Callable[[list[HostSource]], list[Path]]) -> list[Path]:
        """The objects that define what these lack, as far as any source does. Raises BuildError."""
        added: list[Path] = []
        sought: set[str] = set()
        while self._project.spare_sources or self._project.libraries:
            names = [name for name in undefined_in([*objects, *added]).values() if name not in {*sought, *CLOSED}]
            sought.update(names)
            found = [
                *filter(None, (self._definer(name) for name in dict.fromkeys(names) if not name.startswith("aclnn")))
            ]
            if not found:
                break
            added += compile_all(found)
        return added

    def registering(self, operators: Iterable[str]) -> list[HostSource]:
        """The library's sources that register these operators' tiling and shapes, as one does for a whole family."""
        macros = r"IMPL_OP_(?:OPTILING|INFERSHAPE)|REGISTER_\w*TILING_TEMPLATE\w*"
        registration = re.compile(rf"""(?:{macros})\(\s*"?(?:{"|".join(operators)})"?\s*[,)]""".encode())
        known = {str(each.path) for each in self._sources}
        found = [
            self._source(library, path)
            for library in self._project.libraries
            for path in library.host_sources
            if path not in known and library.is_beside(path) and registration.search(Path(path).read_bytes())
        ]
        self._sources += found
        return found

    def _definer(self, name: str) -> HostSource | None:
        """None also if it has been given out."""
        for paths, source_of in self._places(name):
            if path := definer_of(name, paths):
                if any(each.path == Path(path) for each in self._sources):
                    return None
                self._sources.append(source_of(path))
                return self._sources[-1]
        return None

    def _source(self, library: Library, path: str) -> HostSource:
        return library.with_headers(HostSource(Path(path), tuple(self._project.shared_flags)))

    def _places(self, name: str) -> Iterator[tuple[list[str], Callable[[str], HostSource]]]:
        own = {str(each.path): each for each in self._project.spare_sources}
        yield [*own], own.__getitem__
        # The source that goes with an included header comes before any other.
        stems = {Path(path).with_suffix("") for each in self._sources for path in files_of(each)}
        names = {each.name for each in stems}
        for library in self._project.libraries:
            paths = sorted(library.host_sources, key=lambda path: _rank(Path(path), stems, names))
            # Another operator's level-0 function could only launch a kernel that the package lacks.
            yield [*filter(_is_shared, paths)] if name.startswith("l0op::") else paths, partial(self._source, library)


def _rank(path: Path, stems: Collection[Path], names: Collection[str]) -> int:
    return 2 if path.stem not in names else path.with_suffix("") not in stems


def _is_shared(path: str) -> bool:
    return not any((each / "op_kernel").is_dir() for each in Path(path).parents[:3])
