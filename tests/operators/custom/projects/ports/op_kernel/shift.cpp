#include "kernel_operator.h"
#include "ports.h"

extern "C" __global__ __aicore__ void shift(GM_ADDR x, GM_ADDR amount, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA_WITH_STRUCT(PortsTiling, data, tiling);
    for (uint32_t i = 0; i < data.count; ++i) ((__gm__ float*)y)[i] = ((__gm__ float*)x)[i] + *(__gm__ float*)amount;
}
