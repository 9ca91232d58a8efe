"""The page of constraints, from their tables."""

from ascsim.spec.constraints import all_subjects

PAGE = """# Constraints

The vendor's reference states these constraints, and ascsim checks them at each call. A violation is an
`invalid-argument` finding that gives the values, and the kernel goes on. It is a warning if a device may still
give the right result, or if ascsim's own [tilings](cube.md#tilings) may be the cause. Plain ranges, alignments and
element types are checked too, and are not listed here.
"""


def page() -> str:
    lines = [PAGE]
    for subject in all_subjects():
        lines += [f"## {subject.title}", "", "| Constraint | Severity |", "|---|---|"]
        lines += (f"| {row.says} | {'warning' if row.warning else 'error'} |" for row in subject.rows)
        lines.append("")
    return "\n".join(lines)
