"""`ascsim.why`, and the way from an array's elements to the launches that wrote them."""

from __future__ import annotations

import operator
import os
import signal
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from ascsim.debug.dependence import Reference
from ascsim.debug.evidence import Output
from ascsim.debug.numbers import Array, decoded, spelled
from ascsim.debug.replays import Argument, Code, NoStoryError, Replays
from ascsim.debug.slices import Slice
from ascsim.debug.story import Story, element_name
from ascsim.debug.suspects import Diagnosis, diagnose
from ascsim.diagnose.model import Location
from ascsim.interop import writers
from ascsim.interop.memory import dtype_name, elements_of, is_tensor
from ascsim.interop.native import lib
from ascsim.interop.own_python import findings as reader
from ascsim.interop.session import session

__tracebackhide__ = True

_locations: dict[tuple[str, Code], Location] = {}
session.caches.append(_locations.clear)


def why(array: Any, index: int | Sequence[int]) -> Story:
    """The calls and the input elements that one element of a kernel's result was made from.

    `array` is what a launch has lately written, or a view of it. `index` has a number for each axis, or is a flat one.
    Raises ValueError if the launch can no longer be run again.
    """
    if not is_tensor(array) and not isinstance(array, np.ndarray):
        raise TypeError(f"why takes an array or a tensor that a kernel has written, not {type(array).__name__}")
    shape = tuple(array.shape)
    flat = _flat_index(index, shape)
    session.poll()
    place = writers.on_device(array, np.array([flat]))
    if place is None:
        raise ValueError("no recent launch has written this array; give why a result itself, or a view of one")
    address, element = int(place.addresses[0]), elements(array)[np.unravel_index(flat, shape)]
    if place.dtype != dtype_name(array):
        raise ValueError(f"this array was converted from {place.dtype}; give why the result itself")
    content = np.asarray(element).astype(element.dtype.newbyteorder("=")).tobytes()
    with replaying() as replays:
        history = Slice(replays, address, kernel_dtype(place.dtype), content, first_launch_of(replays, address))
        require_kept(history, array, flat)
        argument = history.nodes[-1].launch.argument_at(address) if history.nodes else None
        name = element_name(_name_of(argument, array), flat, shape)
        return Story(history, name, ", ".join(map(spelled, decoded(content, kernel_dtype(place.dtype)))))


def elements(array: Any) -> Any:
    return elements_of(array) if is_tensor(array) else array


def kernel_dtype(name: str) -> str:
    """Types that no instruction computes on are shown as their parts, or as bytes."""
    parts = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
    return (
        name
        if name.startswith(("float1", "float3", "float6", "bfloat", "bool", "int", "uint"))
        else parts.get(name, "uint8")
    )


def require_kept(history: Slice, array: Any, flat: int) -> None:
    """That no kept launch wrote an element may only mean that the one which did has been let go."""
    if not history.nodes and writers.writer_of_element(array, flat) is not False:
        raise NoStoryError("the launch that wrote this element is no longer kept; launch it again, and then ask")


def _flat_index(index: Any, shape: tuple[int, ...]) -> int:
    is_flat = not isinstance(index, (tuple, list))
    lengths = (int(np.prod(shape)),) if is_flat else shape
    numbers = [operator.index(each) for each in ([index] if is_flat else index)]
    if len(numbers) != len(lengths) or not all(-length <= each < length for each, length in zip(numbers, lengths)):
        raise IndexError(f"{index} is no index of an element of an array of the shape {shape}")
    return int(np.ravel_multi_index([each % length for each, length in zip(numbers, lengths)], lengths)) if shape else 0


def first_launch_of(replays: Replays, address: int) -> int | None:
    """Of the call from Python that last wrote there, since an operator may take several launches."""
    launch = replays.last_writer_of(address)
    return next((each.launches[0] for each in writers.calls if launch and launch.number in each.launches), None)


def diagnosed(
    name: str, array: Any, values: tuple[Array, Array, Array], wrong: Array, reference: Reference | None = None
) -> Diagnosis | None:
    """`values` are the actual, the expected and the errors allowed. None if no launch has lately written it."""
    place = writers.on_device(array, np.arange(wrong.size))
    if place is None or kernel_dtype(place.dtype) != place.dtype:
        return None
    own = np.ascontiguousarray(elements(array))
    own = own.astype(own.dtype.newbyteorder("="), copy=False)
    contents = own.reshape(-1).view(np.uint8).reshape(wrong.size, -1) if place.dtype == dtype_name(array) else None
    actual, expected, allowed = (np.broadcast_to(each, wrong.shape).astype(np.float64).ravel() for each in values)
    try:
        with replaying() as replays:
            address = int(place.addresses[0])
            launch = replays.last_writer_of(address)
            name = name or _name_of(launch.argument_at(address) if launch else None, array)
            output = Output(
                name, wrong.shape, place.dtype, place.addresses, contents, actual, expected, allowed, wrong.ravel()
            )
            return diagnose(replays, output, first_launch_of(replays, address), reference)
    except NoStoryError:
        return None


def _name_of(argument: Argument | None, array: Any) -> str:
    """The indices of a view are not its argument's."""
    is_whole = argument is not None and argument.size == array.itemsize * int(np.prod(tuple(array.shape)))
    return argument.name if argument and is_whole else "element "


def _locate(places: Sequence[Code]) -> list[Location]:
    folder = os.getcwd()
    if unknown := [each for each in places if (folder, each) not in _locations]:
        _locations.update(zip(((folder, each) for each in unknown), reader.lines(unknown)))
    return [_locations[folder, each] for each in places]


@contextmanager
def replaying() -> Iterator[Replays]:
    """A copy of this process. Its launches have the names that Python gave their arguments."""
    ours, theirs = socket.socketpair()
    with ours, theirs, session.lock:
        copy = lib.ascsim_serve_replays(theirs.fileno(), ours.fileno())
        theirs.close()
        if copy < 0:
            raise NoStoryError("no process can be started to run the launch again")
        try:
            replays = Replays(ours, _locate)
            for launch in replays.launches:
                for call in (each for each in writers.calls if launch.number in each.launches):
                    launch.arguments[:0] = [Argument(*each) for each in call.arguments]
            yield replays
        finally:
            # Giving back its memory takes the system as long as a small story takes us.
            threading.Thread(target=_end, args=[copy]).start()


def _end(copy: int) -> None:
    # The program may collect its children itself.
    with suppress(ChildProcessError, ProcessLookupError):
        os.kill(copy, signal.SIGKILL)
        os.waitpid(copy, 0)
