# clangd takes each file's flags from .ascsim, which `ascsim init` writes on each machine.
CompileFlags:
  CompilationDatabase: .ascsim
Diagnostics:
  # kernel_operator.h only gathers other headers, so it would count as unused.
  UnusedIncludes: None
  # Clang would refuse `template __global__ void f<float>(...);`, which the device's compiler takes.
  Suppress: [attributes_are_not_compatible]
---
# A launch with <<<>>> is read as CUDA's, also in a file that is newer than those flags.
If:
  PathExclude: .*\.c
CompileFlags:
  Add: [-xcuda]
