// Each core takes a run of rows, in batches. A row is read in tiles twice: for its maximum, and then for its sum.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_BYTES = 32;
constexpr uint32_t BATCH_ROWS = 32;
constexpr float LOWEST_FLOAT = -3.40282347e38f;

class KernelCrossEntropy {
public:
    __aicore__ inline void Init(GM_ADDR logits, GM_ADDR labels, GM_ADDR loss, const CrossEntropyCustomTiling& tiling,
                                TPipe* pipe) {
        const uint32_t firstRow = GetBlockIdx() * tiling.rowsPerCore;
        rows = Smaller(tiling.rowsPerCore, tiling.rows - firstRow);
        classes = tiling.classes;
        tileClasses = tiling.tileClasses;
        logitsGm.SetGlobalBuffer((__gm__ float*)logits + firstRow * classes, rows * classes);
        labelsGm.SetGlobalBuffer((__gm__ int32_t*)labels + firstRow, rows);
        lossGm.SetGlobalBuffer((__gm__ float*)loss + firstRow, rows);
        pipe->InitBuffer(logitsQueue, BUFFER_NUM, tileClasses * sizeof(float));
        pipe->InitBuffer(lossQueue, BUFFER_NUM, BATCH_ROWS * sizeof(float));
        pipe->InitBuffer(shiftedBuffer, tileClasses * sizeof(float));
        pipe->InitBuffer(workBuffer, tileClasses * sizeof(float));
        pipe->InitBuffer(reducedBuffer, BLOCK_BYTES);
        pipe->InitBuffer(sumsBuffer, BATCH_ROWS * sizeof(float));
        pipe->InitBuffer(targetsBuffer, BATCH_ROWS * sizeof(float));
    }

    __aicore__ inline void Process() {
        for (uint32_t batchStart = 0; batchStart < rows; batchStart += BATCH_ROWS) {
            const uint32_t batchRows = Smaller(BATCH_ROWS, rows - batchStart);
            Compute(batchStart, batchRows);
            CopyOut(batchStart, batchRows);
        }
    }

private:
    __aicore__ inline uint32_t Smaller(uint32_t left, uint32_t right) { return left < right ? left : right; }

    __aicore__ inline void CopyIn(uint32_t row, uint32_t start, uint32_t count) {
        LocalTensor<float> logits = logitsQueue.AllocTensor<float>();
        const DataCopyExtParams inParams{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(logits, logitsGm[row * classes + start], inParams, noPadding);
        logitsQueue.EnQue(logits);
    }

    __aicore__ inline float RowMaximum(uint32_t row) {
        LocalTensor<float> work = workBuffer.Get<float>();
        LocalTensor<float> reduced = reducedBuffer.Get<float>();
        float maximum = LOWEST_FLOAT;
        for (uint32_t start = 0; start < classes; start += tileClasses) {
            const uint32_t count = Smaller(tileClasses, classes - start);
            CopyIn(row, start, count);
            LocalTensor<float> logits = logitsQueue.DeQue<float>();
            ReduceMax(reduced, logits, work, count);
            logitsQueue.FreeTensor(logits);
            const float tileMaximum = reduced.GetValue(0);
            maximum = tileMaximum > maximum ? tileMaximum : maximum;
        }
        return maximum;
    }

    __aicore__ inline float SumOfExponentials(uint32_t row, float maximum) {
        LocalTensor<float> shifted = shiftedBuffer.Get<float>();
        LocalTensor<float> work = workBuffer.Get<float>();
        LocalTensor<float> reduced = reducedBuffer.Get<float>();
        float sum = 0.0f;
        for (uint32_t start = 0; start < classes; start += tileClasses) {
            const uint32_t count = Smaller(tileClasses, classes - start);
            CopyIn(row, start, count);
            LocalTensor<float> logits = logitsQueue.DeQue<float>();
            Adds(shifted, logits, -maximum, count);
            Exp(shifted, shifted, count);
            ReduceSum(reduced, shifted, work, count);
            logitsQueue.FreeTensor(logits);
            sum += reduced.GetValue(0);
        }
        return sum;
    }

    __aicore__ inline void Compute(uint32_t batchStart, uint32_t batchRows) {
        LocalTensor<float> sums = sumsBuffer.Get<float>();
        LocalTensor<float> targets = targetsBuffer.Get<float>();
        for (uint32_t index = 0; index < batchRows; index++) {
            const uint32_t row = batchStart + index;
            const float maximum = RowMaximum(row);
            const float sum = SumOfExponentials(row, maximum);
            const int32_t label = labelsGm.GetValue(row);
            const float target = logitsGm.GetValue(row * classes + label);
            sums.SetValue(index, sum);
            targets.SetValue(index, target - maximum);
        }
        const event_t written = static_cast<event_t>(GetTPipePtr()->FetchEventID(HardEvent::S_V));
        SetFlag<HardEvent::S_V>(written);
        WaitFlag<HardEvent::S_V>(written);

        LocalTensor<float> loss = lossQueue.AllocTensor<float>();
        Ln(sums, sums, batchRows);
        Sub(loss, sums, targets, batchRows);
        lossQueue.EnQue(loss);
    }

    __aicore__ inline void CopyOut(uint32_t batchStart, uint32_t batchRows) {
        LocalTensor<float> loss = lossQueue.DeQue<float>();
        const DataCopyExtParams outParams{1, static_cast<uint32_t>(batchRows * sizeof(float)), 0, 0, 0};
        DataCopyPad(lossGm[batchStart], loss, outParams);
        lossQueue.FreeTensor(loss);
    }

    TQue<TPosition::VECIN, BUFFER_NUM> logitsQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> lossQueue;
    TBuf<TPosition::VECCALC> shiftedBuffer, workBuffer, reducedBuffer, sumsBuffer, targetsBuffer;
    GlobalTensor<float> logitsGm, lossGm;
    GlobalTensor<int32_t> labelsGm;
    uint32_t rows, classes, tileClasses;
};

extern "C" __global__ __aicore__ void cross_entropy_custom(GM_ADDR logits, GM_ADDR labels, GM_ADDR loss,
                                                           GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelCrossEntropy op;
    op.Init(logits, labels, loss, tilingData, &pipe);
    op.Process();
}
