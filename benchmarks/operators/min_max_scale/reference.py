import numpy as np

shapes = {"x": "rows columns"}
sizes = {"columns": (1, 100_000)}
values = {"gain": (0.5, 255.0), "epsilon": (1e-6, 1e-2)}


def MinMaxScaleCustom(x, gain, epsilon):
    low = np.min(x, axis=1, keepdims=True)
    high = np.max(x, axis=1, keepdims=True)
    return gain * (x - low) / (high - low + epsilon)
