// A host program with no kernel, for the machine's own compiler.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "acl/acl.h"

int main(int count, char** words) {
    const std::string mode = count > 1 ? words[1] : "";
    void* memory;
    char data[4096] = {};
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&memory, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    for (const char* name : {"libascendcl.so", "libopapi.so", "libruntime.so"}) {
        void* library = mode == "open" ? dlopen(name, RTLD_NOW) : nullptr;
        if (library != nullptr) std::printf("%d", dlsym(library, "aclInit") == dlsym(RTLD_DEFAULT, "aclInit"));
    }
    if (mode == "fault" || mode == "abort") {
        aclrtMemcpy(memory, sizeof data, data, sizeof data, ACL_MEMCPY_HOST_TO_DEVICE);  // <- fault
        if (wait(nullptr) != -1) return 8;
    }
    if (mode == "abort") std::abort();
    std::printf("%s\n", aclrtGetSocName());
    aclrtFree(memory);
    aclrtResetDevice(0);
    return aclFinalize();
}
