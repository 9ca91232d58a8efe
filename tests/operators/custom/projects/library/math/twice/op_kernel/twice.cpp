// y = 2x, with the habits of operators inside a large library.
#include "../shared/move.h"
#include "lib/matrix/matmul/matmul.h"

using namespace AscendC;

template <uint32_t unused>
__global__ __aicore__ void twice(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {}

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR, GM_ADDR workspace, GM_ADDR) {
    SetSysWorkspace(workspace);
    assert(GetUserWorkspace(workspace) == workspace);
    GM_ADDR* arguments = reinterpret_cast<GM_ADDR*>(get_para_base());
    const uint32_t count = *reinterpret_cast<const uint32_t*>(arguments + 4);
    const LoadData2dParams load = {0, 1, 1, 0, 0, false, inc};
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, CeilDiv(count, 8) * 32 + load.addrMode);
    GlobalTensor<float> input;
    input.SetGlobalBuffer((__gm__ float*)x);
    DataCopy(buffer.Get<float>(), input, count);
    PipeBarrier<PIPE_ALL>();
    Muls(buffer.Get<float>(), buffer.Get<float>(), 2.0f, count);
    PipeBarrier<PIPE_ALL>();
    Barrier();
    Store(arguments[1], buffer.Get<float>(), count);
}

// It would not compile, but a kernel's file is built for the device alone.
void LaunchTwice(void* stream) { twice<<<1, nullptr, stream>>>(); }
