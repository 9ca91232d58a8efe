"""Brings the Chinese catalogs up to date with the English texts: `python scripts/translations.py [--check]`.

It adds an empty entry to a .po file for each new text, drops the entries of texts that are gone, and compiles the .mo
files. It fails, and names the text, if a translation is missing or its placeholders differ. `--check` writes nothing.
"""

import ast
import io
import json
import re
import sys
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from string import Formatter
from typing import NamedTuple

import phrases
from babel.messages.catalog import Catalog
from babel.messages.mofile import read_mo, write_mo
from babel.messages.pofile import read_po, write_po

from ascsim.diagnose.output import replace_file
from ascsim.language.retelling import SENTENCE_END
from ascsim.spec.constraints import all_subjects
from ascsim.spec.errors import all_errors
from ascsim.spec.rules import rule_pages
from ascsim.spec.terms import TERMS

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "src/ascsim"
CATALOGS = PACKAGE / "language/zh"
_HEADER = "# Simplified Chinese, written by a model. After an edit, run `python scripts/translations.py`."

_STRING = r'"(?:[^"\\]|\\.)*"'
_SCRIPTS_CALL = re.compile(rf"\b(say|counted)\(\s*({_STRING})?(?:,\s*({_STRING}))?")


class Text(NamedTuple):
    english: str | tuple[str, ...]  # A counted text has a singular and a plural.
    origin: str
    context: str | None = None
    is_template: bool = True


def marked_in(source: str, origin: str, **counts: int) -> Iterator[Text]:
    """The texts that Python code passes to these functions of ascsim.language, each of which takes so many."""
    nodes = list(ast.walk(ast.parse(source)))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "ascsim.language")
    wanted = {
        each.asname or each.name: counts[each.name] for node in imports for each in node.names if each.name in counts
    }
    for call in sorted((node for node in nodes if isinstance(node, ast.Call)), key=lambda node: node.lineno):
        if isinstance(call.func, ast.Name) and (count := wanted.get(call.func.id)):
            texts = [str(each.value) for each in call.args[:count] if isinstance(each, ast.Constant)]
            if len(texts) != count:
                raise ValueError(f"{origin}:{call.lineno}: the text of {call.func.id} must be a plain string")
            yield Text(texts[0] if count == 1 else tuple(texts), origin)


def _of_python(**counts: int) -> Iterator[Text]:
    for path in sorted(PACKAGE.rglob("*.py")):
        if "ascsim.language import" in (source := path.read_text(encoding="utf-8")):
            yield from marked_in(source, str(path.relative_to(PACKAGE)), **counts)


def _of_page() -> Iterator[Text]:
    for path in sorted(PACKAGE.glob("profile/reports/assets/*.js")):
        origin = str(path.relative_to(PACKAGE))
        for function, first, second in _SCRIPTS_CALL.findall(path.read_text(encoding="utf-8")):
            if not first or (function == "counted" and not second):
                raise ValueError(f"{origin}: the text of {function} must be a plain string")
            yield Text((json.loads(first), json.loads(second)) if second else json.loads(first), origin)


def _table(name: str) -> dict[str, object]:
    return tomllib.loads((PACKAGE / name).read_text(encoding="utf-8"))


def _of_tables() -> Iterator[Text]:
    for name, rule in rule_pages().items():
        origin = f"spec/rules/{name}.toml"
        yield from (Text(each, origin, None, False) for each in (rule.summary, rule.about, rule.device, *rule.fixes))
        for variant in rule.findings.values():
            texts = [
                *(variant.get(key, "") for key in ("message", "label", "help")),
                *variant.get("related", {}).values(),
            ]
            yield from (Text(each, origin) for each in texts if re.search("[a-z]", re.sub("{.*?}", "", each)))
    for error in all_errors():
        yield from (Text(each, "spec/errors.toml", None, False) for each in (error.meaning, *error.causes))
    for term in TERMS:
        words = [term.name] if term.name.islower() else []
        yield from (Text(each, "spec/terms.py", None, False) for each in (*words, term.brief, term.about))
    for group, messages in _table("audit/data/messages.toml").items():
        assert isinstance(messages, dict)
        yield from (Text(text, "audit/data/messages.toml", f"{group}.{key}") for key, text in messages.items())


def _retold() -> Iterator[Text]:
    """They are retold a sentence at a time, in which a figure is text already."""
    spellings = _table("spec/spellings.toml")["spellings"]
    assert isinstance(spellings, list)
    plain = [(row.says, "spec/constraints") for subject in all_subjects() for row in subject.rows]
    plain += [(each["help"], "spec/spellings.toml") for each in spellings]
    texts = [(str(each.english), each.origin) for each in _of_python(english=1)]
    texts += [(text.replace("{", "{{").replace("}", "}}"), origin) for text, origin in plain]
    for text, origin in (*texts, *phrases.phrases(ROOT)):
        yield from (Text(re.sub(r"(\{\w+):.*?\}", r"\1}", each), origin) for each in re.split(SENTENCE_END, text))


def texts_by_domain() -> dict[str, list[Text]]:
    return {
        "text": [*_of_python(say=1, later=1, counted=2)],
        "tables": [*_of_tables()],
        "phrases": [*_retold()],
        "page": [*_of_page()],
    }


def _placeholders(template: str) -> set[tuple[str, str | None]]:
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None}


def fault_of(text: Text, translation: str) -> str | None:
    if not translation:
        return "has no translation"
    english = text.english if isinstance(text.english, str) else text.english[1]
    try:
        if text.is_template and _placeholders(english) != _placeholders(translation):
            return "has other placeholders than its translation"
    except ValueError as error:
        return f"has a translation that is no format string ({error})"
    return None


def updated(texts: list[Text], old: Catalog) -> tuple[Catalog, list[str]]:
    """The catalog of just these texts, and what is wrong with it."""
    new = Catalog("zh_Hans", header_comment=_HEADER, fuzzy=False)
    faults = []
    for text in texts:
        known = old.get(text.english, text.context)
        string = known.string if known and not known.fuzzy else ""
        translation = string if isinstance(string, str) else next(iter(string or ()), "")
        message = new.add(
            text.english, translation if isinstance(text.english, str) else (translation,), context=text.context
        )
        message.locations, message.flags = message.locations or [(text.origin, 0)], set()
        if fault := fault_of(text, translation):
            faults.append(f"{text.english!r} of {text.origin} {fault}")
    return new, list(dict.fromkeys(faults))


def _files(catalog: Catalog) -> dict[str, bytes]:
    """The header has no dates, so that the files change only with their texts."""
    headers = 'msgid ""\nmsgstr ""\n"Language: zh_Hans\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n'
    headers += '"Plural-Forms: nplurals=1; plural=0;\\n"\n'
    source, compiled = io.BytesIO(), io.BytesIO()
    write_po(source, catalog, width=0, omit_header=True)
    catalog.creation_date = catalog.revision_date = datetime.fromtimestamp(0, UTC)
    write_mo(compiled, catalog)
    return {"po": f"{_HEADER}\n{headers}\n".encode() + source.getvalue().rstrip() + b"\n", "mo": compiled.getvalue()}


def main(*, writes: bool) -> list[str]:
    faults = []
    for domain, texts in texts_by_domain().items():
        with (CATALOGS / f"{domain}.po").open("rb") as file:
            catalog, own = updated(texts, read_po(file, abort_invalid=True))
        faults += [f"{domain}.po: {each}" for each in own]
        files = _files(catalog)
        if writes:
            for suffix, content in files.items():
                replace_file(CATALOGS / f"{domain}.{suffix}", content)
        elif _meaning((CATALOGS / f"{domain}.mo").read_bytes()) != _meaning(files["mo"]):
            faults.append(f"{domain}.mo is out of date; run `python scripts/translations.py`")
    return faults


def _meaning(compiled: bytes) -> dict[object, object]:
    """Without the header, which names the version of Babel."""
    return {str((each.id, each.context)): each.string for each in read_mo(io.BytesIO(compiled)) if each.id}


if __name__ == "__main__":
    sys.exit("\n".join(main(writes="--check" not in sys.argv)) or 0)
