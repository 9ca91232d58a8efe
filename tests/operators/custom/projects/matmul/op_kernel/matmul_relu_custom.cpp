#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;
using Input = MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_A>;
using Output = MatmulType<TPosition::VECIN, CubeFormat::ND, DTYPE_C>;

extern "C" __global__ __aicore__ void matmul_relu_custom(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                                         GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    const TCubeTiling& cube = data.cube;
    TPipe pipe;
    Matmul<Input, Input, Output> mm;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &data.cube);

    TBuf<TPosition::VECIN> buffer;
    const uint32_t count = cube.baseM * cube.baseN, firstRow = GetBlockIdx() * cube.singleCoreM;
    pipe.InitBuffer(buffer, count * sizeof(float));
    const LocalTensor<float> block = buffer.Get<float>();
    GlobalTensor<half> aGm, bGm;
    GlobalTensor<float> cGm;
    aGm.SetGlobalBuffer((__gm__ half*)a + firstRow * cube.Ka);
    bGm.SetGlobalBuffer((__gm__ half*)b);
    cGm.SetGlobalBuffer((__gm__ float*)c + firstRow * cube.N);
    mm.SetTensorA(aGm);
    mm.SetTensorB(bGm);
    const uint32_t rowBytes = cube.baseN * sizeof(float);
    for (uint32_t column = 0; mm.Iterate(); column += cube.baseN) {
        mm.GetTensorC(block, 0, true);
        PipeBarrier<PIPE_ALL>();
        LeakyRelu(block, block, data.slope, count);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(cGm[column], block, DataCopyExtParams(cube.baseM, rowBytes, 0, cube.N * 4 - rowBytes, 0));
        PipeBarrier<PIPE_ALL>();
    }
    mm.End();
}
