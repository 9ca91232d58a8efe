"""Gives kernels the entry points that ascsim/entry_points.h describes, and writes their aclrtlaunch headers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ascsim.build.functions import DeviceFunction, before_template_arguments
from ascsim.build.options import BuildOptions
from ascsim.source.text import bytes_of
from ascsim.source.tokens import Tokens, is_name

_SCALARS = {"p": "void*", "c": "const void*", "b": "bool", "f2": "half", "f4": "float", "f8": "double"}
_VISIBLE = '__attribute__((weak, used, visibility("default")))'


@dataclass(frozen=True)
class Export:
    """A kernel with entry points. `template` is its template parameters, and `deduces` says if a call can find one."""

    name: str
    parameters: Sequence[str]
    namespace: str = ""
    template: str = ""
    deduces: bool = False


def export_kernels(
    tokens: Tokens, kernels: Sequence[tuple[DeviceFunction, Mapping[str, str]]], options: BuildOptions
) -> list[Export]:
    """Adds entry points to rewritten kernels. One name cannot stand for several, so overloads get none."""
    primaries = Counter(kernel.name for kernel, _ in kernels if _template_parameters(tokens, kernel) != [])
    exports = []
    for kernel, parameters in kernels:
        template = _template_parameters(tokens, kernel)
        namespaces = list(_namespaces(tokens, kernel.head.start))
        has_pack = tokens.find("...", within=range(kernel.head.start, kernel.parameters.stop))
        if primaries[kernel.name] != 1 or has_pack or "" in namespaces:
            continue
        export = Export(kernel.name, list(parameters), "::".join(namespaces))
        if template is None:
            edits = {kernel.body.stop: _plain_entry_points(export, parameters)}
        elif template:
            export, edits = _template_entry_point(tokens, kernel, export, template)
        else:
            name = before_template_arguments(tokens, kernel.head.stop - 1)
            arguments = tokens.spelling(range(name + 1, kernel.head.stop))
            edits = {kernel.body.start - 1: f"(void)&aclrtlaunch_{kernel.name}{arguments};"} if arguments else {}
        exports += [export] if template != [] else []
        for index, text in {} if options.cube_side else edits.items():
            before = index == kernel.head.start
            tokens.replace(index, f"{text} {tokens.current(index)}" if before else f"{tokens.current(index)} {text}")
    return exports


def _plain_entry_points(export: Export, declarations: Mapping[str, str]) -> str:
    name, signature = export.name, f"ascsim_signature_{export.name}"
    numbers = range(len(declarations))
    parameters = "".join(f", ::ascsim::Passed<{signature}, {number}> a{number}" for number in numbers)
    return (
        f"using {signature} = void({', '.join(declarations.values())}); "
        f'extern "C" {_VISIBLE} uint32_t aclrtlaunch_{name}(uint32_t blocks, void* stream{parameters}) '
        f"{{ return {_launch(name, name, len(declarations))}; }} "
        f'extern "C" {_VISIBLE} void ascsim_entry_{name}() {{ ::ascsim::callWithZeros({name}); }} '
        # Python reads the parameters' types from this variable's debugging information.
        f"__attribute__((used)) static {signature}* ascsim_typed_{name}; "
        f"__attribute__((used)) static const auto ascsim_description_{name} = "
        f'::ascsim::describeParameters("{name}", static_cast<{signature}*>(nullptr));'
    )


def _launch(name: str, kernel: str, count: int) -> str:
    call = f'::ascsim::Call{{__builtin_return_address(0), "aclrtlaunch_{name}"}}'
    return f"::ascsim::launchFor({call}, blocks, stream, {kernel}{''.join(f', a{each}' for each in range(count))})"


def _template_entry_point(
    tokens: Tokens, kernel: DeviceFunction, export: Export, template: list[range]
) -> tuple[Export, dict[int, str]]:
    """Each instance of the kernel mentions the same instance of its entry point, which brings that into being."""
    bare = [range(part.start, next(iter(tokens.find("=", within=part)), part.stop)) for part in template]
    names = [tokens[part.stop - 1] if len(part) > 1 and is_name(tokens[part.stop - 1]) else "" for part in bare]
    deduces = bool(tokens.find(*names, within=kernel.parameters))
    head = ", ".join(tokens.spelling(part) for part in template)
    export = Export(export.name, export.parameters, export.namespace, head, deduces)
    if "" in names:
        return export, {}
    function, arguments = f"aclrtlaunch_{export.name}", f"<{', '.join(names)}>"
    parameters = "".join(f", ::ascsim::Argument a{number}" for number in range(len(export.parameters)))
    declaration = (
        f"template <{', '.join(tokens.spelling(part) for part in bare)}> "
        f'__attribute__((used, visibility("default"))) uint32_t {function}(uint32_t blocks, void* stream{parameters})'
    )
    launch = _launch(export.name, export.name + arguments, len(export.parameters))
    return export, {
        kernel.head.start: f"{declaration};",
        kernel.body.start - 1: f"(void)&{function}{arguments};",
        kernel.body.stop: f"{declaration} {{ return {launch}; }}",
    }


def _template_parameters(tokens: Tokens, kernel: DeviceFunction) -> list[range] | None:
    """None for a plain function, and none for an explicit specialisation."""
    start = kernel.head.start
    if tokens[start] != "template":
        return None
    depth = 0
    for index in tokens.outermost(start + 1, kernel.head.stop):
        depth += (tokens[index] == "<") - (tokens[index] == ">")
        if depth == 0:
            return tokens.split(range(start + 2, index))
    return []


def _namespaces(tokens: Tokens, index: int) -> Iterator[str]:
    """The namespaces around a token, outermost first. An unnamed one is an empty string."""
    for keyword in tokens.find("namespace", within=range(index)):
        brace = next((each for each in tokens.outermost(keyword) if tokens[each] in ("{", ";")), keyword)
        if tokens.partner(brace) > index:
            yield tokens.spelling(range(keyword + 1, brace))


def launch_declaration(export: Export, compiled: bytes) -> str:
    """What declares a kernel's aclrtlaunch function to the host. The types are read from its compiled object."""
    function = f"aclrtlaunch_{export.name}"
    if export.template:
        types = ["::ascsim::Argument"] * len(export.parameters)
    else:
        found = re.search(rb"ascsim-parameters %s:([ \w]*)\0" % bytes_of(export.name), compiled)
        types = [_host_type(code) for code in (found[1].decode() if found else "").split()]
    # The kernel's own names may be macros on the host, or clash with ours.
    parameters = "".join(f", {kind} /* {name} */" for kind, name in zip(types, export.parameters, strict=True))
    declaration = f"uint32_t {function}(uint32_t /* blocks */, aclrtStream{parameters});"
    if not export.template:
        return f'extern "C" {declaration}'
    declaration = f"template <{export.template}>\n{declaration}"
    scope = export.namespace
    return f"namespace {scope} {{\n{declaration}\n}}\nusing {scope}::{function};" if scope else declaration


def _host_type(code: str) -> str:
    kind, size = code[0], int(code[1:])
    if kind == "s":
        return f"::ascsim::ByAddress<{size}>"
    integer = f"{'u' if kind in 'uU' else ''}int{size * 8}_t"
    return _SCALARS.get(kind) or _SCALARS.get(code) or (f"::ascsim::Enum<{integer}>" if kind in "IU" else integer)
