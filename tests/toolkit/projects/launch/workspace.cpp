#include "kernel_operator.h"

__global__ __aicore__ void reserved(__gm__ float* x, GM_ADDR workspace, GM_ADDR) {
    x[0] = static_cast<int32_t>((workspace - GetSysWorkSpacePtr()) >> 20);
}
