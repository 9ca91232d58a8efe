"""Builds a project into a package: one library with its host code, its aclnn functions and its kernels' sources."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ascsim.build import cache, dependencies
from ascsim.build.link import (
    TOOLKIT_LIBRARIES,
    fast_linker,
    library_rivals,
    link,
    runtime_flags,
    search_at_run_time,
    stamp,
)
from ascsim.build.options import BuildOptions
from ascsim.build.processors import usable_processors
from ascsim.operators.aclnn import INNER, headers_of, package_source
from ascsim.operators.bundle import Bundle
from ascsim.operators.definition import Definition, chip_of, definitions_of, place_of
from ascsim.operators.handwritten import handwritten_of
from ascsim.operators.host import API_PRELUDE, HostCompiler, contents_of, files_of
from ascsim.operators.installed import EXPORTED, HEADERS, PARTS
from ascsim.operators.kernels import bundle_of
from ascsim.operators.origins import origins_of
from ascsim.operators.parts import Manifest, Part
from ascsim.operators.project import HostSource, Project
from ascsim.operators.spares import Spares
from ascsim.operators.stand_ins import stand_ins, undefined_in
from ascsim.operators.variant import Row, Variant
from ascsim.source.errors import BuildError, Complaint, SourceError
from ascsim.source.text import bytes_of
from ascsim.source.tokens import quoted
from ascsim.spec.chips import Chip, all_chips, default_chip

_DECLARED = re.compile(r'\b(aclnn\w+)[("]')


@dataclass(frozen=True)
class Package:
    """Its files are in the cache."""

    vendor: str
    chip: Chip  # The one that its kernels were checked for.
    definitions: tuple[Definition, ...]  # For every family of chips.
    include_dir: Path
    refusals: tuple[dict[str, Any], ...]  # What the device's compiler would refuse in the variants that were compiled.
    _host: HostCompiler
    _objects: tuple[Path, ...]
    _link_flags: tuple[str, ...]
    _bundle: bytes

    @property
    def operators(self) -> dict[str, Definition]:
        """By name: the definition that the aclnn functions follow."""
        return _exported(self.definitions, self.chip)

    def tiling_keys(self, operator: str, rows: Iterable[int]) -> list[int]:
        """Those that its kernel handles in any of these rows. Raises BuildError."""
        bundle = Bundle.load(self._bundle)
        kernels = [each for each in bundle.kernels if (each.operator, each.family) == (operator, self.chip.family)]
        found = (Row(bundle, kernel, self.chip, row).keys() for row in rows for kernel in kernels)
        return list(dict.fromkeys(key for keys in found for key in keys))

    def manifest(self) -> Manifest:
        """Raises BuildError."""
        headers = {name: headers_of(each) for name, each in self.operators.items()}
        part = Part(
            object=f"{PARTS}/{self.object().parent.name}.o",
            link_flags=[flag for flag in self._link_flags if not flag.endswith((".a", ".o"))],
            headers={
                name: [f"{HEADERS}/{file}" for file in each if (self.include_dir / file).exists()]
                for name, each in headers.items()
            },
            functions={name: _DECLARED.findall("".join(each.values())) for name, each in headers.items()},
        )
        return Manifest([asdict(each) for each in self.definitions], [part])

    def library(self, name: str = "libcust_opapi.so") -> Path:
        """A shared library. Raises BuildError."""

        def fill(folder: Path) -> list[str]:
            (folder / "exports").write_text(f"{{ global: {'; '.join(EXPORTED)}; local: *; }};", encoding="ascii")
            flags = ["-shared", "-Xlinker", f"--version-script={folder}/exports", "-Xlinker", f"-soname={name}"]
            # Its tables and functions stay in use after a dlclose.
            flags += ["-Wl,-Bsymbolic,-z,defs,-z,nodelete", *self._link_flags]
            return self._link(folder, name, [*fast_linker(), *self._objects, *flags, *runtime_flags()])

        return dependencies.obtain("package", self._key(name), fill, library_rivals(self._link_flags)) / name

    def object(self) -> Path:
        """One object to link into a program, which shares no name with it but those of the aclnn functions."""

        def fill(folder: Path) -> None:
            archives = [flag for flag in self._link_flags if flag.endswith((".a", ".o"))]
            self._link(
                folder, "package.o", ["-r", "-nostdlib", "-Wl,--force-group-allocation", *self._objects, *archives]
            )
            kept = [f"--keep-global-symbol={name}" for name in EXPORTED if name != "ascsim_package"]
            run_tool("objcopy", "--wildcard", *kept, folder / "package.o")

        return cache.obtain("package", self._key("package.o"), fill) / "package.o"

    def _key(self, name: str) -> str:
        return cache.digest(
            name, self._objects, self._link_flags, self._stamp(), self._bundle, *contents_of(self._link_flags)
        )

    def _stamp(self) -> bytes:
        """A program that names no chip runs on the package's."""
        return stamp([], None if self.chip == default_chip() else self.chip)

    def _link(self, folder: Path, name: str, arguments: Sequence[str | Path]) -> list[str]:
        (folder / "bundle").write_bytes(self._bundle)
        lines = [
            ".section .rodata",
            ".globl ascsim_bundle, ascsim_bundle_end",
            ".hidden ascsim_bundle, ascsim_bundle_end",
        ]
        lines += [f"ascsim_bundle: .incbin {quoted(folder / 'bundle')}", "ascsim_bundle_end:", ""]
        assembly = bytes_of("\n".join(lines)) + self._stamp()
        linked = link(self._host.compiler, self.chip, [*arguments, "-xassembler", "-"], folder / name, assembly)
        (folder / "bundle").unlink()
        return linked


def run_tool(*command: str | Path) -> None:
    """Runs one of binutils. Raises BuildError."""
    try:
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BuildError(f"a static package needs a working {command[0]}; install binutils") from error


class HostSide:
    """A project's host code, compiled and asked for its definitions. No kernel is compiled. Raises BuildError."""

    def __init__(self, project: Project, options: BuildOptions, *, names_chip: bool = False, lasts: bool = False):
        self._flags = (*(f"-D{each}" for each in options.defines), *(f"-U{each}" for each in options.undefines))
        self._flags += tuple(f"-I{os.path.abspath(folder)}" for folder in options.include_dirs)
        project = replace(project, link_flags=[*project.link_flags, *_libraries(options)])
        self.compiler = HostCompiler(options, self.with_options(project.host_sources))
        for source in project.optional_sources:
            with suppress(SourceError):
                self._compile([source])
                project = replace(project, host_sources=[*project.host_sources, source])
        self.project = project
        noted = self.with_options([*project.host_sources, *project.api_sources]) if lasts else ()
        self.files = {path: content for each in noted for path, content in files_of(each).items()}
        self.objects = [*self._compile(project.host_sources), self.compiler.support()]
        self.spares = Spares(project)
        described = self._describe()
        untiled = [each["name"] for each in described["operators"] if not each["tiles"]]
        if registering := untiled and self.spares.registering(untiled):
            self.objects += self._compile(registering)
            described = self._describe()
        definitions = _definitions(described["operators"], project.units)
        self.chip = _chip(definitions, described["operators"], options.chip, names_chip)
        self.bundle = bundle_of(project, definitions, described["tilings"], options, self.chip.family)
        with_kernels = {(kernel.operator, kernel.family) for kernel in self.bundle.kernels}
        self.definitions = [each for each in definitions if (each.name, each.family) in with_kernels]
        self.exported = [*_exported(self.definitions, self.chip).values()]

    def with_options(self, sources: Sequence[HostSource], *more: str) -> list[HostSource]:
        return [replace(each, flags=(*each.flags, *self._flags, *more)) for each in sources]

    def callable_headers(self) -> dict[str, bytes]:
        """Those of the generated aclnn functions."""
        return _generated(self.exported, "aclnn") | _generated(self.exported, INNER)

    def standing_in(self, objects: Sequence[Path]) -> list[Path]:
        project = self.project
        # The user's own libraries may define anything.
        is_in_library = bool(project.libraries) and not project.link_flags
        text = stand_ins(undefined_in(objects), is_in_library) if project.libraries or project.api_sources else ""
        return [self.compiler.compile_text(text)] if text else []

    def _compile(self, sources: Sequence[HostSource]) -> list[Path]:
        return self.compiler.compile_all(self.with_options(sources))

    def _describe(self) -> dict[str, Any]:
        self.objects += self.spares.completing(self.objects, self._compile)
        return self.compiler.describe([*self.objects, *self.standing_in(self.objects)], self.project.link_flags)


def build_package(
    project: Project,
    options: BuildOptions,
    *,
    names_chip: bool = False,
    all_variants: bool = False,
    lasts: bool = False,
    meanwhile: Callable[[Package], object] = lambda _: None,
) -> Package:
    """Compiles the host code, and of each kernel the first variant or all. Raises BuildError.

    Unless `names_chip` is set, the options' chip gives way to one that the project is for. A package that `lasts`
    beyond this command notes what it was built from. `meanwhile` may link it while the kernels still compile.
    """
    side = HostSide(project, options, names_chip=names_chip, lasts=lasts)
    project, host, objects, chip = side.project, side.compiler, side.objects, side.chip
    definitions, exported, bundle = side.definitions, side.exported, side.bundle
    callable_dir = _write_headers(side.callable_headers())

    def compile_api(sources: Sequence[HostSource]) -> list[Path]:
        return host.compile_all(side.with_options(sources, f"-I{callable_dir}"), API_PRELUDE)

    def assemble() -> Package:
        own = compile_api(project.api_sources)
        shared = side.spares.completing([*objects, *own], compile_api) if own else []
        handwritten = handwritten_of(project.api_sources, own, [*objects, *shared])
        own += shared
        own += [host.compile_text(handwritten.source())] if own else []
        tables = package_source(definitions, exported, handwritten.functions, handwritten.called)
        linked = [*objects, host.compile_text(tables, prelude=""), *own]
        linked += side.standing_in(linked)
        # A generated header would give a hand-written function other types.
        headers = {
            name: text
            for name, text in _generated(exported, "aclnn").items()
            if not any(f" {function}(".encode() in text for function in handwritten.functions)
        }
        origins = {}
        if lasts:
            files = {path: bytes_of(text) for path, text in bundle.files.items()} | side.files
            origins = origins_of(definitions, files, (each.scope for each in project.kernel_settings if each.scope))
        parts = (host, tuple(linked), tuple(project.link_flags), replace(bundle, origins=origins).dump())
        include_dir = _write_headers(headers | handwritten.headers)
        package = Package(project.vendor, chip, tuple(definitions), include_dir, (), *parts)
        meanwhile(package)
        return package

    with ThreadPoolExecutor(usable_processors()) as pool:
        assembling = pool.submit(assemble)
        variants: list[Variant] = list(
            pool.map(lambda each: each[0].variant(each[1]), _checked(bundle, chip, all_variants))
        )
        refusals = tuple(refusal for variant in variants for refusal in variant.facts.get("refusals", ()))
        return replace(assembling.result(), refusals=refusals)


def _libraries(options: BuildOptions) -> list[str]:
    names = [f"-l{each}" for each in options.libraries if each not in (*TOOLKIT_LIBRARIES, "cust_opapi")]
    folders = [Path(each).absolute() for each in options.library_dirs] if names else []
    return [*(str(flag) for each in folders for flag in (f"-L{each}", *search_at_run_time(each))), *names]


def _definitions(operators: Sequence[Any], units: Sequence[str]) -> list[Definition]:
    if not operators:
        raise BuildError("the host code defines no operator: none of its files has an OpDef and OP_ADD")
    families = {chip.family for chip in map(chip_of, units) if chip}
    if units and not families:
        raise BuildError(f"ASCEND_COMPUTE_UNIT is {', '.join(units)}, which names no chip that ascsim has")
    definitions, seen = [], set()
    for settings in operators:
        found = definitions_of(settings)
        place = place_of(settings)
        if settings["name"] in seen:
            raise SourceError(Complaint(f"{settings['name']} is defined twice", *place, "OP_ADD"))
        seen.add(settings["name"])
        found = [each for each in found if not units or each.family in families]
        if found and not settings["tiles"]:
            advice = "add `this->AICore().SetTiling(...)` to the OpDef, or register one with IMPL_OP_OPTILING"
            raise SourceError(Complaint(f"{settings['name']} has no tiling function", *place, "OP_ADD", advice))
        definitions += found
    if not definitions:
        raise _not_configured(operators[0], ", ".join(units) or "any chip that ascsim has")
    return definitions


def _not_configured(settings: Any, wanted: str) -> SourceError:
    problem = (
        f"{settings['name']} is configured for {', '.join(settings['configs']) or 'no chip'}, and not for {wanted}"
    )
    advice = 'name the chip in the OpDef, as in `this->AICore().AddConfig("ascend910b")`'
    return SourceError(Complaint(problem, *place_of(settings), "OP_ADD", advice))


def _chip(definitions: Sequence[Definition], operators: Sequence[Any], wanted: Chip, is_named: bool) -> Chip:
    families = {each.family for each in definitions}
    if wanted.family in families:
        return wanted
    if is_named:
        raise _not_configured(operators[0], wanted.name)
    return next(chip for chip in all_chips() if chip.family in families and chip.aliases)


def _exported(definitions: Sequence[Definition], chip: Chip) -> dict[str, Definition]:
    return {each.name: each for each in sorted(definitions, key=lambda each: each.family == chip.family)}


def _checked(bundle: Bundle, chip: Chip, all_variants: bool) -> Iterator[tuple[Row, int]]:
    for kernel in bundle.kernels:
        for number in sorted(set(kernel.compiled_rows)) if kernel.family == chip.family else ():
            row = Row(bundle, kernel, chip, number)
            keys = row.keys()
            yield from ((row, key) for key in (keys if all_variants else keys[:1]))
            if keys and not all_variants:
                break


def _generated(exported: Iterable[Definition], prefix: str) -> dict[str, bytes]:
    return {name: text.encode() for each in exported for name, text in headers_of(each, prefix).items()}


def _write_headers(headers: dict[str, bytes]) -> Path:
    """Beside the folder is `aclnnop`, under which a library's examples name the headers of its operators."""
    files = {f"include/{name}": text for name, text in headers.items()}
    files |= {f"aclnnop/{name}": bytes_of(f'#include "../include/{name}"\n') for name in headers}

    def fill(folder: Path) -> None:
        (folder / "include").mkdir()
        (folder / "aclnnop").mkdir()
        for name, text in files.items():
            (folder / name).write_bytes(text)

    return cache.obtain("headers", cache.digest(list(files), *files.values()), fill) / "include"
