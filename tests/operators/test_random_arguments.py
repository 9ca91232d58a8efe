"""Whatever its arguments, an operator returns a code, and a refusal says why. A crash would end the worker."""

import numpy as np
from fuzzing import ROUNDS
from operators.harness import ACL_TYPES
from operators.samples import pick, random_shape, random_tensor, types_of

from ascsim.spec.operators import all_operators

NUMBERS = [0, 0, 1, 1, -1, 2, -2, 3, 9, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)]


def argument(rng, parameter, shape, dtype):
    def tensor():
        other_shape, other_type = rng.random(2) < 0.15
        chosen = pick(rng, [*ACL_TYPES]) if other_type else dtype
        return random_tensor(rng, random_shape(rng) if other_shape else shape, chosen, special=True)

    if parameter.kind == "Number":
        is_real = parameter.c_type.endswith(("double", "float"))
        return pick(rng, [0.0, -1.5, 1e300, np.nan, np.inf] if is_real else NUMBERS)
    if rng.random() < 0.03:
        return None
    if parameter.kind == "Scalar":
        return pick(rng, [*map(np.int64, NUMBERS), *map(np.float32, [0, 0.5, -3, 1e38, np.nan, np.inf])])
    if parameter.kind == "Integers":
        return tuple(pick(rng, NUMBERS) for _ in range(rng.integers(4)))
    return [tensor() for _ in range(rng.integers(3))] if parameter.kind == "Tensors" else tensor()


def test_every_operator_survives_random_arguments(aclnn, rng):
    accepted = 0
    for operator in all_operators():
        for _ in range(8 * ROUNDS):
            shape, dtype = random_shape(rng), pick(rng, types_of(operator))
            arguments = [argument(rng, each, shape, dtype) for each in operator.declared]
            print(operator.name, arguments)
            code, message, _ = aclnn(operator.name, *arguments)
            assert code == 0 or message
            accepted += code == 0
    assert accepted > len(all_operators())
