"""Arm's estimates of a reciprocal and of a reciprocal root, from the arithmetic that its architecture manual gives."""

import numpy as np


def reciprocal(x):
    with np.errstate(all="ignore"):
        fraction, exponent = np.frexp(abs(x.astype(np.float64)))
        middle = (np.floor(fraction * 512) + 0.5) / 512
        estimate = np.copysign(np.ldexp(np.floor(256 / middle + 0.5) / 256, -exponent), x)
        return np.where(np.isfinite(x) & (x != 0), estimate, 1 / x).astype(x.dtype)


def reciprocal_root(x):
    with np.errstate(all="ignore"):
        quarters = np.ceil(np.frexp(x.astype(np.float64))[1] / 2).astype(int)
        scaled = np.ldexp(x.astype(np.float64), -2 * quarters)
        steps = np.where(scaled < 0.5, 512, 256)
        middle = (np.floor(scaled * steps) + 0.5) / steps
        estimate = np.ldexp(np.floor(256 / np.sqrt(middle) + 0.5) / 256, -quarters)
        return np.where(np.isfinite(x) & (x > 0), estimate, 1 / np.sqrt(x)).astype(x.dtype)
