// The first way: a direct launch.
#include "host.h"

extern "C" void LaunchAdd(void* stream, void* x, void* y, void* z, uint32_t total);

int main() {
    return RunAndCheck([](aclrtStream stream, void* x, void* y, void* z) {
        LaunchAdd(stream, x, y, z, TOTAL);
        return ACL_SUCCESS;
    });
}
