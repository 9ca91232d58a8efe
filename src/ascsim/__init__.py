"""Build, run and check Ascend C kernels on the CPU."""
