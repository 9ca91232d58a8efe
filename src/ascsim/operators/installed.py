"""Finds the packages that are installed, in the order in which the runtime looks."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ascsim.build.installation import toolkit_places

HEADERS = "op_api/include"
LIBRARY = "op_api/lib/libcust_opapi.so"
MANIFEST = "op_impl/ascsim.json"
TILING = "op_impl/ai_core/tbe/op_tiling"
PARTS = "op_impl/parts"
PRIORITIES = "config.ini"
EXPORTED = ("aclnn*", "ascsim_package", "ascsim_built_for", "ascsim_python")


def priorities(vendors: Path) -> list[str]:
    """The names in a folder's config.ini."""
    with suppress(OSError):
        found = re.search(r"(?m)^\s*load_priority\s*=(.*)", os.fsdecode((vendors / PRIORITIES).read_bytes()))
        return [name for each in found[1].split(",") if (name := each.strip())] if found else []
    return []


def _chosen() -> list[Path]:
    return [Path(each) for each in os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":") if each]


def _vendors_roots() -> list[Path]:
    usual = os.environ.get("ASCEND_OPP_PATH")
    ours = [root / "opp" for root in toolkit_places() if root.is_dir()]
    return [each / "vendors" for each in dict.fromkeys([*([Path(usual)] if usual else []), *ours])]


def vendor_folders() -> list[Path]:
    """Whoever has filled them."""
    listed = [vendors / name for vendors in _vendors_roots() for name in priorities(vendors)]
    return [each.absolute() for each in (*_chosen(), *listed)]


def installed_packages() -> list[Path]:
    """The folder of each. Those of the vendor's own toolkit are passed over."""
    return [each for each in vendor_folders() if os.path.isfile(each / MANIFEST) or _calls_ascsim(each / LIBRARY)]


def _calls_ascsim(library: Path) -> bool:
    with suppress(OSError):
        return b"ascsim_register_package" in library.read_bytes()
    return False


def places_searched() -> str:
    chosen = ":".join(map(str, _chosen())) or "not set"
    return ", ".join([f"ASCEND_CUSTOM_OPP_PATH ({chosen})", *map(str, _vendors_roots())])
