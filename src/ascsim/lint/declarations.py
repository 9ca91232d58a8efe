"""An index of what a file, a class or a block declares."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from ascsim.lint.source import part, parts, text_of

CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
_WRAPPERS = ("init_declarator", "function_declarator", "array_declarator", "pointer_declarator")

Kind = Literal["class", "function", "variable", "field", "alias", "enumerator"]
Members = defaultdict[str, list["Declaration"]]


@dataclass(frozen=True)
class Declarator:
    """What stands around a declared name."""

    name: Node | None
    is_reference: bool = False
    is_pointer: bool = False
    extents: tuple[Node | None, ...] = ()
    parameters: Node | None = None
    value: Node | None = None


def is_const(declaration: Node) -> bool:
    """Whether `const` or `constexpr` stands among its specifiers."""
    qualifiers = (text_of(child) for child in declaration.children if child.type == "type_qualifier")
    return any(each in ("const", "constexpr") for each in qualifiers)


def read_declarator(node: Node | None, value: Node | None = None) -> Declarator:
    kinds, extents, parameters = set(), [], None
    while node is not None and node.type.endswith(("declarator", "pack_expansion")):
        kinds.add(node.type.removeprefix("abstract_"))
        if node.type == "init_declarator":
            value = part(node, "value")
        elif node.type == "function_declarator":
            parameters = part(node, "parameters")
        elif node.type == "array_declarator":
            extents.append(part(node, "size"))
        node = part(node, "declarator") if node.type in _WRAPPERS else next(reversed(node.named_children), None)
    is_reference, is_pointer = "reference_declarator" in kinds, "pointer_declarator" in kinds
    return Declarator(node, is_reference, is_pointer, tuple(reversed(extents)), parameters, value)


def declarators_of(node: Node) -> Iterator[Declarator]:
    """The declarators of a declaration, each with its initialiser."""
    fields = [(node.field_name_for_child(index), child) for index, child in enumerate(node.children)]
    wanted = [each for each in fields if each[0] in ("declarator", "default_value", "value") and each[1].is_named]
    for index, (name, child) in enumerate(wanted):
        following = wanted[index + 1 : index + 2]
        if name == "declarator":
            yield read_declarator(child, following[0][1] if following and following[0][0] != "declarator" else None)


def split_name(node: Node) -> tuple[list[Node], Node]:
    """The qualifiers of a name, and its last part."""
    scopes: list[Node] = []
    while node.type in ("qualified_identifier", "dependent_name", "dependent_type") and node.named_children:
        scopes += filter(None, [part(node, "scope")])
        node = node.named_children[-1]
    return scopes, node


def bare_name(node: Node | None) -> str:
    """A name without its qualifiers and template arguments."""
    if node is None:
        return ""
    last = split_name(node)[1]
    return text_of(part(last, "name") if last.type.startswith("template_") else last)


@dataclass(eq=False)
class Declaration:
    """One named thing. `namespace` also holds the enumeration of an enumerator."""

    kind: Kind
    name: str
    node: Node
    namespace: tuple[str, ...]
    declarator: Declarator = field(default_factory=lambda: Declarator(None))
    template: Node | None = None  # Its list of template parameters.
    class_template: Node | None = None  # That of its class, for a method defined outside it.
    members: Members = field(default_factory=lambda: defaultdict(list))
    prototype: "Declaration | None" = None

    @property
    def body(self) -> Node | None:
        return part(self.node, "body")

    @property
    def parameters(self) -> list[Node]:
        listed = self.declarator.parameters.named_children if self.declarator.parameters else []
        return [each for each in listed if text_of(each) != "void"]

    @property
    def is_kernel(self) -> bool:
        return self.body is not None and any(child.type == "__global__" for child in self.node.children)

    @property
    def is_thread_function(self) -> bool:
        """prelude.h spells __simt_vf__ in a word that the grammar knows."""
        return any(child.type == "__device__" for child in self.node.children)

    @property
    def specialises(self) -> list[Node] | None:
        """The arguments for which it replaces a template."""
        name = part(self.node, "name") if self.kind == "class" else self.declarator.name
        last = split_name(name)[1] if name else None
        return parts(last, "arguments") if last and last.type.startswith("template_") else None


class Index:
    """All that a file declares. Namespaces are flattened: a name's qualifier picks among those of that name."""

    def __init__(self, root: Node) -> None:
        self.members: Members = defaultdict(list)
        self.functions: list[Declaration] = []
        self.classes: list[Declaration] = []
        self._words: dict[Declaration, set[str]] = {}
        self.add(root, self.members, ())

    def add(self, node: Node, into: Members, namespace: tuple[str, ...], templates: tuple[Node, ...] = ()) -> None:
        """Indexes a declaration, or a list of them."""
        kind = node.type
        if kind == "namespace_definition":
            namespace += tuple(re.findall(r"\w+", text_of(part(node, "name"))))
        if kind == "template_declaration":
            templates += tuple(filter(None, [part(node, "parameters")]))
            self.add(node.named_children[-1], into, namespace, templates)
        elif kind in ("namespace_definition", "linkage_specification"):
            self.add(node.named_children[-1], into, namespace)
        elif kind in ("translation_unit", "declaration_list", "field_declaration_list", "ERROR"):
            for child in node.named_children:
                self.add(child, into, namespace)
        elif kind in CLASSES and (body := part(node, "body")):
            found = Declaration("class", bare_name(part(node, "name")), node, namespace, template=_last(templates))
            into[found.name].append(found)
            self.classes.append(found)
            self.add(body, found.members, namespace)
        elif kind == "enum_specifier":
            for each in parts(node, "body"):
                name = text_of(part(each, "name"))
                into[name].append(Declaration("enumerator", name, each, (*namespace, bare_name(part(node, "name")))))
        elif kind == "alias_declaration":
            name = text_of(part(node, "name"))
            into[name].append(Declaration("alias", name, node, namespace, template=_last(templates)))
        elif kind in ("function_definition", "declaration", "field_declaration", "type_definition"):
            self._add_declarators(node, into, namespace, templates)

    def _add_declarators(
        self, node: Node, into: Members, namespace: tuple[str, ...], templates: tuple[Node, ...]
    ) -> None:
        if specifier := part(node, "type"):
            self.add(specifier, into, namespace)
        for declarator in declarators_of(node):
            if declarator.name is None:
                continue
            is_static = any(child.type == "storage_class_specifier" for child in node.children)
            kind: Kind = "field" if node.type == "field_declaration" and not is_static else "variable"
            kind = "alias" if node.type == "type_definition" else "function" if declarator.parameters else kind
            found = Declaration(kind, bare_name(declarator.name), node, namespace, declarator, _last(templates))
            scopes = split_name(declarator.name)[0]
            owners = pick(self.members[bare_name(scopes[-1])], "", namespace) if scopes else []
            owners = [each for each in owners if each.kind == "class"]
            if owners and scopes[-1].type == "template_type" and templates:
                found.class_template, found.template = templates[0], _last(templates[1:])
            for members in [each.members for each in owners] or [into]:
                _enter(found, members[found.name])
            if kind == "function":
                self.functions.append(found)

    def words_reached(self, starts: list[Declaration]) -> set[str]:
        """Every word of these functions, and of any function that they may call."""
        words: set[str] = set()
        pending, seen = list(starts), set(starts)
        while pending:
            function = pending.pop()
            if function not in self._words:
                self._words[function] = set(re.findall(r"\w+", text_of(function.node) if function.body else ""))
            words |= self._words[function]
            more = [each for each in self.functions if each.name in self._words[function] and each not in seen]
            seen.update(more)
            pending += more
        return words


def _last(templates: tuple[Node, ...]) -> Node | None:
    return templates[-1] if templates else None


def _enter(found: Declaration, namesakes: list[Declaration]) -> None:
    """A function's definition takes the place of its prototype, and keeps it for its default arguments."""
    for index, other in enumerate(namesakes):
        is_prototype = other.kind == "function" and other.body is None and other.namespace == found.namespace
        if found.body is not None and is_prototype and len(other.parameters) == len(found.parameters):
            found.prototype, namesakes[index] = other, found
            return
    namesakes.append(found)


def pick(namesakes: list[Declaration], qualifier: str, namespace: tuple[str, ...]) -> list[Declaration]:
    """Those that a name means, with this last qualifier, in this namespace."""
    if qualifier:
        namesakes = [each for each in namesakes if qualifier in each.namespace]

    def distance(each: Declaration) -> tuple[int, int]:
        shared = sum(mine == theirs for mine, theirs in zip(namespace, each.namespace, strict=False))
        encloses = shared == len(each.namespace)
        return (0 if encloses else 1, -shared)

    nearest = min(map(distance, namesakes), default=None)
    return [each for each in namesakes if distance(each) == nearest]
