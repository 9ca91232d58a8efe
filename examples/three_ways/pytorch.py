"""The third way: a PyTorch operator. `python setup.py build_ext --inplace` builds it."""

import torch
import torch_npu  # noqa: F401

torch.ops.load_library("./three_ways.so")

i = torch.arange(100003)
x, y = (i % 997 / 8).half(), (i % 89 / 64).half()
z = torch.ops.three_ways.add(x.npu(), y.npu()).cpu()

checksum = (z.view(torch.int16) * (i + 1)).sum()
print(f"{(z == x + y).sum()} of {len(i)} sums are right; checksum {checksum}")
