// Each core takes one run of elements, a tile at a time. Halves are computed as floats.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr float CUBIC_COEFFICIENT = 0.044715f;
constexpr float SQRT_TWO_OVER_PI = 0.7978845608f;

template <typename T>
class KernelGeluMul {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR up, GM_ADDR y, const GeluMulCustomTiling& tiling, TPipe* pipe) {
        const uint32_t start = GetBlockIdx() * tiling.coreLength;
        const uint32_t remaining = tiling.totalLength - start;
        length = remaining < tiling.coreLength ? remaining : tiling.coreLength;
        tileLength = tiling.tileLength;
        xGm.SetGlobalBuffer((__gm__ T*)x + start, length);
        upGm.SetGlobalBuffer((__gm__ T*)up + start, length);
        yGm.SetGlobalBuffer((__gm__ T*)y + start, length);
        pipe->InitBuffer(xQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe->InitBuffer(upQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe->InitBuffer(yQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe->InitBuffer(workBuffer, tileLength * sizeof(float));
        if constexpr (IsSameType<T, half>::value) {
            pipe->InitBuffer(xFloatBuffer, tileLength * sizeof(float));
            pipe->InitBuffer(upFloatBuffer, tileLength * sizeof(float));
        }
    }

    __aicore__ inline void Process() {
        const uint32_t tiles = (length + tileLength - 1) / tileLength;
        for (uint32_t tile = 0; tile < tiles; tile++) {
            const uint32_t offset = tile * tileLength;
            const uint32_t count = tile == tiles - 1 ? length - offset : tileLength;
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<T> xLocal = xQueue.AllocTensor<T>();
        LocalTensor<T> upLocal = upQueue.AllocTensor<T>();
        const DataCopyExtParams inParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        const DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};
        DataCopyPad(xLocal, xGm[offset], inParams, noPadding);
        DataCopyPad(upLocal, upGm[offset], inParams, noPadding);
        xQueue.EnQue(xLocal);
        upQueue.EnQue(upLocal);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> xLocal = xQueue.DeQue<T>();
        LocalTensor<T> upLocal = upQueue.DeQue<T>();
        LocalTensor<T> yLocal = yQueue.AllocTensor<T>();
        if constexpr (IsSameType<T, half>::value) {
            LocalTensor<float> xFloat = xFloatBuffer.Get<float>();
            LocalTensor<float> upFloat = upFloatBuffer.Get<float>();
            Cast(xFloat, xLocal, RoundMode::CAST_NONE, count);
            Cast(upFloat, upLocal, RoundMode::CAST_NONE, count);
            GeluMul(xFloat, xFloat, upFloat, count);
            Cast(yLocal, xFloat, RoundMode::CAST_RINT, count);
        } else {
            GeluMul(yLocal, xLocal, upLocal, count);
        }
        yQueue.EnQue(yLocal);
        xQueue.FreeTensor(xLocal);
        upQueue.FreeTensor(upLocal);
    }

    // (1 + tanh(u)) / 2 equals 1 / (1 + exp(-2u)), which needs only basic calls.
    __aicore__ inline void GeluMul(const LocalTensor<float>& y, const LocalTensor<float>& x,
                                   const LocalTensor<float>& up, uint32_t count) {
        LocalTensor<float> work = workBuffer.Get<float>();
        Mul(work, x, x, count);
        Mul(work, work, x, count);
        Muls(work, work, CUBIC_COEFFICIENT, count);
        Add(work, work, x, count);
        Muls(work, work, -2.0f * SQRT_TWO_OVER_PI, count);
        Exp(work, work, count);
        Adds(work, work, 1.0f, count);
        Div(work, x, work, count);
        Mul(y, work, up, count);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count) {
        LocalTensor<T> yLocal = yQueue.DeQue<T>();
        const DataCopyExtParams outParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        DataCopyPad(yGm[offset], yLocal, outParams);
        yQueue.FreeTensor(yLocal);
    }

    TQue<TPosition::VECIN, BUFFER_NUM> xQueue, upQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> yQueue;
    TBuf<TPosition::VECCALC> workBuffer, xFloatBuffer, upFloatBuffer;
    GlobalTensor<T> xGm, upGm, yGm;
    uint32_t length, tileLength;
};

extern "C" __global__ __aicore__ void gelu_mul_custom(GM_ADDR x, GM_ADDR up, GM_ADDR y, GM_ADDR workspace,
                                                      GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelGeluMul<DTYPE_X> op;
    op.Init(x, up, y, tilingData, &pipe);
    op.Process();
}
