"""The lint's model of buffers, queues, pools and flags, and the faults that it can show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from ascsim.lint.source import text_of
from ascsim.lint.state import Cell, Path, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    TYPE_BYTES,
    Term,
    apply,
    arms,
    compare,
    is_op,
    largest,
    negate,
    subterms,
    vague,
)
from ascsim.lint.witness import Search, Witness
from ascsim.spec.chips import Chip

BLOCK = 32
THREAD_CACHE_BYTES = 32 << 10  # Of UB, in a kernel that starts threads.
QUEUES = ("TQue", "TQueBind", "TSCM")
KINDS = ("TBuf", *QUEUES, "TBufPool", "TPipe", "LocalMemAllocator")
USES = ("Get", "GetWithOffset", "AllocTensor", "EnQue", "DeQue", "FreeTensor")

_MEMORIES = {
    **dict.fromkeys(("VECIN", "VECOUT", "VECCALC", "LCM", "UB"), "UB"),
    **dict.fromkeys(("A1", "B1", "C1", "TSCM", "L1"), "L1"),
    "A2": "L0A",
    "B2": "L0B",
    "CO1": "L0C",
    "C2": "Bias",
    "C2PIPE2GM": "Fixpipe",
    **{name: name for name in ("L0A", "L0B", "L0C")},
}


@dataclass(frozen=True)
class SetUp:
    """One call that gives a buffer its memory. `formula` is the size as the source spells it."""

    node: Node
    formula: str
    count: object
    size: object
    pool: "Buffer | None"
    is_conditional: bool = False
    shares: "Buffer | None" = None
    callers: tuple[Node, ...] = ()


@dataclass(eq=False)
class Buffer:
    """A TBuf, a queue, a pool, the pipe, or a static tensor."""

    kind: str
    name: str
    position: str
    node: Node
    ready: Cell
    size: Cell
    count: Cell
    held: Cell  # Tensors that are allocated and not freed.
    queued: Cell
    set_ups: dict[int, SetUp] = field(default_factory=dict)  # By the call's place.
    used: dict[str, Cell] = field(default_factory=dict)  # For a pool: the bytes of known size given out, by memory.
    peak: dict[str, int] = field(default_factory=dict)
    allocated_at: Node | None = None
    is_freed: bool = False
    is_reported: bool = False

    @property
    def memory(self) -> str:
        return _MEMORIES.get(self.position, "")


@dataclass(frozen=True)
class Taken:
    """A Get whose buffer may have had no memory. A branch may never use the tensor, so only a use counts."""

    ready: object
    node: Node
    api: str
    callers: tuple[Node, ...]


@dataclass(frozen=True)
class Tensor:
    """A view of a buffer from a byte offset. `freed` holds the call that has freed it, or 0."""

    buffer: Buffer
    element: object
    offset: object = 0
    freed: Cell | None = None
    taken: Taken | None = None

    @property
    def width(self) -> int | None:
        return TYPE_BYTES.get(self.element.name) if isinstance(self.element, Type) else None

    def moved_by(self, elements: object) -> "Tensor":
        return replace(self, offset=apply("+", self.offset, apply("*", elements, self.width or vague())))


@dataclass(frozen=True)
class Address:
    """What GetPhyAddr gives. Its tensor has elements once it is cast to a pointer."""

    tensor: Tensor


@dataclass(frozen=True)
class Fault:
    """A finding before its words. `name` is its template's."""

    name: str
    node: Node
    facts: dict[str, object]
    related: dict[str, Node]
    is_error: bool
    on_device: str
    callers: tuple[Node, ...]


def position_of(arguments: Sequence[object]) -> str:
    """The first position among template arguments that is on the chip."""
    labels = [each.label for each in arguments[:2] if isinstance(each, Term) and each.op == NAMED]
    return next((label for label in labels if label in _MEMORIES), "")


def rounded(size: int) -> int:
    return -(-size // BLOCK) * BLOCK


def _hangs_on_missing_macro(condition: object) -> bool:
    """Whether only a constant that the build defines, and no -D here has, decides the branch."""
    terms = subterms([condition])
    return any(each.op == NAMED and each.label.isupper() for each in terms) and all(each.op != INPUT for each in terms)


class Model:
    """Follows one kernel's calls of the buffer API."""

    def __init__(self, path: Path, chip: Chip) -> None:
        self.path = path
        self.chip = chip
        self.buffers: list[Buffer] = []
        self.faults: list[Fault] = []
        self.callers: list[Node] = []
        self.pipe: Buffer | None = None
        self.set_up_count = 0
        self.is_complete = True  # False once code that was not followed may have used queues or flags.
        self._flags: dict[str, Cell] = {}
        self.search = Search()

    def declare(self, kind: str, arguments: Sequence[object], name: str, node: Node) -> Buffer:
        position = "TSCM" if kind == "TSCM" else position_of(arguments) if arguments else "VECCALC"
        cell = self.path.cell
        buffer = Buffer(kind, name, position, node, cell(0), cell(), cell(), cell(0), cell(0))
        buffer.ready.only_grows = True
        if kind in ("TPipe", "LocalMemAllocator"):
            buffer.ready.value = 1
        if kind == "TPipe":
            self.pipe = buffer
        self.buffers.append(buffer)
        return buffer

    def lose_track(self, buffers: Sequence[Buffer], *, may_set_up: bool = True) -> None:
        """Code that the lint cannot follow may have done anything to these."""
        self.is_complete = False
        for buffer in buffers if may_set_up else ():
            self.path.write(buffer.size, vague())
            buffer.ready.value = 1

    def witness(self, fault: int | Term = 1) -> Witness | None:
        return None if self.path.is_dead else self.search.witness(list(self.path.conditions), fault)

    def report(
        self, name: str, node: Node, on_device: str, related: dict[str, Node], *, is_error: bool = True, **facts: object
    ) -> None:
        """Reports a fault of the current path, if any inputs can take that path."""
        if not self._is_reported(name, node) and self.witness() is not None:
            is_error = is_error and not any(map(_hangs_on_missing_macro, self.path.conditions))
            self.faults.append(Fault(name, node, facts, related, is_error, on_device, tuple(self.callers)))

    def _is_reported(self, name: str, node: Node) -> bool:
        return any(each.name == name and each.node == node for each in self.faults)

    def places(self, buffer: Buffer) -> dict[str, Node]:
        calls = list(buffer.set_ups.values())
        return {"set-up": calls[-1].node} if calls else {"declared": buffer.node}

    def require_ready(self, choices: Sequence[Buffer], node: Node, api: str) -> None:
        """Of several buffers that an expression may mean, one that is set up is enough."""
        self._require(choices, [self.path.read(each.ready) for each in choices], node, api)

    def touch(self, *values: object) -> None:
        """The tensors among these are used, or reach code that is not followed."""
        for tensor in (each for value in values for each in arms(value) if isinstance(each, Tensor)):
            if (taken := tensor.taken) is not None and not tensor.buffer.is_reported:
                callers, self.callers = self.callers, list(taken.callers)
                self._require([tensor.buffer], [taken.ready], taken.node, taken.api)
                self.callers = callers

    def _require(self, choices: Sequence[Buffer], states: Sequence[object], node: Node, api: str) -> None:
        buffer, ready = choices[0], states[0]
        facts = {
            "buffer": f"`{buffer.name}`",
            "api": api,
            "call": "InitBufPool" if buffer.kind == "TBufPool" else "InitBuffer",
        }
        related = {"declared": buffer.node} | self.places(buffer)
        if all(state == 0 for state in states):
            before = len(self.faults)
            self.report("uninitialized-buffer/lint-never", node, "exception", related, is_error=True, **facts)
            if len(self.faults) > before:
                buffer.is_reported, self.is_complete = True, False
                # Not through the path: a loop would take this for a change of its own, and withdraw the fault.
                for each in choices:
                    each.ready.value = 1
        elif len(choices) == 1 and ready != 1 and not buffer.is_reported and (witness := self.witness(negate(ready))):
            is_error = not witness.independent
            self.report(
                "uninitialized-buffer/lint-path", node, "exception", related, is_error=is_error, when=witness, **facts
            )
            buffer.is_reported = True

    def set_up(self, buffer: Buffer, call: SetUp, api: str) -> None:
        """InitBuffer or InitBufPool."""
        self.set_up_count += 1
        pool = call.pool
        if pool is not None:
            self.require_ready([pool], call.node, api)
        earlier = buffer.set_ups.get(call.node.start_byte)
        count = self.path.read(buffer.count)
        if earlier is not None and pool is not None and isinstance(count, int) and count > 0 and self.is_complete:
            facts = {"buffer": f"`{buffer.name}`", "api": api}
            self.report("out-of-memory/lint-again", call.node, "exception", {}, is_error=False, **facts)
        buffer.set_ups.setdefault(call.node.start_byte, replace(call, callers=tuple(self.callers)))
        for cell, value in (buffer.ready, 1), (buffer.size, call.size), (buffer.count, call.count):
            self.path.write(cell, value)
        self.reset(buffer)
        if call.shares is not None:
            self._share(buffer, call, call.shares)
        elif pool is not None and isinstance(call.size, int) and isinstance(call.count, int) and call.size > 0:
            self.take(pool, buffer, call.count * rounded(call.size), call.node)

    def _share(self, pool: Buffer, call: SetUp, shared: Buffer) -> None:
        self.require_ready([shared], call.node, "InitBufPool")
        room = self.path.read(shared.size)
        if isinstance(room, int) and isinstance(call.size, int) and rounded(call.size) > rounded(room):
            facts = {"buffer": f"`{pool.name}`", "shared": f"`{shared.name}`", "bytes": call.size, "room": room}
            self.report(
                "invalid-argument/lint-share", call.node, "wrong-data", self.places(shared), is_error=True, **facts
            )
        # A pool that shares another takes its whole length.
        self.path.write(pool.size, apply("max", room, call.size))

    def take(self, pool: Buffer, buffer: Buffer, size: int, node: Node) -> None:
        memory = buffer.memory
        used = pool.used.setdefault(memory, Cell(0, pool.ready.born))
        before = self.path.read(used)
        after = apply("+", before, size)
        self.path.write(used, after)
        pool.peak[memory] = max(pool.peak.get(memory, 0), largest(after))
        room = self.path.read(pool.size) if pool.kind == "TBufPool" else self._room_in(memory)
        if not isinstance(room, int) or largest(after) <= rounded(room):
            return
        # The compiler keeps the end of the 950's UB, unless an option of the build frees it.
        whole = rounded(room)
        whole += sum(self.chip.kept_ub_bytes.values()) if pool.kind != "TBufPool" and memory == "UB" else 0
        if largest(before) > (whole if largest(after) > whole else rounded(room)):
            return
        if witness := self.witness(self.path.decide(compare(">", after, rounded(room)))):
            owner = f"`{pool.name}`" if pool.kind == "TBufPool" else f"{self.chip.name}'s {memory}"
            facts = {"buffer": f"`{buffer.name}`", "bytes": size, "total": largest(after), "room": room, "owner": owner}
            is_error = not witness.values and largest(after) > whole
            self.report("out-of-memory/lint-full", node, "exception", {}, is_error=is_error, **facts)

    def _room_in(self, memory: str) -> int | None:
        reservable = self.chip.reservable_fixpipe_bytes if memory == "Fixpipe" else 0
        return reservable or self.chip.memory_bytes.get(memory)

    def start_threads(self, node: Node) -> None:
        room = self.chip.memory_bytes["UB"] - THREAD_CACHE_BYTES
        used = self.path.read(self.pipe.used["UB"]) if self.pipe and "UB" in self.pipe.used else 0
        if largest(used) > room and self.witness(self.path.decide(compare(">", used, room))):
            facts = {"used": largest(used), "room": room}
            self.report("out-of-memory/thread-cache", node, "wrong-data", {}, is_error=False, **facts)

    def reset(self, pool: Buffer) -> None:
        """Its memory is free again, and its buffers may be set up anew."""
        for cell in (*pool.used.values(), pool.held, pool.queued):
            self.path.write(cell, 0)
        for buffer in self.buffers:
            if any(each.pool is pool for each in buffer.set_ups.values()) and buffer is not pool:
                self.path.write(buffer.count, 0)

    def use(
        self, choices: Sequence[Buffer], api: str, element: object, arguments: Sequence[object], node: Node
    ) -> object:
        """One of USES."""
        buffer, taken = choices[0], None
        if len(choices) == 1 and self._is_kept_for_later(buffer, node):
            taken = Taken(self.path.read(buffer.ready), node, api, tuple(self.callers))
        else:
            self.require_ready(choices, node, api)
        is_in_place = bool(arguments) and api in ("AllocTensor", "DeQue")
        if len(choices) > 1 or is_in_place or (buffer.kind in QUEUES and buffer.memory != "UB"):
            self.is_complete = self.is_complete and buffer.kind not in QUEUES
            return vague()
        if buffer.kind in QUEUES:
            self._count(buffer, api, node)
        if api == "FreeTensor":
            if arguments and isinstance(freed := arguments[0], Tensor) and freed.freed is not None:
                self.path.write(freed.freed, node)
            return vague()
        offset = arguments[1] if api == "GetWithOffset" and arguments[1:] else 0
        tensor = Tensor(buffer, element, offset, self.path.cell(0) if buffer.kind in QUEUES else None, taken)
        if arguments and api in ("Get", "GetWithOffset"):
            self.access(tensor, arguments[0], node, api)
        return tensor

    def _is_kept_for_later(self, buffer: Buffer, get: Node) -> bool:
        """Whether this is a TBuf that the source sets up somewhere, and whose tensor goes into a variable."""
        is_stored = get.parent is not None and get.parent.type in ("init_declarator", "assignment_expression")
        if buffer.kind != "TBuf" or not is_stored or self.path.read(buffer.ready) == 1:
            return False
        root = get
        while root.parent is not None:
            root = root.parent
        name = re.escape(buffer.name.rpartition(".")[2].partition("[")[0])
        return bool(buffer.set_ups or re.search(rf"InitBuffer\s*\([^,]*\b{name}\b".encode(), root.text or b""))

    def _count(self, queue: Buffer, api: str, node: Node) -> None:
        cell = queue.queued if api in ("EnQue", "DeQue") else queue.held
        now, count = self.path.read(cell), self.path.read(queue.count)
        facts = {"buffer": f"`{queue.name}`", "count": count}
        if self.is_complete and api == "DeQue" and now == 0:
            self.report("queue-misuse/lint-empty", node, "wrong-data", {"declared": queue.node}, is_error=True, **facts)
            self.is_complete = False
        if self.is_complete and api == "AllocTensor" and isinstance(now, int) and now == count != 0:
            self.report("queue-misuse/lint-exhausted", node, "hang", self.places(queue), is_error=True, **facts)
            self.is_complete = False
        self.path.write(cell, apply("+", now, 1 if api in ("EnQue", "AllocTensor") else -1))
        queue.is_freed = queue.is_freed or api == "FreeTensor"
        if api == "AllocTensor" and queue.allocated_at is None:
            queue.allocated_at = node

    def access(self, tensor: Tensor, count: object, node: Node, api: str) -> None:
        """A call that takes `count` elements from the start of the tensor. None is a count that is not known."""
        buffer, width, offset = tensor.buffer, tensor.width, tensor.offset
        size = self.path.read(buffer.size)
        facts = {"buffer": f"`{buffer.name}`", "api": api}
        if tensor.freed is not None and isinstance(freed := self.path.read(tensor.freed), Node):
            self.report("use-after-free/lint", node, "wrong-data", {"freed": freed}, is_error=True, **facts)
        if size == 0 and isinstance(count, int) and count > 0:
            self.report(
                "uninitialized-buffer/lint-empty", node, "exception", self.places(buffer), is_error=True, **facts
            )
            self.lose_track([buffer])
        elif isinstance(offset, int) and offset % BLOCK != 0 and count != 0:
            self.report("misaligned/lint", node, "exception", {}, is_error=True, offset=offset, **facts)
        elif isinstance(count, int) and isinstance(offset, int) and isinstance(size, int) and width and count > 0:
            if offset + count * width > rounded(size):
                end = offset + count * width
                self.report(
                    "out-of-bounds/lint",
                    node,
                    "wrong-data",
                    self.places(buffer),
                    is_error=True,
                    end=end,
                    size=size,
                    **facts,
                )
        elif isinstance(count, Term) and count is size and width != 1 and isinstance(tensor.element, Type) and width:
            self.report(
                "out-of-bounds/lint-elements",
                node,
                "wrong-data",
                self.places(buffer),
                is_error=False,
                type=tensor.element.name,
                **facts,
            )

    def flag(self, api: str, event: object, node: Node) -> None:
        """SetFlag or WaitFlag. Ids are not told apart."""
        if not isinstance(event, Term) or not is_op(event, NAMED) or "_" not in event.label:
            self.is_complete = False
            return
        is_set = self._flags.setdefault(event.label, Cell(0, only_grows=True))
        if api == "SetFlag":
            self.path.write(is_set, 1)
        elif self.is_complete and self.path.read(is_set) == 0 and not event.label.startswith("M_MTE1"):
            self.report("deadlock/lint-flag", node, "hang", {}, event=event.label)
            self.is_complete = False

    def finish(self) -> None:
        """The kernel has ended."""
        for queue in self.buffers if self.is_complete else ():
            if queue.allocated_at is not None and not queue.is_freed:
                facts: dict[str, object] = {"buffer": f"`{queue.name}`"}
                self.faults.append(Fault("leak/lint-tensor", queue.allocated_at, facts, {}, False, "harmless", ()))


def buffers_among(value: object) -> list[Buffer]:
    """The buffers that a value may be, or none if it may be something else."""
    choices = arms(value)
    found = [each for each in choices if isinstance(each, Buffer)]
    return found if len(found) == len(choices) else []


def formula_of(nodes: Sequence[Node]) -> str:
    """`2 x (n + 1)` for a queue's count and length."""
    texts = [text_of(each) for each in nodes]
    return " x ".join(f"({text})" if " " in text and len(texts) > 1 else text for text in texts)
