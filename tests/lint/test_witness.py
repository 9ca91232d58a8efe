"""Seeded random kernels against an oracle that runs them for every input."""

import random

from ascsim.build.options import BuildOptions
from ascsim.lint.kernels import lint_paths


def condition(chance):
    """The same test as C++ and as Python."""
    atoms = [f"{chance.choice('ab')} {chance.choice(['==', '!=', '<', '>='])} {chance.randrange(4)}" for _ in range(2)]
    return chance.choice(
        [(atoms[0],) * 2, (" && ".join(atoms), " and ".join(atoms)), (" || ".join(atoms), " or ".join(atoms))]
    )


def block(chance, depth):
    cpp, python = [], []
    for _ in range(chance.randint(1, 3)):
        kind = chance.choice(["init", "init", "use", "return", "assign", *["if"] * 4 * (depth < 3)][2 * (depth == 0) :])
        if kind == "if":
            test, then, otherwise = condition(chance), block(chance, depth + 1), block(chance, depth + 1)
            cpp.append(f"if ({test[0]}) {{ {then[0]} }} else {{ {otherwise[0]} }}")
            python += [
                f"if {test[1]}:",
                *(f" {line}" for line in then[1]),
                "else:",
                *(f" {line}" for line in otherwise[1]),
            ]
        else:
            value = chance.randrange(4)
            forms = {
                "init": ("pipe.InitBuffer(t, 32);", "ready = True"),
                "use": ("t.Get<half>();", "if not ready: return True"),
                "return": ("return;", "return False"),
                "assign": (f"b = {value};", f"b = {value}"),
            }
            cpp.append(forms[kind][0])
            python.append(forms[kind][1])
    return " ".join(cpp), python


def test_a_kernel_is_reported_exactly_if_some_input_makes_it_faulty(tmp_path):
    chance = random.Random(7)
    kernels, faulty = [], set()
    for index in range(300):
        (first, first_python), (second, second_python) = block(chance, 0), block(chance, 1)
        kernels.append(f"__global__ void k{index}(int a, int b) {{ TPipe pipe; TBuf<> t; {first} {second} }}")
        names = {}
        exec("\n ".join(["def run(a, b, ready=False):", *first_python, *second_python]), names)
        if any(names["run"](a, b) for a in range(6) for b in range(6)):
            faulty.add(f"k{index}")
    (tmp_path / "k.asc").write_text("\n".join(kernels))
    findings = lint_paths([tmp_path / "k.asc"], BuildOptions()).result.findings
    assert 60 < len(faulty) < 240
    assert {each.kernel for each in findings if each.rule == "uninitialized-buffer"} == faulty
