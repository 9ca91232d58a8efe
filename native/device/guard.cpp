#include "device/guard.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <utility>

#include "device/division.h"
#include "device/endless.h"
#include "device/progress.h"
#include "device/record.h"
#include "device/scheduler.h"
#include "device/sites.h"

namespace ascsim::device {

volatile Alarm pendingAlarm = Alarm::None;

namespace {

constexpr double tickSeconds = 0.05;
constexpr double quickTickSeconds = 0.001;
// A kernel's states are sampled once it has written nothing for this long, in at most this share of its time.
constexpr double samplingAfterSeconds = 0.1, samplingShare = 0.02;
constexpr double noteAfterSeconds = 10;
// With no limit from the user, a loop that cannot be proved endless is given up after this much CPU time.
constexpr double patienceSeconds = 1091, patienceWithoutOutputSeconds = 300;
// Ignored by default, and of no use to a numerical program.
constexpr int tickSignal = SIGURG;
constexpr int watchedSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, tickSignal, SIGINT};
constexpr size_t signalStackBytes = 256 << 10;

double secondsOn(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

double wallSeconds() { return secondsOn(CLOCK_MONOTONIC); }
double cpuSeconds() { return secondsOn(CLOCK_THREAD_CPUTIME_ID); }

// All the processes of one command share its time limit.
double startSeconds() {
    const char* given = std::getenv("ASCSIM_STARTED");
    return given != nullptr ? std::atof(given) : wallSeconds();
}

const double processStart = startSeconds();

struct Watch {
    struct sigaction previous[std::size(watchedSignals)];
    double start, deadline;  // The user's limit is on the wall clock. 0 if there is none.
    double deviceSeconds;
    // In CPU time. The first is 0 until the first tick, which most launches never see.
    double firstTick, lastWrite, nextSample;
    uint64_t writes;
    bool hasNoted;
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

// The least that the running core would have taken on a device, or what its own clock has told it.
double deviceSeconds() {
    return std::max(1e-6 * core().instructions / chip().megahertz,
                    1e-6 * core().cycleReads / chip().systemCycleMegahertz);
}

void noteSilence() {
    constexpr char note[] =
        "ascsim: the kernel has written nothing for 10 s; if it may be endless, --timeout shows where it is\n";
    if (std::exchange(watch.hasNoted, true) || watch.deadline != 0 || !isatty(STDERR_FILENO)) return;
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, note, sizeof note - 1);
}

Alarm judgeTick() {
    const double now = cpuSeconds();
    if (watch.firstTick == 0) watch.firstTick = watch.lastWrite = now;
    if (std::exchange(watch.writes, progress.globalWrites) != progress.globalWrites) watch.lastWrite = now;
    const double silence = now - watch.lastWrite;
    if (watch.deadline != 0 && wallSeconds() >= watch.deadline) return Alarm::Limit;
    if (watch.deviceSeconds != 0 && deviceSeconds() > watch.deviceSeconds) return Alarm::DeviceLimit;
    if (watch.deadline == 0 && (silence >= patienceWithoutOutputSeconds || now - watch.firstTick >= patienceSeconds)) {
        return Alarm::Abandon;
    }
    if (silence >= noteAfterSeconds) noteSilence();
    return silence >= samplingAfterSeconds && now >= watch.nextSample ? Alarm::Sample : Alarm::None;
}

[[noreturn]] void stopHung(Call call, const char* name, double seconds = 0) {
    pendingAlarm = Alarm::None;
    ticker.set(0);
    Finding finding(call, name, Outcome::Hang);
    relateOtherCores(finding).fact("seconds", static_cast<int64_t>(seconds + 0.5)).stop();
}

[[noreturn]] void abandon(Call call) {
    ticker.set(0);
    Finding finding(call, "timeout/abandoned", Outcome::Harmless);
    const auto seconds = static_cast<int64_t>(cpuSeconds() - watch.firstTick);
    relateOtherCores(finding).fact("seconds", seconds).warning().report();
    unsupported(call, "a launch this long without --timeout");
}

// `context` is that of a signal in the kernel's own code, or null in an instruction.
void sampleState(Call call, const void* context) {
    const double start = cpuSeconds();
    const Loop loop = context != nullptr ? sampleAtSignal(context) : sampleAtCall();
    watch.nextSample = start + (cpuSeconds() - start) / samplingShare;
    if (loop == Loop::Endless) stopHung(call, "timeout/endless");
    if (pendingAlarm == Alarm::Sample) pendingAlarm = loop == Loop::Polling ? Alarm::Polling : Alarm::None;
}

void answer(Call call, const void* context) {
    switch (pendingAlarm) {
        case Alarm::None:
            return;
        case Alarm::Sample:
            // A batch stands for accesses that are past, and one call may have several to announce.
            if (context != nullptr || !core().issuing->isBatch) sampleState(call, context);
            return;
        case Alarm::Polling:
            // The read is the line to show.
            if (context == nullptr && siteOf(call).polls != Polls::No) stopHung(call, "deadlock/polling");
            return;
        case Alarm::Limit:
            stopHung(call, "timeout/limit", wallSeconds() - watch.start);
        case Alarm::DeviceLimit:
            stopHung(call, "timeout/device-limit", watch.deviceSeconds);
        case Alarm::Abandon:
            abandon(call);
        case Alarm::Interrupt:
            ticker.set(0);
            stopKernel(stopCode(Outcome::Hang), "timeout");
    }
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
    if (signal == SIGFPE) return "kernel-crash/arithmetic";
    if (signal == SIGABRT) return "kernel-crash/abort";
    if (signal == SIGILL || signal == SIGTRAP) return "kernel-crash/trap";
    return stackOffset < core().stackBytes ? "kernel-crash/stack" : "kernel-crash/address";
}

// Ctrl-C is the interpreter's to handle, which it can do only once the kernel has stopped.
size_t signalsWatched() { return std::size(watchedSignals) - !isEmbedded(); }

void onSignal(int signal, siginfo_t* info, void* context) {
    if (signal == SIGINT) {
        if (watch.previous[std::size(watchedSignals) - 1].sa_handler != SIG_IGN) pendingAlarm = Alarm::Interrupt;
        return passOn(signal, info, context);
    }
    if (!onCore()) return passOn(signal, info, context);
    const uintptr_t counter = programCounter(context);
    // A site is a return address, which lies past its instruction.
    const Call call{reinterpret_cast<Site>(counter + 1), "the kernel"};
    if (signal != tickSignal) {
        // The trap that ASCSIM_BREAK raises is for a debugger.
        if (signal == SIGTRAP && info->si_code == SI_TKILL) return;
        if (signal == SIGFPE && isKernelCode(counter) && survivesDivision(call, context)) return;
        Finding(call, crashName(signal, *info), Outcome::Exception).stop();
    }
    if (pendingAlarm == Alarm::None || pendingAlarm == Alarm::Sample) pendingAlarm = judgeTick();
    // A loop that issues no instruction may spend most of its time in our callbacks, where nothing can be done to it.
    const bool isWatchedClosely = pendingAlarm != Alarm::None || cpuSeconds() - watch.lastWrite >= samplingAfterSeconds;
    ticker.set(isWatchedClosely ? quickTickSeconds : tickSeconds);
    if (isKernelCode(counter)) answer(call, context);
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

void answerAlarm(Call call) { answer(call, nullptr); }

void restartWatchdog() {
    watch.firstTick = watch.nextSample = 0;
    ticker.set(tickSeconds);
}

Guard::Guard(const Kernel& kernel, TimeLimits limits) {
    static void* const signalStack = std::malloc(signalStackBytes);
    const stack_t stack{signalStack, 0, signalStackBytes};
    sigaltstack(&stack, &previousStack);

    watch.start = wallSeconds();
    watch.deadline = limits.hostSeconds > 0 ? watch.start + limits.hostSeconds : 0;
    if (const char* limit = std::getenv("ASCSIM_TIMEOUT"); limit != nullptr && std::atof(limit) > 0) {
        const double runDeadline = processStart + std::atof(limit);
        watch.deadline = watch.deadline != 0 ? std::min(watch.deadline, runDeadline) : runDeadline;
    }
    watch.deviceSeconds = limits.deviceSeconds;
    watch.hasNoted = false;
    const auto body = kernel.vectorBody != nullptr ? kernel.vectorBody : kernel.cubeBody;
    forgetStates(kernel.code != nullptr ? reinterpret_cast<const void*>(kernel.code)
                                        : reinterpret_cast<const void*>(body));
    pendingAlarm = Alarm::None;

    struct sigaction action{};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaddset(&action.sa_mask, tickSignal);
    for (size_t i = 0; i < signalsWatched(); ++i) sigaction(watchedSignals[i], &action, &watch.previous[i]);
    restartWatchdog();
}

Guard::~Guard() {
    ticker.set(0);
    for (size_t i = 0; i < signalsWatched(); ++i) sigaction(watchedSignals[i], &watch.previous[i], nullptr);
    sigaltstack(&previousStack, nullptr);
}

}  // namespace ascsim::device
