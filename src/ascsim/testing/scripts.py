"""A failure as a script that needs only ascsim."""

import base64
import os
import textwrap
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ascsim.build.coverage import SWITCH
from ascsim.interop.aclnn import Strided, storage_of
from ascsim.interop.memory import Array
from ascsim.interop.module import as_defines
from ascsim.testing.cases import is_real, stand_in
from ascsim.testing.failures import Failure
from ascsim.testing.subjects import OperatorSubject

_MOST_SPELLED = 1024
_HEAD = """\
# Written by ascsim test. It fails until the fault is fixed.
import base64
import zlib
from math import inf, nan
from pathlib import Path

import numpy as np
from ml_dtypes import bfloat16

import ascsim


def unpacked(text, shape, dtype):
    return np.frombuffer(bytearray(zlib.decompress(base64.b64decode(text))), dtype).reshape(shape)


def unwritten(shape, dtype):
    return np.frombuffer(bytearray(b"B" * np.empty(shape, dtype).nbytes), dtype).reshape(shape)


"""


def script_of(subject: OperatorSubject, failure: Failure, folder: Path) -> str:
    """`folder` is where it will lie."""
    sources, built, timeout = subject.operator.request()
    chosen = {"defines": as_defines(each for each in built["defines"] if each != SWITCH)}
    options = chosen | {"include_dirs": list(built["include_dirs"]), "chip": failure.case.chip, "timeout": timeout}
    paths = [
        f"Path(__file__).parent / {os.path.relpath(os.path.realpath(each), folder.resolve())!r}" for each in sources
    ]
    load = ", ".join([*paths, *(f"{name}={value!r}" for name, value in options.items() if value)])
    spell = _stand_in if failure.is_huge else _spelled
    given = {name: spell(value) for name, value in subject.as_passed(failure.case, failure.arguments).items()}
    blanks = subject.blanks(failure.case, failure.expected)
    given |= {name: _blank(each, is_huge=failure.is_huge) for name, each in blanks.items()}
    lines = [f"operators = ascsim.load({load})", "arguments = {"]
    lines += [f"    {name!r}: {value}," for name, value in given.items()]
    operator = f"operators[{subject.name!r}]"
    lines += ["}", f"{operator}.try_sizes(**arguments)" if failure.is_huge else f"outputs = {operator}(**arguments)"]
    if (mismatch := failure.mismatch) is not None:
        is_one = len(subject.definition.outputs) == 1 and subject.definition.outputs[0].presence != "Dynamic"
        actual, is_judged = "outputs" if is_one else f"outputs[{failure.output}]", np.isfinite(mismatch.allowed)
        lines += [f"expected = {_spelled(mismatch.expected)}", f"allowed = {_spelled(_rounded_up(mismatch.allowed))}"]
        if not is_judged.all():
            actual = f"np.where(np.isfinite(allowed), {actual}, expected)"
        lines += [f"ascsim.assert_close({actual}, expected, rtol=0, atol=np.nan_to_num(allowed, posinf=0))"]
    return _HEAD + "\n".join(lines) + "\n"


def _rounded_up(allowed: Array) -> Array:
    return np.where(allowed > 0, np.nextafter(allowed.astype(np.float32), np.float32(np.inf)), np.float32(0))


def _dtype(dtype: np.dtype[Any]) -> str:
    return "bfloat16" if dtype.name == "bfloat16" else repr(dtype.name)


def _blank(given: Any, *, is_huge: bool) -> str:
    if isinstance(given, list):
        return f"[{', '.join(_blank(each, is_huge=is_huge) for each in given)}]"
    if given is None:
        return "None"
    return _stand_in(stand_in(*given)) if is_huge else f"unwritten({given[0]}, {_dtype(given[1])})"


def _stand_in(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_stand_in, value))}]"
    is_array = isinstance(value, np.ndarray)
    return f"np.broadcast_to(np.zeros((), {_dtype(value.dtype)}), {value.shape})" if is_array else _spelled(value)


def _spelled(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_spelled, value))}]"
    if not isinstance(value, np.ndarray):
        return repr(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, Strided):
        layout = f"{value.shape}, {_dtype(value.dtype)}, strides={value.strides}"
        return f"np.ndarray({layout}, buffer={_spelled(storage_of(value))}.view('u1')).view(ascsim.Strided)"
    if value.size > _MOST_SPELLED:
        text = base64.b64encode(zlib.compress(value.tobytes())).decode()
        return f"unpacked({text!r}, {value.shape}, {_dtype(value.dtype)})"
    # NumPy prints the shortest digits that give its own types back, and bfloat16 is a part of float32.
    items = value.astype(np.float32) if value.dtype.kind == "V" and is_real(value.dtype) else value
    numbers = textwrap.fill(", ".join(map(str, items.ravel())), 110, subsequent_indent=" " * 8, break_on_hyphens=False)
    return f"np.array([{numbers}], {_dtype(value.dtype)}).reshape({value.shape})"
