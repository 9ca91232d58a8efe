"""Writes the verification package: a CMake project that follows the path."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from ascsim.audit.survey import Survey
from ascsim.audit.verify.cases import Argument, Scalar, Tensor, case_of
from ascsim.audit.verify.symbols import Symbols

FILES = ("CMakeLists.txt", "main.cpp", "kernel.cpp")
_C_TYPES = {"FLOAT": "float", "INT32": "int32_t", "INT64": "int64_t", "BOOL": "uint8_t"}
# In the order of release. A list releases the tensors in it.
_HANDLES = {"TensorList": "lists", "Tensor": "tensors", "Scalar": "scalars", "IntArray": "arrays"}
_MADE = """
#define CHECK_MADE(handle) \\
    if ((handle) == nullptr) return Succeeded(-1, __LINE__)
"""
_KERNELS = """
set(SOC_VERSION Ascend910B3 CACHE STRING "The chip")
set(RUN_MODE npu CACHE STRING "Where kernels run")
file(GLOB kernel_rules "${{ASCEND_CANN_PACKAGE_PATH}}/*/tikcpp/ascendc_kernel_cmake/{rules}")
list(GET kernel_rules 0 kernel_rules)
include("${{kernel_rules}}")
{function}(kernels STATIC kernel.cpp)
"""
_KERNELS_AS_LANGUAGE = """
find_package({language} REQUIRED)
enable_language({language})
set_source_files_properties(kernel.cpp PROPERTIES LANGUAGE {language})
add_library(kernels STATIC kernel.cpp)
"""


def write_package(survey: Survey, symbols: Symbols) -> dict[str, str]:
    """Each file's text, by its name."""
    return _aclnn(survey, symbols) if survey.path.verify == "aclnn" else _kernel_launch(survey, symbols)


def _fill(name: str, **parts: str) -> str:
    return Template((Path(__file__).with_name("templates") / f"{name}.in").read_text(encoding="utf-8")).substitute(
        parts
    )


def _include(header: str) -> str:
    return f"#include {header}" if header.startswith("[") else f'#include "{header}"'


def _libraries(symbols: Symbols, *concepts: str) -> str:
    return " ".join(re.sub(r"^(lib|-l)", "", symbols.concept(each)) for each in concepts)


def _main(survey: Survey, symbols: Symbols, body: "_Body", **parts: str) -> str:
    reset = survey.apis.get("aclrtResetDevice") or survey.api("aclrtResetDevice")
    used = [(kind, plural) for kind, plural in _HANDLES.items() if kind in body.handles]
    return _fill(
        "main.cpp",
        policy=symbols.concept("allocation-policy"),
        reset=reset.name,
        work="\n".join(f"    {line}".rstrip() for line in body.lines),
        comparisons="\n".join(f"    {line}" for line in body.comparisons),
        resources="".join(f"\n    std::vector<acl{kind}*> {plural};" for kind, plural in used),
        releases="".join(
            f"\n    for (acl{kind}* each : resources.{plural}) isClean &= SUCCEEDED(aclDestroy{kind}(each));"
            for kind, plural in used
        ),
        helpers=_MADE if used else "",
        **parts,
    )


def _listed(values: Sequence[float]) -> str:
    return f"{{{', '.join(f'{value:.9g}' for value in values)}}}"


class _Body:
    """The statements that make the arguments, and those that compare the results."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.comparisons: list[str] = []
        self.handles: set[str] = set()

    def data(self, name: str, tensor: Tensor) -> None:
        c_type = _C_TYPES[tensor.type]
        self.lines += [
            f"void* {name}Address = nullptr;",
            f"if (!CopyIn<{c_type}>(resources, {_listed(tensor.values)}, &{name}Address)) return false;",
        ]
        if tensor.expected is not None:
            self.comparisons.append(
                f'allMatch &= Matches<{c_type}>("{name}", {name}Address, {_listed(tensor.expected)});'
            )

    def _handle(self, kind: str, name: str, arguments: str) -> None:
        self.handles.add(kind)
        self.lines += [f"acl{kind}* {name} = aclCreate{kind}({arguments});", f"CHECK_MADE({name});"]
        self.lines += [f"resources.{_HANDLES[kind]}.push_back({name});", ""]

    def argument(self, name: str, value: Argument) -> str:
        if isinstance(value, str):
            self.lines += [f"const auto {name} = {value};", ""]
        elif isinstance(value, Scalar):
            self.lines.append(f"float {name}Value = {value.value:g};")
            self._handle("Scalar", name, f"&{name}Value, ACL_FLOAT")
        elif isinstance(value, tuple):
            self.lines.append(f"const int64_t {name}Values[] = {_listed(value)};")
            self._handle("IntArray", name, f"{name}Values, {len(value)}")
        elif isinstance(value, list):
            members = [self.argument(f"{name}{index}", each) for index, each in enumerate(value)]
            self.lines.append(f"aclTensor* {name}Members[] = {{{', '.join(members)}}};")
            self._handle("TensorList", name, f"{name}Members, {len(value)}")
            release = f"resources.tensors.resize(resources.tensors.size() - {len(value)});"
            self.lines.insert(-1, f"{release}  // The list releases its tensors.")
        else:
            self.data(name, value)
            rank = len(value.shape)
            self.lines.append(f"const int64_t {name}Shape[] = {_listed(value.shape)};")
            self.lines.append(f"const int64_t {name}Strides[] = {_listed(list(_strides(value.shape)))};")
            view = f"{name}Shape, {rank}, ACL_{value.type}, {name}Strides, 0"
            self._handle("Tensor", name, f"{view}, ACL_FORMAT_ND, {name}Shape, {rank}, {name}Address")
        return name


def _strides(shape: Sequence[int]) -> Iterator[int]:
    return (math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _aclnn(survey: Survey, symbols: Symbols) -> dict[str, str]:
    op, body, types = survey.op, _Body(), {}
    first_phase = f"aclnn{op.name}GetWorkspaceSize"
    if op.known and (case := case_of(op.known)):
        names = [body.argument(each.name, value) for each, value in zip(op.known.declared, case, strict=True)]
        call = f"{first_phase}({', '.join(names)}, &workspaceSize, &executor)"
        types[first_phase] = [*(each.c_type for each in op.known.declared), "uint64_t*", "aclOpExecutor**"]
    else:
        call = symbols.lacking(op.name, "case")
    body.lines += [
        "uint64_t workspaceSize = 0;",
        "aclOpExecutor* executor = nullptr;",
        f"CHECK({call});",
        "void* workspace = nullptr;",
        "if (workspaceSize > 0 && !Allocate(resources, workspaceSize, &workspace)) return false;",
        f"CHECK(aclnn{op.name}(workspace, workspaceSize, executor, resources.stream));",
    ]
    includes = "\n".join(
        map(_include, [symbols.concept("runtime-header"), symbols.name(f"aclnnop/aclnn_{op.header}.h")])
    )
    purpose = f"It calls aclnn{op.name} in two phases, and checks the result."
    main = _main(survey, symbols, body, purpose=purpose, includes=includes, declarations="")
    libraries = _libraries(symbols, "operator-library", "tensor-library", "runtime-library")
    project = _fill("CMakeLists.txt", kernels="", libraries=libraries)
    return {"CMakeLists.txt": project, "main.cpp": symbols.checked(main, types)}


def _kernel_launch(survey: Survey, symbols: Symbols) -> dict[str, str]:
    x, y, body = [1, 2, 3, 4, 5, 6, 7, 8], [0.5, -1, 2, 0.25, -3, 1.5, 4, 1.25], _Body()
    body.data("x", Tensor((8,), x))
    body.data("y", Tensor((8,), y))
    body.data("z", Tensor((8,), [0] * 8, [one + other for one, other in zip(x, y, strict=True)]))
    body.lines += ["", "LaunchAdd(resources.stream, xAddress, yAddress, zAddress, 8);"]
    main = _main(
        survey,
        symbols,
        body,
        purpose="It launches the kernel of kernel.cpp, and checks the result.",
        includes=_include(symbols.concept("runtime-header")),
        declarations="\nvoid LaunchAdd(void* stream, void* x, void* y, void* z, uint32_t count);\n",
    )
    launch = symbols.concept("launch", "<<<1, nullptr, stream>>>")
    entry = symbols.concept("kernel-entry")
    kernel = _fill("kernel.cpp", include=_include(symbols.concept("kernel-header")), entry=entry, launch=launch)
    if (seen := symbols.sighting("kernel-build")) and seen.text.startswith("find_package"):
        kernels = _KERNELS_AS_LANGUAGE.format(language=symbols.concept("kernel-build", "ASC"))
    else:
        kernels = _KERNELS.format(rules=symbols.name("ascendc.cmake"), function=symbols.concept("kernel-build"))
    project = _fill("CMakeLists.txt", kernels=kernels, libraries=f"kernels {_libraries(symbols, 'runtime-library')}")
    return {"CMakeLists.txt": project, "main.cpp": symbols.checked(main, {}), "kernel.cpp": symbols.checked(kernel, {})}
