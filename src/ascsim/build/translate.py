"""Rewrites and compiles a preprocessed unit of Ascend C."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ascsim.build.cube_side import make_private, mark_shared, offers_functions
from ascsim.build.operations import LLVM_FLAGS, read_gimple, read_llvm
from ascsim.build.options import BuildOptions
from ascsim.build.prelude import Prelude
from ascsim.build.refusals import Refusal, Refusals
from ascsim.build.rewrite import rewrite
from ascsim.source.text import bytes_of, verbatim
from ascsim.source.tokens import Tokens


def translate(text: str, prelude: Prelude, options: BuildOptions, output: Path, cube_text: str) -> dict[str, Any]:
    """Writes the object file, and returns what it learned about the unit. Raises BuildError."""
    tokens = Tokens(text)
    functions, exports, uses_cube_cores = rewrite(tokens, options, cube_text)
    if options.relocatable and options.cube_side:
        mark_shared(tokens)
    refusals = _compile(tokens.text(), Refusals(tokens, functions), prelude, options, output)
    return {
        "initialisers": make_private(output, has_marks=options.relocatable) if options.cube_side else [],
        "offers_functions": options.relocatable and offers_functions(tokens, functions),
        "exports": [vars(export) for export in exports],
        "refusals": [vars(refusal) for refusal in refusals],
        "uses_cube_cores": uses_cube_cores,
    }


def _compile(text: str, refusals: Refusals, prelude: Prelude, options: BuildOptions, output: Path) -> list[Refusal]:
    on_prelude, rewritten = prelude.before(text)
    compiler = prelude.compiler

    def compile_with(*flags: str | Path) -> str:
        arguments = [*compiler.flags(options, kernels=True), *on_prelude, *flags, "-"]
        return verbatim(compiler.check(options.chip, arguments, bytes_of(rewritten)))

    if not refusals.needs_operations:
        compile_with("-c", "-o", output)
        return refusals.find([])
    if compiler.is_clang:
        with ThreadPoolExecutor() as pool:
            listing = pool.submit(compile_with, *LLVM_FLAGS)
            compile_with("-c", "-o", output)
            return refusals.find(read_llvm(listing.result()))
    dump = output.with_suffix(".ssa")
    compile_with("-c", "-o", output, f"-fdump-tree-ssa-lineno-raw={dump}")
    dump.touch()
    found = refusals.find(read_gimple(verbatim(dump.read_bytes())))
    dump.unlink()
    return found
