"""Scripts for probe.asc, and the cube's layouts as the reference pages draw them."""

import ml_dtypes
import numpy as np

OPERATIONS = [
    "to_nz",
    "load",
    "load_transposed",
    "load_windows",
    "bias",
    "raw",
    "multiply",
    "store",
    "fill",
    "hf32",
    "repeat",
]
TYPES = {
    "half": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "float": np.float32,
    "int8": np.int8,
    "int4": np.int8,
    "int32": np.int32,
}
C0 = {"half": 16, "bfloat16": 16, "float": 8, "int8": 32, "int4": 64}
LEFT, RIGHT = 0, 1
START_AT_ZERO, ACCUMULATE, START_AT_BIAS = range(3)


def up(value, unit):
    return -(-value // unit) * unit


def values(rng, kind, *shape):
    """Small enough for every sum to be exact."""
    if kind.startswith("int"):
        return rng.integers(*((-8, 8) if kind == "int4" else (-128, 128)), shape).astype(TYPES[kind])
    return (rng.integers(-16, 17, shape) / 4).astype(TYPES[kind])


def packed(kind, array):
    flat = np.ascontiguousarray(array).ravel()
    return (flat[::2] & 15 | flat[1::2] << 4).tobytes() if kind == "int4" else flat.tobytes()


def fractals(kind, matrix):
    """Padded with zeros, and indexed by the row and the column of a fractal of 16 rows and C0 columns."""
    rows, columns = matrix.shape
    whole = np.pad(matrix, [(0, up(rows, 16) - rows), (0, up(columns, C0[kind]) - columns)])
    return whole.reshape(-1, 16, whole.shape[1] // C0[kind], C0[kind]).transpose(0, 2, 1, 3)


class Script:
    def __init__(self, kind):
        self.kind, self.steps, self.memory, self.l1 = kind, [], bytearray(), 0

    def step(self, operation, *arguments, kind=None):
        words = [OPERATIONS.index(operation), list(TYPES).index(kind or self.kind), *arguments]
        self.steps.append(words + [0] * (24 - len(words)))

    def put(self, data):
        address = len(self.memory)
        self.memory += data.ljust(up(len(data), 512), b"\0")
        return address

    def reserve_l1(self, size):
        self.l1 += up(size, 512)
        return self.l1 - up(size, 512)

    def in_l1(self, data):
        address = self.reserve_l1(len(data))
        self.step("raw", address, self.put(data), up(len(data), 512))
        return address

    def in_l0(self, side, array):
        data = packed(self.kind, array)
        self.step("load", side, 0, self.in_l1(data), 0, up(len(data), 512) // 512, 1)

    def left(self, matrix):
        self.in_l0(LEFT, fractals(self.kind, matrix))

    def right(self, matrix):
        self.in_l0(RIGHT, fractals(self.kind, matrix.T).transpose(1, 0, 2, 3))

    def store(self, m, n, *, to=0, mode=0, scalar=0, relu=False, layout=0, scales=0, stride=None):
        self.result = self.put(bytes(up(m, 16) * up(n, 32) * 4))
        self.step("store", to, self.result, n, m, up(m, 16), stride or n, relu, mode, scalar, layout, scales)

    def run(self, probe, dtype, *shape, **options):
        head = np.array([len(self.steps), len(self.memory)]).tobytes() + np.array(self.steps).tobytes()
        ran = probe.run(stdin=head + self.memory, **options)
        assert (ran.status, ran.errors) == ("ok", []), ran
        return np.frombuffer(ran.output, dtype, np.prod(shape), self.result).reshape(shape)

    def product(self, probe, m, n, k, start=START_AT_ZERO, **options):
        self.step("multiply", m, n, k, start)
        self.store(m, n)
        return self.run(probe, np.int32 if "int" in self.kind else np.float32, m, n, **options)
