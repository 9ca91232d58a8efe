"""Searches mutants for a failing input, and gives the share that is found, and whose line is among the first suspects.

`examples` takes the mutants of mutation.py. One counts if its own program gets a wrong result or stops. `operators`
takes those listed in operators/*/mutants.toml, whose lines are model-labelled, and counts them all.
A suspect is right if it is the changed line, or the first call that the change affects.
Exits with 1 if fewer than 95% are found, or fewer than 80% have a right suspect among the first three.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import mutation

HERE = Path(__file__).parent
LEAST_FOUND, LEAST_NAMED, FIRST = 0.95, 0.8, 3

DATA_CALL = rf"\b(DataCopy\w*|LoadData|Mmad|Fixpipe|Duplicate|GetTensorC|LeakyRelu|{mutation.COMPUTE})\("
# For a change that is not to a call on data: patterns for the line and what it becomes, and for the line affected.
AFFECTED = [
    (r"\.InitBuf\w+\((\w+),.* => without", r"\b{0}\.(AllocTensor|Get|InitBuffer)|InitBufPool\(.*, {0}\)|Phase\({0},"),
    (r"\.InitBuf\w+\((\w+),", r"\b{0}\.(AllocTensor|Get|InitBuffer)"),
    (r"(\w+)\.EnQue.* => without (?!both)", r"\b{0}\.DeQue"),
    (r"(\w+)\.FreeTensor.* => without", r"\b{0}\.AllocTensor"),
    (r"(\w+) = \w+\.(?:AllocTensor|DeQue)", DATA_CALL + r".*\b{0}\b"),
    (r"SetFlag<(\S+)>.* => without (?!both)", "WaitFlag<{0}>"),
    (r"Flag<|SyncAll|PipeBarrier|EnQue", DATA_CALL),
    (r"(\w+)\.SetTensor", r"\b{0}\.Iterate"),
    (r"=> summer.Sum\(partialsGm\[GetBlockIdx\(\) ", r"DataCopyPad\(to,"),
    (r"=> summer.Sum", r"DataCopy\(in, from"),
]


@dataclass
class Verdict:
    name: str
    is_found: bool
    is_silent: bool  # It makes no error finding.
    lines: list[int]  # The first suspects.
    right_lines: set[int]

    @property
    def is_named(self) -> bool:
        return bool(self.right_lines.intersection(self.lines[:FIRST]))


def first_affected(mutant: mutation.Mutant) -> set[int]:
    """The changed line, and the first call that the change affects."""
    lines = mutant.example.read_text().splitlines()
    changed = lines[mutant.line - 1]
    for pattern, affected in AFFECTED:
        if found := re.search(pattern, f"{changed.strip()} => {mutant.change}"):
            later = [*range(mutant.line, len(lines)), *range(mutant.line - 1)]
            wanted = affected.format(*found.groups())
            return {mutant.line, *[index + 1 for index in later if re.search(wanted, lines[index])][:1]}
    return {mutant.line}


def of_example(mutant: mutation.Mutant, folder: str) -> Verdict | None:
    with tempfile.TemporaryDirectory(dir=folder) as own:
        source, report = Path(own, mutant.example.name), Path(own, "result.json")
        source.write_text(mutant.source)
        command = [sys.executable, "-m", "ascsim", "run", source, "-I", mutation.EXAMPLES, "--json", report]
        subprocess.run([*command, "--timeout", "20"], capture_output=True)
        if json.loads(report.read_text())["exit_code"] == 0:
            return None
        subprocess.run([sys.executable, HERE / "example_references.py", source, report], check=True)
        failures = json.loads(report.read_text())["failures"]
    lines = [each["line"] for failure in failures[:1] for each in failure["suspects"]]
    name = f"{mutant.example.name}:{mutant.line}: {mutant.change}"
    return Verdict(name, bool(failures), not any(each["findings"] for each in failures), lines, first_affected(mutant))


def of_operator(operator: Path, mutant: dict, folder: str) -> Verdict:
    with tempfile.TemporaryDirectory(dir=folder) as own:
        project, report = Path(shutil.copytree(operator, Path(own, operator.name))), Path(own, "result.json")
        lines = (project / mutant["file"]).read_text().split("\n")
        lines[mutant["line"] - 1] = mutant["becomes"]
        (project / mutant["file"]).write_text("\n".join(lines))
        command = [sys.executable, "-m", "ascsim", "test", project, "--reference", project / "reference.py"]
        done = subprocess.run([*command, "-o", own, "--json", report], capture_output=True)
        if done.returncode > 1 or not report.exists():
            raise SystemExit(f"{operator.name}:{mutant['line']}: {done.stderr.decode()}")
        failures = json.loads(report.read_text())["failures"]
    name = f"{operator.name}/{mutant['file']}:{mutant['line']}: {mutant['kind']}: {mutant['becomes'].strip()}"
    suspects = [each for failure in failures[:1] for each in failure["suspects"]]
    # A line of the tiling function is told from the kernel's by its sign.
    lines = [each["line"] * (1 if "op_kernel" in each["file"] else -1) for each in suspects]
    right = {*mutant["first_affected"], mutant["line"] * (1 if "op_kernel" in mutant["file"] else -1)}
    return Verdict(name, bool(failures), not any(each["findings"] for each in failures), lines, right)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("population", choices=["examples", "operators"])
    parser.add_argument("only", nargs="*", help="Names of examples or operators.")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    os.environ["ASCSIM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        if arguments.population == "examples":
            examples = [
                each for each in sorted(mutation.EXAMPLES.glob("*.asc")) if each.stem in (arguments.only or [each.stem])
            ]
            jobs = [pool.submit(of_example, mutant, folder) for each in examples for mutant in mutation.mutants(each)]
        else:
            jobs = [
                pool.submit(of_operator, table.parent, mutant, folder)
                for table in sorted(HERE.glob("operators/*/mutants.toml"))
                if table.parent.name in (arguments.only or [table.parent.name])
                for mutant in tomllib.loads(table.read_text())["mutant"]
            ]
        verdicts = [verdict for job in jobs if (verdict := job.result())]

    for each in (each for each in verdicts if not each.is_named):
        print(f"{'not named' if each.is_found else 'not found':13} {each.name}  suspects {each.lines[:FIRST]}")
    print(f"\n{'':22}{'mutants':>8}{'found':>8}{'named':>8}{'first':>8}")
    for title, own in (("with no error finding", [each for each in verdicts if each.is_silent]), ("all", verdicts)):
        counts = Counter(found=sum(each.is_found for each in own), named=sum(each.is_named for each in own))
        first = sum(bool(each.right_lines.intersection(each.lines[:1])) for each in own)
        print(f"{title:22}{len(own):8}{counts['found']:8}{counts['named']:8}{first:8}")
    return int(counts["found"] < LEAST_FOUND * len(verdicts) or counts["named"] < LEAST_NAMED * len(verdicts))


if __name__ == "__main__":
    sys.exit(main())
