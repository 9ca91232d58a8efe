"""How many processors this process may really use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_processors(root: Path = Path("/")) -> int:
    """A container may see every processor of its host, and yet be given the time of only a few."""
    return min([len(os.sched_getaffinity(0)), *(math.ceil(quota) for quota in _quotas(root))])


def _quotas(root: Path) -> Iterator[float]:
    """The quota, in processors, of this process's control group and of each above it."""
    try:
        memberships = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, group = membership.split(":", 2)
        if not controllers:
            mount, files = root / "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = root / "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        innermost = Path(group.lstrip("/"))
        for folder in (innermost, *innermost.parents):
            # With no quota the file is missing, or says "max" or -1.
            with suppress(OSError, ValueError):
                quota, period = map(int, b" ".join((mount / folder / name).read_bytes() for name in files).split())
                if quota > 0:
                    yield quota / period
