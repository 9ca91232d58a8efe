"""What a definition says of parameters and results: in tables, lists, headings, prose or Doxygen comments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from ascsim.audit.code import Signature, looks_like_type
from ascsim.audit.markdown import Block

Part = Literal["parameters", "returns", "aside", "other"]

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_TITLES: dict[Part, str] = {
    "parameters": r"(?:(?:in|out)put |function )?(?:param(?:eter)?|arg(?:ument)?)s?"
    r"(?: descriptions?| list| and .{1,30})?|(?:in|out)puts?"
    r"|(?:输入|输出|函数|接口)?参数(?:说明|列表|描述|解释|[与和及].{1,9})?|[入出]参(?:说明)?|输入|输出",
    "returns": r"returns?(?: values?| codes?)?|retvals?|results?|error codes?|errors"
    r"|(?:返回[值码]?|返回结果|错误码)(?:说明)?",
    "aside": r"notes?|remarks?|cautions?|warnings?|restrictions?|constraints?|limit(?:ation)?s|see also|examples?|usage"
    r"|注意(?:事项)?|备注|(?:使用)?(?:约束|限制)(?:说明|条件|与限制)?|参见|参考(?:资源)?|(?:调用|使用)?[示样]例(?:代码)?",
    "other": r"(?:function )?(?:prototype|signature|description)s?|syntax|synopsis|declaration|purpose|summary"
    r"|(?:函数|接口)?(?:原型|功能(?:说明|描述)?|描述|说明|声明)|产品支持情况",
}
_LABEL = re.compile(
    r"[\W\d]{0,12}(?:" + "|".join(f"(?P<{part}>{titles})" for part, titles in _TITLES.items()) + r")"
    r"\s*(?:[:\uff1a]\s*|[.\u3002]?$|\n)",
    re.IGNORECASE,
)
_BRACKETS = r"[(\uff08\[][^()\uff08\uff09\[\]]{0,120}[)\uff09\]]"
_ENTRY = re.compile(
    rf"(?:\[[\w, /]{{1,12}}\]\s*)?([A-Za-z_*&][A-Za-z0-9_*&,/\uff0c\u3001 ]{{0,120}}+)(?:\s*{_BRACKETS}){{0,3}}"
    r"\s*(?:[:\uff1a\u2014\u2013=]|-+\s|$)(.*)"
)
_TAGGED = re.compile(r"[@\\]param\s*(?:\[[\w, /]+\])?\s*((?:\w+,)*\w+)(.*)", re.ASCII)
_LEADING = re.compile(r"(?:\[[\w, /]{1,12}\]\s*)?[*&]*([A-Za-z_][A-Za-z0-9_]*+)(.*)")
_IN_PROSE = re.compile(
    r"(?<![A-Za-z0-9_])([A-Za-z_][A-Za-z0-9_]*+)\s?(?:parameter |argument |参数)?"
    r"(?:(?:is|are) (?:the|an?|how|where)\b|(?:give|receive|select|name|hold|set|say|choose|point|mean)s\b|specifies"
    r"|表示|为|是|指定|指向|用于|接收)"
)
_SAYS_NOTHING = re.compile(
    r"(?:\b(?:in|out|inout|input|output|todo|tbd|n/a|const|void|int|[a-z0-9]+_t|(?-i:acl[a-z]*[A-Z])[a-z0-9]*)\b"
    r"|输入|输出|入参|出参|待补充|待定|\W)*+",
    re.IGNORECASE,
)
_SAYS_RESULT = re.compile(
    r"[@\\]ret(?:urn|val)|^\W*returns?\b|\breturns\b|\bon (?:success|failure)|^\W*返回|(?:成功|失败)[时则]?\W?返回"
    r"|返回.{0,40}(?:成功|失败)",
    re.IGNORECASE,
)
_NAME_COLUMN = re.compile(r"(?:param(?:eter)?|arg(?:ument)?)s?(?: names?)?|参数(?:名称?)?|形参", re.IGNORECASE)
_DESCRIPTION_COLUMN = re.compile(r"descri|meaning|purpose|说明|描述|含义|作用", re.IGNORECASE)
_OTHER_COLUMN = re.compile(
    r"^(?:(?:data )?type|#|no\.?|api|function|i/o)$|direction|required|in(?:put)?/out"
    r"|类型|方向|输入/输出|必选|序号|^接口$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Said:
    described: frozenset[str]
    has_returns: bool
    has_table: bool


def is_said(text: str) -> bool:
    """A direction, a type or a placeholder describes nothing."""
    return not _SAYS_NOTHING.fullmatch(text)


def is_label(block: Block) -> bool:
    """Whether it is only the title of a part of a definition, such as "Parameters"."""
    return bool(_LABEL.fullmatch(block.text))


def name_column(row: Block) -> int | None:
    return next((at for at, title in enumerate(row.columns) if _NAME_COLUMN.fullmatch(title)), None)


def read(section: Sequence[Block], signature: Signature | None, expected: Collection[str]) -> Said:
    reader = _Reader()
    for line in signature.comment.split("\n") if signature else ():
        reader.line(line.strip(" \t/*!"))
    reader.part, reader.waiting = "other", []
    for block in section:
        reader.take(block)
    listed = reader.listed | {
        each.name for each in (signature.parameters if signature else ()) if is_said(each.comment)
    }
    # Where parameters are listed, a sentence that happens to name one does not make up for its entry.
    is_prose = not reader.has_table and listed.isdisjoint(expected)
    in_prose = reader.in_prose.get("parameters" if reader.has_label else "other", set()) if is_prose else set()
    return Said(frozenset(listed | in_prose), reader.has_returns, reader.has_table)


class _Reader:
    """`waiting` are names that stood alone, as in a heading, which the next line may describe."""

    def __init__(self) -> None:
        self.listed: set[str] = set()
        self.in_prose: dict[Part, set[str]] = {}
        self.has_returns = self.has_table = self.has_label = False
        self.part: Part = "other"
        self.waiting: list[str] = []
        self._waiting_depth = 0

    def take(self, block: Block) -> None:
        if block.kind != "text" or (block.is_item and block.depth <= self._waiting_depth):
            self.waiting = self.waiting if block.kind == "row" and name_column(block) is None else []
        waited = self.waiting
        if block.kind == "row":
            self._row(block)
        elif block.kind == "code":
            self.has_returns |= self.part == "returns"
            if not block.signatures and re.search(r"[@\\](?:param|ret)", block.text):
                for line in block.text.split("\n"):
                    self.line(line.strip(" \t/*!"))
        elif block.kind == "heading" and not is_label(block):
            self.part = "parameters" if self.part == "parameters" else "other"
            self._entry(re.sub(r"^[\d. ]*(?:(?:parameter|argument|参数)\W*)?", "", block.text, flags=re.IGNORECASE))
        else:
            for line in block.text.split("\n"):
                self.line(line.strip(), block)
        if self.waiting is not waited:
            self._waiting_depth = block.depth

    def line(self, text: str, block: Block | None = None) -> None:
        if self.waiting and not is_said(text):
            return
        before = self.part
        if label := _LABEL.match(text):
            text, named = text[label.end() :], next(part for part in _TITLES if label[part])
            # "Description: ..." under a parameter's name is about that parameter.
            if not (named == "other" and text and self.waiting):
                self.part, self.waiting = named, []
            self.has_label |= named == "parameters"
            # A parameter may be called "input" or "result".
            self.listed.update([label[named]] if before == "parameters" and is_said(text) else [])
        # Several may share a line.
        for sentence in filter(None, re.split(r"[;\uff1b\u3002]\s*|(?<=\.) +", text)):
            self._sentence(sentence, block)
        if label and text and self.part != "parameters":
            self.part = before

    def _sentence(self, text: str, block: Block | None) -> None:
        if tagged := _TAGGED.match(text):
            self._describe(tagged[1].split(","), tagged[2])
            return
        is_entry = self.part in ("parameters", "other") and self._entry(text)
        if self.part == "returns" or (not is_entry and not self.waiting and _SAYS_RESULT.search(text)):
            self.has_returns = True
        if is_entry or self.part in ("returns", "aside"):
            return
        if text.startswith(("@", "\\")):
            self.has_returns |= bool(_SAYS_RESULT.match(text))
            self.waiting = []
        elif self.waiting:
            self._describe(self.waiting, text)
        elif block:
            self._prose(text, block)

    def _prose(self, text: str, block: Block) -> None:
        names = self.in_prose.setdefault(self.part, set())
        names.update(name for name in _IN_PROSE.findall(text) if self.part == "parameters" or name in block.marked)
        if (leading := _LEADING.match(text)) and is_said(leading[2]):
            is_marked = leading[1] in block.marked
            if block.is_item and block.text.startswith(text) and (is_marked or self.part == "parameters"):
                self.listed.add(leading[1])
            elif self.part == "parameters":
                names.add(leading[1])

    def _entry(self, text: str) -> bool:
        """Reads `name: words`, where the name may have a type, a direction or others beside it."""
        found = _ENTRY.match(text)
        names = _names(found[1]) if found else []
        if found and names:
            # "Type: int" under a parameter's name is no new parameter.
            if self.waiting and names[0].lower() in ("type", "direction"):
                return True
            self._describe(names, found[2])
        return bool(names)

    def _describe(self, names: list[str], words: str) -> None:
        self.waiting = [] if is_said(words) else names
        self.listed.update([] if self.waiting else names)

    def _row(self, row: Block) -> None:
        at = name_column(row)
        self.has_table |= at is not None
        if row.cells is row.columns:
            return
        if self.waiting:
            self._describe(self.waiting, row.text)
        is_result = _LABEL.fullmatch(row.cells[0]) if row.cells[1:] else None
        titles = filter(None, map(_LABEL.fullmatch, row.columns))
        self.has_returns |= self.part == "returns" or any(each["returns"] for each in (is_result, *titles) if each)
        if at is None and self.part in ("returns", "aside"):
            return
        columns = row.columns if len(row.columns) == len(row.cells) else [""] * len(row.cells)
        if at is None or at >= len(row.cells):
            at = next((index for index, title in enumerate(columns) if title.lower() in ("name", "名称")), 0)
        rest = [
            (title, cell) for index, (title, cell) in enumerate(zip(columns, row.cells, strict=True)) if index != at
        ]
        telling = [cell for title, cell in rest if _DESCRIPTION_COLUMN.search(title)]
        if not telling and self.part != "aside":
            telling = [cell for title, cell in rest if not _OTHER_COLUMN.search(title)]
        cell = row.cells[-1] if is_result and is_result["parameters"] else row.cells[at]
        if re.search(r"[:\uff1a]\s*\S", cell):
            for sentence in re.split(r"[;\uff1b\u3002]\s*|(?<=\.) +| (?=\w+[:\uff1a])", cell):
                self._entry(sentence)
            self.waiting = []
        if any(map(is_said, telling)):
            for part in re.split(r"[,/\uff0c\u3001]", re.sub(_BRACKETS, "", row.cells[at])):
                self.listed.update(NAME.findall(part.partition(":")[0])[-1:])


def _names(text: str) -> list[str]:
    """The names in `dst, src` or `const void* src`, or none if these are ordinary words."""
    names = []
    for part in re.split(r"[,/\uff0c\u3001]| and ", text):
        found = list(NAME.finditer(part))
        if not found or (found[1:] and not looks_like_type(part[: found[-1].start()])):
            return []
        names.append(found[-1][0])
    return names
