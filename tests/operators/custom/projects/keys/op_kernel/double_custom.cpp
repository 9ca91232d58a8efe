#include "double_custom_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T, int TILE, bool NEGATES>
__global__ __aicore__ void double_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(DoubleTiling);
    GET_TILING_DATA_WITH_STRUCT(DoubleTiling, data, tiling);
    GlobalTensor<T> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ T*)x);
    yGm.SetGlobalBuffer((__gm__ T*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, TILE * sizeof(T));
    const LocalTensor<T> tile = buffer.Get<T>();
    for (uint32_t start = GetBlockIdx() * TILE; start < data.total; start += GetBlockNum() * TILE) {
        DataCopy(tile, xGm[start], TILE);
        PipeBarrier<PIPE_ALL>();
        Muls(tile, tile, static_cast<T>(NEGATES ? -2 : 2), TILE);
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm[start], tile, TILE);
        PipeBarrier<PIPE_ALL>();
    }
}
