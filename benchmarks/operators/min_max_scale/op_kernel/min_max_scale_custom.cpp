// Rows are dealt to the cores in turn. Each is read twice: once for its extremes, and once to scale it.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_BYTES = 32;
constexpr float LARGEST = 3.4e38f;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

class KernelMinMaxScale {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const MinMaxScaleCustomTiling& tiling) {
        rows = tiling.rows;
        columns = tiling.columns;
        tileLength = tiling.tileLength;
        tileCount = tiling.tileCount;
        tailLength = tiling.tailLength;
        gain = tiling.gain;
        epsilon = tiling.epsilon;
        xGm.SetGlobalBuffer((__gm__ float*)x, rows * columns);
        yGm.SetGlobalBuffer((__gm__ float*)y, rows * columns);

        pipe.InitBuffer(inQueue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(outQueue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(lowBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(highBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(workBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(reducedBuffer, BLOCK_BYTES);
    }

    __aicore__ inline void Process() {
        for (uint32_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
            FindExtremes(row * columns);
            ScaleRow(row * columns);
        }
    }

private:
    __aicore__ inline uint32_t LengthOf(uint32_t tile) const { return tile + 1 == tileCount ? tailLength : tileLength; }

    __aicore__ inline void FindExtremes(uint32_t rowStart) {
        LocalTensor<float> lows = lowBuffer.Get<float>();
        LocalTensor<float> highs = highBuffer.Get<float>();
        Duplicate(lows, LARGEST, tileLength);
        Duplicate(highs, -LARGEST, tileLength);
        for (uint32_t seen = 0; seen < tileCount; ++seen) {
            const uint32_t count = LengthOf(seen);
            LocalTensor<float> in = Load(rowStart + seen * tileLength, count);
            Min(lows, lows, in, count);
            Max(highs, highs, in, count);
            inQueue.FreeTensor(in);
        }
        LocalTensor<float> reduced = reducedBuffer.Get<float>();
        LocalTensor<float> work = workBuffer.Get<float>();
        ReduceMin(reduced, lows, work, tileLength, false);
        rowMin = reduced.GetValue(0);
        ReduceMax(reduced, highs, work, tileLength, false);
        rowMax = reduced.GetValue(0);
    }

    __aicore__ inline void ScaleRow(uint32_t rowStart) {
        const float factor = gain / (rowMax - rowMin + epsilon);
        for (uint32_t tile = 0; tile < tileCount; ++tile) {
            const uint32_t count = LengthOf(tile);
            const uint32_t offset = rowStart + tile * tileLength;
            LocalTensor<float> in = Load(offset, count);
            LocalTensor<float> out = outQueue.AllocTensor<float>();
            Adds(out, in, -rowMin, count);
            Muls(out, out, factor, count);
            outQueue.EnQue(out);
            inQueue.FreeTensor(in);
            Store(offset, count);
        }
    }

    __aicore__ inline LocalTensor<float> Load(uint32_t offset, uint32_t count) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(in, xGm[offset], extent, noPadding);
        inQueue.EnQue(in);
        return inQueue.DeQue<float>();
    }

    __aicore__ inline void Store(uint32_t offset, uint32_t count) {
        LocalTensor<float> out = outQueue.DeQue<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        DataCopyPad(yGm[offset], out, extent);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> inQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> lowBuffer, highBuffer, workBuffer, reducedBuffer;
    GlobalTensor<float> xGm, yGm;
    uint32_t rows, columns, tileLength, tileCount, tailLength;
    float gain, epsilon, rowMin, rowMax;
};

extern "C" __global__ __aicore__ void min_max_scale_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelMinMaxScale op;
    op.Init(x, y, tilingData);
    op.Process();
}
