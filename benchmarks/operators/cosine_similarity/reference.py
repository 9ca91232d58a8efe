import numpy as np

shapes = {"x1": "rows columns", "x2": "rows columns"}
values = {"epsilon": (1e-8, 1e-2)}


def CosineSimilarityCustom(x1, x2, epsilon):
    norm1 = np.maximum(np.linalg.norm(x1, axis=1), epsilon)
    norm2 = np.maximum(np.linalg.norm(x2, axis=1), epsilon)
    return np.sum(x1 * x2, axis=1) / (norm1 * norm2)
