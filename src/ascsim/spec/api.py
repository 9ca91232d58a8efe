"""The table of real API: which names and headers exist, on which chips, and for which element types."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ascsim.spec.chips import Chip, all_families

# These hold more headers than the tables list: of operator libraries, of graph passes, and the vendor's internals.
_UNLISTED_FOLDERS = (
    *("aclnnop/", "aclnn_kernels/", "level0/", "atvoss/", "op_common/atvoss/", "ge/fusion/", "graph_optimizer/"),
    *("impl/dav_", "impl/basic_api/", "impl/adv_api/"),
)


@dataclass(frozen=True)
class Api:
    """A real name or header. Its layer is basic, high-level, c-api, intrinsic, simt, utility, framework or acl."""

    name: str
    layer: str
    families: frozenset[str]

    def is_on(self, chip: Chip) -> bool:
        """Whether the chip has it."""
        return chip.family in self.families


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("api.toml").read_text(encoding="utf-8"))


def _rows(kind: str) -> dict[str, Api]:
    return {
        name: Api(name, group["layer"], frozenset(group.get("families", all_families())))
        for group in _table()[kind]
        for name in group[kind]
    }


@cache
def all_names() -> Mapping[str, Api]:
    """Every function, type, method, constant and macro by its unqualified name, older spellings included."""
    names = _rows("names")
    return names | {old: Api(old, names[new].layer, names[new].families) for old, new in _table()["aliases"].items()}


def find_method(name: str) -> Api | None:
    """One whose name is too common to be known without its class."""
    return Api(name, "basic", frozenset(all_families())) if name in _table()["methods"] else None


@cache
def all_headers() -> Mapping[str, Api]:
    """Every header by its path under the toolkit's include directory."""
    return _rows("headers")


def forwarded_headers() -> list[str]:
    """The real headers that stand for kernel_operator.h, under each spelling that the toolkit's include path allows."""
    paths: list[str] = _table()["forwarded"]
    return paths + [path.removeprefix("basic_api/") for path in paths if path.startswith("basic_api/")]


def library_headers() -> dict[str, str]:
    """The real headers of the high-level families, each with the header of ours that holds its contents."""
    families = _table()["library_folders"]
    holders = {
        path: _holder_of(path)
        for path in all_headers()
        if path.startswith(("lib/", "adv_api/")) and path.split("/")[1] in families
    }
    # Host code also finds each family's tiling functions under tiling/.
    for_host = (path for path, holder in holders.items() if holder == "tiling/tiling_api.h" and path.count("/") > 1)
    return holders | {f"tiling/{path.partition('/')[2]}": "tiling/tiling_api.h" for path in for_host}


def _holder_of(path: str) -> str:
    folder, name = path.split("/")[1], path.rpartition("/")[2]
    # Two of Matmul's headers with this word in their names are for kernels.
    if ("tiling" in name or name == "types.h") and name not in ("tiling.h", "constant_tiling.h"):
        return "tiling/tiling_api.h"
    if folder == "matmul":
        return "lib/matmul_intf.h" if name == "matmul_intf.h" else "ascsim/matmul/matmul.h"
    return "kernel_operator.h"


def all_tilings() -> dict[str, list[tuple[str, str]]]:
    """The type and name of each field of the high-level API's tiling structures."""
    table = tomllib.loads(Path(__file__).with_name("tilings.toml").read_text(encoding="utf-8"))
    return {
        name: [(field.rpartition(":")[0] or "uint32_t", field.rpartition(":")[2]) for field in fields.split()]
        for name, fields in table.items()
    }


@cache
def all_types() -> Mapping[str, Mapping[str, tuple[str, ...]]]:
    """For each API and family, the element types: "half", or "half<-float" for a destination and a source."""
    types = {
        name: {family: tuple(listed.split()) for families, listed in row.items() for family in families.split()}
        for name, row in _table()["types"].items()
    }
    for basic, calls in _table()["same_types"].items():
        types |= {call + suffix: types[basic] for call in calls for suffix in ("", "_sync")}
    return {old: types[new] for old, new in _table()["aliases"].items() if new in types} | types


def find_name(name: str) -> Api | None:
    """The real API of this name, which may be qualified."""
    return all_names().get(name.rpartition("::")[2])


def find_header(spelling: str) -> Api | None:
    """The real header that an #include of this spelling finds. The toolkit puts many folders on the include path."""
    headers = all_headers()
    if spelling in headers:
        return headers[spelling]
    if spelling.startswith(_UNLISTED_FOLDERS):
        return Api(spelling, "acl", frozenset(all_families()))
    found = (header for path, header in headers.items() if path.endswith(f"/{spelling}"))
    # The framework has files with everyday names, such as config.h.
    return next((header for header in found if "/" in spelling or header.layer != "framework"), None)
