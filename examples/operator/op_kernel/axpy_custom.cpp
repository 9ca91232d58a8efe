// z = alpha x + y. It is compiled for each type and tiling key that is called.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T, bool scales>
__aicore__ inline void Stream(GM_ADDR x, GM_ADDR y, GM_ADDR z, const AxpyTiling& tiling) {
    GlobalTensor<T> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ T*)x, tiling.total);
    yGm.SetGlobalBuffer((__gm__ T*)y, tiling.total);
    zGm.SetGlobalBuffer((__gm__ T*)z, tiling.total);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 2> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * tiling.tile * sizeof(T));
    pipe.InitBuffer(outQueue, 2, tiling.tile * sizeof(T));

    for (uint32_t start = GetBlockIdx() * tiling.tile; start < tiling.total; start += GetBlockNum() * tiling.tile) {
        const uint32_t count = tiling.total - start < tiling.tile ? tiling.total - start : tiling.tile;
        const DataCopyExtParams extent(1, count * sizeof(T), 0, 0, 0);
        LocalTensor<T> in = inQueue.AllocTensor<T>();
        DataCopyPad(in, xGm[start], extent, {});
        DataCopyPad(in[tiling.tile], yGm[start], extent, {});
        inQueue.EnQue(in);

        in = inQueue.DeQue<T>();
        LocalTensor<T> out = outQueue.AllocTensor<T>();
        if constexpr (scales) Muls(in, in, static_cast<T>(tiling.alpha), count);
        Add(out, in, in[tiling.tile], count);
        inQueue.FreeTensor(in);
        outQueue.EnQue(out);

        out = outQueue.DeQue<T>();
        DataCopyPad(zGm[start], out, extent);
        outQueue.FreeTensor(out);
    }
}

extern "C" __global__ __aicore__ void axpy_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(1)) {
        Stream<DTYPE_X, false>(x, y, z, data);
    } else if (TILING_KEY_IS(2)) {
        Stream<DTYPE_X, true>(x, y, z, data);
    }
}
