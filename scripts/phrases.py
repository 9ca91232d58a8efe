"""Finds the English that the C++ library passes into findings, as templates such as "there is no device {0}"."""

import re
import tomllib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import tree_sitter_cuda
from tree_sitter import Language, Node, Parser

LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_PARSER = Parser(Language(tree_sitter_cuda.language()))
_CONVERSION = re.compile(r"%[#0-9.*]*[lzh]*[diuxsgfpc]")
_HOLE = "\0"


def phrases(root: Path) -> Iterator[tuple[str, str]]:
    """Each template, with its file."""
    for pattern in LISTS["files"]:
        for path in sorted(root.glob(pattern)):
            found = map(_numbered, _texts(_PARSER.parse(path.read_bytes()).root_node))
            wanted = (each for each in found if re.search("[a-z]{2} | [a-z]{2}", each) and each not in LISTS["never"])
            yield from ((each, str(path.relative_to(root))) for each in wanted)
    yield from ((each, "scripts/phrases.toml") for each in LISTS["also"])


def _spelling(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _texts(node: Node) -> Iterator[str]:
    """A sum of strings is one text, with a hole for each part that is computed."""
    if node.type == "preproc_call":  # A pragma.
        return
    if node.type == "preproc_arg":
        yield from _texts(_PARSER.parse(f"void f() {{ {_spelling(node)}; }}".replace("\\\n", " ").encode()).root_node)
    if node.type in ("preproc_include", "static_assert_declaration", "gnu_asm_expression"):
        return
    callee = _spelling(node.child_by_field_name("function")) if node.type == "call_expression" else ""
    if re.split(r"\W", callee)[-1] in LISTS["other_readers"]:
        return
    parts = list(_summands(node))
    texts = [*map(_literal, parts)]
    if any(texts):
        yield "".join(_HOLE if text is None else _CONVERSION.sub(_HOLE, text) for text in texts)
    rest = [part for part, text in zip(parts, texts, strict=True) if text is None] if any(texts) else node.children
    for child in rest:
        yield from _texts(child)


def _summands(node: Node) -> Iterator[Node]:
    if node.type == "binary_expression" and _spelling(node.child_by_field_name("operator")) == "+":
        yield from (each for side in node.named_children if side.type != "comment" for each in _summands(side))
    elif node.type == "parenthesized_expression" and len(node.named_children) == 1:
        yield from _summands(node.named_children[0])
    else:
        yield node


def _literal(node: Node) -> str | None:
    if node.type == "string_literal":
        return _spelling(node)[1:-1].encode().decode("unicode_escape")
    if node.type == "concatenated_string":
        return "".join(_literal(each) or _HOLE for each in node.named_children)
    if node.type == "call_expression" and _spelling(node.child_by_field_name("function")) == "std::string":
        arguments = node.named_children[1].named_children
        return _literal(arguments[0]) if len(arguments) == 1 else None
    return None


def _numbered(text: str) -> str:
    numbers = count()
    return re.sub(f"{_HOLE}+", lambda _: f"{{{next(numbers)}}}", text.replace("{", "{{").replace("}", "}}"))
