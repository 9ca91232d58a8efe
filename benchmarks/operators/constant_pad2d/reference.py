import numpy as np

shapes = {"x": "planes height width"}
sizes = {"planes": (1, 32), "height": (1, 256), "width": (1, 4096)}
values = {"left": (0, 20), "right": (0, 20), "top": (0, 5), "bottom": (0, 5), "value": (-4.0, 4.0)}


def ConstantPad2dCustom(x, left, right, top, bottom, value):
    return np.pad(x, ((0, 0), (top, bottom), (left, right)), constant_values=value)
