"""A launch's regions as a tree."""

from collections.abc import Iterator

from ascsim.profile.model import Launch

LONGEST_PATH = 400


def tree(launch: Launch) -> Iterator[tuple[int, int]]:
    """Each region's index and depth, with a region's children straight after it."""
    children: dict[int | None, list[int]] = {}
    for index, region in enumerate(launch.regions):
        children.setdefault(region.parent, []).append(index)
    pending = [(index, 0) for index in reversed(children.get(None, []))]
    while pending:
        index, depth = pending.pop()
        yield index, depth
        pending += [(child, depth + 1) for child in reversed(children.get(index, []))]


def paths(launch: Launch) -> list[str]:
    """Each region's name after those of the regions around it, such as "process/compute"."""
    found: list[str] = []
    for region in launch.regions:
        found.append(region.name if region.parent is None else f"{found[region.parent][-LONGEST_PATH:]}/{region.name}")
    return found


def around(launch: Launch, index: int | None) -> Iterator[int]:
    """A region, then each that it lies in."""
    while index is not None:
        yield index
        index = launch.regions[index].parent
