import numpy as np

shapes = {"rate": "rows columns", "target": "rows columns"}
sizes = {"columns": (1, 20_000)}
values = {"rate": (0, 8), "target": (0, 8), "epsilon": (1e-8, 1e-2)}


def PoissonLossCustom(rate, target, epsilon):
    return np.mean(rate - target * np.log(rate + epsilon), axis=1)
