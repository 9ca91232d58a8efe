import numpy as np

shapes = {"x": "rows columns", "gamma": "columns"}


def RmsNormCustom(x, gamma, epsilon):
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + epsilon) * gamma
