import numpy as np

shapes = {
    "x": "batch sequence heads 16*n",
    "cos": "sequence 16*n",
    "sin": "sequence 16*n",
}
sizes = {"batch": (1, 8), "sequence": (1, 512), "heads": (1, 40), "n": (1, 16)}
values = {"cos": (-1, 1), "sin": (-1, 1)}


def RopeCustom(x, cos, sin):
    first, second = np.split(x, 2, axis=-1)
    rotated = np.concatenate([-second, first], axis=-1)
    return x * cos[:, None, :] + rotated * sin[:, None, :]
