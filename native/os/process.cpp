#include "os/process.h"

#include <sched.h>
#include <unistd.h>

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

void fail(const char* reason) {
    std::fflush(stdout);
    std::fprintf(stderr, "ascsim: error: %s\n", reason);
    _exit(4);
}

}  // namespace ascsim
