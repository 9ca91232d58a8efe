// Each core takes every n-th strip of columns, and walks down it several rows at a time. Sums are kept as floats.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t HALVES_PER_BLOCK = 16;

class KernelColumnMean {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const ColumnMeanCustomTiling& tiling, TPipe* pipe) {
        rows = tiling.rows;
        columns = tiling.columns;
        tileRows = tiling.tileRows;
        tileColumns = tiling.tileColumns;
        columnTiles = tiling.columnTiles;
        inverseRows = tiling.inverseRows;
        xGm.SetGlobalBuffer((__gm__ half*)x, rows * columns);
        yGm.SetGlobalBuffer((__gm__ half*)y, columns);
        pipe->InitBuffer(inQueue, BUFFER_NUM, tileRows * tileColumns * sizeof(half));
        pipe->InitBuffer(outQueue, BUFFER_NUM, tileColumns * sizeof(half));
        pipe->InitBuffer(valueBuffer, tileRows * tileColumns * sizeof(float));
        pipe->InitBuffer(sumBuffer, tileColumns * sizeof(float));
    }

    __aicore__ inline void Process() {
        for (uint32_t tile = GetBlockIdx(); tile < columnTiles; tile += GetBlockNum()) {
            const uint32_t firstColumn = tile * tileColumns;
            const uint32_t width = Smaller(tileColumns, columns - firstColumn);
            // Each copied row starts at a block of its own.
            const uint32_t pitch = (width + HALVES_PER_BLOCK - 1) / HALVES_PER_BLOCK * HALVES_PER_BLOCK;
            LocalTensor<float> sums = sumBuffer.Get<float>();
            Duplicate(sums, 0.0f, width);
            for (uint32_t firstRow = 0; firstRow < rows; firstRow += tileRows) {
                const uint32_t height = Smaller(tileRows, rows - firstRow);
                CopyIn(firstRow * columns + firstColumn, height, width, pitch);
                Accumulate(sums, height, width, pitch);
            }
            ComputeMean(sums, width);
            CopyOut(firstColumn, width);
        }
    }

private:
    __aicore__ inline uint32_t Smaller(uint32_t left, uint32_t right) { return left < right ? left : right; }

    __aicore__ inline void CopyIn(uint32_t offset, uint32_t height, uint32_t width, uint32_t pitch) {
        LocalTensor<half> inLocal = inQueue.AllocTensor<half>();
        const uint32_t rowBytes = width * sizeof(half);
        const uint32_t gapBytes = (columns - width) * sizeof(half);
        const DataCopyExtParams inParams{static_cast<uint16_t>(height), rowBytes, gapBytes, 0, 0};
        const DataCopyPadExtParams<half> padding{true, 0, static_cast<uint8_t>(pitch - width), 0};
        DataCopyPad(inLocal, xGm[offset], inParams, padding);
        inQueue.EnQue(inLocal);
    }

    __aicore__ inline void Accumulate(const LocalTensor<float>& sums, uint32_t height, uint32_t width, uint32_t pitch) {
        LocalTensor<half> inLocal = inQueue.DeQue<half>();
        LocalTensor<float> values = valueBuffer.Get<float>();
        Cast(values, inLocal, RoundMode::CAST_NONE, height * pitch);
        inQueue.FreeTensor(inLocal);
        // Folding the lower rows onto the upper ones takes few calls, and rounds less than a running sum.
        uint32_t remaining = height;
        while (remaining > 1) {
            const uint32_t kept = (remaining + 1) / 2;
            Add(values, values, values[kept * pitch], (remaining - kept) * pitch);
            remaining = kept;
        }
        Add(sums, sums, values, width);
    }

    __aicore__ inline void ComputeMean(const LocalTensor<float>& sums, uint32_t width) {
        LocalTensor<half> outLocal = outQueue.AllocTensor<half>();
        Muls(sums, sums, inverseRows, width);
        Cast(outLocal, sums, RoundMode::CAST_RINT, width);
        outQueue.EnQue(outLocal);
    }

    __aicore__ inline void CopyOut(uint32_t firstColumn, uint32_t width) {
        LocalTensor<half> outLocal = outQueue.DeQue<half>();
        const DataCopyExtParams outParams{1, static_cast<uint32_t>(width * sizeof(half)), 0, 0, 0};
        DataCopyPad(yGm[firstColumn], outLocal, outParams);
        outQueue.FreeTensor(outLocal);
    }

    TQue<TPosition::VECIN, BUFFER_NUM> inQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> valueBuffer, sumBuffer;
    GlobalTensor<half> xGm, yGm;
    uint32_t rows, columns, tileRows, tileColumns, columnTiles;
    float inverseRows;
};

extern "C" __global__ __aicore__ void column_mean_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelColumnMean op;
    op.Init(x, y, tilingData, &pipe);
    op.Process();
}
