import numpy as np

values = {
    "v": (0, 4),
    "lr": (1e-4, 0.1),
    "beta1": (0.5, 0.95),
    "beta2": (0.9, 0.999),
    "epsilon": (1e-8, 1e-3),
    "weight_decay": (0.0, 0.1),
    "step": (1, 1000),
}


def AdamStepCustom(param, grad, m, v, lr, beta1, beta2, epsilon, weight_decay, step):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    m_hat = m / (1 - beta1**step)
    v_hat = v / (1 - beta2**step)
    return param * (1 - lr * weight_decay) - lr * m_hat / (np.sqrt(v_hat) + epsilon), m, v
