"""Puts one fault at a time into the kernels in examples/, and gives the share that ascsim reports as an error.

A mutant that raises no error is listed with what happened to it. Exits with 1 if one that drops a flag, a queue call
or an InitBuffer raises no finding at all.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
COMPUTE = "Abs|Adds?|Cast|CompareScalar|Exp|Muls|ReduceMax|ReduceSum|Select"

# The kind of fault, a pattern for one line, and what each match may become.
CHANGES = [
    ("drop a flag or barrier", r"^\s*(SetFlag|WaitFlag|SyncAll|PipeBarrier)\b.*;$", [""]),
    ("drop a queue call", r"^\s*\w+\.(EnQue|FreeTensor)\(.*;$", [""]),
    ("drop a queue call", r"^\s*\w+ = \w+\.DeQue<.*;$", [""]),
    ("drop a queue call", r"^(\s*LocalTensor<\w+> \w+) = \w+\.(AllocTensor|DeQue)<[^,]*;$", [r"\1;"]),
    ("drop an InitBuffer", r"^\s*\w+\.(InitBuffer|InitBufPool)\(.*;$", [""]),
    (
        "shrink a buffer",
        r"(\.InitBuffer\(\w+, (?:\d, )?|\.InitBufPool\(\w+, |\.Alloc<\w+>\()([^,;]+)(, \w+\);|\);)",
        [r"\1(\2) / 2\3", r"\1(\2) - 1\3"],
    ),
    ("shift a count", rf"(\b(?:DataCopy|{COMPUTE})\(.*, )(\w+)\);", [r"\1\2 + 8);", r"\1\2 - 8);", r"\1\2 - 1);"]),
    ("shift a count", r"(DataCopyExtParams\{1, )([^,]+),", [r"\1\2 + 32,", r"\1\2 - 4,"]),
    ("shift an offset", r"(?<=\w)\[([^\]]+)\]", [r"[\1 + 1]", r"[\1 + 8]"]),
]


@dataclass(frozen=True)
class Mutant:
    kind: str
    example: Path
    line: int
    change: str
    source: str


def replaced(lines: list[str], changes: dict[int, str]) -> str:
    return "\n".join(changes.get(index, line) for index, line in enumerate(lines))


def mutants(example: Path) -> Iterator[Mutant]:
    lines = example.read_text().splitlines()
    kernel = lines[: next(index for index, line in enumerate(lines) if line.startswith("int main("))]
    for index, line in enumerate(kernel):
        for kind, pattern, replacements in CHANGES:
            for match in re.finditer(pattern, line):
                for replacement in replacements:
                    changed = line[: match.start()] + match.expand(replacement) + line[match.end() :]
                    shown = changed.strip() or f"without {line.strip()}"
                    yield Mutant(kind, example, index + 1, shown, replaced(lines, {index: changed}))
    yield from pair_mutants(example, lines, kernel)


def pair_mutants(example: Path, lines: list[str], kernel: list[str]) -> Iterator[Mutant]:
    """Drops both ends of a synchronisation, which leaves nothing unbalanced: only a race shows it."""
    ends = defaultdict(list)
    for index, line in enumerate(kernel):
        if match := re.search(r"Flag<HardEvent::(\w+)>|(\w+)\.EnQue\(|^\s*\w+ = (\w+)\.DeQue<", line):
            ends[match[match.lastindex]].append(index)
    for name, places in ends.items():
        if len(places) > 1:
            source = replaced(lines, dict.fromkeys(places, ""))
            yield Mutant("drop both ends of a sync", example, places[0] + 1, f"without both ends of {name}", source)


def outcome(mutant: Mutant, folder: str) -> str:
    with tempfile.TemporaryDirectory(dir=folder) as own:
        source, report = Path(own, mutant.example.name), Path(own, "result.json")
        source.write_text(mutant.source)
        command = [sys.executable, "-m", "ascsim", "run", source, "-I", EXAMPLES, "--json", report, "--timeout", "20"]
        subprocess.run(command, capture_output=True, env=os.environ | {"ASCSIM_CACHE_DIR": f"{folder}/cache"})
        result = json.loads(report.read_text())
    if result["status"] in ("build-error", "unsupported"):
        raise SystemExit(f"{mutant.example.name}:{mutant.line}: `{mutant.change}` is {result['status']}")
    if result["status"] == "findings":
        return "error"
    if result["findings"]:
        return "warning"
    return "right result" if result["status"] == "ok" else "wrong result"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", type=Path, default=sorted(EXAMPLES.glob("*.asc")))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    population = [mutant for example in arguments.examples for mutant in mutants(example)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(lambda mutant: outcome(mutant, folder), population))

    tallies = defaultdict(Counter)
    for mutant, result in zip(population, outcomes, strict=True):
        tallies[mutant.kind][result] += 1
        if result != "error":
            print(f"{result:13} {mutant.example.name}:{mutant.line}: {mutant.change}")
    columns = ("error", "warning", "right result", "wrong result")
    print(f"\n{'':26}{'mutants':>8}" + "".join(f"{column:>14}" for column in columns))
    for kind, tally in [*sorted(tallies.items()), ("all", Counter(outcomes))]:
        print(f"{kind:26}{tally.total():8}" + "".join(f"{tally[column]:14}" for column in columns))
    errors, found = outcomes.count("error"), outcomes.count("error") + outcomes.count("warning")
    faulty = len(outcomes) - outcomes.count("right result")
    print(f"\n{errors / len(outcomes):.1%} of all mutants are reported as errors.")
    print(f"Without those that stay right, {errors / faulty:.1%} are errors and {found / faulty:.1%} have a finding.")
    # Dropping both ends is harmless where another queue orders the same two pipes.
    unbalanced = [tally for kind, tally in tallies.items() if kind.startswith("drop") and "both ends" not in kind]
    return int(any(tally["right result"] + tally["wrong result"] for tally in unbalanced))


if __name__ == "__main__":
    sys.exit(main())
