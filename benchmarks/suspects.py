"""Searches mutants for a failing input, and gives the share that is found, and whose line is among the first suspects.

`examples` takes the mutants of mutation.py. One counts if its own program gets a wrong result or stops. `operators`
takes those listed in operators/*/mutants.toml, and counts each unless ten times as long finds nothing either.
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
    """A changed call is its own. Otherwise it is the next line that moves or computes on what the line names."""
    lines = mutant.example.read_text().splitlines()
    calls = rf"\b(DataCopy\w*|LoadData|Mmad|Fixpipe|Duplicate|SetTensor\w|GetTensorC|LeakyRelu|{mutation.COMPUTE})\("
    changed = lines[mutant.line - 1]
    if re.search(calls, changed):
        return {mutant.line}
    names = set(
        re.findall(r"(\w+)\.(?:EnQue|FreeTensor|DeQue|AllocTensor)|InitBuffer\((\w+)", changed)[:1] or [()]
    ).pop()
    for _ in range(2):
        users = "\n".join(line for line in lines if any(re.search(rf"\b{name}\.", line) for name in names if name))
        names = {*names, *re.findall(r"(\w+) = \w+\.(?:AllocTensor|DeQue|Get)", users)}
    names = {*filter(None, names), *re.findall(r"(\w+) = ", changed)}
    for number, line in [*enumerate(lines, 1)][mutant.line :]:
        if re.search(calls, line) and (not names or any(re.search(rf"\b{name}\b", line) for name in names)):
            return {mutant.line, number}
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


def of_operator(operator: Path, mutant: dict, folder: str, seconds: float) -> Verdict | None:
    with tempfile.TemporaryDirectory(dir=folder) as own:
        project, report = Path(shutil.copytree(operator, Path(own, operator.name))), Path(own, "result.json")
        lines = (project / mutant["file"]).read_text().split("\n")
        lines[mutant["line"] - 1] = mutant["becomes"]
        (project / mutant["file"]).write_text("\n".join(lines))
        command = [sys.executable, "-m", "ascsim", "test", project, "--reference", project / "reference.py"]
        searches = []
        for length in (seconds, 10 * seconds):
            done = subprocess.run(
                [*command, "-o", own, "--json", report, "--seconds", str(length)], capture_output=True
            )
            if done.returncode > 1 or not report.exists():
                raise SystemExit(f"{operator.name}:{mutant['line']}: {done.stderr.decode()}")
            searches.append(json.loads(report.read_text())["failures"])
            if searches[-1]:
                break
    name = f"{operator.name}/{mutant['file']}:{mutant['line']}: {mutant['kind']}: {mutant['becomes'].strip()}"
    if not searches[-1]:
        print(f"no failure    {name}")
        return None
    suspects = [each for failure in searches[0][:1] for each in failure["suspects"]]
    # A line of the tiling function is told from the kernel's by its sign.
    lines = [each["line"] * (1 if "op_kernel" in each["file"] else -1) for each in suspects]
    right = {*mutant["first_affected"], mutant["line"] * (1 if "op_kernel" in mutant["file"] else -1)}
    return Verdict(name, bool(searches[0]), not any(each["findings"] for each in searches[-1]), lines, right)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("population", choices=["examples", "operators"])
    parser.add_argument("only", nargs="*", help="Names of examples or operators.")
    parser.add_argument("--seconds", type=float, default=3)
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
                pool.submit(of_operator, table.parent, mutant, folder, arguments.seconds)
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
