#include "../ports.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void step(GM_ADDR x, GM_ADDR same, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(PortsTiling, data, tiling);
    for (uint32_t i = 0; i < data.count; ++i) ((__gm__ int32_t*)same)[i] = ((__gm__ int32_t*)x)[i] + STEP;
}
