import numpy as np

values = {"alpha": (0.1, 2.0), "scale": (0.5, 2.0), "input_scale": (0.5, 2.0)}


def EluCustom(x, alpha, scale, input_scale):
    return scale * np.where(x > 0, x, alpha * np.expm1(input_scale * x))
