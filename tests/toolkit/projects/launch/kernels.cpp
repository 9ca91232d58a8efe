#include "kernel_operator.h"
#include "tiling.h"

using namespace AscendC;
using Offset = float;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, Tiling tiling, Polarity sign, Offset offset) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, TILE * sizeof(float));
    LocalTensor<float> local = buffer.Get<float>();
    GlobalTensor<float> global;
    global.SetGlobalBuffer((__gm__ float*)x + GetBlockIdx() * TILE);
    DataCopy(local, global, TILE);
    PipeBarrier<PIPE_ALL>();
    Muls(local, local, tiling.factor * static_cast<int>(sign), tiling.count);  // <- fault
    Adds(local, local, offset, TILE);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global, local, TILE);
}

#define STORE_KERNEL(type) \
    extern "C" __global__ __aicore__ void store_##type(__gm__ type* x, int32_t index, type value) { x[index] = value; }

STORE_KERNEL(float)

namespace demo {

template <typename T, int32_t times = 1>
__global__ __aicore__ void repeat(GM_ADDR x, T value) {
#pragma unroll
    for (int32_t i = 0; i < times; ++i) ((__gm__ T*)x)[2 + i] = value;
}

template __global__ __aicore__ void repeat<float, 2>(GM_ADDR, float);

}  // namespace demo

extern "C" __global__ __aicore__ void sides(GM_ADDR x) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC {
        ((__gm__ float*)x)[32] = 100;
    } else if (GetSubBlockIdx() == 1) {
        ((__gm__ float*)x)[48] = 201;
    }
}

#ifndef ASCENDC_CPU_DEBUG
// Here <<<>>> takes any pointer, and a struct by its address.
uint32_t ScaleDo(uint32_t blocks, void* stream, void* x, Tiling* tiling) {
    return scale<<<blocks, nullptr, stream>>>(x, tiling, Polarity::Plus, 0);
}
#endif
