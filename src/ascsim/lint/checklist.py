"""Each kernel's buffers, as a checklist for review."""

from ascsim.diagnose.text import table
from ascsim.lint.buffers import Buffer, SetUp, rounded
from ascsim.lint.kernels import Followed, user_node

_HEADINGS = ["", "buffer", "type", "memory", "set up at", "size", "bytes"]


def _bytes(call: SetUp) -> int | None:
    return call.count * rounded(call.size) if isinstance(call.size, int) and isinstance(call.count, int) else None


def _rows(buffer: Buffer, followed: Followed) -> list[list[str]]:
    source = followed.source
    is_safe = source.is_in_safe_tbuf(buffer.node)
    name = buffer.name.rpartition(".")[0] if is_safe else buffer.name
    start = [
        name or "(unnamed)",
        f"{'SafeTBuf' if is_safe else buffer.kind}<{buffer.position or '?'}>",
        buffer.memory or "?",
    ]
    rows = []
    for call in buffer.set_ups.values():
        size = _bytes(call)
        notes = ["on some paths"] if call.is_conditional else []
        notes += [f"in {call.pool.name}"] if call.pool is not None and call.pool.kind == "TBufPool" else []
        notes += [f"shares {call.shares.name}"] if call.shares is not None else []
        place = ", ".join([str(source.location(user_node(call.node, call.callers, source))), *notes])
        formula = "elements, rounded up to 32 bytes" if is_safe else call.formula
        rows.append(
            ["[ ]" if size == 0 else "[x]", *start, place, formula, "at run time" if size is None else str(size)]
        )
    unseen = "in code that was not read" if buffer.ready.value == 1 and not buffer.is_reported else "never"
    return rows or [["[ ]", *start, f"{unseen} (declared at {source.location(buffer.node)})", "", ""]]


def _totals(followed: Followed) -> list[str]:
    buffers, chip = followed.model.buffers, followed.model.chip
    lines = []
    for memory, capacity in chip.memory_bytes.items():
        own = [each for each in buffers if each.memory == memory and each.kind not in ("TPipe", "LocalMemAllocator")]
        top = [call for each in own for call in each.set_ups.values() if call.shares is None]
        top = [call for call in top if call.pool is None or call.pool.kind != "TBufPool"]
        if not top:
            continue
        known = max((each.peak.get(memory, 0) for each in buffers if each.kind != "TBufPool"), default=0)
        known += sum(_bytes(call) or 0 for call in top if call.pool is None)
        unknown = sum(_bytes(call) is None for call in top)
        share = f" ({known / capacity:.0%})" if capacity else ""
        rest = f", and {unknown} sized at run time" if unknown else ""
        lines.append(f"{memory}: {known} of {capacity} bytes on {chip.name}{share}{rest}")
    return lines


def checklist(followed: Followed) -> str:
    """One kernel's buffers and totals."""
    listed = [each for each in followed.model.buffers if each.kind not in ("TPipe", "LocalMemAllocator")]
    rows = list({tuple(row): row for each in listed for row in _rows(each, followed)}.values())
    lines = [*table([_HEADINGS, *rows]), *_totals(followed)] if rows else ["no buffers"]
    (title,) = table([[f"{followed.name} ({followed.source.location(followed.node)})"]])
    return "\n  ".join([title, *lines]) + "\n"
