"""One program for a module's high-level calls, and the means to compare each with NumPy.

A masked element of an input is never written, and one of an expected output is never read. The kernel is built without
automatic synchronisation, and gets the least temporary space that the host function asks for.
"""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np

TYPES = {
    "half": np.float16,
    "float": np.float32,
    "bfloat16_t": ml_dtypes.bfloat16,
    "int8_t": np.int8,
    "uint8_t": np.uint8,
    "int16_t": np.int16,
    "uint16_t": np.uint16,
    "int32_t": np.int32,
}
FLOATS = ("half", "float")
# Relative and absolute, as docs/high-level-api.md states.
TOLERANCES = {"float16": 1e-3, "float32": 1e-5, "bfloat16": 8e-3}
SLOT_BYTES = 64 * 1024


@dataclass
class Out:
    """What a tensor should hold after the call, and what it holds before."""

    expected: np.ndarray
    before: np.ndarray | None = None


def out(values, dtype, before=None):
    with np.errstate(over="ignore"):
        return Out(np.ma.asarray(values).astype(TYPES.get(dtype, dtype)), before)


def generator(*seed):
    return np.random.default_rng(zlib.crc32(repr(seed).encode()))


def uniform(rng, dtype, shape, low=-4, high=4):
    return rng.uniform(low, high, shape).astype(TYPES[dtype])


def wide(values):
    return np.asarray(values).astype(np.float64)


def per_block(dtype):
    return 32 // np.dtype(TYPES[dtype]).itemsize


def round_up(count, unit):
    return -(-int(count) // unit) * unit


def pad(values, pitch):
    """The rows, each followed by masked elements up to the pitch."""
    padded = np.ma.array(np.zeros((*values.shape[:-1], pitch), values.dtype), mask=True)
    padded[..., : values.shape[-1]] = values
    return padded


def to_nz(matrix):
    """[..., rows, columns] in strips of 16 columns."""
    return matrix.reshape(*matrix.shape[:-1], -1, 16).swapaxes(-2, -3)


def runs(tensor):
    edges = np.diff(np.concatenate([[0], ~np.ma.getmaskarray(tensor).ravel(), [0]]).astype(np.int8))
    return zip(np.flatnonzero(edges == 1) * tensor.itemsize, np.flatnonzero(edges == -1) * tensor.itemsize, strict=True)


class Calls:
    """Statements for the kernel and the host, by name. See probe.h for what they may use."""

    def __init__(self):
        self.statements = {}

    def add(self, name, kernel, host="", types=FLOATS):
        for dtype in types:
            self.statements[name, dtype] = (kernel, host)

    def source(self):
        def switch(side):
            cases = (
                f"case {which}: {{ using T [[maybe_unused]] = {dtype}; {both[side]}; break; }}  // <{name} {dtype}>\n"
                for which, ((name, dtype), both) in enumerate(self.statements.items())
            )
            return "switch (a.which) {\n" + "".join(cases) + "}\n"

        return (
            '#include "probe.h"\n'
            "__aicore__ inline void onCore(Arguments& a, const uint32_t* p, const float* f,"
            f" LocalTensor<uint8_t>* tensors, LocalTensor<uint8_t> tmp) {{\n{switch(0)}}}\n"
            f"void onHost(Arguments& a, const uint32_t* p) {{\n{switch(1)}}}\n"
        )

    def build(self, build):
        return Probe(self, build(self.source(), include_dirs=[Path(__file__).parent], auto_sync=False))


class Probe:
    def __init__(self, calls, program):
        self.keys = list(calls.statements)
        self.program = program

    def line(self, name, dtype):
        return self.program.lines_of(f"<{name} {dtype}>")[0]

    def run(self, name, dtype, tensors, p=(), f=(), spare=0):
        sizes, writes, reads = [], [], []
        for slot, tensor in enumerate(tensors):
            given = tensor.before if isinstance(tensor, Out) else tensor
            if given is not None:
                data = np.ma.getdata(given).tobytes()
                writes += [struct.pack("2I", b - a, slot * SLOT_BYTES + a) + data[a:b] for a, b in runs(given)]
            if isinstance(tensor, Out):
                reads += [struct.pack("2I", b - a, slot * SLOT_BYTES + a) for a, b in runs(tensor.expected)]
            sizes.append(round_up((tensor.expected if given is None else given).nbytes, 32))
        head = struct.pack(
            "9I2fi10I",
            self.keys.index((name, dtype)),
            *[*p, *[0] * 8][:8],
            *[*f, 0, 0][:2],
            spare,
            *[*sizes, *[0] * 10][:10],
        )
        return self.program.run(stdin=b"".join([head, *writes, bytes(4), *reads, bytes(4)]))

    def check(self, name, dtype, tensors, p=(), f=(), tolerance=None, spare=0, warnings=()):
        ran = self.run(name, dtype, tensors, p, f, spare)
        assert (ran.exit_code, ran.errors, ran.rules) == (0, [], list(warnings)), ran
        output = ran.output
        for slot, tensor in enumerate(tensors):
            if not isinstance(tensor, Out):
                continue
            expected = np.ma.getdata(tensor.expected)[~np.ma.getmaskarray(tensor.expected)]
            actual, output = np.frombuffer(output[: expected.nbytes], expected.dtype), output[expected.nbytes :]
            within = TOLERANCES.get(expected.dtype.name, 0) if tolerance is None else tolerance
            np.testing.assert_allclose(wide(actual), wide(expected), within, within, err_msg=f"tensor {slot}")

    def check_rows_stay_apart(self, name, dtype, tensors, source, **options):
        """With one element of the source's first row never written, only the first row of tensor 0 has no value."""
        tensors = [each.before if isinstance(each, Out) and each.before is not None else each for each in tensors]
        tensors[source] = np.ma.array(tensors[source], mask=np.ma.getmaskarray(tensors[source]), copy=True)
        tensors[source][0, 0] = np.ma.masked
        expected = tensors[0].expected
        rest = [np.ma.masked_all_like(each.expected) if isinstance(each, Out) else each for each in tensors[1:]]
        first, others = expected.copy(), expected.copy()
        first[1:] = others[0] = np.ma.masked
        self.check(name, dtype, [Out(others), *rest], **options)
        options.pop("tolerance", None)
        assert self.run(name, dtype, [Out(first), *rest], **options).rules == ["uninitialized-read"]
