// Runs one high-level call on tensors from standard input, and writes the wanted bytes of each to standard output.
// calls.py generates the two switches.
#pragma once

#include <cstdio>
#include <vector>

#include "case.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

using namespace AscendC;

constexpr int maxTensors = 10;

struct Arguments {
    uint32_t which, p[8];
    float f[2];
    int32_t spareBytes;  // Added to the least temporary space that the host asks for.
    uint32_t bytes[maxTensors];
    uint32_t least, most;
    uint32_t tiling[40];
};

#define as(Type, index) tensors[index].ReinterpretCast<Type>()
#define t(index) as(T, index)
#define TILING(Type) (*reinterpret_cast<Type*>(a.tiling))
#define SHAPE(...) ge::Shape(std::vector<int64_t>{__VA_ARGS__})
#define RANGE a.most, a.least
#define PLATFORM (*platform_ascendc::PlatformAscendCManager::GetInstance())

void onHost(Arguments& a, const uint32_t* p);
__aicore__ inline void onCore(Arguments& a, const uint32_t* p, const float* f, LocalTensor<uint8_t>* tensors,
                              LocalTensor<uint8_t> tmp);

constexpr uint32_t slotBytes = 64 * 1024;

__global__ __vector__ void probe(GM_ADDR in, GM_ADDR out, Arguments a) {
    TPipe pipe;
    TBuf<> buffers[maxTensors + 1];
    LocalTensor<uint8_t> tensors[maxTensors], tmp;
    GlobalTensor<uint8_t> input, output;
    input.SetGlobalBuffer(in);
    output.SetGlobalBuffer(out);
    for (int i = 0; i < maxTensors && a.bytes[i] != 0; ++i) {
        pipe.InitBuffer(buffers[i], a.bytes[i]);
        tensors[i] = buffers[i].Get<uint8_t>();
        DataCopy(tensors[i], input[i * slotBytes], a.bytes[i]);
    }
    if (a.least + a.spareBytes != 0) {
        pipe.InitBuffer(buffers[maxTensors], a.least + a.spareBytes);
        tmp = buffers[maxTensors].Get<uint8_t>();
    }
    SetFlag<HardEvent::MTE2_V>(0);
    WaitFlag<HardEvent::MTE2_V>(0);
    onCore(a, a.p, a.f, tensors, tmp);
    SetFlag<HardEvent::V_MTE3>(0);
    WaitFlag<HardEvent::V_MTE3>(0);
    for (int i = 0; i < maxTensors && a.bytes[i] != 0; ++i) DataCopy(output[i * slotBytes], tensors[i], a.bytes[i]);
}

inline uint32_t nextWord() {
    uint32_t word = 0;
    return std::fread(&word, sizeof(word), 1, stdin) == 1 ? word : 0;
}

// After the arguments come the runs to write, each with its bytes, and then the runs to read. A length of 0 ends a
// list.
int main() {
    Case device;
    Arguments a{};
    if (std::fread(&a, offsetof(Arguments, least), 1, stdin) != 1) return 2;
    onHost(a, a.p);
    uint8_t *in = device.Allocate(maxTensors * slotBytes), *out = device.Allocate(maxTensors * slotBytes);
    std::vector<uint8_t> run(slotBytes);
    while (const uint32_t bytes = nextWord()) {
        const uint32_t offset = nextWord();
        if (std::fread(run.data(), bytes, 1, stdin) != 1) return 2;
        aclrtMemcpy(in + offset, bytes, run.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    probe<<<1, nullptr, device.stream>>>(in, out, a);
    if (aclrtSynchronizeStream(device.stream) != ACL_SUCCESS) return 0;
    while (const uint32_t bytes = nextWord()) {
        aclrtMemcpy(run.data(), bytes, out + nextWord(), bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        std::fwrite(run.data(), bytes, 1, stdout);
    }
    return a.most < a.least;
}
