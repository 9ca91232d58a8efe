#include "os/process.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <ctime>

namespace ascsim {

namespace {

double secondsOn(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

}  // namespace

double wallSeconds() { return secondsOn(CLOCK_MONOTONIC); }
double threadCpuSeconds() { return secondsOn(CLOCK_THREAD_CPUTIME_ID); }

unsigned usableProcessors() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

std::optional<CodePlace> codePlaceOf(const void* address) {
    Dl_info info;
    link_map* module = nullptr;
    if (address == nullptr || dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
        return {};
    }
    char resolved[PATH_MAX];
    const char* name = module->l_name[0] == '\0' ? "/proc/self/exe" : module->l_name;
    return CodePlace{realpath(name, resolved) != nullptr ? resolved : name,
                     reinterpret_cast<uintptr_t>(address) - module->l_addr};
}

void fail(const char* reason) {
    std::fflush(stdout);
    std::fprintf(stderr, "ascsim: error: %s\n", reason);
    _exit(4);
}

}  // namespace ascsim
