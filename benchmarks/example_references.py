"""Searches a changed copy of one of examples/*.asc against NumPy, for suspects.py. Takes the copy and a JSON file."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

import ascsim
from ascsim.diagnose.output import write_json
from ascsim.testing.report import json_of
from ascsim.testing.search import search
from ascsim.testing.space import Description
from ascsim.testing.subjects import FunctionSubject

EXAMPLES = Path(__file__).parents[1] / "examples"
SECONDS = 3
HALF, FLOAT = np.float16, np.float32
source = Path(sys.argv[1])


def tilings(*spellings: str) -> list[bytes]:
    """What the example's own main() passes to its kernel."""
    text = (EXAMPLES / source.name).read_text()
    prints = "".join(f"{{ const TCubeTiling t = {each}; std::fwrite(&t, sizeof t, 1, stdout); }}" for each in spellings)
    printer = source.with_name("tilings.asc")
    printer.write_text(re.sub(r"(?m)^    Host host;$", f"{prints} return 0; Host host;", text))
    done = subprocess.run(
        [sys.executable, "-m", "ascsim", "run", printer, "-I", EXAMPLES], capture_output=True, check=True
    )
    size = len(done.stdout) // len(spellings)
    return [done.stdout[at : at + size] for at in range(0, len(done.stdout), size)]


def softmax(x):
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def launching(kernel, blocks, shape, dtype, arguments):
    """`arguments` gives the kernel's, from the inputs and the output."""

    def subject(**inputs):
        output = np.full(shape(**inputs) if callable(shape) else shape, 66, dtype)
        module[kernel][blocks](*arguments(output, **inputs))
        return output

    return subject


def workspace():
    return np.zeros(16 << 20, np.uint8)


def described():
    """The subject, the reference, and each input's type and axes."""
    if source.stem == "add":
        subject = launching("add", 8, lambda x, y: x.shape, FLOAT, lambda z, x, y: (x, y, z, x.size))
        return subject, lambda x, y: x + y, {"x": (FLOAT, "16384*n"), "y": (FLOAT, "16384*n")}
    if source.stem == "add_relu":
        subject = launching("add_relu", 40, 655360, HALF, lambda z, x, y: (x, y, z))
        return subject, lambda x, y: np.maximum(x + y, 0), {"x": (HALF, "655360"), "y": (HALF, "655360")}
    if source.stem == "attention":
        tile = "Tile(matmul_tiling::TPosition::"
        both = tilings(f"{tile}GM, true, STEP, D)", f"{tile}VECOUT, false, D, STEP)")
        subject = launching("attention", 2, (128, 64), FLOAT, lambda out, q, k, v: (q, k, v, out, workspace(), *both))
        inputs = {"q": (HALF, "128 64"), "k": (HALF, "256 64"), "v": (HALF, "256 64")}
        return subject, lambda q, k, v: softmax(q @ k.T / 8) @ v, inputs
    if source.stem == "flags":
        return launching("scale", 2, 12288, FLOAT, lambda y, x: (x, y)), lambda x: 2 * x + 1, {"x": (FLOAT, "12288")}
    if source.stem == "matmul":
        subject = launching("matmul", 4, (256, 128), FLOAT, lambda c, a, b: (a, b, c))
        return subject, lambda a, b: a @ b, {"a": (HALF, "256 256"), "b": (HALF, "256 128")}
    if source.stem == "matmul_relu":
        one = tilings("tiling")
        subject = launching(
            "matmul_relu", 2, (384, 256), FLOAT, lambda c, a, b, bias: (a, b, bias, c, workspace(), *one)
        )
        inputs = {"a": (HALF, "384 200"), "b": (HALF, "200 256"), "bias": (FLOAT, "256")}
        return subject, lambda a, b, bias: np.maximum(a @ b + bias, (a @ b + bias) / 8), inputs
    if source.stem == "pools":
        subject = launching("phases", 1, 16384, FLOAT, lambda y, x: (x, np.zeros_like(x), y))
        return subject, lambda x: 6 * abs(x), {"x": (FLOAT, "16384")}
    if source.stem == "quantize":
        subject = launching("quantize", 3, lambda x: x.shape, np.int8, lambda y, x: (x, y, x.size))
        return subject, lambda x: np.rint((np.maximum(x, 0) / 4).astype(HALF)), {"x": (FLOAT, "n")}
    if source.stem == "softmax":
        return launching("softmax", 4, (32, 1000), FLOAT, lambda y, x: (x, y)), softmax, {"x": (FLOAT, "32 1000")}
    subject = launching("sum", 8, 1, FLOAT, lambda total, x: (x, np.zeros(8, FLOAT), total))
    return subject, lambda x: x.sum(keepdims=True), {"x": (FLOAT, "16384")}


module = ascsim.load(source, include_dirs=[EXAMPLES], timeout=5)
subject, reference, inputs = described()
shapes = {name: axes for name, (_, axes) in inputs.items()}
sizes = {"n": (1, 8 if source.stem == "add" else 6000)} if "n" in shapes.get("x", "") else None
values = {"x": (-500, 500)} if source.stem == "quantize" else None
types = {name: dtype for name, (dtype, _) in inputs.items()}
tested = FunctionSubject(subject, types, Description(shapes, sizes, values))
write_json(Path(sys.argv[2]), json_of([search(tested, reference, SECONDS, 0, None)]))
