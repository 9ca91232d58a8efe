#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "ports.h"

static_assert(ORIG_DTYPE_XS == DT_INT32 && FORMAT_XS == FORMAT_ND, "the row's macros");

extern "C" __global__ __aicore__ void blend(GM_ADDR xs, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(PortsTiling);
    GET_TILING_DATA(data, tiling);
    GET_TILING_DATA_MEMBER(PortsTiling, inner, inner, tiling);
    AscendC::ListTensorDesc list(xs);
    for (uint32_t i = 0; i < data.count; ++i) {
        int32_t sum = data.hasBias ? ((__gm__ int32_t*)bias)[i] : 0;
        for (uint32_t k = 0; k < data.tensors; ++k) sum += inner.weights[k] * list.GetDataPtr<int32_t>(k)[i];
        ((__gm__ int32_t*)y)[i] = sum;
    }
}
