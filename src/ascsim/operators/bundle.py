"""All that is needed to compile a package's kernels later. It travels inside the package's library."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ascsim.build import cache
from ascsim.source.text import bytes_of, without_bom
from ascsim.source.tokens import quoted
from ascsim.spec.custom import element_types, formats

_DEEP_FOLDER = "_/_/_/_"
_WIDTHS = {2: "half", 4: "float", 8: "double"}


@dataclass(frozen=True)
class Kernel:
    """The kernel of one operator, for one family of chips."""

    operator: str
    family: str
    file: str
    name: str
    parameters: list[str]
    input_count: int
    columns: list[tuple[str, list[int], list[int]]]  # Each port's name, and its type and format in each row.
    compiled_rows: list[int]
    structs: str  # The C++ of the tiling structs that the host declares by macros.
    struct_names: dict[str, str]  # By tiling key; the default has an empty one.
    defines: list[str]
    undefines: list[str]
    include_dirs: list[str]
    forced_includes: list[str]
    auto_sync: bool
    optimisation: str
    standard: str
    debug: bool
    compiler: str | None
    only_keys: list[int]  # With none, all.
    borrowed: dict[str, str] = field(default_factory=dict)  # Other operators' headers, by how they are included.
    has_type_macros: bool = False  # Among its `defines`, for its one row.

    def macros(self, row: int) -> dict[str, str]:
        """What a row of types and formats defines."""
        macros = {}
        for name, types, layouts in () if self.has_type_macros else self.columns:
            kind, layout = element_types().get(types[row]), layouts[row]
            macros[f"DTYPE_{name.upper()}"] = kind.kernel if kind else "unknown"
            macros[f"ORIG_DTYPE_{name.upper()}"] = f"DT_{kind.name}" if kind else str(types[row])
            macros[f"FORMAT_{name.upper()}"] = f"FORMAT_{formats()[layout]}" if layout < len(formats()) else str(layout)
        return {name: value for name, value in macros.items() if name.isidentifier()}


@dataclass(frozen=True)
class Bundle:
    """`files` has each source as it was at the build, in Latin-1."""

    kernels: list[Kernel]
    files: dict[str, str]
    originals: dict[str, str] = field(default_factory=dict)  # Of the files that a project's build had copied.
    origins: dict[str, dict[str, str]] = field(default_factory=dict)  # By operator, as origins.py gives them.

    def dump(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def load(cls, data: bytes) -> "Bundle":
        document = json.loads(data)
        return cls(**document | {"kernels": [Kernel(**each) for each in document["kernels"]]})

    def intact_originals(self) -> dict[str, str]:
        """Findings name these in the place of their copies."""
        return {path: own for path, own in self.originals.items() if holds(own, bytes_of(self.files[path]))}

    def with_sources(self, kernel: Kernel) -> Kernel:
        """The kernel in its own files while they are as they were, so that findings name them; else in copies."""
        contents = {path: bytes_of(text) for path, text in self.files.items()}
        if not self.originals and all(holds(*each) for each in contents.items()):
            return _with_borrowed(kernel, "")
        named = self.intact_originals()
        for path, original in named.items():
            contents[path] = bytes_of(f"#line 1 {quoted(Path(original))}\n") + without_bom(contents[path])

        def fill(folder: Path) -> None:
            for path in (each for other in self.kernels for each in other.include_dirs):
                Path(f"{folder}{path}").mkdir(parents=True, exist_ok=True)
            for path, content in contents.items():
                Path(f"{folder}{path}").parent.mkdir(parents=True, exist_ok=True)
                Path(f"{folder}{path}").write_bytes(content)

        root = cache.obtain("sources", cache.digest(replace(self, origins={}).dump(), named), fill)
        copied = replace(
            kernel,
            file=f"{root}{kernel.file}",
            include_dirs=[f"{root}{each}" for each in kernel.include_dirs],
            forced_includes=[f"{root}{each}" if each in self.files else each for each in kernel.forced_includes],
        )
        return _with_borrowed(copied, str(root))


def _with_borrowed(kernel: Kernel, root: str) -> Kernel:
    """Adds a folder from which each spelling, with its "../", leads to a header that includes the real one."""
    if not kernel.borrowed:
        return kernel

    def fill(folder: Path) -> None:
        (folder / _DEEP_FOLDER).mkdir(parents=True)
        for spelling, header in kernel.borrowed.items():
            (folder / _DEEP_FOLDER / spelling).parent.mkdir(parents=True, exist_ok=True)
            (folder / _DEEP_FOLDER / spelling).write_bytes(bytes_of(f"#include {quoted(Path(root + header))}\n"))

    folder = cache.obtain("borrowed", cache.digest(kernel.borrowed, root), fill) / _DEEP_FOLDER
    return replace(kernel, include_dirs=[*kernel.include_dirs, str(folder)])


def holds(path: str, content: bytes) -> bool:
    try:
        return os.path.isfile(path) and Path(path).read_bytes() == content
    except OSError:
        return False


def kernel_structs(tilings: Mapping[str, Any], built_in: set[str]) -> str:
    """The tiling classes of the host's macros, as the plain structs that kernels read."""

    def definitions(tiling: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        if tiling["name"] in built_in:
            return
        lines = []
        for member in tiling["fields"]:
            if member["kind"] == "s":
                yield from definitions(member["struct"])
                # The host gives a struct whole words.
                lines.append(f"alignas(8) {member['struct']['name']} {member['name']};")
                lines.append(f"alignas(8) char ascsimAfter{len(lines)}[0];")
            else:
                kind = _WIDTHS[member["width"]] if member["kind"] == "f" else f"int{member['width'] * 8}_t"
                count = f"[{member['count']}]" if member["count"] else ""
                lines.append(f"{'u' * (member['kind'] == 'u')}{kind} {member['name']}{count} = {{}};")
        body = "".join(f"    {line}\n" for line in lines)
        yield tiling["name"], f"struct {tiling['name']} {{\n{body}}};\n"

    return "".join(dict(each for tiling in tilings.values() for each in definitions(tiling)).values())
