"""Calls a built-in operator by the graph engine's name, through ctypes. It runs in a worker process."""

from ctypes import byref, c_float, c_int64, c_uint64, c_void_p

import numpy as np
from operators.harness import ACL_TYPES, FORMAT_ND, TO_DEVICE, TO_HOST, integers, library


def execute(name, inputs, outputs, attributes):
    """Returns the code, its message, and the outputs. Those that are given serve for their shapes and types."""
    acl, memories = library(), []
    for maker in ("aclCreateTensorDesc", "aclCreateDataBuffer", "aclopCreateAttr"):
        getattr(acl, maker).restype = c_void_p

    def side(arrays):
        described, buffers = [], []
        for array in arrays:
            memory, size = c_void_p(), c_uint64(array.nbytes)
            assert acl.aclrtMalloc(byref(memory), size, 0) == 0
            assert acl.aclrtMemcpy(memory, size, array.tobytes(), size, TO_DEVICE) == 0
            memories.append(memory)
            described.append(
                acl.aclCreateTensorDesc(ACL_TYPES[array.dtype], array.ndim, integers(array.shape), FORMAT_ND)
            )
            buffers.append(acl.aclCreateDataBuffer(memory, size))
        return len(arrays), *((c_void_p * len(arrays))(*each) for each in (described, buffers))

    held = c_void_p(acl.aclopCreateAttr())
    for key, value in attributes.items():
        kind, *given = {
            bool: lambda value: ("Bool", value),
            int: lambda value: ("Int", c_int64(value)),
            float: lambda value: ("Float", c_float(value)),
            list: lambda value: ("ListInt", len(value), integers(value)),
        }[type(value)](value)
        assert getattr(acl, f"aclopSetAttr{kind}")(held, key.encode(), *given) == 0
    results = [np.zeros(each.shape, each.dtype) for each in outputs]
    code = acl.aclopCompileAndExecute(name.encode(), *side(inputs), *side(results), held, 0, 0, None, None)
    code = code or acl.aclrtSynchronizeStream(None)
    for result, memory in zip(results, memories[len(inputs) :], strict=True):
        size = c_uint64(result.nbytes)
        assert acl.aclrtMemcpy(c_void_p(result.ctypes.data), size, memory, size, TO_HOST) == 0
    return code, (acl.aclGetRecentErrMsg() or b"").decode(), results
