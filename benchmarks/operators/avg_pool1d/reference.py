import numpy as np

WINDOW = 4

shapes = {"x": "batch channels length"}
sizes = {"length": (WINDOW, 100_000)}


def AvgPool1dCustom(x):
    return np.lib.stride_tricks.sliding_window_view(x, WINDOW, axis=-1).mean(axis=-1)
