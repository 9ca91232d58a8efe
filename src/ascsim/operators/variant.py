"""Compiles a kernel for one row of types and one tiling key."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ascsim.build import cache, dependencies
from ascsim.build.compiler import find_compiler
from ascsim.build.functions import DeviceFunction, device_functions
from ascsim.build.installation import is_users_file
from ascsim.build.kinds import CUBE_KINDS, serves_matmul
from ascsim.build.link import fast_linker, runtime_flags, stamp
from ascsim.build.options import BuildOptions
from ascsim.build.unit import compile_source, preprocess
from ascsim.operators.bundle import Bundle, Kernel
from ascsim.operators.keys import Choice, Keys, UnhandledKeyError, shown
from ascsim.operators.library_tilings import library_fields
from ascsim.operators.members import describer, global_structs, member_names
from ascsim.operators.version import builder_version, toolkit_folders
from ascsim.source.errors import BuildError, Complaint, SourceError
from ascsim.source.text import bytes_of
from ascsim.source.tokens import Tokens, files_entered, is_name, quoted
from ascsim.spec.chips import Chip

_READERS = ("GET_TILING_DATA_WITH_STRUCT", "GET_TILING_DATA_PTR_WITH_STRUCT", "GET_TILING_DATA_MEMBER")
_REGISTERED = ("__ascsim_struct__", "__ascsim_key_struct__", "ASCENDC_TPL_TILING_STRUCT_SEL")
_HOST_STRUCT = re.compile(r"^struct (\w+) \{\n.*?^\};\n", re.MULTILINE | re.DOTALL)  # As bundle.py writes them.
_ENTRY = "ascsim_operator_entry"


@dataclass(frozen=True)
class Variant:
    """A cache entry with a library that exports ascsim_operator_entry, unless no kernel handles the key."""

    folder: Path

    @property
    def library(self) -> Path:
        return self.folder / "kernel.so"

    @cached_property
    def facts(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "facts.json").read_bytes()))


def _preamble(key: int, structs: str, default: str | None) -> str:
    text = f'#define TILING_KEY_VAR {key}UL\n#include "ascsim/operator_kernel.h"\n{structs}'
    return text + (f"#define ASCSIM_TILING_STRUCT {default}\n" if default else "")


class Row:
    """A kernel with the macros of one row of types and formats."""

    def __init__(self, bundle: Bundle, kernel: Kernel, chip: Chip, number: int) -> None:
        self._bundle = bundle
        self._built = kernel
        self._chip = chip
        self._number = kernel.compiled_rows[number]
        self._compiler = find_compiler(kernel.compiler)
        self._texts: list[str] = []
        files = [each for item in bundle.files.items() for each in item]
        self._identity = cache.digest(
            builder_version(),
            self._compiler.identity,
            chip.family,
            kernel,
            self._number,
            files,
            bundle.intact_originals(),
        )

    def keys(self) -> list[int]:
        """Those that it handles. Raises BuildError."""

        def fill(folder: Path) -> list[str]:
            only = self._built.only_keys
            keys = [key for key in dict.fromkeys(self._keys.handled()) if not only or key in only]
            (folder / "keys.json").write_text(json.dumps(keys), encoding="ascii")
            return self._unbundled()

        return list(json.loads((self._obtain("keys", self._identity, fill) / "keys.json").read_bytes()))

    def variant(self, key: int) -> Variant:
        """Finding one that is cached runs no compiler. Raises BuildError."""

        def fill(folder: Path) -> list[str]:
            try:
                if self._built.only_keys and key not in self._built.only_keys:
                    raise UnhandledKeyError(f"the option --tiling_key builds only {shown(self._built.only_keys)}")
                facts = self._compile(key, self._keys.choose(key), Variant(folder).library)
            except UnhandledKeyError as error:
                facts = {"unhandled": str(error)}
            (folder / "facts.json").write_text(json.dumps(facts), encoding="ascii")
            return self._unbundled()

        return Variant(self._obtain("variant", cache.digest(self._identity, key), fill))

    def first_compile(self) -> tuple[BuildOptions, str]:
        """The options of its first key's compile, and the text before its file. The kernel need not be correct."""
        key, choice, structs = 0, Choice(), self._kernel.structs
        with suppress(BuildError, UnhandledKeyError):
            structs, key = self._host_structs, next(iter(self.keys()), 0)
            choice = self._keys.choose(key)
        included = "".join(f"#include {quoted(Path(each))}\n" for each in self._kernel.forced_includes)
        return self._options, _preamble(key, structs, self._struct(key, choice)) + included

    def _struct(self, key: int, choice: Choice) -> str | None:
        return choice.struct or self._kernel.struct_names.get("") or self._kernel.struct_names.get(str(key))

    @staticmethod
    def _obtain(kind: str, key: str, fill: Callable[[Path], list[str]]) -> Path:
        return dependencies.obtain(kind, key, fill, dependencies.header_rivals())

    def _unbundled(self) -> list[str]:
        """Headers that only the compiler finds, as through CPATH or a macro."""
        entered = files_entered("".join(self._texts)) - {*self._bundle.files}
        return sorted(path for path in entered if os.path.isabs(path) and is_users_file(path))

    @cached_property
    def _kernel(self) -> Kernel:
        return self._bundle.with_sources(self._built)

    @cached_property
    def _options(self) -> BuildOptions:
        kernel = self._kernel
        macros = [f"{name}={value}" for name, value in kernel.macros(self._number).items()]
        return BuildOptions(
            chip=self._chip,
            defines=(*macros, "HAVE_WORKSPACE", "HAVE_TILING", "ORIG_DTYPE_", *kernel.defines),
            undefines=tuple(kernel.undefines),
            include_dirs=tuple(kernel.include_dirs),
            late_include_dirs=tuple(toolkit_folders()),
            optimisation=kernel.optimisation,
            standard=kernel.standard,
            auto_sync=kernel.auto_sync,
            debug=kernel.debug,
            language="asc",
            standard_headers=False,
        )

    def _wrapper(self, before: str, after: str = "") -> Path:
        kernel = self._kernel
        included = "".join(f"#include {quoted(Path(each))}\n" for each in (*kernel.forced_includes, kernel.file))
        text = bytes_of(f"#define ASCSIM_OPERATOR\n{before}{included}{after}")

        def fill(folder: Path) -> None:
            (folder / "variant.asc").write_bytes(text)

        return cache.obtain("wrapper", cache.digest(text), fill) / "variant.asc"

    @cached_property
    def _tokens(self) -> Tokens:
        wrapper = self._wrapper('#define ASCSIM_LISTS_KEYS\n#include "ascsim/operator_kernel.h"\n')
        self._texts.append(preprocess(wrapper, self._compiler, self._options))
        return Tokens(self._texts[-1])

    @cached_property
    def _keys(self) -> Keys:
        row = [(types[self._number], layouts[self._number]) for _, types, layouts in self._kernel.columns]
        return Keys(self._tokens, row, self._kernel.input_count, self._kernel.name)

    @cached_property
    def _host_structs(self) -> str:
        """Those that the host declares by macros, but for any that the kernel defines itself."""
        own = global_structs(self._tokens)
        return _HOST_STRUCT.sub(lambda found: "" if found[1] in own else found[0], self._kernel.structs)

    def _compile(self, key: int, choice: Choice, output: Path) -> dict[str, Any]:
        kernel, tokens = self._kernel, self._tokens
        functions = device_functions(tokens)
        entry = self._entry(functions)
        struct = self._struct(key, choice)
        before = _preamble(key, self._host_structs, struct)
        if not struct and (reads := tokens.find("__ascsim_reads_default__")):
            advice = "add REGISTER_TILING_DEFAULT(Struct) to the kernel, or REGISTER_TILING_DATA_CLASS to the host"
            problem = f"{kernel.operator} has no tiling struct for GET_TILING_DATA to read"
            raise SourceError(Complaint(problem, *tokens.place(reads[0]), "GET_TILING_DATA", advice))
        if choice.kind:
            before += "#undef KERNEL_TASK_TYPE_DEFAULT\n#define KERNEL_TASK_TYPE_DEFAULT(type)\n"
        serves = serves_matmul(tokens, functions, entry)
        # The driver starts both sides at once for a file that has this word.
        before += "// __mix__\n" if serves or choice.kind in CUBE_KINDS else ""
        arguments = f"<{', '.join(choice.arguments.values())}>" if choice.arguments else ""
        zeros = ", ".join(["nullptr"] * len(kernel.parameters))
        after = f'{self._describer()}extern "C" void {_ENTRY}() {{ {kernel.name}{arguments}({zeros}); }}\n'
        options = replace(self._options, default_kind=choice.kind or "Undeclared")
        units = compile_source(self._wrapper(before, after), self._compiler, options)
        self._texts += [unit.text for unit in units]
        link = [*fast_linker(), "-shared", "-Wl,-Bsymbolic,-z,defs", *(unit.object for unit in units), *runtime_flags()]
        self._compiler.check(self._chip, [*link, "-xassembler", "-", "-o", output], stamp(units, None))
        return {
            "arguments": choice.arguments,
            "ignores_key": choice.ignores_key,
            "serves_matmul": serves and len(units) > 1 and choice.kind != "Cube" and not self._has_branches(),
            "reads_several": len(self._structs_read(struct)) > 1,
            "refusals": [refusal for unit in units for refusal in unit.facts["refusals"]],
        }

    def _structs_read(self, default: str | None) -> set[str | None]:
        tokens = self._tokens
        named = {
            tokens[tokens.split(tokens.inside(call + 1))[0].stop - 1]
            for call in tokens.find(*_READERS)
            if tokens.inside(call + 1)
        }
        return {*named, *(default and default.rpartition("::")[2] for _ in tokens.find("__ascsim_reads_default__"))}

    def _has_branches(self) -> bool:
        """Whether some keys may run no Matmul, though others do."""
        return len(set(self._keys.handled())) > 1

    def _entry(self, functions: list[DeviceFunction]) -> DeviceFunction:
        kernel, tokens = self._kernel, self._tokens
        kernels = [each for each in functions if tokens.find("__global__", within=each.head)]
        entries = [each for each in kernels if each.name == kernel.name]
        if not entries:
            place = tokens.place(kernels[0].head.stop) if kernels else (kernel.file, 1)
            found = f"; it has {shown([each.name for each in kernels])}" if kernels else ""
            problem = f"the file lacks the kernel `{kernel.name}`, which is named after {kernel.operator}{found}"
            raise SourceError(Complaint(problem, *place, kernels[0].name if kernels else ""))
        entry = min(entries, key=lambda each: (tokens[each.head.start] == "template") != self._keys.is_template)
        place, count = tokens.place(entry.head.stop), len(tokens.split(entry.parameters))
        if len(entries) == 1 and count != len(kernel.parameters):
            problem = f"`{kernel.name}` has {count} parameters, and {kernel.operator} passes {len(kernel.parameters)}"
            raise SourceError(Complaint(problem, *place, kernel.name, f"they are {', '.join(kernel.parameters)}"))
        if tokens[entry.head.start] == "template" and not self._keys.is_template:
            advice = "include the header that has ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL"
            raise SourceError(
                Complaint(f"nothing declares the template keys of `{kernel.name}`", *place, kernel.name, advice)
            )
        return entry

    def _describer(self) -> str:
        tokens, structs = self._tokens, self._host_structs
        named = [tokens[index] for index in self._named_in(*_READERS, *_REGISTERED)]
        names = [*member_names(tokens, named), *re.findall(r"(\w+)(?:\[\d+\])?(?: = \{\})?;", structs)]
        names = [name for name in names if not name.startswith("ascsimAfter")]
        words = {tokens[index] for index in range(len(tokens))} | set(re.findall(r"\w+", structs))
        # The high-level API reads its own structs' fields.
        ours = [name for struct, fields in library_fields().items() if struct in words for name in fields]
        used = {tokens[index + 1] for index in tokens.find(".", "->")} | {*named, *ours}
        return describer([*names, *ours], set(names) - used)

    def _named_in(self, *macros: str) -> Iterator[int]:
        tokens = self._tokens
        return (index for call in tokens.find(*macros) for index in tokens.inside(call + 1) if is_name(tokens[index]))
