#pragma once

#include <cstdio>

#include "acl/acl.h"

#define CUBE_MARK 100

void LaunchMixed(aclrtStream stream, int32_t* out, int32_t reach);

// Runs the kernel, and prints what the cube core and the two vector cores wrote.
inline int Show(int base, int reach) {
    int32_t *out, got[48];
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(reinterpret_cast<void**>(&out), sizeof got, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(out, sizeof got, 0, sizeof got);
    LaunchMixed(nullptr, out, reach);
    if (const aclError code = aclrtSynchronizeDevice()) {
        std::fprintf(stderr, "the synchronisation returned %d\n", code);
        return 9;
    }
    aclrtMemcpy(got, sizeof got, out, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%s %d %d %d\n", aclrtGetSocName(), base + got[0], base + got[16], base + got[32]);
    aclrtFree(out);
    aclrtResetDevice(0);
    return aclFinalize();
}
