import subprocess
import sys

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

subprocess.run(["bisheng", "-fPIC", "-c", f"-I{sys.argv.pop()}", "launch.asc", "-o", "launch.o"], check=True)
flags = ["-O0", "-g1", "-Wall"]
extension = NpuExtension("probe", ["probe.cpp"], extra_objects=["launch.o"], extra_compile_args=flags)
setup(name="probe", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
