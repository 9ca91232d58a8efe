"""Stand-ins for the real host headers that ascsim lacks, which show whether the machine's own compiler wanted one."""

import os
from collections.abc import Mapping
from pathlib import Path

from ascsim.build.installation import native_dir
from ascsim.diagnose.model import Unsupported
from ascsim.spec.api import all_headers

_SEARCH_PATH = "CPLUS_INCLUDE_PATH"  # Searched after every -I, so a project's own copy wins.


class LackedHeaders:
    """A header that has been read has a later access time, unless its file system keeps none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        real = (name for name, header in all_headers().items() if header.layer == "acl")
        self._names = [name for name in real if not (native_dir() / "include" / name).exists()]
        for name in self._names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f'#error "{name} is real API that ascsim does not support"\n', "ascii")
            os.utime(folder / name, (0, 0))

    def added_to(self, variables: Mapping[str, str]) -> dict[str, str]:
        search_path = filter(None, [variables.get(_SEARCH_PATH), str(self._folder)])
        return {**variables, _SEARCH_PATH: os.pathsep.join(search_path)}

    def wanted(self) -> list[Unsupported]:
        paths = {name: self._folder / name for name in self._names}
        return [Unsupported(name) for name, path in paths.items() if path.exists() and path.stat().st_atime > 0]
