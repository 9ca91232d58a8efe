#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "ports.h"

extern "C" __global__ __aicore__ void positives(GM_ADDR x, GM_ADDR y, GM_ADDR count, GM_ADDR copies, GM_ADDR shape,
                                                GM_ADDR workspace, GM_ADDR tiling) {
    // As older kernels begin.
    AscendC::SetSysWorkspace(workspace);
    if (workspace == nullptr || GetSysWorkSpacePtr() == nullptr) return;
    GET_TILING_DATA_WITH_STRUCT(PortsTiling, data, tiling);
    AscendC::ListTensorDesc list(copies);
    uint32_t found = 0;
    for (uint32_t i = 0; i < data.count; ++i) {
        const int32_t value = ((__gm__ int32_t*)x)[i];
        if (value > 0) ((__gm__ int32_t*)y)[found++] = value;
        for (uint32_t k = 0; k < list.GetSize(); ++k) list.GetDataPtr<int32_t>(k)[i] = value;
    }
    *(__gm__ int32_t*)count += found;
    ((__gm__ uint64_t*)shape)[0] = 1;
    ((__gm__ uint64_t*)shape)[1] = found;
}
