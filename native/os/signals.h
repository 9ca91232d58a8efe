// Catching a thread's crashes, and interrupting it now and then.
#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>
#include <memory>

namespace ascsim {

// Ignored by default, and of no use to a numerical program.
constexpr int tickSignal = SIGURG;

// While any of these lives, the handler gets the process's crashes and ticks.
class SignalCatcher {
public:
    using Handler = void (*)(int signal, siginfo_t* info, void* context);

    SignalCatcher(Handler handler, bool catchesInterrupt);
    SignalCatcher(const SignalCatcher&) = delete;
    ~SignalCatcher();

    // Sends a signal where it went before.
    static void passOn(int signal, siginfo_t* info, void* context);
    static bool wasIgnored(int signal);
};

// Lets the calling thread handle the overflow of its stack.
class SignalStack {
public:
    void install();
    void remove() { sigaltstack(&previous, nullptr); }

private:
    std::unique_ptr<uint8_t[]> memory;
    stack_t previous{};
};

// Counts the CPU time of the thread that sets it, so a debugger or a busy machine makes nothing overdue.
class Ticker {
public:
    Ticker() = default;
    Ticker(const Ticker&) = delete;
    ~Ticker();

    // Below one second. 0 stops it.
    void set(double periodSeconds);

private:
    timer_t timer{};
    pid_t process = 0, thread = 0;
};

// Where a signal came, from its handler's third argument.
uintptr_t programCounter(const void* context);

}  // namespace ascsim
