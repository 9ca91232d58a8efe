#include "record/exit_status.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "ascsim/abi.h"
#include "os/rebind.h"
#include "record/record.h"

namespace ascsim {

namespace {

constexpr int errorStatus = 1;

// A child of fork() answers only for what it finds itself.
pid_t withCompilersError = 0, withBuildError = 0;
int quickStatus = 0;

bool isSuccess(int status) { return (status & 0xff) == 0; }

[[noreturn]] void leave(int status) {
    for (;;) syscall(SYS_exit_group, status);
}

// Only Python knows what is suppressed. If it gives no answer, every error counts.
bool printAndJudge() {
    const bool compilerFailed = withCompilersError == getpid() && !isRecording() && !isEmbedded();
    if (!printsOwnRecord()) return compilerFailed;
    const bool passes = printOwnRecord();
    return compilerFailed || (!passes && (anyErrorFound() || withBuildError == getpid()));
}

// For the ways out that skip exit handlers. They may be taken in a signal handler or after vfork(), so nothing is done
// unless the status depends on it: the shell that waits beside the program prints the rest.
[[noreturn]] void leaveAtOnce(int status) {
    const bool mayFail = anyErrorFound() || withBuildError == getpid() || withCompilersError == getpid();
    leave(isSuccess(status) && mayFail && printAndJudge() ? errorStatus : status);
}

// This runs after the exit handlers, which may still find leaks.
__attribute__((destructor(101))) void judgeAtExit() {
    if (printsOwnRecord()) std::fflush(nullptr);
    if (!printAndJudge()) return;
    // Only a handler is told the status. One that is added now runs after every library's destructors.
    on_exit(
        [](int status, void*) {
            std::fflush(nullptr);
            if (isSuccess(status)) leave(errorStatus);
        },
        nullptr);
}

[[noreturn]] void leaveQuickly(int status) {
    quickStatus = status;
    reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "quick_exit"))(status);
    __builtin_unreachable();
}

bool isInterposed() {
    Dl_info called, ours;
    return dladdr(dlsym(RTLD_DEFAULT, "_exit"), &called) != 0 && dladdr(&quickStatus, &ours) != 0 &&
           called.dli_fbase == ours.dli_fbase;
}

[[maybe_unused]] const int judgesAtQuickExit = std::at_quick_exit([] {
    if (isSuccess(quickStatus) && printAndJudge()) leave(errorStatus);
});

}  // namespace

void watchExits() {
    static bool isWatching = false;
    if (isRecording() || isEmbedded() || std::exchange(isWatching, true) || isInterposed()) return;
    rebind({{"_exit", reinterpret_cast<void*>(leaveAtOnce)},
            {"_Exit", reinterpret_cast<void*>(leaveAtOnce)},
            {"quick_exit", reinterpret_cast<void*>(leaveQuickly)}});
}

void noteCompilersError() {
    withCompilersError = getpid();
    watchExits();
}

}  // namespace ascsim

using namespace ascsim;

// `ascsim build` links a call of this into a program that the device's compiler would refuse.
ASCSIM_EXPORT void ascsim_built_with_errors(const char* result) {
    withBuildError = getpid();
    handOver(result);
    watchExits();
}

ASCSIM_EXPORT void _exit(int status) { leaveAtOnce(status); }

ASCSIM_EXPORT void _Exit(int status) noexcept { leaveAtOnce(status); }

ASCSIM_EXPORT void quick_exit(int status) noexcept { leaveQuickly(status); }
