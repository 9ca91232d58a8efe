import numpy as np

# The range of an input cannot follow an axis, so every label is one that the shortest row has.
shapes = {"logits": "rows classes", "labels": "rows"}
sizes = {"classes": (10, 32768)}
values = {"logits": (-100, 100), "labels": (0, 9)}


def CrossEntropyCustom(logits, labels):
    return np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(labels)), labels]
