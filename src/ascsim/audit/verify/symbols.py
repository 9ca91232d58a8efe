"""Confirms each symbol of the verification program in the sources read, or replaces it with what is unknown."""

import re

from ascsim.audit.code import Code
from ascsim.audit.evidence import Sighting, concept_evidence, named
from ascsim.audit.model import Symbol
from ascsim.audit.records import place
from ascsim.audit.survey import ApiNeed, Survey
from ascsim.audit.words import Words

_TOOLKIT_NAME = re.compile(r"(?<![\w/])(?:acl[A-Z]\w*|acl(?:rt|nn)[A-Z]\w*|ACL_\w+|__gm__)\b")
_SYMBOL_OR_TEXT = re.compile(rf'//.*|"(?:[^"\\\n]|\\.)*"|\[UNKNOWN: [^\]]*\]|({_TOOLKIT_NAME.pattern})')


class Symbols:
    """`found` and `unknown` grow as the program is written."""

    def __init__(self, survey: Survey, words: Words) -> None:
        self._survey, self._say = survey, words
        self._sources = [survey.repository, *survey.references]
        self.found: dict[str, Symbol] = {}
        self.unknown: list[str] = []

    def lacking(self, name: str, key: str) -> str:
        reason = self._say(f"unknown.{key}", name=name)
        self.found[name] = Symbol(name, None)
        self.unknown += [] if reason in self.unknown else [reason]
        return f"[UNKNOWN: {reason.replace('[', '(').replace(']', ')')}]"

    def _confirm(self, name: str, where: str) -> str:
        self.found.setdefault(name, Symbol(name, where))
        return name

    def sighting(self, name: str) -> Sighting | None:
        """Where a concept is given. A user's path need not have it among its steps."""
        need, spec = self._survey.concepts.get(name), self._survey.path.concepts[name]
        found = [need.best] if need else (concept_evidence(each, spec, is_reference=True) for each in self._sources)
        return next((seen for each in found if (seen := each.documented or each.shown)), None)

    def concept(self, name: str, spelling: str = "") -> str:
        """The name that the sources give for a concept, unless it has a `spelling` of its own."""
        seen = self.sighting(name)
        # Only a plain name may pass from a repository into code that is run.
        if seen is None or not (spelling or re.fullmatch(r"[\w./ \t\n-]{1,100}", seen.text, re.ASCII)):
            return self.lacking(self._say.of(self._survey.path.concepts[name].title), "concept")
        return self._confirm(spelling or " ".join(seen.text.split()), place(seen))

    def name(self, name: str) -> str:
        if name in self.found and self.found[name].confirmed_in:
            return name
        files = (file for each in self._sources for file in (*each.pages, *each.examples))
        seen = next(named(files, re.escape(name)), None)
        return self._confirm(name, place(seen)) if seen else self.lacking(name, "symbol")

    def _function(self, need: ApiNeed, count: int, types: list[str] | None) -> str:
        every = [need.best, need.own, *need.elsewhere]
        if need.verdict == "no":
            return self.lacking(need.name, "api")
        for evidence in every:
            if (page := evidence.best) and not evidence.header_against(page):
                theirs = page.signature and [_bare(each.type) for each in page.signature.parameters]
                is_same = theirs == types if types and theirs else len(evidence.parameters_of(page) or ()) == count
                if is_same:
                    return self._confirm(need.name, place(page))
                if types and theirs:
                    return self.lacking(need.name, "signature")
        uses = (use for evidence in every for use in evidence.uses if len(use.call.arguments) == count)
        return next((self._confirm(need.name, place(use)) for use in uses), "") or self.lacking(need.name, "signature")

    def checked(self, source: str, types: dict[str, list[str]]) -> str:
        """The source with each toolkit name confirmed. A function must also take what the call passes."""
        code = Code(source)

        def check(found: re.Match[str]) -> str:
            name = found[1]
            if not name:
                return found[0]
            if not source.startswith("(", found.end()):
                return self.name(name)
            wanted = [_bare(each) for each in types[name]] if name in types else None
            return self._function(self._survey.api(name), len(code.calls(name)[0].arguments), wanted)

        return _SYMBOL_OR_TEXT.sub(check, source)


def _bare(type_name: str) -> str:
    """Pages and headers differ over `const` and the width of integers, neither of which stops a call."""
    return re.sub(r"u?int\d*(_t)?|size_t", "int", re.sub(r"\bconst\b|\s", "", type_name))
