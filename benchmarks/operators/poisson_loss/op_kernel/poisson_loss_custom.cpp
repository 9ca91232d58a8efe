// Each tile is reduced at once into a scalar total. Rows are stored in groups, to make fewer small copies.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_BYTES = 32;
constexpr uint32_t GROUP_ROWS = 16;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

class KernelPoissonLoss {
public:
    __aicore__ inline void Init(GM_ADDR rate, GM_ADDR target, GM_ADDR loss, const PoissonLossCustomTiling& tiling) {
        columns = tiling.columns;
        tileLength = tiling.tileLength;
        epsilon = tiling.epsilon;
        meanFactor = tiling.meanFactor;
        const uint32_t firstRow = GetBlockIdx() * tiling.rowsPerCore;
        rowCount = Smaller(tiling.rowsPerCore, tiling.rows - firstRow);
        rateGm.SetGlobalBuffer((__gm__ float*)rate + firstRow * columns, rowCount * columns);
        targetGm.SetGlobalBuffer((__gm__ float*)target + firstRow * columns, rowCount * columns);
        lossGm.SetGlobalBuffer((__gm__ float*)loss + firstRow, rowCount);

        pipe.InitBuffer(rateQueue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(targetQueue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(lossQueue, 1, GROUP_ROWS * sizeof(float));
        pipe.InitBuffer(termBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(workBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(totalsBuffer, GROUP_ROWS * sizeof(float));
        pipe.InitBuffer(reducedBuffer, BLOCK_BYTES);
    }

    __aicore__ inline void Process() {
        LocalTensor<float> totals = totalsBuffer.Get<float>();
        for (uint32_t groupStart = 0; groupStart < rowCount; groupStart += GROUP_ROWS) {
            const uint32_t groupRows = Smaller(GROUP_ROWS, rowCount - groupStart);
            for (uint32_t slot = 0; slot < groupRows; ++slot) {
                SumRow((groupStart + slot) * columns);
                totals.SetValue(slot, rowTotal);
            }
            StoreMeans(totals, groupStart, groupRows);
        }
    }

private:
    __aicore__ inline void SumRow(uint32_t rowStart) {
        rowTotal = 0.0f;
        for (uint32_t column = 0; column < columns; column += tileLength) {
            const uint32_t count = Smaller(tileLength, columns - column);
            CopyIn(rowStart + column, count);
            AddTile(count);
        }
    }

    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<float> rate = rateQueue.AllocTensor<float>();
        LocalTensor<float> target = targetQueue.AllocTensor<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(rate, rateGm[offset], extent, noPadding);
        DataCopyPad(target, targetGm[offset], extent, noPadding);
        rateQueue.EnQue(rate);
        targetQueue.EnQue(target);
    }

    __aicore__ inline void AddTile(uint32_t count) {
        LocalTensor<float> rate = rateQueue.DeQue<float>();
        LocalTensor<float> target = targetQueue.DeQue<float>();
        LocalTensor<float> term = termBuffer.Get<float>();
        LocalTensor<float> work = workBuffer.Get<float>();
        LocalTensor<float> reduced = reducedBuffer.Get<float>();
        Adds(term, rate, epsilon, count);
        Ln(term, term, count);
        Mul(term, term, target, count);
        Sub(term, rate, term, count);
        ReduceSum(reduced, term, work, count);
        rowTotal += reduced.GetValue(0);
        rateQueue.FreeTensor(rate);
        targetQueue.FreeTensor(target);
    }

    __aicore__ inline void StoreMeans(const LocalTensor<float>& totals, uint32_t groupStart, uint32_t groupRows) {
        LocalTensor<float> means = lossQueue.AllocTensor<float>();
        Muls(means, totals, meanFactor, groupRows);
        lossQueue.EnQue(means);
        means = lossQueue.DeQue<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(groupRows * sizeof(float)), 0, 0, 0};
        DataCopyPad(lossGm[groupStart], means, extent);
        lossQueue.FreeTensor(means);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> rateQueue, targetQueue;
    TQue<TPosition::VECOUT, 1> lossQueue;
    TBuf<TPosition::VECCALC> termBuffer, workBuffer, totalsBuffer, reducedBuffer;
    GlobalTensor<float> rateGm, targetGm, lossGm;
    uint32_t columns, rowCount, tileLength;
    float epsilon, meanFactor, rowTotal;
};

extern "C" __global__ __aicore__ void poisson_loss_custom(GM_ADDR rate, GM_ADDR target, GM_ADDR loss, GM_ADDR workspace,
                                                          GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelPoissonLoss op;
    op.Init(rate, target, loss, tilingData);
    op.Process();
}
