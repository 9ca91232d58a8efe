#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "include/tiling.h"

constexpr size_t count = 128, bytes = count * sizeof(float);

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, Tiling tiling, Polarity sign, float offset);
extern "C" __global__ __aicore__ void store_float(__gm__ float* x, int32_t index, float value);
extern "C" __global__ __aicore__ void sides(GM_ADDR x);
namespace demo {
template <typename T, int32_t times>
__global__ __aicore__ void repeat(GM_ADDR x, T value);
}

bool Run(float* values, Tiling tiling) {
    auto* x = static_cast<uint8_t*>(AscendC::GmAlloc(bytes));
    std::memcpy(x, values, bytes);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(scale, 2, x, tiling, Polarity::Minus, 0.5f);
    ICPU_RUN_KF(scale, 2, x, tiling, Polarity::Plus, 0);
    ICPU_RUN_KF(store_float, 1, reinterpret_cast<float*>(x), 1, 7);
    ICPU_RUN_KF((demo::repeat<float, 2>), 1, x, 9);
    AscendC::SetKernelMode(KernelMode::MIX_MODE);
    ICPU_RUN_KF(sides, 1, x);
    std::memcpy(values, x, bytes);
    AscendC::GmFree(x);
    return true;
}
#else
#include "acl/acl.h"
#include "aclrtlaunch_repeat.h"
#include "aclrtlaunch_reserved.h"
#include "aclrtlaunch_scale.h"
#include "aclrtlaunch_sides.h"
#include "aclrtlaunch_store_float.h"

uint32_t ScaleDo(uint32_t blocks, void* stream, void* x, Tiling* tiling);

bool Run(float* values, Tiling tiling) {
    void *x, *workspace;
    aclrtStream stream;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc(&x, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, bytes, values, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    uint32_t failed = ACLRT_LAUNCH_KERNEL(scale)(2, stream, x, &tiling, Polarity::Minus, 0.5);
    failed |= ScaleDo(2, stream, x, &tiling);
    failed |= ACLRT_LAUNCH_KERNEL(store_float)(1, stream, x, 1, 7);
    failed |= ACLRT_LAUNCH_KERNEL(repeat)<float, 2>(1, stream, x, 9);
    failed |= aclrtlaunch_sides(1, stream, x);
    failed |= aclrtlaunch_reserved(1, stream, x, workspace, nullptr);
    failed |= aclrtSynchronizeStream(stream);
    aclrtMemcpy(values, bytes, x, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(x);
    aclrtFree(workspace);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
    return failed == 0;
}
#endif

int main(int words, char** word) {
    float values[count];
    for (size_t i = 0; i < count; ++i) values[i] = i;
    if (!Run(values, {words > 1 ? static_cast<uint32_t>(std::atoi(word[1])) : 64, 2})) return 1;
    for (const float value : values) std::printf("%g\n", value);
}
