// Each core takes every n-th row. This kernel has a mistake, which docs/testing.md finds.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void rms_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR workspace,
                                                      GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    const uint32_t columns = data.columns;
    GlobalTensor<half> xGm, gammaGm, yGm;
    xGm.SetGlobalBuffer((__gm__ half*)x);
    gammaGm.SetGlobalBuffer((__gm__ half*)gamma);
    yGm.SetGlobalBuffer((__gm__ half*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> weightBuffer, rowBuffer, squareBuffer;
    pipe.InitBuffer(inQueue, 1, columns * sizeof(half));
    pipe.InitBuffer(outQueue, 1, columns * sizeof(half));
    pipe.InitBuffer(weightBuffer, columns * sizeof(float));
    pipe.InitBuffer(rowBuffer, columns * sizeof(float));
    pipe.InitBuffer(squareBuffer, columns * sizeof(float));
    LocalTensor<float> weights = weightBuffer.Get<float>(), values = rowBuffer.Get<float>();
    LocalTensor<float> squares = squareBuffer.Get<float>();

    const DataCopyExtParams extent(1, columns * sizeof(half), 0, 0, 0);
    LocalTensor<half> in = inQueue.AllocTensor<half>();
    DataCopyPad(in, gammaGm, extent, {});
    inQueue.EnQue(in);
    in = inQueue.DeQue<half>();
    Cast(weights, in, RoundMode::CAST_NONE, columns);
    inQueue.FreeTensor(in);

    for (uint32_t row = GetBlockIdx(); row < data.rows; row += GetBlockNum()) {
        in = inQueue.AllocTensor<half>();
        DataCopyPad(in, xGm[row * columns], extent, {});
        inQueue.EnQue(in);
        in = inQueue.DeQue<half>();
        Cast(values, in, RoundMode::CAST_NONE, columns);
        inQueue.FreeTensor(in);

        Mul(squares, values, values, columns);
        ReduceSum(squares, squares, squares, columns < 64 ? columns : columns / 64 * 64);
        const float scale = 1.0f / sqrt(squares.GetValue(0) * data.perColumn + data.epsilon);
        Muls(values, values, scale, columns);
        Mul(values, values, weights, columns);

        LocalTensor<half> out = outQueue.AllocTensor<half>();
        Cast(out, values, RoundMode::CAST_RINT, columns);
        outQueue.EnQue(out);
        out = outQueue.DeQue<half>();
        DataCopyPad(yGm[row * columns], out, extent);
        outQueue.FreeTensor(out);
    }
}
