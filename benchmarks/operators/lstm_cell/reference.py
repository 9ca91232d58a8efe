import numpy as np

shapes = {"gates": "batch 4*hidden", "c": "batch hidden"}
sizes = {"batch": (1, 512), "hidden": (1, 4096)}
values = {"forget_bias": (0.0, 2.0)}


def logistic(x):
    return 1 / (1 + np.exp(-x))


def LstmCellCustom(gates, c, forget_bias):
    input_gate, forget_gate, candidate, output_gate = np.split(gates, 4, axis=1)
    c = logistic(forget_gate + forget_bias) * c + logistic(input_gate) * np.tanh(candidate)
    return logistic(output_gate) * np.tanh(c), c
