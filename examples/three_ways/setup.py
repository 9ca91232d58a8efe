"""Builds the kernel with the device's compiler, and links it with the binding."""

import subprocess

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

subprocess.run(["bisheng", "--npu-arch=dav-2201", "-fPIC", "-c", "kernel.asc", "-o", "kernel.o"], check=True)
setup(
    name="three_ways",
    packages=[],
    ext_modules=[
        NpuExtension(
            "three_ways",
            ["binding.cpp"],
            extra_objects=["kernel.o"],
            depends=["kernel.o"],
            extra_compile_args=["-O0", "-g1"],
        )
    ],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)
