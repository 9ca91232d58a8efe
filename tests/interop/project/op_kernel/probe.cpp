#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "probe_tiling.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void probe(GM_ADDR parts, GM_ADDR extra, GM_ADDR total, GM_ADDR count,
                                            GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ProbeTiling);
    GET_TILING_DATA(data, tiling);
    GlobalTensor<int32_t> scratch;
    scratch.SetGlobalBuffer((__gm__ int32_t*)GetUserWorkspace(workspace));
    scratch.SetValue(0, data.sum + (extra == nullptr ? 0 : *(__gm__ int32_t*)extra));
    ListTensorDesc list((__gm__ void*)parts);
    int32_t sum = scratch.GetValue(0);
    for (int32_t i = 0; i < data.parts; ++i) sum += *list.GetDataPtr<__gm__ int32_t>(i);
    *(__gm__ int32_t*)total = sum;
    *(__gm__ int64_t*)count = data.letters;
    DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(scratch);
    ascendc_assert(data.isFine, "asked to fail");  // <- assert
}
