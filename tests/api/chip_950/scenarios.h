// A program that runs one scenario: `program NAME OUTPUT_BYTES [NUMBER...]`. Its input and output are the standard
// ones.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

struct Job {
    uint8_t *in, *out;
    uint32_t inBytes, outBytes;
    int32_t numbers[8];
};

void Launch(const char* name, Job job, aclrtStream stream);

#define IS(scenario) (std::strcmp(name, #scenario) == 0)

int main(int count, char** arguments) {
    std::vector<uint8_t> bytes(1 << 22);
    Job job{nullptr,
            nullptr,
            static_cast<uint32_t>(std::fread(bytes.data(), 1, bytes.size(), stdin)),
            static_cast<uint32_t>(std::atoi(arguments[2])),
            {}};
    for (int i = 3; i < count; ++i) job.numbers[i - 3] = std::atoi(arguments[i]);
    aclrtStream stream;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc((void**)&job.in, job.inBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&job.out, job.outBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(job.in, job.inBytes, bytes.data(), job.inBytes, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMemset(job.out, job.outBytes, 0, job.outBytes);
    Launch(arguments[1], job, stream);
    if (aclrtSynchronizeStream(stream) != ACL_SUCCESS) return 1;
    aclrtMemcpy(bytes.data(), job.outBytes, job.out, job.outBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    std::fwrite(bytes.data(), 1, job.outBytes, stdout);
    aclrtFree(job.in);
    aclrtFree(job.out);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
}
