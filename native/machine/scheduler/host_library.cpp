#include "machine/scheduler/host_library.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "machine/core/core.h"
#include "os/rebind.h"

namespace ascsim::machine {

namespace {

template <auto function, typename Result, typename... Arguments>
void* watched(Result (*)(Arguments...), const LoadedModule& module) {
    // A program that is not position-independent may lend the function its own stub, which would lead back here.
    if (module.code.holds(reinterpret_cast<const void*>(function))) return nullptr;
    return reinterpret_cast<void*>(+[](Arguments... arguments) -> Result {
        needsOneThread();
        return function(arguments...);
    });
}

#define ASCSIM_PRINTER(name, stream, ...)                    \
    int name(__VA_ARGS__, ...) {                             \
        needsOneThread();                                    \
        va_list values;                                      \
        va_start(values, format);                            \
        const int length = vfprintf(stream, format, values); \
        va_end(values);                                      \
        return length;                                       \
    }
ASCSIM_PRINTER(print, stdout, const char* format)
ASCSIM_PRINTER(printFortified, stdout, int, const char* format)
ASCSIM_PRINTER(printTo, stream, FILE* stream, const char* format)
ASCSIM_PRINTER(printFortifiedTo, stream, FILE* stream, int, const char* format)

// A static variable that is left half made can never be finished.
int acquireGuard(void* guard) {
    needsOneThread();
    return __cxxabiv1::__cxa_guard_acquire(static_cast<__cxxabiv1::__guard*>(guard));
}

#define ASCSIM_WATCHED(name) {#name, watched<name>(name, module)}

bool watchModule(const LoadedModule& module) {
    if (module.code.holds(reinterpret_cast<const void*>(acquireGuard))) return true;
    return rebind({{"__tsan_init", nullptr},
                   ASCSIM_WATCHED(puts),
                   ASCSIM_WATCHED(putchar),
                   ASCSIM_WATCHED(fputs),
                   ASCSIM_WATCHED(fputc),
                   ASCSIM_WATCHED(putc),
                   ASCSIM_WATCHED(fwrite),
                   ASCSIM_WATCHED(fopen),
                   ASCSIM_WATCHED(write),
                   ASCSIM_WATCHED(rand),
                   ASCSIM_WATCHED(exit),
                   {"printf", reinterpret_cast<void*>(print)},
                   {"fprintf", reinterpret_cast<void*>(printTo)},
                   {"__printf_chk", reinterpret_cast<void*>(printFortified)},
                   {"__fprintf_chk", reinterpret_cast<void*>(printFortifiedTo)},
                   {"__cxa_guard_acquire", reinterpret_cast<void*>(acquireGuard)}},
                  reinterpret_cast<const void*>(module.code.start));
}

}  // namespace

bool watchHostLibrary(const LoadedModule& module) {
    static std::mutex mutex;
    const std::lock_guard guard(mutex);
    // std::cout writes through the C library, from a module of its own.
    if (void* standardLibrary = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD)) {
        static const bool isWatched = watchModule(moduleAround(dlsym(standardLibrary, "__cxa_guard_acquire")));
        static_cast<void>(isWatched);
        dlclose(standardLibrary);
    }
    return watchModule(module);
}

}  // namespace ascsim::machine
