// Cores share out the rows of the result. A row is all border, or an input row between two borders.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t BUFFER_NUM = 2;

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

class KernelConstantPad2d {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const ConstantPad2dCustomTiling& tiling) {
        height = tiling.height;
        width = tiling.width;
        left = tiling.left;
        right = tiling.right;
        top = tiling.top;
        outHeight = tiling.outHeight;
        outWidth = left + width + right;
        tileLength = tiling.tileLength;
        value = tiling.value;
        firstRow = GetBlockIdx() * tiling.rowsPerCore;
        endRow = Smaller(firstRow + tiling.rowsPerCore, tiling.outRows);
        xGm.SetGlobalBuffer((__gm__ float*)x);
        yGm.SetGlobalBuffer((__gm__ float*)y);

        pipe.InitBuffer(moveQueue, BUFFER_NUM, tileLength * sizeof(float));
        pipe.InitBuffer(borderQueue, 1, tileLength * sizeof(float));
    }

    __aicore__ inline void Process() {
        // One tile of the border's value serves every row.
        border = borderQueue.AllocTensor<float>();
        Duplicate(border, value, tileLength);
        borderQueue.EnQue(border);
        border = borderQueue.DeQue<float>();
        for (uint32_t row = firstRow; row < endRow; ++row) {
            WriteRow(row);
        }
        borderQueue.FreeTensor(border);
    }

private:
    __aicore__ inline void WriteRow(uint32_t row) {
        const uint32_t plane = row / outHeight;
        const uint32_t planeRow = row % outHeight;
        const uint32_t outStart = row * outWidth;
        if (planeRow < top || planeRow >= top + height) {
            Fill(outStart, outWidth);
            return;
        }
        const uint32_t inStart = (plane * height + planeRow - top) * width;
        Fill(outStart, left);
        Move(outStart + left, inStart);
        Fill(outStart + left + width, right);
    }

    __aicore__ inline void Fill(uint32_t start, uint32_t length) {
        for (uint32_t filled = 0; filled < length; filled += tileLength) {
            const uint32_t count = Smaller(tileLength, length - filled);
            const DataCopyExtParams fillExtent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
            DataCopyPad(yGm[start + filled], border, fillExtent);
        }
    }

    __aicore__ inline void Move(uint32_t to, uint32_t from) {
        const DataCopyPadExtParams<float> noPadding{false, 0, 0, 0};
        for (uint32_t column = 0; column < width; column += tileLength) {
            const uint32_t count = Smaller(tileLength, width - column);
            const DataCopyExtParams moveExtent{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
            LocalTensor<float> piece = moveQueue.AllocTensor<float>();
            DataCopyPad(piece, xGm[from + column], moveExtent, noPadding);
            moveQueue.EnQue(piece);
            piece = moveQueue.DeQue<float>();
            DataCopyPad(yGm[to + column], piece, moveExtent);
            moveQueue.FreeTensor(piece);
        }
    }

    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, BUFFER_NUM> moveQueue;
    TQue<TPosition::VECOUT, 1> borderQueue;
    LocalTensor<float> border;
    GlobalTensor<float> xGm, yGm;
    uint32_t height, width, left, right, top, outHeight, outWidth, tileLength, firstRow, endRow;
    float value;
};

extern "C" __global__ __aicore__ void constant_pad2d_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    KernelConstantPad2d op;
    op.Init(x, y, tilingData);
    op.Process();
}
