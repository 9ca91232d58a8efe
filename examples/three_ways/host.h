// What a C++ program does around either kind of call: memory, copies and the stream.
#pragma once

#include <cstdio>
#include <vector>

#include "acl/acl.h"

constexpr int64_t TOTAL = 100003;

// add(stream, x, y, z) queues the sum, and returns an aclError.
template <typename Add>
int RunAndCheck(Add add) {
    constexpr size_t bytes = TOTAL * sizeof(aclFloat16);
    std::vector<aclFloat16> x(TOTAL), y(TOTAL), z(TOTAL);
    for (int64_t i = 0; i < TOTAL; ++i) {
        x[i] = aclFloatToFloat16(i % 997 / 8.0f);
        y[i] = aclFloatToFloat16(i % 89 / 64.0f);
    }

    aclrtStream stream;
    void* memory[3];
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    for (void*& each : memory) aclrtMalloc(&each, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory[0], bytes, x.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMemcpy(memory[1], bytes, y.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    aclError status = add(stream, memory[0], memory[1], memory[2]);
    if (status == ACL_SUCCESS) status = aclrtSynchronizeStream(stream);
    if (status == ACL_SUCCESS) status = aclrtMemcpy(z.data(), bytes, memory[2], bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    for (void* each : memory) aclrtFree(each);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();

    int64_t right = 0, checksum = 0;
    for (int64_t i = 0; i < TOTAL; ++i) {
        right += z[i] == aclFloatToFloat16(aclFloat16ToFloat(x[i]) + aclFloat16ToFloat(y[i]));
        checksum += z[i] * (i + 1);
    }
    std::printf("%ld of %ld sums are right; checksum %ld\n", right, TOTAL, checksum);
    return status == ACL_SUCCESS && right == TOTAL ? 0 : 1;
}
