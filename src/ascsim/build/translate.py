"""Rewrites and compiles a preprocessed unit of Ascend C."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ascsim.build.cube_side import make_private, mark_shared, offers_functions
from ascsim.build.host_side import vanishing_launches, with_host_code
from ascsim.build.kinds import CUBE_KINDS
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import Prelude
from ascsim.build.rewrite import rewrite
from ascsim.build.typed.reading import Reader, Reading, Refusal, gave_up
from ascsim.source.errors import BuildError, SourceError
from ascsim.source.text import bytes_of
from ascsim.source.tokens import Tokens


def translate(
    text: str, prelude: Prelude, options: BuildOptions, output: Path, cube_text: str, host_text: str
) -> dict[str, Any]:
    """Writes the object file, and returns what it learned about the unit. Raises BuildError."""
    if not host_text:
        return _translate(text, prelude, options, output, cube_text, [])
    tokens = Tokens(text)
    vanishing, merged = vanishing_launches(tokens, host_text), with_host_code(tokens, text, host_text)
    try:
        return _translate(merged, prelude, options, output, cube_text, vanishing)
    except BuildError:
        # The host's declarations may clash with the device's, which a real compiler never sees together.
        with suppress(BuildError):
            if merged != text:
                return _translate(text, prelude, options, output, cube_text, vanishing)
        raise


def _translate(
    text: str, prelude: Prelude, options: BuildOptions, output: Path, cube_text: str, vanishing: list[Refusal]
) -> dict[str, Any]:
    reader = Reader(prelude.compiler, prelude.header, prelude.language_flags, prelude.version, options.watches_integers)
    tokens = Tokens(text)
    functions, exports, kinds = rewrite(tokens, options, cube_text)
    if options.relocatable and options.cube_side:
        mark_shared(tokens)
    plain = tokens.text()
    has_threads = "has_registers" in options.chip.features
    reading = (
        reader.read(plain, prelude.undefining(plain), has_threads=has_threads) if functions else Reading([], plain)
    )
    refusals = [*reading.refusals, *_compile_checked(plain, reading.checked, prelude, options, output), *vanishing]
    return {
        "initialisers": make_private(output, has_marks=options.relocatable) if options.cube_side else [],
        "offers_functions": options.relocatable and offers_functions(tokens, functions),
        "exports": [vars(export) for export in exports],
        "refusals": [vars(refusal) for refusal in refusals],
        "uses_cube_cores": not kinds.isdisjoint(CUBE_KINDS),
        "uses_vector_cores": not kinds.issubset(("Cube", "MixCube")),
    }


def _compile_checked(plain: str, checked: str, prelude: Prelude, options: BuildOptions, output: Path) -> list[Refusal]:
    """An error is the user's only if the plain text has it."""
    try:
        _compile(checked, prelude, options, output)
    except SourceError as error:
        if checked == plain:
            raise
        _compile(plain, prelude, options, output)
        first = error.complaints[0]
        return [gave_up((first.file, first.line), first.message)]
    return []


def _compile(text: str, prelude: Prelude, options: BuildOptions, output: Path) -> None:
    on_prelude, text = prelude.before(text)
    arguments = [*prelude.compiler.flags(options, kernels=True), *on_prelude, "-c", "-o", output, "-"]
    prelude.compiler.check(options.chip, arguments, bytes_of(text))
