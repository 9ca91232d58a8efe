#include "kernel_operator.h"

using namespace AscendC;

struct FaultyTiling {
    uint32_t count;
    uint32_t offset;
};

extern "C" __global__ __aicore__ void faulty(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(FaultyTiling);
    GET_TILING_DATA(data, tiling);  // <- read
    GlobalTensor<DTYPE_X> xGm, yGm, scratch;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    yGm.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    scratch.SetGlobalBuffer((__gm__ DTYPE_X*)GetUserWorkspace(workspace));
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 256);
    const LocalTensor<DTYPE_X> tile = buffer.Get<DTYPE_X>();
    if (TILING_KEY_IS(1)) {
        if (data.count == 0) return;
        DataCopy(tile, xGm[data.offset], data.count);  // <- input
        PipeBarrier<PIPE_ALL>();
        DataCopy(scratch, tile, data.count);  // <- workspace
        PipeBarrier<PIPE_ALL>();
        DataCopy(tile, scratch, data.count);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm, tile, data.count);
    } else if (TILING_KEY_IS(3)) {
#if TILING_KEY_VAR == 3
        undeclared();  // <- compile
#endif
    }
}
