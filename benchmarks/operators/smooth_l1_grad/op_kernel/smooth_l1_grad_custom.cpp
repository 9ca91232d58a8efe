// A tile is several rows of one strip of columns, so that a strip's weights are loaded once.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_ELEMENTS = 8;
constexpr uint32_t REPEAT_ELEMENTS = 64;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ inline uint32_t RoundUp(uint32_t a, uint32_t multiple) { return (a + multiple - 1) / multiple * multiple; }

class KernelSmoothL1Grad {
public:
    __aicore__ inline void Init(GM_ADDR predict, GM_ADDR target, GM_ADDR dout, GM_ADDR weight, GM_ADDR gradient,
                                const SmoothL1GradCustomTiling& tiling) {
        columns = tiling.columns;
        tileRows = tiling.tileRows;
        tileColumns = tiling.tileColumns;
        beta = tiling.beta;
        inverseBeta = tiling.inverseBeta;
        normaliser = tiling.normaliser;
        const uint32_t firstRow = GetBlockIdx() * tiling.rowsPerCore;
        rowCount = Smaller(tiling.rowsPerCore, tiling.rows - firstRow);
        predictGm.SetGlobalBuffer((__gm__ float*)predict + firstRow * columns);
        targetGm.SetGlobalBuffer((__gm__ float*)target + firstRow * columns);
        doutGm.SetGlobalBuffer((__gm__ float*)dout + firstRow * columns);
        weightGm.SetGlobalBuffer((__gm__ float*)weight);
        gradientGm.SetGlobalBuffer((__gm__ float*)gradient + firstRow * columns);

        const uint32_t tileElements = tileRows * tileColumns;
        pipe.InitBuffer(predictQueue, BUFFER_NUM, tileElements * sizeof(float));
        pipe.InitBuffer(targetQueue, BUFFER_NUM, tileElements * sizeof(float));
        pipe.InitBuffer(doutQueue, BUFFER_NUM, tileElements * sizeof(float));
        pipe.InitBuffer(weightQueue, 1, tileColumns * sizeof(float));
        pipe.InitBuffer(outQueue, BUFFER_NUM, tileElements * sizeof(float));
        pipe.InitBuffer(differenceBuffer, tileElements * sizeof(float));
        pipe.InitBuffer(magnitudeBuffer, tileElements * sizeof(float));
        pipe.InitBuffer(signBuffer, tileElements * sizeof(float));
        pipe.InitBuffer(maskBuffer, RoundUp(tileElements / 8, 32));
        // A comparison reads whole repeats, which may reach past a tile's data.
        Duplicate(differenceBuffer.Get<float>(), 0.0f, tileElements);
    }

    __aicore__ inline void Process() {
        for (uint32_t column = 0; column < columns; column += tileColumns) {
            width = Smaller(tileColumns, columns - column);
            pitch = RoundUp(width, BLOCK_ELEMENTS);
            LocalTensor<float> weights = LoadWeights(column);
            for (uint32_t row = 0; row < rowCount; row += tileRows) {
                const uint16_t height = Smaller(tileRows, rowCount - row);
                const uint32_t offset = row * columns + column;
                CopyIn(offset, height);
                Compute(weights, height);
                CopyOut(offset, height);
            }
            weightQueue.FreeTensor(weights);
        }
    }

private:
    __aicore__ inline LocalTensor<float> LoadWeights(uint32_t column) {
        LocalTensor<float> weights = weightQueue.AllocTensor<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(width * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(weights, weightGm[column], extent, noPadding);
        weightQueue.EnQue(weights);
        weights = weightQueue.DeQue<float>();
        Muls(weights, weights, normaliser, width);
        return weights;
    }

    __aicore__ inline void CopyIn(uint32_t offset, uint16_t height) {
        LocalTensor<float> predict = predictQueue.AllocTensor<float>();
        LocalTensor<float> target = targetQueue.AllocTensor<float>();
        LocalTensor<float> dout = doutQueue.AllocTensor<float>();
        const uint32_t rowBytes = width * sizeof(float);
        const uint32_t gapBytes = (columns - width) * sizeof(float);
        const DataCopyExtParams extent{height, rowBytes, gapBytes, 0, 0};
        const DataCopyPadExtParams<float> zeroPadding{true, 0, static_cast<uint8_t>(pitch - width), 0};
        DataCopyPad(predict, predictGm[offset], extent, zeroPadding);
        DataCopyPad(target, targetGm[offset], extent, zeroPadding);
        DataCopyPad(dout, doutGm[offset], extent, zeroPadding);
        predictQueue.EnQue(predict);
        targetQueue.EnQue(target);
        doutQueue.EnQue(dout);
    }

    __aicore__ inline void Compute(const LocalTensor<float>& weights, uint16_t height) {
        LocalTensor<float> predict = predictQueue.DeQue<float>();
        LocalTensor<float> target = targetQueue.DeQue<float>();
        LocalTensor<float> dout = doutQueue.DeQue<float>();
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        LocalTensor<float> difference = differenceBuffer.Get<float>();
        LocalTensor<float> magnitude = magnitudeBuffer.Get<float>();
        LocalTensor<float> sign = signBuffer.Get<float>();
        LocalTensor<uint8_t> mask = maskBuffer.Get<uint8_t>();
        const uint32_t count = height * pitch;
        const uint32_t compareCount = RoundUp(count, REPEAT_ELEMENTS);

        Sub(difference, predict, target, count);
        CompareScalar(mask, difference, 0.0f, CMPMODE::GT, compareCount);
        Duplicate(sign, 1.0f, count);
        Select(sign, mask, sign, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);

        Abs(magnitude, difference, compareCount);
        CompareScalar(mask, magnitude, beta, CMPMODE::LT, compareCount);
        Muls(difference, difference, inverseBeta, count);
        Select(out, mask, difference, sign, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);

        Mul(out, out, dout, count);
        for (uint32_t row = 0; row < height; ++row) {
            Mul(out[row * pitch], out[row * pitch], weights, width);
        }
        outQueue.EnQue(out);
        predictQueue.FreeTensor(predict);
        targetQueue.FreeTensor(target);
        doutQueue.FreeTensor(dout);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint16_t height) {
        LocalTensor<float> out = outQueue.DeQue<float>();
        const uint32_t rowBytes = width * sizeof(float);
        const uint32_t gapBytes = (columns - width) * sizeof(float);
        const DataCopyExtParams extent{height, rowBytes, 0, gapBytes, 0};
        DataCopyPad(gradientGm[offset], out, extent);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> predictQueue, targetQueue, doutQueue;
    TQue<TPosition::VECIN, 1> weightQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> differenceBuffer, magnitudeBuffer, signBuffer, maskBuffer;
    GlobalTensor<float> predictGm, targetGm, doutGm, weightGm, gradientGm;
    uint32_t columns, rowCount, tileRows, tileColumns;
    uint32_t width, pitch;  // Of the current strip; the pitch is a row's length in local memory.
    float beta, inverseBeta, normaliser;
};

extern "C" __global__ __aicore__ void smooth_l1_grad_custom(GM_ADDR predict, GM_ADDR target, GM_ADDR dout,
                                                            GM_ADDR weight, GM_ADDR gradient, GM_ADDR workspace,
                                                            GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelSmoothL1Grad op;
    op.Init(predict, target, dout, weight, gradient, tilingData);
    op.Process();
}
