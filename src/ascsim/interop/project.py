"""An operator project as `ascsim.load` gives it: each operator is a function that tiles, allocates and launches."""

from __future__ import annotations

import ctypes
import math
import os
import sys
from collections.abc import Sequence
from ctypes import byref, c_bool, c_char_p, c_int32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascsim.interop.aclnn import Handles, dtype_of
from ascsim.interop.building import accept
from ascsim.interop.errors import RefusedError
from ascsim.interop.launching import Launching, launching, outcome
from ascsim.interop.loaded import Loaded, Shared
from ascsim.interop.memory import Staging, is_tensor
from ascsim.interop.native import call_as, lib, named_call
from ascsim.interop.own_python import operators
from ascsim.operators.definition import Attribute, Definition, Port, snake_case
from ascsim.spec.chips import Chip
from ascsim.spec.layouts import Call, InferredTensor, OperatorArgument

__tracebackhide__ = True

ENDS_SECONDS, _MOST_WORKSPACE_OF_ENDS = 10, 1 << 30

lib.ascsim_infer_operator.argtypes = (c_void_p, c_char_p, c_void_p, c_void_p)
lib.ascsim_plan_operator.argtypes = (Call, c_void_p, c_char_p, c_void_p, c_bool, c_void_p, c_void_p)
lib.ascsim_execute_operator.argtypes = (Call, c_void_p, c_uint64, c_void_p, c_void_p)


@dataclass(frozen=True)
class _Library:
    chip: Chip
    operators: dict[str, Definition]
    table: int
    fingerprint: str


def load_operators(loaded: Loaded[_Library], chip: Chip) -> _Library:
    built = operators.build(loaded.sources, chip, loaded.options, loaded.chip_name is not None)
    accept(built.result)
    table = ctypes.addressof(c_int32.in_dll(ctypes.CDLL(built.library), "ascsim_package"))
    return _Library(built.chip, built.operators, table, built.fingerprint)


class Project(Shared):
    """Its operators are its attributes and its items, by their own names or in snake case."""

    def __init__(self, loaded: Loaded[_Library]) -> None:
        self.__loaded, self.__name = loaded, os.path.basename(loaded.sources[0])
        loaded.current()

    def __getitem__(self, name: str) -> Any:
        known = next((each for each in dir(self) if name in (each, snake_case(each))), None)
        if known is None:
            raise KeyError(f"{self.__name} has no operator {name}; it has {', '.join(dir(self))}")
        return Operator(self.__loaded, known)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return list(self.__loaded.current().operators)

    def __repr__(self) -> str:
        return f"<operators of {self.__name}: {', '.join(dir(self))}>"


class Operator:
    def __init__(self, loaded: Loaded[_Library], name: str) -> None:
        self._loaded, self.__name__, self.__qualname__ = loaded, name, name
        self.__doc__ = _signature(self.definition)

    @property
    def definition(self) -> Definition:
        return self._loaded.current().operators[self.__name__]

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        return _Invocation(self._loaded.current(), self.definition, values, named).run(self._loaded.timeout)

    def empty_outputs(self, /, *values: Any, **named: Any) -> Any:
        """What the call would return, with no values. It looks only at the shapes and types of tensors."""
        return _Invocation(self._loaded.current(), self.definition, values, named).infer()

    def try_sizes(self, /, *values: Any, **named: Any) -> None:
        """Runs the tiling, and the kernel's first and last block on zeros, and raises for an error as a call does.

        It looks only at the shapes and types of tensors, which may be of many gigabytes, as from `np.broadcast_to`.
        """
        _Invocation(self._loaded.current(), self.definition, values, named).try_sizes(self._loaded.timeout)

    @property
    def chip(self) -> Chip:
        return self._loaded.current().chip

    @property
    def names_chip(self) -> bool:
        return self._loaded.chip_name is not None

    def rebuilt(self, *defines: str, chip: str | None = None) -> Operator:
        """The same operator with more macros, or for another chip."""
        own = self._loaded
        options = own.options | {"defines": tuple(dict.fromkeys((*own.options["defines"], *defines)))}
        if options == own.options and chip is None:
            return self
        return Operator(Loaded(load_operators, own.sources, options, chip or own.chip_name, own.timeout), self.__name__)

    def request(self) -> tuple[list[str], dict[str, Any], float]:
        """Its folders, the options of its build, and its time limit."""
        return self._loaded.sources, self._loaded.options, self._loaded.timeout

    def tiling_keys(self, rows: Sequence[int]) -> list[int]:
        return operators.tiling_keys(self._loaded.sources, self.chip, self._loaded.options, self.__name__, rows)

    def __repr__(self) -> str:
        return f"<operator {self.__doc__}>"


def _parameters(definition: Definition) -> list[Port | Attribute]:
    """In the order of its aclnn function."""
    return [*definition.inputs, *definition.attributes, *(port for port in definition.outputs if port.same_as < 0)]


def _signature(definition: Definition) -> str:
    return f"{definition.name}({', '.join(each.name for each in _parameters(definition))})"


def _members(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [] if value is None else [value]


class _Invocation:
    def __init__(self, loaded: _Library, definition: Definition, values: Sequence[Any], named: dict[str, Any]) -> None:
        self._loaded, self._definition, self._name = loaded, definition, definition.name
        names = [each.name for each in _parameters(definition)]
        if len(values) > len(names):
            raise TypeError(
                f"{_signature(definition)} takes at most {len(names)} arguments, and is given {len(values)}"
            )
        self._given = dict(zip(names, values))
        for name in named:
            if name in self._given or name not in names:
                raise TypeError(
                    f"{_signature(definition)}: `{name}` is {'given twice' if name in names else 'unknown'}"
                )
        self._given |= named
        required = [port.name for port in definition.inputs if port.presence != "Optional"]
        required += [each.name for each in definition.attributes if each.is_required]
        required += [port.name for port in definition.outputs if port.presence == "Dynamic"]
        if missing := [name for name in required if self._given.get(name) is None]:
            raise TypeError(f"{_signature(definition)}: `{missing[0]}` is missing")
        self._staging = Staging(self._name, takes_workspace=False)
        self._handles = Handles(self._name, self._staging)

    def run(self, timeout: float) -> Any:
        for port in self._definition.ports:
            self._handles.stage(port, self._given.get(port.name))
        with launching(self._staging, self._loaded.chip, timeout) as launch, self._handles:
            self._staging.copy_in(launch.device)
            arguments = self._inputs()
            if self._lacks_outputs():
                self._make_outputs(arguments)
                self._staging.copy_in(launch.device)
            self._execute(launch, arguments)
        return self._returned()

    def try_sizes(self, timeout: float) -> None:
        for port in self._definition.ports:
            self._handles.stage(port, self._given.get(port.name), has_values=False)
        limit = min(timeout or ENDS_SECONDS, ENDS_SECONDS)
        with launching(self._staging, self._loaded.chip, limit) as launch, self._handles:
            if self._lacks_outputs():
                self._make_outputs(self._inputs(), has_values=False)
            lib.ascsim_choose_ends(True)
            try:
                self._handles.give_zeros()
                self._execute(launch, self._inputs(), _MOST_WORKSPACE_OF_ENDS)
            finally:
                lib.ascsim_choose_ends(False)

    def _inputs(self) -> list[OperatorArgument]:
        """With the attributes."""
        return [*map(self._argument, self._definition.inputs), *map(self._argument, self._definition.attributes)]

    def _lacks_outputs(self) -> bool:
        return any(self._given.get(port.name) is None for port in self._definition.outputs)

    def infer(self) -> Any:
        definition = self._definition
        for port in definition.inputs:
            self._handles.stage(port, self._given.get(port.name), has_values=False)
        with self._handles:
            self._make_outputs(self._inputs(), has_values=False)
        return self._returned()

    def _returned(self) -> Any:
        outputs = [self._given.get(port.name) for port in self._definition.outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _argument(self, defined: Port | Attribute) -> OperatorArgument:
        value = self._given.get(defined.name)
        if value is None:
            return OperatorArgument()
        made = (
            self._handles.port(defined, value) if isinstance(defined, Port) else self._handles.attribute(defined, value)
        )
        if isinstance(made, c_void_p):
            return OperatorArgument(made, 0, 0, True)
        return (
            OperatorArgument(None, 0, made, True) if isinstance(made, float) else OperatorArgument(None, made, 0, True)
        )

    def _make_outputs(self, arguments: list[OperatorArgument], *, has_values: bool = True) -> None:
        """Those that are not given, as the operator's InferShape says. None leaves out an optional one."""
        outputs, given = self._definition.outputs, self._given
        counts = [
            len(_members(given[port.name])) if port.name in given and port.presence != "Required" else 1
            for port in outputs
        ]
        listed = [*arguments, *(OperatorArgument(None, count, 0, True) for count in counts)]
        inferred = (InferredTensor * sum(counts))()
        call_as(self._name)
        code = lib.ascsim_infer_operator(
            self._loaded.table, self._name.encode(), (OperatorArgument * len(listed))(*listed), inferred
        )
        outcome(self._name, code)
        tensor = next((each for value in given.values() for each in _members(value) if is_tensor(each)), None)
        for number, port in enumerate(outputs):
            if given.get(port.name) is None and counts[number]:
                found = inferred[sum(counts[:number])]
                shape = found.shape[: found.rank]
                if port.has_computed_shape or min(shape, default=0) < 0:
                    raise TypeError(f"{_signature(self._definition)}: the shape of `{port.name}` is not known; pass it")
                given[port.name] = _blank(shape, dtype_of(found.type), tensor)
                self._handles.stage(port, given[port.name], is_blank=True, has_values=has_values)

    def _execute(self, launch: Launching, inputs: list[OperatorArgument], most_workspace: float = math.inf) -> None:
        outputs = (
            OperatorArgument() if port.same_as >= 0 else self._argument(port) for port in self._definition.outputs
        )
        arguments = (OperatorArgument * (len(inputs) + len(self._definition.outputs)))(*inputs, *outputs)
        size, executor, workspace = c_uint64(), c_void_p(), c_void_p()
        first, second = named_call(f"aclnn{self._name}GetWorkspaceSize"), named_call(f"aclnn{self._name}")
        table, name = self._loaded.table, self._name.encode()
        code = lib.ascsim_plan_operator(first, table, name, arguments, False, byref(size), byref(executor))
        outcome(self._name, code, RefusedError)
        stream = lib.ascsim_current_stream(launch.device)

        def start() -> int:
            code = lib.ascsim_execute_operator(second, workspace, size, executor, stream)
            return int(code or (0 if launch.is_captured else lib.aclrtSynchronizeStream(stream)))

        if size.value > most_workspace:
            raise MemoryError(f"{self._name} asks for a workspace of {size.value:,} bytes")
        if size.value:
            workspace.value = self._staging.allocate("the workspace", size.value)
        launch.run(self._name, start)


def _blank(shape: list[int], dtype: str, like: Any) -> Any:
    if like is not None:
        return like.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
    if dtype == "bfloat16" or dtype.startswith("float8"):
        import ml_dtypes

        return np.zeros(shape, getattr(ml_dtypes, dtype))
    return np.zeros(shape, dtype)
