#include "kernel_operator.h"

extern "C" __global__ __aicore__ void mark(__gm__ float* x) { x[0] = 7; }
