// Each core updates one stretch of the flattened tensors, a tile at a time.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;

class KernelAdamStep {
public:
    __aicore__ inline void Init(GM_ADDR param, GM_ADDR grad, GM_ADDR m, GM_ADDR v, GM_ADDR paramOut, GM_ADDR mOut,
                                GM_ADDR vOut, const AdamStepCustomTiling& tiling) {
        const uint32_t start = GetBlockIdx() * tiling.coreLength;
        const uint32_t remaining = tiling.totalLength - start;
        length = remaining < tiling.coreLength ? remaining : tiling.coreLength;
        tileLength = tiling.tileLength;
        beta1 = tiling.beta1;
        beta2 = tiling.beta2;
        epsilon = tiling.epsilon;
        stepSize = tiling.stepSize;
        varianceCorrection = tiling.varianceCorrection;
        decayFactor = tiling.decayFactor;

        paramGm.SetGlobalBuffer((__gm__ float*)param + start, length);
        gradGm.SetGlobalBuffer((__gm__ float*)grad + start, length);
        mGm.SetGlobalBuffer((__gm__ float*)m + start, length);
        vGm.SetGlobalBuffer((__gm__ float*)v + start, length);
        paramOutGm.SetGlobalBuffer((__gm__ float*)paramOut + start, length);
        mOutGm.SetGlobalBuffer((__gm__ float*)mOut + start, length);
        vOutGm.SetGlobalBuffer((__gm__ float*)vOut + start, length);

        const uint32_t tileBytes = tileLength * sizeof(float);
        pipe.InitBuffer(paramQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(gradQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(mQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(vQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(paramOutQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(mOutQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(vOutQueue, BUFFER_NUM, tileBytes);
        pipe.InitBuffer(termBuffer, tileBytes);
        pipe.InitBuffer(denominatorBuffer, tileBytes);
    }

    __aicore__ inline void Process() {
        for (uint32_t offset = 0; offset < length; offset += tileLength) {
            const uint32_t count = length - offset < tileLength ? length - offset : tileLength;
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<float> param = paramQueue.AllocTensor<float>();
        LocalTensor<float> grad = gradQueue.AllocTensor<float>();
        LocalTensor<float> m = mQueue.AllocTensor<float>();
        LocalTensor<float> v = vQueue.AllocTensor<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(param, paramGm[offset], extent, noPadding);
        DataCopyPad(grad, gradGm[offset], extent, noPadding);
        DataCopyPad(m, mGm[offset], extent, noPadding);
        DataCopyPad(v, vGm[offset], extent, noPadding);
        paramQueue.EnQue(param);
        gradQueue.EnQue(grad);
        mQueue.EnQue(m);
        vQueue.EnQue(v);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<float> param = paramQueue.DeQue<float>();
        LocalTensor<float> grad = gradQueue.DeQue<float>();
        LocalTensor<float> m = mQueue.DeQue<float>();
        LocalTensor<float> v = vQueue.DeQue<float>();
        LocalTensor<float> paramNew = paramOutQueue.AllocTensor<float>();
        LocalTensor<float> mNew = mOutQueue.AllocTensor<float>();
        LocalTensor<float> vNew = vOutQueue.AllocTensor<float>();
        LocalTensor<float> term = termBuffer.Get<float>();
        LocalTensor<float> denominator = denominatorBuffer.Get<float>();

        Muls(mNew, m, beta1, count);
        Axpy(mNew, grad, 1.0f - beta1, count);

        Mul(term, grad, grad, count);
        Muls(term, term, 1.0f - beta2, count);
        Muls(vNew, v, beta2, count);
        Add(vNew, vNew, term, count);

        Muls(denominator, vNew, varianceCorrection, count);
        Sqrt(denominator, denominator, count);
        Adds(denominator, denominator, epsilon, count);
        Div(term, mNew, denominator, count);
        Muls(term, term, stepSize, count);
        Muls(paramNew, param, decayFactor, count);
        Sub(paramNew, paramNew, term, count);

        paramOutQueue.EnQue(paramNew);
        mOutQueue.EnQue(mNew);
        vOutQueue.EnQue(vNew);
        paramQueue.FreeTensor(param);
        gradQueue.FreeTensor(grad);
        mQueue.FreeTensor(m);
        vQueue.FreeTensor(v);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count) {
        LocalTensor<float> paramNew = paramOutQueue.DeQue<float>();
        LocalTensor<float> mNew = mOutQueue.DeQue<float>();
        LocalTensor<float> vNew = vOutQueue.DeQue<float>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
        DataCopyPad(paramOutGm[offset], paramNew, extent);
        DataCopyPad(mOutGm[offset], mNew, extent);
        DataCopyPad(vOutGm[offset], vNew, extent);
        paramOutQueue.FreeTensor(paramNew);
        mOutQueue.FreeTensor(mNew);
        vOutQueue.FreeTensor(vNew);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> paramQueue, gradQueue, mQueue, vQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> paramOutQueue, mOutQueue, vOutQueue;
    TBuf<TPosition::VECCALC> termBuffer, denominatorBuffer;
    GlobalTensor<float> paramGm, gradGm, mGm, vGm, paramOutGm, mOutGm, vOutGm;
    uint32_t length, tileLength;
    float beta1, beta2, epsilon, stepSize, varianceCorrection, decayFactor;
};

extern "C" __global__ __aicore__ void adam_step_custom(GM_ADDR param, GM_ADDR grad, GM_ADDR m, GM_ADDR v,
                                                       GM_ADDR param_out, GM_ADDR m_out, GM_ADDR v_out,
                                                       GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelAdamStep op;
    op.Init(param, grad, m, v, param_out, m_out, v_out, tilingData);
    op.Process();
}
