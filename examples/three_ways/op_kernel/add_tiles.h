// z = x + y in half precision. All three ways run this.
#pragma once

#include "kernel_operator.h"

__aicore__ inline void AddTiles(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total) {
    using namespace AscendC;
    constexpr uint32_t TILE = 4096;
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ half*)x, total);
    yGm.SetGlobalBuffer((__gm__ half*)y, total);
    zGm.SetGlobalBuffer((__gm__ half*)z, total);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> inQueue;
    TQue<TPosition::VECOUT, 2> outQueue;
    pipe.InitBuffer(inQueue, 2, 2 * TILE * sizeof(half));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(half));

    for (uint32_t start = GetBlockIdx() * TILE; start < total; start += GetBlockNum() * TILE) {
        const uint32_t count = total - start < TILE ? total - start : TILE;
        const DataCopyExtParams extent(1, count * sizeof(half), 0, 0, 0);
        LocalTensor<half> in = inQueue.AllocTensor<half>();
        DataCopyPad(in, xGm[start], extent, {});
        DataCopyPad(in[TILE], yGm[start], extent, {});
        inQueue.EnQue(in);

        in = inQueue.DeQue<half>();
        LocalTensor<half> out = outQueue.AllocTensor<half>();
        Add(out, in, in[TILE], count);
        inQueue.FreeTensor(in);
        outQueue.EnQue(out);

        out = outQueue.DeQue<half>();
        DataCopyPad(zGm[start], out, extent);
        outQueue.FreeTensor(out);
    }
}
