import numpy as np

values = {"x": (-8, 8), "up": (-4, 4)}


def GeluMulCustom(x, up):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) * up
