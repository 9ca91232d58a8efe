// Products are summed lane by lane over a row's tiles and reduced once. A batch of rows is then finished together.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_BYTES = 32;
constexpr uint32_t BATCH_ROWS = 32;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

class KernelCosineSimilarity {
public:
    __aicore__ inline void Init(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, const CosineSimilarityCustomTiling& tiling) {
        columns = tiling.columns;
        tileLength = tiling.tileLength;
        epsilon = tiling.epsilon;
        const uint32_t firstRow = GetBlockIdx() * tiling.rowsPerCore;
        rowCount = Smaller(tiling.rowsPerCore, tiling.rows - firstRow);
        x1Gm.SetGlobalBuffer((__gm__ float*)x1 + firstRow * columns, rowCount * columns);
        x2Gm.SetGlobalBuffer((__gm__ float*)x2 + firstRow * columns, rowCount * columns);
        yGm.SetGlobalBuffer((__gm__ float*)y + firstRow, rowCount);

        pipe.InitBuffer(x1Queue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(x2Queue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(outQueue, 1, BATCH_ROWS * sizeof(float));
        pipe.InitBuffer(laneBuffer, 3 * tileLength * sizeof(float));
        pipe.InitBuffer(workBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(batchBuffer, 3 * BATCH_ROWS * sizeof(float));
        pipe.InitBuffer(reducedBuffer, BLOCK_BYTES);
        dotLanes = laneBuffer.Get<float>();
        square1Lanes = dotLanes[tileLength];
        square2Lanes = dotLanes[2 * tileLength];
        dots = batchBuffer.Get<float>();
        norms1 = dots[BATCH_ROWS];
        norms2 = dots[2 * BATCH_ROWS];
    }

    __aicore__ inline void Process() {
        for (uint32_t batchStart = 0; batchStart < rowCount; batchStart += BATCH_ROWS) {
            const uint32_t batchRows = Smaller(BATCH_ROWS, rowCount - batchStart);
            for (uint32_t slot = 0; slot < batchRows; ++slot) {
                SumRow(batchStart + slot, slot);
            }
            Normalise(batchRows);
            CopyOut(batchStart, batchRows);
        }
    }

private:
    __aicore__ inline void SumRow(uint32_t row, uint32_t slot) {
        Duplicate(dotLanes, 0.0f, tileLength);
        Duplicate(square1Lanes, 0.0f, tileLength);
        Duplicate(square2Lanes, 0.0f, tileLength);
        for (uint32_t column = 0; column < columns; column += tileLength) {
            const uint32_t count = Smaller(tileLength, columns - column);
            CopyIn(row * columns + column, count);
            Compute(count);
        }
        LocalTensor<float> reduced = reducedBuffer.Get<float>();
        LocalTensor<float> work = workBuffer.Get<float>();
        const uint32_t usedLanes = Smaller(tileLength, columns);
        ReduceSum(reduced, dotLanes, work, usedLanes);
        dots.SetValue(slot, reduced.GetValue(0));
        ReduceSum(reduced, square1Lanes, work, usedLanes);
        norms1.SetValue(slot, reduced.GetValue(0));
        ReduceSum(reduced, square2Lanes, work, usedLanes);
        norms2.SetValue(slot, reduced.GetValue(0));
    }

    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<float> x1 = x1Queue.AllocTensor<float>();
        LocalTensor<float> x2 = x2Queue.AllocTensor<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(x1, x1Gm[offset], extent, noPadding);
        DataCopyPad(x2, x2Gm[offset], extent, noPadding);
        x1Queue.EnQue(x1);
        x2Queue.EnQue(x2);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<float> x1 = x1Queue.DeQue<float>();
        LocalTensor<float> x2 = x2Queue.DeQue<float>();
        MulAddDst(dotLanes, x1, x2, count);
        MulAddDst(square1Lanes, x1, x1, count);
        MulAddDst(square2Lanes, x2, x2, count);
        x1Queue.FreeTensor(x1);
        x2Queue.FreeTensor(x2);
    }

    __aicore__ inline void Normalise(uint32_t batchRows) {
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Sqrt(norms1, norms1, batchRows);
        Sqrt(norms2, norms2, batchRows);
        Maxs(norms1, norms1, epsilon, batchRows);
        Maxs(norms2, norms2, epsilon, batchRows);
        Mul(norms1, norms1, norms2, batchRows);
        Div(out, dots, norms1, batchRows);
        outQueue.EnQue(out);
    }

    __aicore__ inline void CopyOut(uint32_t batchStart, uint32_t batchRows) {
        LocalTensor<float> out = outQueue.DeQue<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(batchRows * sizeof(float)), 0, 0, 0};
        DataCopyPad(yGm[batchStart], out, extent);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> x1Queue, x2Queue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> laneBuffer, workBuffer, batchBuffer, reducedBuffer;
    LocalTensor<float> dotLanes, square1Lanes, square2Lanes, dots, norms1, norms2;
    GlobalTensor<float> x1Gm, x2Gm, yGm;
    uint32_t columns, rowCount, tileLength;
    float epsilon;
};

extern "C" __global__ __aicore__ void cosine_similarity_custom(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace,
                                                               GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelCosineSimilarity op;
    op.Init(x1, x2, y, tilingData);
    op.Process();
}
