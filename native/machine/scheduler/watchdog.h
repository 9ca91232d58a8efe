// Turns a crash or an endless loop in a kernel into a finding, and holds a kernel to its time limits.
#pragma once

#include <atomic>

#include "machine/core/core.h"
#include "os/signals.h"

namespace ascsim::machine {

enum class Alarm : uint8_t { None, Sample, Polling, Limit, DeviceLimit, Abandon, Interrupt, CalledOff };

class Watchdog {
public:
    static constexpr char tooLong[] = "a launch this long without --timeout";

    explicit Watchdog(Worker& owner) : worker(owner) {}

    // For a SignalCatcher. The signals of a thread that runs no core go where they went before.
    static void onSignal(int signal, siginfo_t* info, void* context);

    void begin();
    // It watches the calling thread between these two.
    void start();
    void stop();
    // A child of fork() has no timer until it calls this.
    void restartTicks();

    // `context` is that of a signal in the kernel's own code, or null in an instruction.
    void answer(Call call, const void* context = nullptr);
    // After a wait, which no tick counts. Stops the kernel if its time is up, or the user has asked for that.
    void stopIfOverdue(Call call);

    // Nothing can be done to a kernel that is inside this library. Its next instruction answers this.
    std::atomic<Alarm> alarm = Alarm::None;

private:
    void tick(Call call, const void* context);
    Alarm judgeTick();
    void noteSilence();
    void sampleState(Call call, const void* context);
    void endWithoutRetry();
    [[noreturn]] void stopHung(Call call, const char* name, double seconds = 0);
    [[noreturn]] void abandon(Call call);

    Worker& worker;
    SignalStack signalStack;
    Ticker ticker;
    double deadline = 0;  // The user's limit is on the wall clock. 0 if there is none.
    // In CPU time. The first is 0 until the first tick, which most launches never see.
    double firstTick = 0, lastWrite = 0, nextSample = 0;
    uint64_t writes = 0;
    unsigned interruptsBefore = 0;
    bool hasNoted = false;
};

}  // namespace ascsim::machine
