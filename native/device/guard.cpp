#include "device/guard.h"

#include <link.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <ctime>

#include "device/record.h"
#include "device/scheduler.h"

namespace ascsim::device {

Progress progress;
volatile Overdue overdue = Overdue::No;

namespace {

constexpr double tickSeconds = 0.05;
constexpr double overdueTickSeconds = 0.001;
constexpr double deviceLimitSeconds = 1091;
constexpr double idleSeconds = 10;
constexpr double noOutputSeconds = 60;
constexpr double pollingSeconds = 1;
// Ignored by default, and of no use to a numerical program.
constexpr int tickSignal = SIGURG;
constexpr int watchedSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, tickSignal, SIGINT};
constexpr size_t signalStackBytes = 256 << 10;

double wallSeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// All the processes of one command share its time limit.
double startSeconds() {
    const char* given = std::getenv("ASCSIM_STARTED");
    return given != nullptr ? std::atof(given) : wallSeconds();
}

const double processStart = startSeconds();

struct Watch {
    struct sigaction previous[std::size(watchedSignals)];
    uintptr_t kernelAddress, codeStart, codeBytes;
    double start, deadline;
    // Seconds of CPU time.
    double sinceInstruction, sinceWrite, sinceNews;
    Progress seen;
};

Watch watch;

// Counts this thread's CPU time, so a debugger or a busy machine does not make a kernel overdue.
class Ticker {
public:
    ~Ticker() {
        if (process == getpid()) timer_delete(timer);
    }

    void set(double seconds) {
        if (process != getpid()) {
            sigevent event{};
            event.sigev_notify = SIGEV_THREAD_ID;
            event.sigev_signo = tickSignal;
            event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
            if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return;
            process = getpid();
        }
        const timespec period{0, static_cast<long>(seconds * 1e9)};
        const itimerspec setting{period, period};
        timer_settime(timer, 0, &setting, nullptr);
    }

private:
    timer_t timer{};
    pid_t process = 0;
};

thread_local Ticker ticker;

int findKernelCode(dl_phdr_info* module, size_t, void*) {
    for (int i = 0; i < module->dlpi_phnum; ++i) {
        const auto& header = module->dlpi_phdr[i];
        const uintptr_t start = module->dlpi_addr + header.p_vaddr;
        if (header.p_type != PT_LOAD || watch.kernelAddress - start >= header.p_memsz) continue;
        watch.codeStart = start;
        watch.codeBytes = header.p_memsz;
        return 1;
    }
    return 0;
}

Overdue judge() {
    const Progress& seen = watch.seen;
    const bool wrote = progress.globalWrites != seen.globalWrites;
    const bool onlySpun = progress.spins != seen.spins && !wrote && progress.newReads == seen.newReads &&
                          progress.vectorInstructions == seen.vectorInstructions;
    watch.sinceInstruction = progress.instructions != seen.instructions ? 0 : watch.sinceInstruction + tickSeconds;
    watch.sinceWrite = wrote ? 0 : watch.sinceWrite + tickSeconds;
    watch.sinceNews = onlySpun ? watch.sinceNews + tickSeconds : 0;
    watch.seen = progress;
    if (watch.sinceNews >= pollingSeconds) return Overdue::Polling;
    if (watch.sinceInstruction >= idleSeconds) return Overdue::Idle;
    if (watch.sinceWrite >= noOutputSeconds) return Overdue::NoOutput;
    return wallSeconds() >= watch.deadline ? Overdue::Limit : Overdue::No;
}

void passOn(int signal, siginfo_t* info, void* context) {
    const size_t index = std::find(std::begin(watchedSignals), std::end(watchedSignals), signal) - watchedSignals;
    const struct sigaction& previous = watch.previous[index];
    if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
    if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) return previous.sa_handler(signal);
    if (signal == tickSignal) return;
    sigaction(signal, &previous, nullptr);
    raise(signal);
}

const char* crashName(int signal, const siginfo_t& info) {
    const uintptr_t stackOffset = static_cast<const uint8_t*>(info.si_addr) - core().stackLow;
    if (signal == SIGFPE) return "kernel-crash/division";
    if (signal == SIGABRT) return "kernel-crash/abort";
    if (signal == SIGILL || signal == SIGTRAP) return "kernel-crash/trap";
    return stackOffset < core().stackBytes ? "kernel-crash/stack" : "kernel-crash/address";
}

// Ctrl-C is the interpreter's to handle, which it can do only once the kernel has stopped.
size_t signalsWatched() { return std::size(watchedSignals) - !isEmbedded(); }

void onSignal(int signal, siginfo_t* info, void* context) {
    if (signal == SIGINT) {
        if (watch.previous[std::size(watchedSignals) - 1].sa_handler != SIG_IGN) overdue = Overdue::Interrupted;
        return passOn(signal, info, context);
    }
    if (!onCore()) return passOn(signal, info, context);
    const uintptr_t counter = programCounter(context);
    // A site is a return address, which lies past its instruction.
    const Call call{reinterpret_cast<Site>(counter + 1), "the kernel"};
    if (signal != tickSignal) {
        // The trap that ASCSIM_BREAK raises is for a debugger.
        if (signal == SIGTRAP && info->si_code == SI_TKILL) return;
        Finding(call, crashName(signal, *info), Outcome::Exception).stop();
    }
    if (overdue == Overdue::No) overdue = judge();
    // A core that polls is stopped at its next read, which is the line to show.
    if (overdue == Overdue::No || overdue == Overdue::Polling) return;
    if (counter - watch.codeStart < watch.codeBytes) stopOverdue(call);
    // A loop that issues no instruction may spend most of its time in our callbacks, where it cannot be stopped.
    ticker.set(overdueTickSeconds);
}

}  // namespace

uintptr_t programCounter(const void* context) {
    const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    return machine.gregs[REG_RIP];
#elif defined(__aarch64__)
    return machine.pc;
#else
#error "ascsim runs on x86-64 and AArch64"
#endif
}

void stopOverdue(Call call) {
    const Overdue why = overdue;
    if (why == Overdue::Polling && !siteOf(call).polls) return;
    overdue = Overdue::No;
    ticker.set(0);
    if (why == Overdue::Interrupted) stopKernel(stopCode(Outcome::Hang), "timeout");
    constexpr const char* names[] = {"", "timeout/limit", "timeout/idle", "timeout/no-output", "deadlock/polling"};
    const double seconds = why == Overdue::Idle       ? idleSeconds
                           : why == Overdue::NoOutput ? noOutputSeconds
                                                      : wallSeconds() - watch.start;
    Finding finding(call, names[indexOf(why)], Outcome::Hang);
    relateOtherCores(finding).fact("seconds", static_cast<int64_t>(seconds + 0.5)).stop();
}

Guard::Guard(const Kernel& kernel, double limitSeconds) {
    static void* const signalStack = std::malloc(signalStackBytes);
    const stack_t stack{signalStack, 0, signalStackBytes};
    sigaltstack(&stack, &previousStack);

    watch.start = wallSeconds();
    watch.deadline = watch.start + (limitSeconds > 0 ? limitSeconds : deviceLimitSeconds);
    if (const char* limit = std::getenv("ASCSIM_TIMEOUT"); limit != nullptr && std::atof(limit) > 0) {
        const double runDeadline = processStart + std::atof(limit);
        watch.deadline = limitSeconds > 0 ? std::min(watch.deadline, runDeadline) : runDeadline;
    }
    watch.sinceInstruction = watch.sinceWrite = watch.sinceNews = 0;
    watch.seen = progress;
    watch.kernelAddress =
        reinterpret_cast<uintptr_t>(kernel.vectorBody != nullptr ? kernel.vectorBody : kernel.cubeBody);
    if (kernel.code != nullptr) watch.kernelAddress = reinterpret_cast<uintptr_t>(kernel.code);
    if (watch.kernelAddress - watch.codeStart >= watch.codeBytes) dl_iterate_phdr(findKernelCode, nullptr);
    overdue = Overdue::No;

    struct sigaction action{};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaddset(&action.sa_mask, tickSignal);
    for (size_t i = 0; i < signalsWatched(); ++i) sigaction(watchedSignals[i], &action, &watch.previous[i]);
    ticker.set(tickSeconds);
}

Guard::~Guard() {
    ticker.set(0);
    for (size_t i = 0; i < signalsWatched(); ++i) sigaction(watchedSignals[i], &watch.previous[i], nullptr);
    sigaltstack(&previousStack, nullptr);
}

}  // namespace ascsim::device
