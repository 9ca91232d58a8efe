import numpy as np

shapes = {"x": "... columns", "gamma": "columns", "beta": "columns"}
sizes = {"columns": (1, 4096)}
values = {"x": (-300, 300), "epsilon": (1e-6, 1e-2)}


def LayerNormCustom(x, gamma, beta, epsilon):
    mean = x.mean(axis=-1, keepdims=True)
    variance = x.var(axis=-1, keepdims=True)
    return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta
