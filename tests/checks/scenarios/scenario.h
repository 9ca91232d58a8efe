// Many small kernels in one program, which runs the one that its argument names. Each gets three arrays of N floats:
// x holds 0, 1, 2 and so on; y holds zeros, and the host reads it back; nothing has written `fresh`.
#pragma once

#include <map>
#include <string>

#include "case.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t N = 4096;

using Launcher = void (*)(Case&, uint8_t*, uint8_t*, uint8_t*);
inline std::map<std::string, Launcher> scenarios;

#define HOST_SCENARIO(name)                                                  \
    void host_##name(Case&, uint8_t*, uint8_t*, uint8_t*);                   \
    const bool listed_##name = scenarios.emplace(#name, host_##name).second; \
    void host_##name(Case& test, uint8_t* x, uint8_t* y, uint8_t* fresh)

#define SCENARIO_OF_KIND(kind, name, blocks)                                     \
    __global__ kind void name(GM_ADDR x, GM_ADDR y, GM_ADDR fresh);              \
    HOST_SCENARIO(name) { name<<<blocks, nullptr, test.stream>>>(x, y, fresh); } \
    __global__ kind void name(GM_ADDR x, GM_ADDR y, GM_ADDR fresh)
#define SCENARIO(name, blocks) SCENARIO_OF_KIND(__vector__, name, blocks)
#define MIX_SCENARIO(name, blocks) SCENARIO_OF_KIND(__mix__(0, 1), name, blocks)

template <typename T = float>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <typename T = float>
__aicore__ inline LocalTensor<T> Local(uint32_t offset, uint32_t count) {
    return LocalTensor<T>(TPosition::VECCALC, offset, count);
}

template <HardEvent event>
__aicore__ inline void Order() {
    SetFlag<event>(5);
    WaitFlag<event>(5);
}

template <typename T>
__aicore__ inline void Flush(const GlobalTensor<T>& line) {
    DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(line);
}

int main(int, char** arguments) {
    Case test;
    uint8_t* x = test.Input<float>(N, [](int i) { return i; });
    uint8_t* y = test.Input<float>(N, [](int) { return 0; });
    scenarios.at(arguments[1])(test, x, y, test.Allocate(N * sizeof(float)));
    std::printf("sync: %d\n", aclrtSynchronizeStream(test.stream));
    std::vector<float> output(N);
    aclrtMemcpy(output.data(), N * sizeof(float), y, N * sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("y[0]: %g\n", output[0]);
}
