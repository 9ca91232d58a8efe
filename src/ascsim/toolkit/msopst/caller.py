"""Calls one operator through ACL, on data in files. It is a program of its own, and imports nothing of ascsim."""

import ctypes
import json
import signal
import sys
from contextlib import ExitStack
from ctypes import byref, c_float, c_int, c_int64, c_size_t, c_uint8, c_void_p
from pathlib import Path
from typing import Any

_TO_DEVICE, _TO_HOST = 1, 2
_ABSENT = -1
_SCALARS = {"Bool": c_uint8, "Int": c_int64, "Float": c_float}


def _array(kind: Any, values: Any) -> Any:
    return (kind * len(values))(*values)


class _Caller:
    def __init__(self, library: str, undo: ExitStack) -> None:
        self._undo = undo
        self._acl = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
        self._acl.aclGetRecentErrMsg.restype = ctypes.c_char_p
        self._memories: dict[str, c_void_p] = {}

    def _call(self, name: str, *arguments: Any) -> None:
        if code := getattr(self._acl, name)(*arguments):
            sys.exit(f"{name} returns {code}: {(self._acl.aclGetRecentErrMsg() or b'').decode(errors='replace')}")

    def _made(self, maker: str, *arguments: Any) -> c_void_p:
        getattr(self._acl, maker).restype = c_void_p
        handle = c_void_p(getattr(self._acl, maker)(*arguments))
        self._undo.callback(getattr(self._acl, maker.replace("Create", "Destroy")), handle)
        return handle

    def _tensor(self, tensor: dict[str, Any] | None, *, is_input: bool) -> tuple[c_void_p, c_void_p]:
        if tensor is None:
            description = self._made("aclCreateTensorDesc", _ABSENT, 0, None, _ABSENT)
            return description, self._made("aclCreateDataBuffer", None, c_size_t(0))
        shape, size, memory = tensor["shape"], c_size_t(tensor["bytes"]), c_void_p()
        lengths = _array(c_int64, shape)
        description = self._made("aclCreateTensorDesc", tensor["type"], len(shape), lengths, tensor["format"])
        if size.value:
            self._call("aclrtMalloc", byref(memory), size, 0)
            self._undo.callback(self._acl.aclrtFree, memory)
            self._memories[tensor["file"]] = memory
        if size.value and is_input:
            content = Path(tensor["file"]).read_bytes()
            self._call("aclrtMemcpy", memory, size, content, size, _TO_DEVICE)
            if tensor["is_const"]:
                self._call("aclSetTensorConst", description, content, size)
        return description, self._made("aclCreateDataBuffer", memory, size)

    def _side(self, tensors: list[Any], *, is_input: bool) -> tuple[Any, ...]:
        made = [self._tensor(each, is_input=is_input) for each in tensors]
        return len(made), *(_array(c_void_p, [each[part] for each in made]) for part in (0, 1))

    def _attributes(self, attributes: list[Any]) -> c_void_p:
        held = self._made("aclopCreateAttr")
        for name, kind, value in attributes:
            given: tuple[Any, ...]
            if kind == "ListListInt":
                lists = [_array(c_int64, each) for each in value]
                given = len(value), _array(c_int, [*map(len, value)]), _array(c_void_p, [*map(ctypes.addressof, lists)])
            elif kind.startswith("List"):
                given = len(value), _array(_SCALARS[kind.removeprefix("List")], value)
            else:
                given = (value.encode() if kind == "String" else _SCALARS[kind](value),)
            self._call(f"aclopSetAttr{kind}", held, name.encode(), *given)
        return held

    def run(self, call: dict[str, Any]) -> None:
        self._call("aclInit", None)
        self._undo.callback(self._acl.aclFinalize)
        self._call("aclrtSetDevice", call["device"])
        self._undo.callback(self._acl.aclrtResetDevice, call["device"])
        tensors = (*self._side(call["inputs"], is_input=True), *self._side(call["outputs"], is_input=False))
        attributes = self._attributes(call["attributes"])
        self._call("aclopCompileAndExecute", call["operator"].encode(), *tensors, attributes, 0, 0, None, None)
        self._call("aclrtSynchronizeStream", None)
        for output in call["outputs"]:
            content, size = ctypes.create_string_buffer(output["bytes"]), c_size_t(output["bytes"])
            if size.value:
                self._call("aclrtMemcpy", content, size, self._memories[output["file"]], size, _TO_HOST)
            Path(output["file"]).write_bytes(content.raw)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with ExitStack() as stack:
        _Caller(sys.argv[1], stack).run(json.loads(Path(sys.argv[2]).read_bytes()))
