"""PyTorch's `npu` device. It is written in Python, on private parts of PyTorch, so each version has to be tested."""
