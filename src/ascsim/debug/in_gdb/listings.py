"""The tables of `ascend info`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import gdb

from . import machine
from .frames import users_frames
from .machine import Core, call_text, items, name_of, place_of
from .tensors import ranges

_DEEPEST_MEMBER = 6
_LONGEST_ARRAY = 64
_STATES = {"Free": "free", "Held": "in use", "Enqueued": "enqueued"}
_KINDS = {"Queue": "queue", "Plain": "TBuf", "Static": "static tensor", "Array": "array"}
_WAITS = {
    "Ready": "ready",
    "AtBarrier": "waits at a barrier",
    "InWarpCall": "waits for its warp",
    "Listening": "waits for another thread's store",
    "Rereading": "loads one address again and again",
    "Ended": "ended",
}


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def _buffers_of(core: Core, queue: gdb.Value) -> list[gdb.Value]:
    buffers = core.entries("buffers")
    return [buffers[int(number) - 1] for number in items(queue["buffers"])]


def queue_text(core: Core, queue: gdb.Value) -> str:
    buffers = _buffers_of(core, queue)
    if not buffers or queue["retired"]:
        return "reset" if queue["retired"] else "not set up"
    position, size = name_of(buffers[0]["position"]), int(buffers[0]["bytes"])
    if name_of(buffers[0]["kind"]) == "Plain":
        return f"{position}, {size} bytes"
    return (
        f"{position}, {len(buffers)} x {size} bytes: {', '.join(_STATES[name_of(each['state'])] for each in buffers)}"
    )


def _handles(value: gdb.Value, name: str, depth: int = 0) -> Iterator[tuple[int, str]]:
    """The address of the handle of each queue in an object, with the queue's name."""
    type_ = value.type.strip_typedefs()
    if type_.code == gdb.TYPE_CODE_REF:
        yield from _handles(value.referenced_value(), name, depth)
    elif type_.tag == "ascsim::QueueHandle":
        yield int(value.address or 0), name.removesuffix(".handle")
    elif type_.code == gdb.TYPE_CODE_ARRAY and type_.target().strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
        for at in range(min(type_.range()[1] + 1, _LONGEST_ARRAY)):
            yield from _handles(value[at], f"{name}[{at}]", depth)
    elif type_.code == gdb.TYPE_CODE_STRUCT and depth < _DEEPEST_MEMBER and "Tensor<" not in (type_.tag or "")[:24]:
        for field in (each for each in type_.fields() if hasattr(each, "bitpos")):
            is_base = field.is_base_class
            yield from _handles(value[field], name if is_base else f"{name}.{field.name}", depth + (not is_base))


def _queue_names(core: Core) -> dict[int, str]:
    """By their ids. A queue has the name by which the outermost frame reaches it, or else the line that declares it."""
    found: dict[int, str] = {}
    for frame in users_frames():
        block: gdb.Block | None = frame.block()
        while block is not None:
            for symbol in (each for each in block if each.is_variable or each.is_argument):
                with suppress(gdb.error):
                    found.update(_handles(frame.read_var(symbol), symbol.name))
            block = None if block.function else block.superblock
    queues = core.entries("queues")
    return {int(each["id"]): found.get(int(each["object"])) or place_of(each["declared"]) for each in queues}


def queues(core: Core) -> str:
    names = _queue_names(core)
    live = [each for each in core.entries("queues") if not each["retired"]]
    rows = [[names[int(each["id"])], queue_text(core, each), call_text(each["setUp"])] for each in live]
    return _table([["Name", "Buffers", "Set up by"], *rows]) if rows else f"{core.name} has no queue and no TBuf.\n"


def buffers(core: Core) -> str:
    names, rows = _queue_names(core), []
    for each in core.entries("buffers"):
        start, size, kind = int(each["start"]), int(each["bytes"]), name_of(each["kind"])
        region = machine.on_chip_region(core, start)
        if each["retired"] or kind == "Unset" or region is None:
            continue
        size = min(size, region.end - start)
        name = names.get(int(each["queue"]), _KINDS[kind]) + (f"[{int(each['index'])}]" if kind == "Queue" else "")
        written = size - sum(end - begin for begin, end in region.unwritten(start, size))
        state = _STATES[name_of(each["state"])] if kind == "Queue" else ""
        since = call_text(each["lastChange"]) or call_text(each["setUp"])
        rows.append([name, f"{name_of(each['memory'])}+{start - region.start}", str(size), str(written), state, since])
    heading = ["Name", "Place", "Bytes", "Written", "State", "Since"]
    return _table([heading, *rows]) if rows else f"{core.name} has no buffer.\n"


def cores(core: Core) -> str:
    states = dict.fromkeys(core.ended(), ("ended", ""))
    for fiber in core.resident_fibers():
        last = call_text(fiber["core"]["lastCall"])
        if fiber["isReady"]:
            states[int(fiber["core"]["index"])] = "waits", call_text(fiber["waitsAt"])
        elif last:
            states[int(fiber["core"]["index"])] = "ready", last
    states[int(core.value["index"])] = "running", call_text(core.value["lastCall"])
    # Cores of one kind in one state share a row.
    groups = defaultdict(list)
    for index, (block, name) in enumerate(core.identities()):
        groups[(name[:3], *states.get(index, ("not started", "")))].append((block, int(name[3:])))
    rows = [["", "Cores", "Blocks", "State", "Last call"]]
    for (kind, state, call), members in groups.items():
        blocks, numbers = (ranges(sorted(set(column))) for column in zip(*members))
        rows.append(["*" * (state == "running"), kind + numbers.replace(", ", f", {kind}"), blocks, state, call])
    return f"Kernel {core.kernel}:\n{_table(rows)}"


def threads(core: Core) -> str:
    held = core.threads
    if held is None:
        return f"{core.name} is in no thread function.\n"
    current, started, kept = int(held["current"]), int(held["nextToStart"]), items(held["threads"])
    groups = defaultdict(list)
    for number in range(int(held["count"])):
        state = name_of(kept[number]["state"]) if kept else "Ended"
        call = call_text(kept[number]["waitsAt"]) if state != "Ended" else ""
        is_under_way = number < started and number != current
        other = "running" if number == current else "not started"
        groups[(_WAITS[state], call) if is_under_way else (other, "")].append(number)
    rows = [["*" * (state == "running"), ranges(numbers), state, call] for (state, call), numbers in groups.items()]
    return _table([["", "Threads", "State", "At"], *rows])
