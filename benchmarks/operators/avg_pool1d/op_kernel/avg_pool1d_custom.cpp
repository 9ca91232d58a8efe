// A vector operand must start on a 32-byte boundary, so the shifted copies of a tile are made with Gather.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;
constexpr uint32_t WINDOW = 4;
constexpr uint32_t HALO = WINDOW - 1;
constexpr uint32_t HALO_ROOM = 16;  // Whole blocks for both types.
constexpr int32_t FLOAT_BYTES = sizeof(float);

template <typename T>
class KernelAvgPool1d {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const AvgPool1dCustomTiling& tiling) {
        inLength = tiling.inLength;
        outLength = tiling.outLength;
        tileLength = tiling.tileLength;
        tilesPerRow = tiling.tilesPerRow;
        totalTiles = tiling.totalTiles;
        xGm.SetGlobalBuffer((__gm__ T*)x);
        yGm.SetGlobalBuffer((__gm__ T*)y);

        pipe.InitBuffer(inQueue, BUFFER_NUM, (tileLength + HALO_ROOM) * sizeof(T));
        pipe.InitBuffer(outQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe.InitBuffer(sampleBuffer, (tileLength + HALO_ROOM) * sizeof(float));
        pipe.InitBuffer(shiftedBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(sumBuffer, tileLength * sizeof(float));
        pipe.InitBuffer(offsetBuffer, tileLength * sizeof(int32_t));

        // Gather counts its offsets in bytes.
        LocalTensor<int32_t> offsets = offsetBuffer.Get<int32_t>();
        CreateVecIndex(offsets, 0, tileLength);
        Muls(offsets, offsets, FLOAT_BYTES, tileLength);
    }

    __aicore__ inline void Process() {
        for (uint32_t tile = GetBlockIdx(); tile < totalTiles; tile += GetBlockNum()) {
            const uint32_t row = tile / tilesPerRow;
            const uint32_t start = tile % tilesPerRow * tileLength;
            const uint32_t count = outLength - start < tileLength ? outLength - start : tileLength;
            CopyIn(row * inLength + start, count + HALO);
            Compute(count);
            CopyOut(row * outLength + start, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t offset, uint32_t count) {
        LocalTensor<T> in = inQueue.AllocTensor<T>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        const DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};
        DataCopyPad(in, xGm[offset], extent, noPadding);
        inQueue.EnQue(in);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> in = inQueue.DeQue<T>();
        LocalTensor<T> out = outQueue.AllocTensor<T>();
        if constexpr (sizeof(T) == sizeof(float)) {
            Average(out, in, count);
        } else {
            LocalTensor<float> samples = sampleBuffer.Get<float>();
            LocalTensor<float> means = sumBuffer.Get<float>();
            Cast(samples, in, RoundMode::CAST_NONE, count + HALO);
            Average(means, samples, count);
            Cast(out, means, RoundMode::CAST_RINT, count);
        }
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);
    }

    __aicore__ inline void Average(const LocalTensor<float>& sums, const LocalTensor<float>& samples, uint32_t count) {
        LocalTensor<float> shifted = shiftedBuffer.Get<float>();
        LocalTensor<uint32_t> offsets = offsetBuffer.Get<uint32_t>();
        Duplicate(sums, 0.0f, count);
        for (uint32_t tap = 0; tap < WINDOW; ++tap) {
            Gather(shifted, samples, offsets, tap * FLOAT_BYTES, count);
            Add(sums, sums, shifted, count);
        }
        Muls(sums, sums, 1.0f / WINDOW, count);
    }

    __aicore__ inline void CopyOut(uint32_t offset, uint32_t count) {
        LocalTensor<T> out = outQueue.DeQue<T>();
        const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        DataCopyPad(yGm[offset], out, extent);
        outQueue.FreeTensor(out);
    }

    TPipe pipe;
    TQue<TPosition::VECIN, BUFFER_NUM> inQueue;
    TQue<TPosition::VECOUT, BUFFER_NUM> outQueue;
    TBuf<TPosition::VECCALC> sampleBuffer, shiftedBuffer, sumBuffer, offsetBuffer;
    GlobalTensor<T> xGm, yGm;
    uint32_t inLength, outLength, tileLength, tilesPerRow, totalTiles;
};

extern "C" __global__ __aicore__ void avg_pool1d_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelAvgPool1d<DTYPE_X> op;
    op.Init(x, y, tilingData);
    op.Process();
}
