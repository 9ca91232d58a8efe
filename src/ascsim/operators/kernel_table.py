"""The table in which the vendor's libraries give each kernel its options."""

from collections.abc import Iterator
from pathlib import Path

from ascsim.operators.documents import read_document
from ascsim.operators.project import KernelSetting

TABLE_NAME = "ascendc_config.json"
_MOST_ROWS = 100_000


def table_settings(path: Path, unit: str) -> Iterator[KernelSetting]:
    """Those for one unit, such as ascend910b. A value is for all of a row's units, or a table by unit."""
    # These libraries build every kernel in this mode, and some kernels set up their buffers only in a mode.
    yield KernelSetting(flags=("-DHIGH_PERFORMANCE=1",))
    for row in read_document(path).items(_MOST_ROWS):
        given = (row[key].value for key in ("auto_sync", "compile_options"))
        auto_sync, options = (each.get(unit) if isinstance(each, dict) else each for each in given)
        flags = [word for each in options or () for word in str(each).split()]
        flags += ["--cce-auto-sync=off"] * (auto_sync is False)
        if flags and unit in row["compute_units"].otherwise([unit]).value:
            yield KernelSetting(row["name"].string(), (unit,), flags=tuple(flags))
