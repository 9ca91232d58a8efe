// A tile is a stretch of one row's hidden units, with the same stretch of each of the four gates.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t GATE_COUNT = 4;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

class KernelLstmCell {
public:
    __aicore__ inline void Init(GM_ADDR gates, GM_ADDR c, GM_ADDR hOut, GM_ADDR cOut,
                                const LstmCellCustomTiling& tiling) {
        hidden = tiling.hidden;
        tileLength = tiling.tileLength;
        tilesPerRow = tiling.tilesPerRow;
        forgetBias = tiling.forgetBias;
        firstTile = GetBlockIdx() * tiling.tilesPerCore;
        endTile = Smaller(firstTile + tiling.tilesPerCore, tiling.tileCount);
        gatesGm.SetGlobalBuffer((__gm__ float*)gates);
        cGm.SetGlobalBuffer((__gm__ float*)c);
        hOutGm.SetGlobalBuffer((__gm__ float*)hOut);
        cOutGm.SetGlobalBuffer((__gm__ float*)cOut);

        const uint32_t tileBytes = tileLength * sizeof(float);
        pipe.InitBuffer(gatesQueue, BUFFER_NUM, GATE_COUNT * tileBytes);
        pipe.InitBuffer(cQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(hOutQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(cOutQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(onesBuffer, tileBytes);
        ones = onesBuffer.Get<float>();
        Duplicate(ones, 1.0f, tileLength);
    }

    __aicore__ inline void Process() {
        for (uint32_t tile = firstTile; tile < endTile; ++tile) {
            const uint32_t row = tile / tilesPerRow;
            const uint32_t column = tile % tilesPerRow * tileLength;
            const uint32_t count = Smaller(tileLength, hidden - column);
            CopyIn(row, column, count);
            Compute(count);
            CopyOut(row * hidden + column, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t row, uint32_t column, uint32_t count) {
        LocalTensor<float> gates = gatesQueue.AllocTensor<float>();
        LocalTensor<float> c = cQueue.AllocTensor<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        for (uint32_t gate = 0; gate < GATE_COUNT; ++gate) {
            const uint32_t gateStart = (row * GATE_COUNT + gate) * hidden + column;
            DataCopyPad(gates[gate * tileLength], gatesGm[gateStart], extent, noPadding);
        }
        DataCopyPad(c, cGm[row * hidden + column], extent, noPadding);
        gatesQueue.EnQue(gates);
        cQueue.EnQue(c);
    }

    __aicore__ inline void Logistic(const LocalTensor<float>& values, uint32_t count) {
        Muls(values, values, -1.0f, count);
        Exp(values, values, count);
        Adds(values, values, 1.0f, count);
        Div(values, ones, values, count);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<float> gates = gatesQueue.DeQue<float>();
        LocalTensor<float> c = cQueue.DeQue<float>();
        LocalTensor<float> hNew = hOutQueue.AllocTensor<float>();
        LocalTensor<float> cNew = cOutQueue.AllocTensor<float>();
        LocalTensor<float> inputGate = gates;
        LocalTensor<float> forgetGate = gates[tileLength];
        LocalTensor<float> candidate = gates[2 * tileLength];
        LocalTensor<float> outputGate = gates[3 * tileLength];

        Logistic(inputGate, count);
        Adds(forgetGate, forgetGate, forgetBias, count);
        Logistic(forgetGate, count);
        Logistic(outputGate, count);
        // Tanh needs a destination apart from its source, and hNew is still free.
        Tanh(hNew, candidate, count);
        Mul(cNew, forgetGate, c, count);
        MulAddDst(cNew, inputGate, hNew, count);
        Tanh(hNew, cNew, count);
        Mul(hNew, hNew, outputGate, count);

        hOutQueue.EnQue(hNew);
        cOutQueue.EnQue(cNew);
        gatesQueue.FreeTensor(gates);
        cQueue.FreeTensor(c);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count) {
        LocalTensor<float> hNew = hOutQueue.DeQue<float>();
        LocalTensor<float> cNew = cOutQueue.DeQue<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        DataCopyPad(hOutGm[offset], hNew, extent);
        DataCopyPad(cOutGm[offset], cNew, extent);
        hOutQueue.FreeTensor(hNew);
        cOutQueue.FreeTensor(cNew);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> gatesQueue, cQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> hOutQueue, cOutQueue;
    TBuf<TPosition::VECCALC> onesBuffer;
    LocalTensor<float> ones;
    GlobalTensor<float> gatesGm, cGm, hOutGm, cOutGm;
    uint32_t hidden, tileLength, tilesPerRow, firstTile, endTile;
    float forgetBias;
};

extern "C" __global__ __aicore__ void lstm_cell_custom(GM_ADDR gates, GM_ADDR c, GM_ADDR h_out, GM_ADDR c_out,
                                                       GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelLstmCell op;
    op.Init(gates, c, h_out, c_out, tilingData);
    op.Process();
}
