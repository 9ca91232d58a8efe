#include "../ports.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void step(GM_ADDR x, GM_ADDR same, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(PortsTiling);
    REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR == 1", OneTiling);
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(0)) {
        for (uint32_t i = 0; i < data.count; ++i) ((__gm__ int32_t*)same)[i] = ((__gm__ int32_t*)x)[i] + STEP;
    } else if (TILING_KEY_IS(1)) {
        GET_TILING_DATA_WITH_STRUCT(OneTiling, one, tiling);
        *(__gm__ int32_t*)same = static_cast<int32_t>(one.step * 100);
    } else if (TILING_KEY_IS(2)) {
        *(__gm__ int32_t*)same = data.count;
    }
}
