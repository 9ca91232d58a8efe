#include "os/signals.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace ascsim {

namespace {

constexpr int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, tickSignal, SIGINT};
constexpr size_t signalStackBytes = 256 << 10;

// Handlers belong to the process, however many machines it has.
std::mutex catchersMutex;
unsigned catchers = 0;
size_t caughtCount = 0;
struct sigaction previousActions[std::size(caught)];

const struct sigaction& previousAction(int signal) {
    return previousActions[std::find(std::begin(caught), std::end(caught), signal) - caught];
}

}  // namespace

SignalCatcher::SignalCatcher(Handler handler, bool catchesInterrupt) {
    const std::lock_guard guard(catchersMutex);
    if (catchers++ != 0) return;
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaddset(&action.sa_mask, tickSignal);
    caughtCount = std::size(caught) - !catchesInterrupt;
    for (size_t i = 0; i < caughtCount; ++i) sigaction(caught[i], &action, &previousActions[i]);
}

SignalCatcher::~SignalCatcher() {
    const std::lock_guard guard(catchersMutex);
    if (--catchers != 0) return;
    for (size_t i = 0; i < caughtCount; ++i) sigaction(caught[i], &previousActions[i], nullptr);
}

void SignalCatcher::passOn(int signal, siginfo_t* info, void* context) {
    const struct sigaction& previous = previousAction(signal);
    if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
    if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) return previous.sa_handler(signal);
    if (signal == tickSignal) return;
    sigaction(signal, &previous, nullptr);
    raise(signal);
}

bool SignalCatcher::wasIgnored(int signal) { return previousAction(signal).sa_handler == SIG_IGN; }

void SignalStack::install() {
    if (memory == nullptr) memory.reset(new uint8_t[signalStackBytes]);
    const stack_t stack{memory.get(), 0, signalStackBytes};
    sigaltstack(&stack, &previous);
}

Ticker::~Ticker() {
    if (process == getpid()) timer_delete(timer);
}

void Ticker::set(double periodSeconds) {
    if (const auto caller = static_cast<pid_t>(syscall(SYS_gettid)); caller != thread) {
        // A child of fork() has none of its parent's timers.
        if (process == getpid()) timer_delete(timer);
        process = thread = 0;
        sigevent event{};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = tickSignal;
        event._sigev_un._tid = caller;
        if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return;
        process = getpid();
        thread = caller;
    }
    const timespec period{0, static_cast<long>(periodSeconds * 1e9)};
    const itimerspec setting{period, period};
    timer_settime(timer, 0, &setting, nullptr);
}

uintptr_t programCounter(const void* context) {
    const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    return registers.gregs[REG_RIP];
#elif defined(__aarch64__)
    return registers.pc;
#else
#error "ascsim runs on x86-64 and AArch64"
#endif
}

}  // namespace ascsim
