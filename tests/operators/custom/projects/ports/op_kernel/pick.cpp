#include "kernel_operator.h"
#include "ports.h"

extern "C" __global__ __aicore__ void pick(GM_ADDR x, GM_ADDR places, GM_ADDR factor, GM_ADDR y, GM_ADDR workspace,
                                           GM_ADDR tiling) {
    GET_TILING_DATA_PTR_WITH_STRUCT(PortsTiling, data, tiling);
    for (uint32_t i = 0; i < data->count; ++i) {
        ((__gm__ int32_t*)y)[i] = ((__gm__ int32_t*)x)[data->inner.weights[i]] * *(__gm__ int32_t*)factor;
    }
}
