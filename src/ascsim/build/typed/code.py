"""Which functions of a unit count: those that are really instantiated, and that a kernel or other code can reach."""

from __future__ import annotations

from bisect import bisect_right

from ascsim.source.syntax import Kind, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    # Where a stretch of the user's text starts and ends, whether its file is a header, and whether that has Ascend C.
    Region = tuple[int, int, bool, bool]

# The rewriter leaves each qualifier as a comment.
KERNEL_MARK = "/*global*/"
THREAD_MARKS = ("/*simt_vf*/", "/*simt_callee*/")
_CORE_MARKS = ("/*aicore*/", "/*vector*/", "/*cube*/", "/*mix*/")
DEVICE_MARKS = (KERNEL_MARK, *_CORE_MARKS, *THREAD_MARKS, "/*simd_vf*/", "/*simd_callee*/")
# They take a function as a template argument, which only their own instance resolves.
_STARTERS = ("asc_vf_call", "VF_CALL")
_SPACES = ("gm", "ubuf", "cbuf", "ca", "cb", "cc", "fbuf", "biasbuf")
_HOLDERS = Kind.RECORDS | {Kind.NAMESPACE, Kind.LINKAGE, Kind.UNEXPOSED_DECLARATION, Kind.FRIEND}
# Nothing in these runs. A lambda's body is reached by its call.
_UNEVALUATED = frozenset((Kind.SIZEOF, Kind.STATIC_ASSERT, Kind.LAMBDA, Kind.TYPEDEF, Kind.ALIAS, Kind.PARAMETER))
_LEAVES = frozenset((Kind.NAME, Kind.THIS, *range(40, 50), *range(106, 111)))


class Function:
    """One instance. `branches` has its nodes by the offset of its body, or of their `if constexpr` branch."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.branches: dict[int, list[Node]] = {}

    @property
    def nodes(self) -> Iterator[Node]:
        return (node for nodes in self.branches.values() for node in nodes)


class Code:
    def __init__(self, root: Node, text: str, regions: list[Region]) -> None:
        self.text = text
        self._regions = regions
        self._starts = [region[0] for region in regions]
        self.declarations = [*self._declared_in(root)]
        self.definitions = [node for node in self.declarations if node.kind in Kind.FUNCTIONS and has_body(node)]

    def region(self, offset: int) -> Region | None:
        """None for our headers and the system's."""
        region = self._regions[bisect_right(self._starts, offset) - 1] if self._regions else None
        return region if region and region[0] <= offset < region[1] else None

    def is_users(self, declaration: Node) -> bool:
        return self.region(declaration.offset) is not None

    def head(self, declaration: Node) -> str:
        """The text of a declaration up to its name, with the marks before it."""
        start = declaration.span[0]
        if self.region(start) is None:
            return ""
        stops = "(,;{}" if declaration.kind == Kind.PARAMETER else ";{}"
        reach = max(0, start - 4096)
        return self.text[max(reach, *(self.text.rfind(stop, reach, start) + 1 for stop in stops)) : declaration.offset]

    def marks(self, function: Node) -> str:
        """A qualifier may stand on the first declaration alone."""
        return self.head(function) + self.head(function.first_declaration)

    def is_for_device(self, function: Node) -> bool:
        marks = self.marks(function)
        return any(mark in marks for mark in DEVICE_MARKS)

    def is_kernel(self, function: Node) -> bool:
        return KERNEL_MARK in self.head(function)

    def is_thread_kernel(self, function: Node) -> bool:
        return self.is_kernel(function) and not any(mark in self.head(function) for mark in _CORE_MARKS)

    def _declared_in(self, holder: Node) -> Iterator[Node]:
        for node in holder.children:
            region = self.region(node.offset)
            if region and node.kind in _HOLDERS:
                yield from self._declared_in(node)
            elif region and (region[3] or not region[2]):
                yield node

    def on_device(self) -> list[Function]:
        """The device's compiler makes no code of a header's function that no kernel reaches."""
        marked = [node for node in self.definitions if self.is_for_device(node)]
        kernels = [node for node in marked if self.is_kernel(node)]
        templates = any(node.kind == Kind.FUNCTION_TEMPLATE and self.is_kernel(node) for node in self.declarations)
        if templates:
            named = (node.referenced for each in self.on_host() for node in each.nodes if node.kind == Kind.NAME)
            kernels += [node for node in named if node.kind == Kind.FUNCTION and self.is_kernel(node)]
        if kernels or templates:
            marked = [node for node in marked if not (self.region(node.offset) or (0, 0, True))[2]]
        return self.reached_from([*kernels, *marked])

    def on_host(self) -> list[Function]:
        """The host's code in files that could launch a kernel, and the tables that could hold one."""
        variables = [node for node in self.declarations if node.kind == Kind.VARIABLE]
        roots = [*variables, *(node for node in self.definitions if not self.is_for_device(node))]
        return self.reached_from(roots, stays_on_host=True)

    def reached_from(self, roots: Iterable[Node], *, stays_on_host: bool = False) -> list[Function]:
        reached: list[Function] = []
        waiting, seen = [*roots], set()
        while waiting:
            declared = waiting.pop()
            if declared.identity in seen:
                continue
            seen.add(declared.identity)
            node = declared.definition
            if node is None or (node.identity in seen and node.identity != declared.identity):
                continue
            seen.add(node.identity)
            region = self.region(node.offset)
            if region is None and node.name in _STARTERS:
                waiting += _functions_named(node)
            if region is None or node.is_defaulted:
                continue
            if stays_on_host and ((region[2] and not region[3]) or self.is_for_device(node)):
                continue
            reached.append(function := Function(node))
            self._fill(function, waiting, enters_lambdas=stays_on_host)
        return reached

    def _fill(self, function: Function, called: list[Node], *, enters_lambdas: bool) -> None:
        branches = [(function.node.span[0], function.node.children)]
        while branches:
            start, roots = branches.pop()
            nodes = function.branches.setdefault(start, [])
            waiting = [*roots]
            while waiting:
                node = waiting.pop()
                kind = node.kind
                if kind in _UNEVALUATED and not (enters_lambdas and kind == Kind.LAMBDA):
                    continue
                if kind in Kind.FUNCTIONS:
                    called.append(node)
                    continue
                nodes.append(node)
                if kind in (Kind.CALL, Kind.NAME) and (target := node.referenced).kind in Kind.FUNCTIONS:
                    called.append(target)
                if kind == Kind.IF and self._is_constexpr(node):
                    branches += ((branch.span[0], [branch]) for branch in _taken(node))
                elif kind not in _LEAVES:
                    waiting += node.children

    def _is_constexpr(self, statement: Node) -> bool:
        start = statement.span[0]
        return "constexpr" in self.text[start : self.text.find("(", start)]


def space_in(text: str) -> str:
    return next((f"__{space}__" for space in _SPACES if f"/*{space}*/" in text), "")


def has_body(function: Node) -> bool:
    return any(child.kind in (Kind.BLOCK, Kind.TRY) for child in function.children)


def _functions_named(node: Node) -> Iterator[Node]:
    """In template arguments too."""
    for child in node.children:
        if child.kind == Kind.NAME and child.referenced.kind in Kind.FUNCTIONS:
            yield child.referenced
        yield from _functions_named(child)


def _taken(statement: Node) -> list[Node]:
    """Outside a template, Clang keeps the branch that is not taken."""
    condition, *branches = statement.children
    if condition.kind not in Kind.EXPRESSIONS or len(branches) > 2 or (value := condition.constant) is None:
        return statement.children
    if len(branches) == 2:
        return [branches[not value]]
    return branches if value else []
