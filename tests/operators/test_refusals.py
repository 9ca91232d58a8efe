"""A first phase that is given bad arguments returns the documented code, and names the argument."""

import numpy as np
import pytest
from operators.harness import Tensor

NULL, INVALID = 161001, 161002
ONE = np.float32(1)


def zeros(*shape, dtype="f4"):
    array = np.zeros(shape, dtype)
    return Tensor(array.ravel(), shape, tuple(stride // array.itemsize for stride in array.strides))


@pytest.mark.parametrize(
    ("code", "words", "call"),
    [
        (NULL, "`other` is null", ("Add", zeros(2), None, ONE, zeros(2))),
        (NULL, "`alpha` is null", ("Add", zeros(2), zeros(2), None, zeros(2))),
        (NULL, "`out` is null", ("Exp", zeros(2), None)),
        (NULL, "`dim` is null", ("Amax", zeros(2), None, 0, zeros())),
        (INVALID, "`other` has shape [4], which does not broadcast", ("Mul", zeros(2, 3), zeros(4), zeros(2, 3))),
        (INVALID, "`out` has shape [3], and must have [2, 3]", ("Mul", zeros(2, 3), zeros(3), zeros(3))),
        (INVALID, "`selfRef` has shape [3]", ("InplaceMul", zeros(3), zeros(2, 3))),
        (INVALID, "stored in `out` of ACL_INT32", ("Div", zeros(2, dtype="i4"), zeros(2), zeros(2, dtype="i4"))),
        (INVALID, "`self` is ACL_INT32", ("Softmax", zeros(2, dtype="i4"), 0, zeros(2))),
        (INVALID, "`other` is ACL_UINT16", ("GtTensor", zeros(2), zeros(2, dtype="u2"), zeros(2, dtype="?"))),
        (INVALID, "`alpha` is 0.5", ("Add", *[zeros(2, dtype="i4")] * 2, np.float32(0.5), zeros(2, dtype="i4"))),
        (INVALID, "`self` has 9 dimensions", ("Exp", zeros(*[1] * 9), zeros(1))),
        (INVALID, "view of `self` goes past", ("Exp", Tensor(np.zeros(6, "f4"), (2, 3), (3, 1), 1), zeros(2, 3))),
        (INVALID, "view of `out` goes past", ("Exp", zeros(2), Tensor(np.zeros(6, "f4"), (2,), (2**62,)))),
        (INVALID, "`self` is not an aclTensor", ("Exp", ONE, zeros(1))),
        (INVALID, "`dim` names axis 2", ("Softmax", zeros(2, 3), 2, zeros(2, 3))),
        (INVALID, "`dims` names axis 1 twice", ("ReduceSum", zeros(2, 3), (1, -1), 0, np.dtype("f4"), zeros(2))),
        (INVALID, "`self` has no elements", ("Amax", zeros(2, 0), (1,), 0, zeros(2))),
        (INVALID, "cannot be multiplied by [4, 2] of `mat2`", ("Matmul", zeros(2, 3), zeros(4, 2), zeros(2, 2), 0)),
        (INVALID, "`self` has 3 dimensions", ("Mm", zeros(1, 2, 3), zeros(3, 2), zeros(1, 2, 2), 0)),
        (INVALID, "`cubeMathType` is 9", ("Mm", zeros(2, 3), zeros(3, 2), zeros(2, 2), 9)),
        (INVALID, "`mode` is 3", ("DivMod", zeros(2), zeros(2), 3, zeros(2))),
        (INVALID, "`tensors` has shapes", ("Cat", [zeros(2, 3), zeros(2, 4)], 0, zeros(4, 3))),
        (INVALID, "`step` is 0", ("Arange", ONE, ONE + ONE, ONE - ONE, zeros(1))),
    ],
)
def test_refusal(aclnn, code, words, call):
    returned, message, _ = aclnn(*call)
    assert returned == code
    assert words in message
