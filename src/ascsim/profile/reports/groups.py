"""The launches that a report covers, gathered by kernel and by likeness."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ascsim.profile.model import Advice, Launch, Place, Profile
from ascsim.profile.translation import in_chosen_language


@dataclass(frozen=True)
class Alike:
    """Launches that the profile keeps once. `numbers` are their places in the program's order, from 0."""

    launch: Launch
    numbers: list[int]

    @property
    def time_us(self) -> float:
        return self.launch.time_us * len(self.numbers)


@dataclass(frozen=True)
class Kernel:
    """A kernel's launches. The group that takes the most time is first."""

    name: str
    groups: list[Alike]

    @cached_property
    def count(self) -> int:
        return sum(len(group.numbers) for group in self.groups)

    @cached_property
    def time_us(self) -> float:
        return sum(group.time_us for group in self.groups)


@dataclass(frozen=True)
class Selection:
    """Some or all of a profile's launches."""

    profile: Profile
    numbers: Sequence[int]

    @classmethod
    def whole(cls, profile: Profile) -> "Selection":
        return cls(in_chosen_language(profile), range(len(profile.order)))

    def launch(self, number: int) -> Launch:
        return self.profile.distinct[self.profile.order[number]]

    @cached_property
    def groups(self) -> list[Alike]:
        """In the order of their first launches."""
        numbers: dict[int, list[int]] = {}
        for number in self.numbers:
            numbers.setdefault(self.profile.order[number], []).append(number)
        return [Alike(self.profile.distinct[index], each) for index, each in numbers.items()]

    @cached_property
    def kernels(self) -> list[Kernel]:
        """The one that takes the most time is first."""
        groups: dict[str, list[Alike]] = {}
        for group in sorted(self.groups, key=lambda each: -each.time_us):
            groups.setdefault(group.launch.kernel, []).append(group)
        return sorted((Kernel(name, each) for name, each in groups.items()), key=lambda each: -each.time_us)

    @cached_property
    def time_us(self) -> float:
        return sum(group.time_us for group in self.groups)

    def leading(self, most: int) -> list[Alike]:
        """The groups worth showing in full, in the program's order: each kernel's longest, then its next, and so on."""
        ranked = [
            (rank, -kernel.time_us, group) for kernel in self.kernels for rank, group in enumerate(kernel.groups[:most])
        ]
        chosen = [group for *_, group in sorted(ranked, key=lambda each: each[:2])[:most]]
        return sorted(chosen, key=lambda group: group.numbers[0])

    def advice_beyond(self, shown: Sequence[Alike]) -> list[tuple[Alike, Advice]]:
        """Advice that only other launches get, once for each kind and line. What saves the most time is first."""
        seen: set[tuple[str, Place]] = {(each.id, each.location) for group in shown for each in group.launch.advice}
        pairs = [(group, advice) for group in self.groups for advice in group.launch.advice]
        pairs.sort(key=lambda pair: (pair[1].time_us - pair[0].launch.time_us) * len(pair[0].numbers))
        beyond = []
        for group, advice in pairs:
            if (advice.id, advice.location) not in seen:
                seen.add((advice.id, advice.location))
                beyond.append((group, advice))
        return beyond

    def source(self, file: str, line: int) -> str:
        """A line's text without its indent, or nothing if the profile lacks it."""
        lines = self.profile.sources.get(file, [])
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""
