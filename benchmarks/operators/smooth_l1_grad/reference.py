import numpy as np

shapes = {"predict": "rows columns", "target": "rows columns", "dout": "rows columns", "weight": "columns"}
values = {"beta": (0.1, 3.0)}


def SmoothL1GradCustom(predict, target, dout, weight, beta, mean):
    gradient = np.clip((predict - target) / beta, -1, 1) * dout * weight
    return gradient / predict.size if mean else gradient
