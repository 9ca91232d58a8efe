// A row may not fit in a tile, so it is read three times: for its maximum, for its sum and for the result.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_BYTES = 32;
constexpr float LOWEST_HALF = -65504.0f;

class KernelLogSoftmax {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const LogSoftmaxCustomTiling& tiling) {
        columns = tiling.columns;
        tileLength = tiling.tileLength;
        tileCount = tiling.tileCount;
        lastTileLength = tiling.lastTileLength;
        // The first cores take one row more than the others.
        const uint32_t core = GetBlockIdx();
        rowCount = tiling.rowsPerCore + (core < tiling.extraRows ? 1 : 0);
        const uint32_t firstRow = core * tiling.rowsPerCore + (core < tiling.extraRows ? core : tiling.extraRows);
        xGm.SetGlobalBuffer((__gm__ half*)x + firstRow * columns, rowCount * columns);
        yGm.SetGlobalBuffer((__gm__ half*)y + firstRow * columns, rowCount * columns);

        pipe.InitBuffer(inQueue, BUFFER_NUM, tileLength * sizeof(half));
        pipe.InitBuffer(outQueue, BUFFER_NUM, tileLength * sizeof(half));
        pipe.InitBuffer(logitBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(workBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(reducedBuffer, BLOCK_BYTES);
        logits = logitBuffer.Get<float>();
        work = workBuffer.Get<float>();
        reduced = reducedBuffer.Get<float>();
    }

    __aicore__ inline void Process() {
        for (uint32_t row = 0; row < rowCount; ++row) {
            const uint32_t rowStart = row * columns;
            FindMaximum(rowStart);
            FindLogSum(rowStart);
            for (uint32_t tile = 0; tile < tileCount; ++tile) {
                CopyIn(rowStart + tile * tileLength, LengthOf(tile));
                Compute(LengthOf(tile));
                CopyOut(rowStart + tile * tileLength, LengthOf(tile));
            }
        }
    }

private:
    __aicore__ inline uint32_t LengthOf(uint32_t tile) const {
        return tile + 1 == tileCount ? lastTileLength : tileLength;
    }

    __aicore__ inline void FindMaximum(uint32_t rowStart) {
        rowMax = LOWEST_HALF;
        for (uint32_t tile = 0; tile < tileCount; ++tile) {
            const uint32_t count = LengthOf(tile);
            CopyIn(rowStart + tile * tileLength, count);
            Widen(count);
            ReduceMax(reduced, logits, work, count, false);
            const float tileMax = reduced.GetValue(0);
            rowMax = tileMax > rowMax ? tileMax : rowMax;
        }
    }

    __aicore__ inline void FindLogSum(uint32_t rowStart) {
        rowSum = 0.0f;
        for (uint32_t tile = 0; tile < tileCount; ++tile) {
            const uint32_t count = LengthOf(tile);
            CopyIn(rowStart + tile * tileLength, count);
            Widen(count);
            Adds(logits, logits, -rowMax, count);
            Exp(logits, logits, count);
            ReduceSum(reduced, logits, work, count);
            rowSum += reduced.GetValue(0);
        }
        // The scalar unit has no logarithm.
        Duplicate(reduced, rowSum, 1);
        Ln(reduced, reduced, 1);
        logSum = reduced.GetValue(0);
    }

    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<half> in = inQueue.AllocTensor<half>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(half)), 0, 0, 0};
        const DataCopyPadExtParams<half> noPadding{false, 0, 0, 0};
        DataCopyPad(in, xGm[offset], extent, noPadding);
        inQueue.EnQue(in);
    }

    __aicore__ inline void Widen(uint32_t count) {
        LocalTensor<half> in = inQueue.DeQue<half>();
        Cast(logits, in, RoundMode::CAST_NONE, count);
        inQueue.FreeTensor(in);
    }

    __aicore__ inline void Compute(uint32_t count) {
        Widen(count);
        LocalTensor<half> out = outQueue.AllocTensor<half>();
        // Two steps, because a large maximum would swallow a small logarithm.
        Adds(logits, logits, -rowMax, count);
        Adds(logits, logits, -logSum, count);
        Cast(out, logits, RoundMode::CAST_RINT, count);
        outQueue.EnQue(out);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count) {
        LocalTensor<half> out = outQueue.DeQue<half>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(half)), 0, 0, 0};
        DataCopyPad(yGm[offset], out, extent);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> inQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> logitBuffer, workBuffer, reducedBuffer;
    LocalTensor<float> logits, work, reduced;
    GlobalTensor<half> xGm, yGm;
    uint32_t columns, rowCount, tileLength, tileCount, lastTileLength;
    float rowMax = LOWEST_HALF, rowSum = 0.0f, logSum = 0.0f;
};

extern "C" __global__ __aicore__ void log_softmax_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelLogSoftmax op;
    op.Init(x, y, tilingData);
    op.Process();
}
