// Each core takes a run of rows, and the first cores take one more each. Halves are computed as floats.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_BYTES = 32;
constexpr uint32_t HALVES_PER_BLOCK = BLOCK_BYTES / sizeof(half);

class KernelLayerNorm {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y, const LayerNormCustomTiling& tiling,
                                TPipe* pipe) {
        const uint32_t core = GetBlockIdx();
        const uint32_t firstRow = core * tiling.rowsPerCore + (core < tiling.extraRows ? core : tiling.extraRows);
        rows = tiling.rowsPerCore + (core < tiling.extraRows ? 1 : 0);
        columns = tiling.columns;
        inverseColumns = tiling.inverseColumns;
        epsilon = tiling.epsilon;
        xGm.SetGlobalBuffer((__gm__ half*)x + firstRow * columns, rows * columns);
        yGm.SetGlobalBuffer((__gm__ half*)y + firstRow * columns, rows * columns);
        gammaGm.SetGlobalBuffer((__gm__ half*)gamma, columns);
        betaGm.SetGlobalBuffer((__gm__ half*)beta, columns);

        const uint32_t alignedColumns = (columns + HALVES_PER_BLOCK - 1) / HALVES_PER_BLOCK * HALVES_PER_BLOCK;
        pipe->InitBuffer(inQueue, BUFFER_NUM, alignedColumns * sizeof(half));
        pipe->InitBuffer(outQueue, BUFFER_NUM, alignedColumns * sizeof(half));
        pipe->InitBuffer(gammaBuffer, alignedColumns * sizeof(float));
        pipe->InitBuffer(betaBuffer, alignedColumns * sizeof(float));
        pipe->InitBuffer(valueBuffer, alignedColumns * sizeof(float));
        pipe->InitBuffer(squareBuffer, alignedColumns * sizeof(float));
        pipe->InitBuffer(workBuffer, alignedColumns * sizeof(float));
        pipe->InitBuffer(sumBuffer, BLOCK_BYTES);
    }

    __aicore__ inline void Process() {
        CopyIn(gammaGm);
        Widen(gammaBuffer.Get<float>());
        CopyIn(betaGm);
        Widen(betaBuffer.Get<float>());
        for (uint32_t row = 0; row < rows; row++) {
            CopyIn(xGm[row * columns]);
            Compute();
            CopyOut(row);
        }
    }

private:
    __aicore__ inline void CopyIn(const GlobalTensor<half>& source) {
        LocalTensor<half> inLocal = inQueue.AllocTensor<half>();
        const DataCopyExtParams inParams{1, static_cast<uint32_t>(columns * sizeof(half)), 0, 0, 0};
        const DataCopyPadExtParams<half> noPadding{false, 0, 0, 0};
        DataCopyPad(inLocal, source, inParams, noPadding);
        inQueue.EnQue(inLocal);
    }

    __aicore__ inline void Widen(const LocalTensor<float>& destination) {
        LocalTensor<half> inLocal = inQueue.DeQue<half>();
        Cast(destination, inLocal, RoundMode::CAST_NONE, columns);
        inQueue.FreeTensor(inLocal);
    }

    __aicore__ inline void Compute() {
        LocalTensor<float> gamma = gammaBuffer.Get<float>();
        LocalTensor<float> beta = betaBuffer.Get<float>();
        LocalTensor<float> values = valueBuffer.Get<float>();
        LocalTensor<float> squares = squareBuffer.Get<float>();
        LocalTensor<float> work = workBuffer.Get<float>();
        LocalTensor<float> sum = sumBuffer.Get<float>();
        Widen(values);

        ReduceSum(sum, values, work, columns);
        // A division is exact for a row of equal numbers, where any error would be scaled by 1 / sqrt(epsilon).
        const float mean = sum.GetValue(0) / static_cast<float>(static_cast<int32_t>(columns));
        Adds(values, values, -mean, columns);

        Mul(squares, values, values, columns);
        ReduceSum(sum, squares, work, columns);
        const float variance = sum.GetValue(0) * inverseColumns;
        const float inverseDeviation = 1.0f / sqrt(variance + epsilon);
        Muls(values, values, inverseDeviation, columns);
        Mul(values, values, gamma, columns);
        Add(values, values, beta, columns);

        LocalTensor<half> outLocal = outQueue.AllocTensor<half>();
        Cast(outLocal, values, RoundMode::CAST_RINT, columns);
        outQueue.EnQue(outLocal);
    }

    __aicore__ inline void CopyOut(uint32_t row) {
        LocalTensor<half> outLocal = outQueue.DeQue<half>();
        const DataCopyExtParams outParams{1, static_cast<uint32_t>(columns * sizeof(half)), 0, 0, 0};
        DataCopyPad(yGm[row * columns], outLocal, outParams);
        outQueue.FreeTensor(outLocal);
    }

    TQue<TPosition::VECIN, BUFFER_NUM> inQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> gammaBuffer, betaBuffer, valueBuffer, squareBuffer, workBuffer, sumBuffer;
    GlobalTensor<half> xGm, gammaGm, betaGm, yGm;
    uint32_t rows, columns;
    float inverseColumns, epsilon;
};

extern "C" __global__ __aicore__ void layer_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                                        GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelLayerNorm op;
    op.Init(x, gamma, beta, y, tilingData, &pipe);
    op.Process();
}
