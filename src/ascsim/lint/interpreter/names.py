"""What names mean, and how templates are instantiated. Types are values here, as in template arguments."""

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from ascsim.lint.declarations import (
    CLASSES,
    Declaration,
    bare_name,
    is_const,
    pick,
    read_declarator,
    split_name,
)
from ascsim.lint.interpreter.walk import Walk
from ascsim.lint.source import part, parts, text_of
from ascsim.lint.state import Cell, Instance, Named, Scope, Type
from ascsim.lint.terms import (
    INPUT,
    NAMED,
    TYPE,
    TYPE_BYTES,
    TYPE_NAMES,
    VAGUE,
    Term,
    apply,
    choose,
    is_op,
    term,
    truth,
    vague,
)
from ascsim.lint.witness import BLOCK_COUNT, BLOCK_INDEX, CORE_TYPE

_SPELLINGS = {
    "int": "int32_t",
    "unsigned": "uint32_t",
    "unsigned int": "uint32_t",
    "size_t": "uint64_t",
    "long": "int64_t",
    "char": "int8_t",
    "short": "int16_t",
    "float16_t": "half",
    "float32_t": "float",
    "aclFloat16": "uint16_t",
}
_BUILT_IN = {
    "g_coreType": CORE_TYPE,
    "AIC": 1,
    "AIV": 2,
    "block_idx": BLOCK_INDEX,
    "block_num": BLOCK_COUNT,
    "VECTOR_REG_WIDTH": 256,
}
_SAME_TYPE = ("is_same", "is_same_v", "IsSameType")
_CONDITIONAL = ("conditional", "conditional_t", "Conditional")


def type_code(value: object) -> object:
    """An element type as a number, so that conditions on types are conditions like any other."""
    return TYPE_NAMES.index(value.name) if isinstance(value, Type) and value.name in TYPE_BYTES else value


def same_type(left: object, right: object) -> object:
    if isinstance(left, Type) and isinstance(right, Type):
        return int(left == right)
    return apply("==", *(vague() if is_op(each, NAMED) else type_code(each) for each in (left, right)))


def resolve(walk: Walk, node: Node, scope: Scope) -> Cell | Named | None:
    """What a name, which may be qualified, means in the file. None if it is from a header that was not read."""
    qualifiers, last = split_name(node)
    name = bare_name(last)
    owner = _owner(walk, qualifiers, scope)
    if isinstance(owner, Type) and owner.scope is not None:
        found = member_of(walk, owner.scope, name, scope.this)
    elif isinstance(owner, Type) and owner.name in _SAME_TYPE and len(owner.arguments) == 2:
        found = Cell(same_type(*owner.arguments))
    elif isinstance(owner, Type) and owner.name in _CONDITIONAL and len(owner.arguments) == 3:
        found = Cell(choose(truth(owner.arguments[0]), *owner.arguments[1:]))
    elif isinstance(owner, Term) or (isinstance(owner, Type) and owner.arguments):
        found = Cell(term(VAGUE, name, owner))
    else:
        found = _look_up(walk, name, bare_name(qualifiers[-1]) if qualifiers else "", scope)
    if isinstance(found, Named):
        return replace(found, arguments=template_arguments(walk, last, scope))
    return found


def _owner(walk: Walk, qualifiers: Sequence[Node], scope: Scope) -> object:
    """The class or template parameter that qualifiers name. None for a namespace or an enumeration."""
    owner: object = None
    for index, node in enumerate(qualifiers):
        name, arguments = bare_name(node), template_arguments(walk, node, scope)
        if isinstance(owner, Type) and owner.scope is not None:
            found = member_of(walk, owner.scope, name, None)
            if found is None:
                continue
        else:
            found = _look_up(walk, name, bare_name(qualifiers[index - 1]) if index else "", scope)
        if isinstance(found, Named):
            owner = _instantiate(walk, replace(found, arguments=arguments))
        else:
            owner = walk.path.read(found) if found else Type(name, arguments) if arguments else None
        owner = None if is_op(owner, NAMED) else owner
    return owner


def _look_up(walk: Walk, name: str, qualifier: str, scope: Scope) -> Cell | Named | None:
    level: Scope | None = scope
    while level is not None:
        if not qualifier and name in level.names:
            return level.names[name]
        if not qualifier and level.definition is not None and level.definition.name == name:
            return Cell(Type(name, (), level))
        if found := member_of(walk, level, name, scope.this, qualifier, scope.namespace):
            return found
        level = level.parent
    return None


def member_of(
    walk: Walk, owner: Scope, name: str, this: Instance | None, qualifier: str = "", namespace: tuple[str, ...] = ()
) -> Cell | Named | None:
    """What a scope or its base classes declare."""
    namesakes = owner.members.get(name, [])
    if owner.definition is not None and qualifier:
        namesakes = [each for each in namesakes if each.kind == "enumerator"]
    found = pick(namesakes, qualifier, namespace) if namesakes else []
    if not found:
        inherited = (member_of(walk, base.scope, name, this, qualifier) for base in owner.bases if base.scope)
        return next(filter(None, inherited), None)
    first = found[0]
    if first.kind == "field":
        return this.fields.get(first, Cell()) if this else Cell()
    if first.kind in ("function", "class") or first.template is not None:
        return Named(tuple(found), owner, this)
    if len(found) > 1 and len({each.namespace for each in found}) > 1:
        return Cell(term(VAGUE, name))
    return _static(walk, found[-1], owner, ())


def _static(walk: Walk, declaration: Declaration, owner: Scope, arguments: tuple[object, ...]) -> Cell:
    """A constant, an alias or a global variable, which is evaluated when it is first used."""
    key = (declaration, arguments)
    if key not in owner.statics:
        owner.statics[key] = Cell()
        scope = Scope(owner, namespace=declaration.namespace)
        bind_template(walk, declaration.template, arguments, scope)
        node = declaration.node
        if declaration.kind == "enumerator":
            cell = Cell(_enumerator(walk, node, scope), is_constant=True)
        elif declaration.kind == "alias":
            cell = Cell(walk.evaluate(part(node, "type"), scope))
        else:
            cell = walk.create(walk.evaluate(part(node, "type"), scope), declaration.declarator, scope)
            cell.born, cell.is_constant = 0, is_const(node)
        owner.statics[key] = cell
    return owner.statics[key]


def _enumerator(walk: Walk, node: Node, scope: Scope) -> object:
    steps, at = 0, node
    while part(at, "value") is None and at.prev_named_sibling is not None:
        steps, at = steps + 1, at.prev_named_sibling
    return apply("+", walk.evaluate(part(at, "value"), scope) if part(at, "value") else 0, steps)


def template_arguments(walk: Walk, name: Node, scope: Scope) -> tuple[object, ...]:
    last = split_name(name)[1]
    listed = parts(last, "arguments") if last.type.startswith("template_") else []
    return tuple(walk.evaluate(each, scope) for each in listed)


def bind_template(walk: Walk, parameters: Node | None, arguments: Sequence[object], scope: Scope) -> None:
    """A parameter with no argument and no default is unknown."""
    for index, node in enumerate(parameters.named_children if parameters else []):
        is_type = "type_parameter" in node.type
        name = template_parameter_name(node)
        default = part(node, "default_type") or part(node, "default_value")
        if "variadic" in node.type:
            value: object = vague()
        elif index < len(arguments) and arguments[index] is not None:
            value = arguments[index]
        else:
            value = walk.evaluate(default, scope) if default else term(TYPE if is_type else INPUT, name)
        scope.names[name] = Cell(value, is_constant=True)


def named_value(walk: Walk, node: Node, scope: Scope) -> object:
    """A name in an expression or a type."""
    found = resolve(walk, node, scope)
    if isinstance(found, Cell):
        return walk.path.read(found)
    if isinstance(found, Named):
        return found if found.declarations[0].kind == "function" else _instantiate(walk, found)
    name, arguments = bare_name(node), template_arguments(walk, node, scope)
    name = _SPELLINGS.get(name, name)
    if name == "is_same_v" and len(arguments) == 2:
        return same_type(*arguments)
    if name == "conditional_t" and len(arguments) == 3:
        return choose(truth(arguments[0]), *arguments[1:])
    if name.startswith("DTYPE_"):
        return term(TYPE, name)
    if name in TYPE_BYTES or name == "TPipe" or split_name(node)[1].type.startswith("template_"):
        return Type(name, arguments)
    return _BUILT_IN.get(name, term(NAMED, name))


def _instantiate(walk: Walk, named: Named) -> object:
    first = named.declarations[0]
    if first.kind == "function":
        return vague()
    if first.kind != "class":
        is_specialised = len(named.declarations) > 1
        return vague() if is_specialised else walk.path.read(_static(walk, first, named.scope, named.arguments))
    chosen = specialisation(walk, named)
    return vague() if chosen is None else class_type(walk, chosen, named.scope, named.arguments)


def specialisation(walk: Walk, named: Named) -> Declaration | None:
    """The definition for these template arguments, if it can be told."""
    primaries = [each for each in named.declarations if each.specialises is None]
    for each in named.declarations:
        if (patterns := each.specialises) is None:
            continue
        if (each.template and each.template.named_children) or len(patterns) > len(named.arguments):
            return None
        pairs = zip((walk.evaluate(one, named.scope) for one in patterns), named.arguments, strict=False)
        matches = [same_type(mine, theirs) for mine, theirs in pairs]
        if 0 not in matches:
            return each if all(match == 1 for match in matches) else None
    return primaries[0] if len(primaries) == 1 else None


def class_type(walk: Walk, definition: Declaration, owner: Scope, arguments: tuple[object, ...]) -> object:
    key = (definition, arguments)
    if key not in owner.statics:
        scope = Scope(owner, definition.members, namespace=definition.namespace, definition=definition)
        owner.statics[key] = Cell(Type(definition.name, (), scope))
        bind_template(walk, definition.template, arguments, scope)
        clauses = [each for each in definition.node.named_children if each.type == "base_class_clause"]
        listed = [one for each in clauses for one in each.named_children if one.type != "access_specifier"]
        bases = [walk.evaluate(each, scope) for each in listed]
        scope.bases = [each if isinstance(each, Type) and each.scope is not scope else Type("") for each in bases]
    return owner.statics[key].value


def inline_class(walk: Walk, node: Node, scope: Scope) -> object:
    """A class that is defined where it is used as a type."""
    level: Scope | None = scope
    while level is not None and node.type in CLASSES:
        for each in level.members.get(bare_name(part(node, "name")), []):
            if each.kind == "class" and (each.node == node or part(node, "body") is None):
                return class_type(walk, each, level, ())
        level = level.parent
    return vague()


def template_parameter_name(node: Node) -> str:
    if "type_parameter" in node.type:
        return text_of(part(node, "name") or next(iter(node.named_children), None))
    return text_of(read_declarator(part(node, "declarator")).name)
