// Kernels include it from where it lies, while the build copies their other files.
#pragma once
