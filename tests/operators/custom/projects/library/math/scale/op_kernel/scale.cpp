#include "../shared/move.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
    GET_TILING_DATA(given, tiling);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, given.count * sizeof(float));
    GlobalTensor<float> input;
    input.SetGlobalBuffer((__gm__ float*)x);
    DataCopy(buffer.Get<float>(), input, given.count);
    PipeBarrier<PIPE_ALL>();
    static_assert(HIGH_PERFORMANCE == 1);
    Muls(buffer.Get<float>(), buffer.Get<float>(), given.factor * FROM_THE_TABLE, given.count);
    PipeBarrier<PIPE_ALL>();
    Store(y, buffer.Get<float>(), given.count);
}
