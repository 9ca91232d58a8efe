"""The page of the real API, from api.toml and the installed headers and library."""

import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ascsim.build.installation import headers, native_dir
from ascsim.source.tokens import Tokens, is_name
from ascsim.spec import acl, api, chips, operators

LAYERS = {
    "basic": "Basic API",
    "high-level": "High-level API",
    "c-api": "C API",
    "intrinsic": "Raw intrinsics",
    "utility": "Utilities",
    "framework": "Operator framework",
    "acl": "ACL",
    "operators": "Built-in operators",
    "simt": "SIMT",
}
INTRODUCTION = """\
# API reference

Whether ascsim supports each real name, on each family of chips. This page is generated from the table of real API and
from what the headers declare and the library defines.

- A program that uses an **unsupported** name stops with "unsupported" and that name. HCCL is among them.
- A **supported** name may still have a form that ascsim lacks, which stops in the same way.
- A family that is not listed with a name lacks it on the device too.
- Names are unqualified, so a member stands once for all classes, and the 950's `Reg::Add` is not the `Add` below.
"""
SCOPES = {"class", "struct", "union", "enum"}
NOT_CALLED = ("(", "__attribute__", "alignas", "decltype")
# The library's functions that need the cube, which runs on some chips only.
CUBE_ABI = re.compile(r"ascsim_(load_(2d|3d|transposed|sparse)|fill_matrix|multiply|fixpipe|copy_result|matmul\w*)")


@dataclass(frozen=True)
class Declaration:
    """A name, the words of its body if it is a function, and whether users can reach it."""

    name: str
    body: tuple[str, ...] = ()
    is_public: bool = True


def declarations(tokens: Tokens, span: range, *, is_public: bool = True) -> Iterator[Declaration]:
    """What a scope declares, outside parameter lists and function bodies."""
    head: list[int] = []
    angles = 0
    for index in tokens.outermost(span.start, span.stop):
        token = tokens[index]
        if angles or (token == "<" and tokens[index - 1] == "template"):
            angles += (token == "<") - (token == ">")
            continue
        if token not in ("{", ";") and index < span.stop - 1:
            head.append(index)
            continue
        words = [tokens[each] for each in (*head, index)]
        called = [tokens[each] for each in head if tokens[each + 1] == "(" and tokens[each] not in NOT_CALLED]
        if token == "{" and called and not SCOPES.intersection(words):
            yield Declaration(called[0], tuple(tokens[each] for each in tokens.inside(index)), is_public)
        else:
            yield from (Declaration(word, (), is_public) for word in words if is_name(word))
            if token == "{" and "namespace" in words:
                opened = "builtins" in words or (is_public and "ascsim" not in words)
                yield from declarations(tokens, tokens.inside(index), is_public=opened)
            elif token == "{" and ("extern" in words or SCOPES.intersection(words)):
                # A private class may be the base of a public one.
                members = declarations(tokens, tokens.inside(index))
                yield from (each for each in members if is_public or each.body)
        head = []


def preprocessed(macros: frozenset[tuple[str, int]], runs_cube: bool) -> str:
    """Every header that builds for a chip, with the definitions of its macros."""
    # An operator's build puts the last one before its kernel.
    paths = [*(path for path in headers() if not path.startswith("ascsim/")), "ascsim/operator_kernel.h"]
    if not runs_cube:
        paths.remove("lib/matmul_intf.h")
    command = ["c++", "-std=c++17", "-xc++", "-E", "-dD", f"-I{native_dir() / 'include'}", "-"]
    command += ["-DASCSIM_PRELUDE", "-DASCENDC_CPU_DEBUG", *(f"-D{name}={value}" for name, value in macros)]
    while True:
        source = "".join(f'#include "{path}"\n' for path in paths)
        done = subprocess.run(command, input=source, capture_output=True, encoding="latin-1")
        if done.returncode == 0:
            return done.stdout
        failed = re.search(r"<stdin>:(\d+)", done.stderr)
        if failed is None:
            sys.exit(done.stderr)
        folder = paths[int(failed[1]) - 1].partition("/")[0]
        paths = [path for path in paths if path.partition("/")[0] != folder]


@cache
def declared(macros: frozenset[tuple[str, int]], runs_cube: bool) -> frozenset[str]:
    """The names that the headers give a chip, but for functions that can only stop as unsupported."""
    text = preprocessed(macros, runs_cube)
    tokens = Tokens(text)
    found = list(declarations(tokens, range(len(tokens))))
    lacked = set() if runs_cube else {each.name for each in found if CUBE_ABI.fullmatch(each.name)}
    for each in found:
        if not each.is_public and lacked.intersection(each.body):
            lacked.add(each.name)
    working = {
        each.name
        for each in found
        if each.is_public and each.body[:1] != ("ascsim_unsupported",) and lacked.isdisjoint(each.body)
    }
    ours = "".join(re.findall(r'^# \d+ "[^<\n]*"(?: [12])?\n(?:(?!# \d).*\n)*', text, re.MULTILINE))
    return frozenset(working | set(re.findall(r"^#define (\w+)", ours, re.MULTILINE)))


@cache
def stand_ins() -> frozenset[str]:
    """The functions that the library has only so that programs link."""
    listing = subprocess.check_output(["nm", "-DP", native_dir() / "lib/libascsim.so"], text=True)
    defined = {name for name, kind, *_ in map(str.split, listing.splitlines()) if kind == "T"}
    return frozenset(name for header in acl.all_headers() for name in header.function_names) - defined


def rows() -> Iterator[tuple[str, str, frozenset[str], frozenset[str]]]:
    """Each name's layer, the name, the families that have it, and those on which ascsim supports it."""
    # No header defines these. An operator's build reads them from the text inside ASCENDC_TPL_SEL.
    selectors = {name for name in api.all_names() if re.fullmatch(r"ASCENDC_TPL_\w+_SEL", name)}
    provided = {}
    for chip in chips.all_chips():
        macros = frozenset(chip.vector_macros.items())
        provided[chip.family] = (declared(macros, chip.runs_cube) | selectors) - stand_ins()
    every = frozenset(provided)
    built_in = {f"aclnn{name}": frozenset[str]() for names in operators.lacked_operators().values() for name in names}
    built_in |= {f"aclnn{each.name}": every for each in operators.all_operators()}
    yield from (("operators", name, every, families) for name, families in built_in.items())
    for name, real in api.all_names().items():
        if name.removesuffix("GetWorkspaceSize") not in built_in:
            yield real.layer, name, real.families, frozenset(each for each in real.families if name in provided[each])


def spelt(families: frozenset[str]) -> str:
    ordered = [each for each in chips.all_families() if each in families]
    return "every family" if len(ordered) == len(chips.all_families()) else ", ".join(ordered)


def page() -> str:
    groups: dict[str, dict[tuple[frozenset[str], frozenset[str]], list[str]]] = defaultdict(lambda: defaultdict(list))
    for layer, name, real, supported in rows():
        groups[layer][supported, real - supported].append(name)
    families = chips.all_families()
    lines = [INTRODUCTION, "Supported names, out of those that the family has:", ""]
    lines += [f"| | {' | '.join(families)} |", "|---" * (len(families) + 1) + "|"]
    for layer, title in LAYERS.items():
        counts = [
            [sum(len(names) for key, names in groups[layer].items() if family in key[side]) for side in (0, 1)]
            for family in families
        ]
        cells = " | ".join(f"{have}/{have + lack}" if have + lack else "" for have, lack in counts)
        lines.append(f"| [{title}](#{title.lower().replace(' ', '-')}) | {cells} |")
    for layer, title in LAYERS.items():
        lines += ["", f"## {title}"]
        for key in sorted(groups[layer], key=lambda key: [[each not in side for each in families] for side in key]):
            parts = [
                f"{word} on {spelt(side)}" for word, side in zip(("supported", "unsupported"), key, strict=True) if side
            ]
            names = sorted(groups[layer][key])
            summary = f"<details><summary>{'; '.join(parts).capitalize()} ({len(names)})</summary>"
            lines += ["", summary, "", "```", textwrap.fill(" ".join(names), 120), "```", "", "</details>"]
    return "\n".join(lines) + "\n"
