// The two branches are computed apart in float and added, since each is zero where the other applies.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t BLOCK_ELEMENTS = 16;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

class KernelElu {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const EluCustomTiling& tiling) {
        const uint32_t core = GetBlockIdx();
        const uint32_t blocks = tiling.blocksPerCore + (core < tiling.extraBlocks ? 1 : 0);
        const uint32_t firstBlock = core * tiling.blocksPerCore + Smaller(core, tiling.extraBlocks);
        const uint32_t start = firstBlock * BLOCK_ELEMENTS;
        length = Smaller(blocks * BLOCK_ELEMENTS, tiling.totalLength - start);
        tileLength = tiling.tileLength;
        alpha = tiling.alpha;
        scale = tiling.scale;
        inputScale = tiling.inputScale;
        xGm.SetGlobalBuffer((__gm__ half*)x + start, length);
        yGm.SetGlobalBuffer((__gm__ half*)y + start, length);

        pipe.InitBuffer(inQueue, BUFFER_NUM, tileLength * sizeof(half));
        pipe.InitBuffer(outQueue, BUFFER_NUM, tileLength * sizeof(half));
        pipe.InitBuffer(wideBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(positiveBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(negativeBuffer, tileLength * sizeof(float));
    }

    __aicore__ inline void Process() {
        const uint32_t tileCount = (length + tileLength - 1) / tileLength;
        for (uint32_t tile = 0; tile < tileCount; ++tile) {
            const uint32_t offset = tile * tileLength;
            const uint32_t count = Smaller(tileLength, length - offset);
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<half> in = inQueue.AllocTensor<half>();
        const DataCopyExtParams inExtent{1, static_cast<uint32_t>(count * sizeof(half)), 0, 0, 0};
        const DataCopyPadExtParams<half> noPadding{false, 0, 0, 0};
        DataCopyPad(in, xGm[offset], inExtent, noPadding);
        inQueue.EnQue(in);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<half> in = inQueue.DeQue<half>();
        LocalTensor<half> out = outQueue.AllocTensor<half>();
        LocalTensor<float> wide = wideBuffer.Get<float>();
        LocalTensor<float> positive = positiveBuffer.Get<float>();
        LocalTensor<float> negative = negativeBuffer.Get<float>();
        Cast(wide, in, RoundMode::CAST_NONE, count);
        Maxs(positive, wide, 0.0f, count);
        Mins(negative, wide, 0.0f, count);
        Muls(negative, negative, inputScale, count);
        Exp(negative, negative, count);
        Adds(negative, negative, -1.0f, count);
        Axpy(positive, negative, alpha, count);
        Muls(wide, positive, scale, count);
        Cast(out, wide, RoundMode::CAST_RINT, count);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count) {
        LocalTensor<half> out = outQueue.DeQue<half>();
        const DataCopyExtParams outExtent{1, static_cast<uint32_t>(count * sizeof(half)), 0, 0, 0};
        DataCopyPad(yGm[offset], out, outExtent);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> inQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> wideBuffer, positiveBuffer, negativeBuffer;
    GlobalTensor<half> xGm, yGm;
    uint32_t length, tileLength;
    float alpha, scale, inputScale;
};

extern "C" __global__ __aicore__ void elu_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelElu op;
    op.Init(x, y, tilingData);
    op.Process();
}
