// Each core takes a run of tokens. A token's rows of the tables are read once, and serve all of its heads.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;

class KernelRope {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR cos, GM_ADDR sin, GM_ADDR y, const RopeCustomTiling& tiling,
                                TPipe* pipe) {
        firstToken = GetBlockIdx() * tiling.tokensPerCore;
        endToken = Smaller(firstToken + tiling.tokensPerCore, tiling.tokens);
        sequenceLength = tiling.sequenceLength;
        heads = tiling.heads;
        headSize = tiling.headSize;
        tileHeads = tiling.tileHeads;
        xGm.SetGlobalBuffer((__gm__ float*)x);
        cosGm.SetGlobalBuffer((__gm__ float*)cos);
        sinGm.SetGlobalBuffer((__gm__ float*)sin);
        yGm.SetGlobalBuffer((__gm__ float*)y);
        pipe->InitBuffer(xQueue, BUFFER_NUM, tileHeads * headSize * sizeof(float));
        pipe->InitBuffer(yQueue, BUFFER_NUM, tileHeads * headSize * sizeof(float));
        pipe->InitBuffer(cosQueue, BUFFER_NUM, headSize * sizeof(float));
        pipe->InitBuffer(sinQueue, BUFFER_NUM, headSize * sizeof(float));
        pipe->InitBuffer(rotatedBuffer, tileHeads * headSize * sizeof(float));
    }

    __aicore__ inline void Process() {
        for (uint32_t token = firstToken; token < endToken; token++) {
            const uint32_t position = token % sequenceLength;
            CopyInTables(position);
            LocalTensor<float> cosLocal = cosQueue.DeQue<float>();
            LocalTensor<float> sinLocal = sinQueue.DeQue<float>();
            for (uint32_t firstHead = 0; firstHead < heads; firstHead += tileHeads) {
                const uint32_t headCount = Smaller(tileHeads, heads - firstHead);
                const uint32_t offset = (token * heads + firstHead) * headSize;
                CopyIn(offset, headCount);
                Compute(cosLocal, sinLocal, headCount);
                CopyOut(offset, headCount);
            }
            cosQueue.FreeTensor(cosLocal);
            sinQueue.FreeTensor(sinLocal);
        }
    }

private:
    __aicore__ inline uint32_t Smaller(uint32_t left, uint32_t right) { return left < right ? left : right; }

    __aicore__ inline void CopyInTables(uint32_t position) {
        LocalTensor<float> cosLocal = cosQueue.AllocTensor<float>();
        LocalTensor<float> sinLocal = sinQueue.AllocTensor<float>();
        DataCopy(cosLocal, cosGm[position * headSize], headSize);
        DataCopy(sinLocal, sinGm[position * headSize], headSize);
        cosQueue.EnQue(cosLocal);
        sinQueue.EnQue(sinLocal);
    }

    __aicore__ inline void CopyIn(uint32_t offset, uint32_t headCount) {
        LocalTensor<float> xLocal = xQueue.AllocTensor<float>();
        const DataCopyExtParams inParams{1, static_cast<uint32_t>(headCount * headSize * sizeof(float)), 0, 0, 0};
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        DataCopyPad(xLocal, xGm[offset], inParams, noPadding);
        xQueue.EnQue(xLocal);
    }

    __aicore__ inline void Compute(const LocalTensor<float>& cosLocal, const LocalTensor<float>& sinLocal,
                                   uint32_t headCount) {
        LocalTensor<float> xLocal = xQueue.DeQue<float>();
        LocalTensor<float> yLocal = yQueue.AllocTensor<float>();
        LocalTensor<float> rotated = rotatedBuffer.Get<float>();
        const uint32_t halfSize = headSize / 2;
        for (uint32_t head = 0; head < headCount; head++) {
            const uint32_t start = head * headSize;
            Muls(rotated[start], xLocal[start + halfSize], -1.0f, halfSize);
            Adds(rotated[start + halfSize], xLocal[start], 0.0f, halfSize);
            Mul(rotated[start], rotated[start], sinLocal, headSize);
            Mul(yLocal[start], xLocal[start], cosLocal, headSize);
        }
        Add(yLocal, yLocal, rotated, headCount * headSize);
        yQueue.EnQue(yLocal);
        xQueue.FreeTensor(xLocal);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t headCount) {
        LocalTensor<float> yLocal = yQueue.DeQue<float>();
        const DataCopyExtParams outParams{1, static_cast<uint32_t>(headCount * headSize * sizeof(float)), 0, 0, 0};
        DataCopyPad(yGm[offset], yLocal, outParams);
        yQueue.FreeTensor(yLocal);
    }

    TQue<TPosition::VECIN, BUFFER_NUM> xQueue, cosQueue, sinQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> yQueue;
    TBuf<TPosition::VECCALC> rotatedBuffer;
    GlobalTensor<float> xGm, cosGm, sinGm, yGm;
    uint32_t firstToken, endToken, sequenceLength, heads, headSize, tileHeads;
};

extern "C" __global__ __aicore__ void rope_custom(GM_ADDR x, GM_ADDR cos, GM_ADDR sin, GM_ADDR y, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelRope op;
    op.Init(x, cos, sin, y, tilingData, &pipe);
    op.Process();
}
