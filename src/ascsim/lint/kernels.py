"""Lints files: finds their kernels, follows each one, and words what it finds."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tree_sitter import Node

from ascsim.build.compiler import find_compiler
from ascsim.build.options import BuildOptions
from ascsim.diagnose.model import Finding, Location, Related, Result
from ascsim.diagnose.sources import Names
from ascsim.diagnose.wording import Wording
from ascsim.lint.buffers import Fault, Model
from ascsim.lint.declarations import Declaration, Index
from ascsim.lint.interpreter import new_walk
from ascsim.lint.interpreter.functions import run_function
from ascsim.lint.interpreter.names import class_type
from ascsim.lint.interpreter.objects import construct
from ascsim.lint.interpreter.unread import skip_call
from ascsim.lint.interpreter.walk import Argument, Launch, TooLongError, Walk
from ascsim.lint.source import Source, read_source, text_of
from ascsim.lint.state import Instance, Named, Type
from ascsim.lint.terms import Term
from ascsim.source.errors import BuildError
from ascsim.spec.chips import Chip, find_chip

SUFFIXES = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".h", ".hpp")
_OF_THE_950 = re.compile(rb"\b(asc_vf_call|VF_CALL|RegTensor|threadIdx)\b")
_MAX_LAUNCHES = 16  # Different ones of a kernel.


@dataclass(frozen=True)
class Followed:
    """One kernel, followed with one set of arguments."""

    name: str
    node: Node
    model: Model
    source: Source


@dataclass
class Linted:
    """`kernels` has what each checklist is drawn from, and `notes` what could not be checked."""

    result: Result = field(default_factory=Result)
    kernels: list[Followed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: int = 0


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            for folder, folders, names in os.walk(path):
                folders[:] = sorted(each for each in folders if not each.startswith("."))
                found = (Path(folder, name) for name in sorted(names) if name.endswith(SUFFIXES))
                yield from (each for each in found if each.is_file())
        elif path.is_file():
            yield path
        else:
            raise BuildError(f"{path} is not a file or a folder" if path.exists() else f"{path} does not exist")


def lint_paths(paths: Sequence[Path], options: BuildOptions, *, names_chip: bool = True) -> Linted:
    """Lints files, and the sources under folders. A file that cannot be read does not stop the others.

    Unless `names_chip` is set, a file with register functions or threads is linted for the 950.
    """
    linted = Linted()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
    try:
        files, compiler = list(dict.fromkeys(_files(paths))), find_compiler(options.compiler)
    except BuildError as error:
        linted.result.build_error = str(error)
        return linted
    names, errors = Names(files), []
    found: dict[tuple[str, Location, Location | None], Finding] = {}
    for path in files:
        try:
            chip, source = options.chip, read_source(path, compiler, options, names)
            if not names_chip and _OF_THE_950.search(source.root.text or b""):
                chip = find_chip("950")
                source = read_source(path, compiler, replace(options, chip=chip), names)
            for followed in _follow_all(source, path, chip, linted):
                for finding in (_finding(fault, followed) for fault in followed.model.faults):
                    key = (finding.rule, finding.location, finding.related[0].location if finding.related else None)
                    if key not in found or (found[key].severity, finding.severity) == ("warning", "error"):
                        found[key] = finding
            linted.files += 1
        except OSError as error:
            errors.append(f"cannot read {path}: {error.strerror}")
        except RecursionError:
            errors.append(f"{path} is nested too deeply")
        except BuildError as error:
            errors.append(str(error))
    linted.result.findings = list(found.values())
    linted.result.build_error = "\n".join(errors) or None
    return linted


def _follow_all(source: Source, path: Path, chip: Chip, linted: Linted) -> Iterator[Followed]:
    """Each kernel with any arguments, and with those that the file's host code gives it."""
    index = Index(source.root)

    def follow(name: str, node: Node, start: Callable[[Walk], None]) -> Followed:
        walk = new_walk(index, chip)
        try:
            start(walk)
            walk.model.finish()
        except (TooLongError, RecursionError):
            linted.notes.append(f"{source.location(node)}: {name} is too long to follow to its end")
        if walk.model.search.is_exhausted:
            linted.notes.append(f"{source.location(node)}: {name} has too many conditions to try them all")
        return Followed(name, node, walk.model, source)

    kernels = [each for each in index.functions if each.is_kernel]
    launches = _launches(index, chip) if kernels else []
    for kernel in kernels:
        own = [each for each in launches if each.kernel is kernel][:_MAX_LAUNCHES]
        open_ = dict.fromkeys(Launch(kernel, each.template_arguments, ()) for each in own) or [Launch(kernel, (), ())]
        exact = [each for each in own if any(value is not None for value in each.arguments)]
        listed: dict[str, Followed] = {}
        for launch in (*open_, *exact):
            followed = follow(_title(launch), kernel.declarator.name or kernel.node, partial(_run_kernel, launch))
            # A checklist is for review, so it has the sizes of a launch only where all launches agree.
            is_only = sum(each.template_arguments == launch.template_arguments for each in own) == 1
            if not launch.arguments or (is_only and _set_ups(followed) >= _set_ups(listed[followed.name])):
                listed[followed.name] = followed
            yield followed
        linted.kernels += listed.values()
    for each in [] if kernels else list(index.classes):
        is_here = os.path.realpath(source.location(each.node).file) == os.path.realpath(path)
        if is_here and all(len(each.members.get(method, [])) == 1 for method in ("Init", "Process")):
            followed = follow(each.name, each.node, partial(_run_class, each))
            linted.kernels.append(followed)
            yield followed


def _set_ups(followed: Followed) -> int:
    return sum(len(each.set_ups) for each in followed.model.buffers)


def _launches(index: Index, chip: Chip) -> list[Launch]:
    """Follows host code from each function that leads to a launch and that no such function calls."""
    hosts = [each for each in index.functions if each.body is not None and not each.is_kernel]
    launchers = {each.name for each in hosts if "<<<" in text_of(each.body)}
    mains = [each for each in hosts if each.name == "main" and launchers & index.words_reached([each])]
    launches: dict[Launch, None] = {}
    for function in mains or [each for each in hosts if each.name in launchers and not each.template]:
        walk = new_walk(index, chip)
        with suppress(TooLongError, RecursionError):
            run_function(walk, function, Named((), walk.file), [], function.node)
        launches |= dict.fromkeys(walk.launches)
    return list(launches)


def _title(launch: Launch) -> str:
    def spelled(value: object) -> str:
        return value.name if isinstance(value, Type) else value.label if isinstance(value, Term) else str(value)

    listed = ", ".join("?" if each is None else spelled(each) for each in launch.template_arguments)
    return f"{launch.kernel.name}<{listed}>" if listed else launch.kernel.name


def _run_kernel(launch: Launch, walk: Walk) -> None:
    kernel = launch.kernel
    arguments = [Argument(value, None, kernel.node) for value in launch.arguments]
    run_function(walk, kernel, Named((), walk.file, None, launch.template_arguments), arguments, kernel.node)


def _run_class(definition: Declaration, walk: Walk) -> None:
    """A header's kernel class is used as such classes are: Init, then Process."""
    type_ = class_type(walk, definition, walk.file, ())
    constructors = definition.members.get(definition.name, [])
    count = min((len(each.parameters) for each in constructors), default=0)
    instance = construct(walk, type_, [Argument(None, None, definition.node)] * count, "", definition.node)
    if not isinstance(instance, Instance):
        return
    # The kernel may call other methods between the two.
    others = [one for name, each in definition.members.items() for one in each if name not in ("Init", "Process")]
    reached = walk.index.words_reached([*definition.members["Init"], *definition.members["Process"], *constructors])
    uncalled = [each for each in others if each.kind == "function" and each.name not in reached]
    for name in ("Init", "Process"):
        method = definition.members[name][0]
        if method.body is None:
            return
        run_function(walk, method, Named((), instance.scope, instance), [], definition.node)
        if uncalled:
            skip_call(walk, uncalled, [instance])


def user_node(node: Node, callers: Sequence[Node], source: Source) -> Node:
    """What happens inside SafeTBuf is told at the line that uses it."""
    return next((each for each in (node, *reversed(callers)) if not source.is_in_safe_tbuf(each)), node)


def _finding(fault: Fault, followed: Followed) -> Finding:
    source, wording = followed.source, Wording(fault.name, fault.facts)
    related = {role: node for role, node in fault.related.items() if not source.is_in_safe_tbuf(node)}
    return Finding(
        rule=fault.name.partition("/")[0],
        severity="error" if fault.is_error else "warning",
        message=wording.message,
        english=wording.english,
        location=source.location(user_node(fault.node, fault.callers, source)),
        help=wording.help,
        label=wording.label,
        word=str(fault.facts.get("api", "")),
        related=tuple(Related(source.location(node), wording.related(role)) for role, node in related.items()),
        stack=tuple(source.location(each) for each in reversed(fault.callers[1:])),
        kernel=followed.name,
        on_device=fault.on_device,
    )
