"""Refuses an include that runs against the layers of native/layers.txt, which lists the lowest first.

The public headers lie below all, and may include none of them.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def violations(native: Path) -> Iterator[str]:
    layers = ["include", *(native / "layers.txt").read_text(encoding="utf-8").split()]
    for path in sorted([*native.rglob("*.h"), *native.rglob("*.cpp")]):
        own = path.relative_to(native).parts[0]
        if own not in layers:
            yield f"{path}: {own} is not in layers.txt"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            found = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
            targets = [(folder / found[1]).resolve() for folder in (path.parent, native)] if found else []
            target = next((target for target in targets if target.is_file()), None)
            if target and (other := target.relative_to(native.resolve()).parts[0]) in layers[layers.index(own) + 1 :]:
                yield f"{path}:{number}: {own} may not include from {other}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
