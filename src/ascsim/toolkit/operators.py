"""The steps of custom operators that others start: the runtime, CMake and a package's installer."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascsim.source.errors import BuildError, UnsupportedError


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status. Raises BuildError."""
    match arguments:
        case ["variant", folder, operator, chip, row, key, record]:
            os.environ["ASCSIM_RECORD_DIR"] = record
            return _write(folder, _answer(Path(folder, "bundle").read_bytes(), operator, chip, int(row), int(key)))
        case ["binary", folder, operator, chip, vendor, signature, key, record]:
            os.environ["ASCSIM_RECORD_DIR"] = record
            return _write(folder, _answer_from_binary(Path(vendor), operator, chip, signature, int(key)))
        case ["table", answer, operator, chip, *vendors]:
            from ascsim.operators.ops_info import installed_table
            from ascsim.spec.chips import find_chip

            Path(answer).write_text(installed_table(map(Path, vendors), operator, find_chip(chip)), encoding="utf-8")
            return 0
        case ["package", settings, vendor, toolkit]:
            from ascsim.toolkit.npu_op import make_package

            return make_package(Path(settings), vendor, Path(toolkit))
        case ["installer", staged, name, toolkit, *folders]:
            from ascsim.toolkit.installer import gather_installer

            return gather_installer(Path(staged), name, Path(toolkit), [Path(each) for each in folders if each])
        case ["script", name, *given]:
            from ascsim.toolkit.template_scripts import run_script

            return run_script(name, given)
        case ["installer-name", project]:
            from ascsim.toolkit.scripts import expected_installer

            print(expected_installer(Path(project)) or "", end="")
            return 0
        case ["install", installer, *options]:
            from ascsim.toolkit.installer import run_installer

            return run_installer(Path(installer), options)
    raise BuildError("this was built by another version of ascsim; build it again")


def _write(folder: str, lines: Iterator[str]) -> int:
    Path(folder, "answer").write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))
    return 0


def _answer_from_binary(vendor: Path, operator: str, chip_name: str, signature: str, key: int) -> Iterator[str]:
    """The signature has TYPE:FORMAT for each port, with a ? after an optional one."""
    from ascsim.operators.binaries import find_bundle
    from ascsim.spec.chips import find_chip

    ports = re.findall(r"(\d+):(\d+)(\?)?", signature)
    row, optional = [(int(kind), int(layout)) for kind, layout, _ in ports], [bool(mark) for *_, mark in ports]
    try:
        dumped = find_bundle(vendor, operator, find_chip(chip_name), row, optional)
    except BuildError as error:
        yield f"absent {' '.join(str(error).splitlines())}"
        return
    yield from _answer(dumped, operator, chip_name, 0, key)


def _answer(dumped: bytes, operator: str, chip_name: str, row: int, key: int) -> Iterator[str]:
    """The lines that native/operators/custom/package.cpp reads."""
    from ascsim.diagnose.text import printable
    from ascsim.operators.bundle import Bundle
    from ascsim.operators.origins import first_changed
    from ascsim.operators.variant import Row
    from ascsim.spec.chips import find_chip

    try:
        bundle, chip = Bundle.load(dumped), find_chip(chip_name)
    except (ValueError, TypeError, LookupError):
        yield "failed its package is damaged, or is from another version of ascsim; build it again"
        return
    if changed := first_changed(bundle.origins.get(operator, {})):
        yield f"changed {printable(changed).splitlines()[0]}"
    kernel = next(each for each in bundle.kernels if (each.operator, each.family) == (operator, chip.family))
    try:
        variant = Row(bundle, kernel, chip, row).variant(key)
    except UnsupportedError as error:
        yield f"unsupported {error.name}"
        return
    except BuildError as error:
        from ascsim.toolkit import messages

        messages.fail(operator, error)
        first = next((f"{each.file}:{each.line}: {each.message}" for each in error.complaints), str(error))
        yield f"failed {first.splitlines()[0]}"
        return
    facts = variant.facts
    if "unhandled" in facts:
        yield f"unhandled {facts['unhandled']}"
        return
    if facts["refusals"]:
        from ascsim.toolkit import messages

        yield from ["refused yes"] if messages.refuse(operator, (), facts["refusals"]) else []
    yield from (f"library {variant.library}", f"arguments {json.dumps(facts['arguments'])}")
    yield from (name.replace("_", "-") for name in ("ignores_key", "serves_matmul", "reads_several") if facts[name])
