// Loads the fatbin that it is given, and launches its kernel by handle.
#include <cstdio>

#include "acl/acl.h"

int main(int, char** argv) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtBinHandle binary;
    aclrtFuncHandle kernel;
    if (aclrtBinaryLoadFromFile(argv[1], nullptr, &binary) != ACL_SUCCESS) return 1;
    if (aclrtBinaryGetFunction(binary, "mark", &kernel) != ACL_SUCCESS) return 1;
    void* x;
    float marked = 0;
    aclrtMalloc(&x, sizeof marked, ACL_MEM_MALLOC_HUGE_FIRST);
    void* arguments[] = {&x};
    aclrtLaunchKernelWithArgsArray(kernel, 1, nullptr, nullptr, arguments);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&marked, sizeof marked, x, sizeof marked, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%g\n", marked);
    aclrtFree(x);
    aclrtBinaryUnLoad(binary);
    aclrtResetDevice(0);
    return aclFinalize();
}
