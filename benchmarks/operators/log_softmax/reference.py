import numpy as np

shapes = {"x": "... columns"}
# Wide enough that exp overflows a float unless the maximum is subtracted.
values = {"x": (-120, 120)}


def LogSoftmaxCustom(x):
    shifted = x - np.max(x, axis=-1, keepdims=True)
    return shifted - np.log(np.sum(np.exp(shifted), axis=-1, keepdims=True))
