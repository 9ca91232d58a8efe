"""Kernels, PyTorch's `npu` device and pyACL, on the library inside this Python process."""
