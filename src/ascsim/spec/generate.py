"""Writes the C++ that comes from the tables: `generate.py OUT_DIR`.

OUT_DIR/spec/ and OUT_DIR/opapi/ are compiled into the libraries, and OUT_DIR/include/ is for users. It runs at build
time, where the package is not installed and only Jinja2 is at hand.
"""

import json
import os
import re
import sys
import tomllib
from pathlib import Path

import jinja2

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[2])

from ascsim.spec import (
    acl,
    api,
    chips,
    constraints,
    costs,
    custom,
    errors,
    layouts,
    operators,
    registers,
    signatures,
    vector,
)

TEMPLATES = Path(__file__).with_name("templates")
FORWARDING_HEADER = '// Generated from the tables.\n#pragma once\n\n#include "{}"\n'


def _family_bits(families: frozenset[str]) -> int:
    return sum(1 << index for index, family in enumerate(chips.all_families()) if family in families)


def _type_rows() -> list[tuple[str, int, str]]:
    rows = []
    for name, by_family in sorted(api.all_types().items()):
        for types in dict.fromkeys(by_family.values()):
            families = frozenset(family for family, listed in by_family.items() if listed == types)
            rows.append((name, _family_bits(families), " ".join(types)))
    return rows


def _operator_headers(template: jinja2.Template) -> dict[str, str]:
    lacked = operators.lacked_operators()
    ours = {each.header for each in operators.all_operators()}
    older = {f"include/aclnnop/level2/aclnn_{name}.h": f'#include "aclnnop/aclnn_{name}.h"\n' for name in ours}
    return older | {
        f"include/aclnnop/aclnn_{name}.h": template.render(
            implemented=[each for each in operators.all_operators() if each.header == name], lacked=lacked.get(name, ())
        )
        for name in ours | lacked.keys()
    }


def render_all() -> dict[str, str]:
    """The text of each generated file, by its path under OUT_DIR."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["cpp"] = json.dumps
    environment.filters["camel"] = lambda name: re.sub(r"_(.)", lambda match: match[1].upper(), name)
    every_family = frozenset(chips.all_families())
    tables = {
        "acl_headers": acl.all_headers(),
        "chips": chips.all_chips(),
        "constraints": constraints.all_subjects(),
        "costs": costs.all_costs(),
        "default_chip": chips.default_chip(),
        "element_types": list(custom.element_types().values()),
        "errors": errors.all_errors(),
        "families": chips.all_families(),
        "features": chips.chip_table()["features"],
        "formats": custom.formats(),
        "lacked_operators": operators.lacked_operators(),
        "layouts": list(layouts.all_layouts()),
        "operators": operators.all_operators(),
        "recipes": list(operators.all_recipes().values()),
        "registers": registers,
        "restricted": [
            (name, _family_bits(row.families))
            for name, row in sorted(api.all_names().items())
            if row.layer in ("basic", "c-api", "high-level", "intrinsic", "utility") and row.families != every_family
        ],
        "signatures": signatures.widened(),
        "kernel_types": tomllib.loads(TEMPLATES.with_name("types.toml").read_text(encoding="utf-8")),
        "tilings": api.all_tilings(),
        "type_rows": _type_rows(),
        "vector_operations": vector.all_vector_operations(),
    }
    targets = dict.fromkeys(api.forwarded_headers(), "kernel_operator.h") | api.library_headers()
    targets |= custom.forwarded_headers()
    forwarded = {f"include/{path}": FORWARDING_HEADER.format(target) for path, target in targets.items()}
    acl_header = environment.get_template("acl_header.txt")
    headers = forwarded | {f"include/acl/{each.name}": acl_header.render(header=each) for each in acl.all_headers()}
    headers |= _operator_headers(environment.get_template("operator_header.txt"))
    return headers | {
        name.removesuffix(".jinja"): environment.get_template(name).render(tables)
        for name in environment.list_templates(extensions=["jinja"])
    }


def generate(directory: Path) -> None:
    """Writes the files that have changed, so that no others are compiled again, and removes those that are gone."""
    rendered = render_all()
    for path in (*directory.glob("spec/*"), *directory.glob("include/**/*")):
        if path.is_file() and str(path.relative_to(directory)) not in rendered:
            path.unlink()
    for name, text in rendered.items():
        path = directory / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    (directory / "include").mkdir(exist_ok=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: generate.py OUT_DIR")
    generate(Path(sys.argv[1]))
