#include "machine/scheduler/watchdog.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "machine/core/vector_task.h"
#include "machine/machine.h"
#include "machine/scheduler/division.h"
#include "machine/scheduler/endless.h"
#include "machine/scheduler/progress_line.h"
#include "machine/scheduler/speculation.h"

namespace ascsim::machine {

namespace {

constexpr double tickSeconds = 0.05;
constexpr double quickTickSeconds = 0.001;
// A kernel's states are sampled once it has written nothing for this long, in at most this share of its time.
constexpr double samplingAfterSeconds = 0.1, samplingShare = 0.02;
constexpr double noteAfterSeconds = 10;
// With no limit from the user, a loop that cannot be proved endless is given up after this much CPU time.
constexpr double patienceSeconds = 1091, patienceWithoutOutputSeconds = 300;

// Ctrl-C is the interpreter's to handle, which it can do only once the kernel has stopped.
std::atomic<unsigned> interrupts = 0;

// The least that the running core would have taken on a device, or what its own clock has told it.
double deviceSeconds() {
    return std::max(1e-6 * core().instructions / chip().megahertz,
                    1e-6 * core().cycleReads / chip().systemCycleMegahertz);
}

const char* crashName(int signal, const siginfo_t& info) {
    if (signal == SIGFPE) return "kernel-crash/arithmetic";
    if (signal == SIGABRT) return "kernel-crash/abort";
    if (signal == SIGILL || signal == SIGTRAP) return "kernel-crash/trap";
    return core().isOnStack(info.si_addr) ? "kernel-crash/stack" : "kernel-crash/address";
}

bool isInKernel(const void* context) { return currentLaunch().habits->module.code.holds(programCounter(context)); }

}  // namespace

void Watchdog::begin() {
    const Launch& launch = *worker.launch;
    const double own = launch.plan.limits.hostSeconds, ofRun = worker.machine.options.deadline;
    deadline = own > 0 ? launch.startSeconds + own : 0;
    if (ofRun != 0) deadline = deadline != 0 ? std::min(deadline, ofRun) : ofRun;
    interruptsBefore = interrupts;
    hasNoted = false;
    alarm.store(Alarm::None, std::memory_order_relaxed);
}

void Watchdog::start() {
    signalStack.install();
    restartTicks();
}

void Watchdog::restartTicks() {
    firstTick = nextSample = 0;
    ticker.set(tickSeconds);
}

void Watchdog::stop() {
    ticker.set(0);
    signalStack.remove();
    alarm.store(Alarm::None, std::memory_order_relaxed);
}

void Watchdog::noteSilence() {
    constexpr char note[] =
        "\r\033[Kascsim: the kernel has written nothing for 10 s; if it may be endless, --timeout shows where it is\n";
    const bool isFirstThread = gettid() == getpid() || worker.speculation == nullptr;
    if (std::exchange(hasNoted, true) || !isFirstThread || deadline != 0 || !isatty(STDERR_FILENO)) return;
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, note, sizeof note - 1);
}

Alarm Watchdog::judgeTick() {
    const double now = threadCpuSeconds(), allowedOnDevice = worker.launch->plan.limits.deviceSeconds;
    if (firstTick == 0) firstTick = lastWrite = now;
    if (std::exchange(writes, worker.progress.globalWrites) != worker.progress.globalWrites) lastWrite = now;
    const double silence = now - lastWrite;
    if (worker.speculation != nullptr && worker.speculation->isCalledOff()) return Alarm::CalledOff;
    if (interrupts != interruptsBefore) return Alarm::Interrupt;
    if (deadline != 0 && wallSeconds() >= deadline) return Alarm::Limit;
    if (allowedOnDevice != 0 && deviceSeconds() > allowedOnDevice) return Alarm::DeviceLimit;
    if (deadline == 0 && (silence >= patienceWithoutOutputSeconds || now - firstTick >= patienceSeconds)) {
        return Alarm::Abandon;
    }
    if (silence >= noteAfterSeconds) noteSilence();
    return silence >= samplingAfterSeconds && now >= nextSample ? Alarm::Sample : Alarm::None;
}

// Time that has run out cannot be spent again on one thread, so the first worker to notice speaks for all.
void Watchdog::endWithoutRetry() {
    if (worker.speculation == nullptr) return;
    if (!worker.speculation->endEarly()) worker.scheduler.stop();
    worker.deferred.takesErrors = true;
}

void Watchdog::stopHung(Call call, const char* name, double seconds) {
    alarm = Alarm::None;
    ticker.set(0);
    if (seconds == 0 && core().task != nullptr && core().task->mayAwaitScalarUnit()) refuseWaitForScalarUnit(call);
    Finding finding(call, name, Outcome::Hang);
    worker.scheduler.relateOtherCores(finding).fact("seconds", static_cast<int64_t>(seconds + 0.5)).stop();
}

void Watchdog::abandon(Call call) {
    ticker.set(0);
    endWithoutRetry();
    Finding finding(call, "timeout/abandoned", Outcome::Harmless);
    const auto seconds = static_cast<int64_t>(threadCpuSeconds() - firstTick);
    worker.scheduler.relateOtherCores(finding).fact("seconds", seconds).warning().report();
    if (worker.speculation == nullptr) unsupported(call, tooLong);
    worker.speculation->abandonedAt = call;
    stopKernel(stopCode(Outcome::Exception), "unsupported");
}

void Watchdog::sampleState(Call call, const void* context) {
    const double start = threadCpuSeconds();
    const Loop loop = context != nullptr ? sampleAtSignal(context) : sampleAtCall();
    nextSample = start + (threadCpuSeconds() - start) / samplingShare;
    if (loop == Loop::Endless) stopHung(call, "timeout/endless");
    Alarm expected = Alarm::Sample;
    alarm.compare_exchange_strong(expected, loop == Loop::Polling ? Alarm::Polling : Alarm::None);
}

void Watchdog::answer(Call call, const void* context) {
    Launch& launch = *worker.launch;
    switch (alarm.load()) {
        case Alarm::None:
            return;
        case Alarm::Sample:
            // A batch stands for accesses that are past, and one call may have several to announce.
            if (context != nullptr || !core().issuing->isBatch) sampleState(call, context);
            return;
        case Alarm::Polling:
            needsOneThread();
            if (launch.patience != Patience::Endless) return void(launch.isProvedStuck = true);
            // The read is the line to show.
            if (context != nullptr || siteOf(call).polls == Polls::No) return;
            if (launch.isPartial()) refuseChosenBlocks(call);
            stopHung(call, "deadlock/polling");
        case Alarm::Limit:
            endWithoutRetry();
            stopHung(call, "timeout/limit", wallSeconds() - launch.startSeconds);
        case Alarm::DeviceLimit:
            stopHung(call, "timeout/device-limit", launch.plan.limits.deviceSeconds);
        case Alarm::Abandon:
            abandon(call);
        case Alarm::Interrupt:
            ticker.set(0);
            endWithoutRetry();
            stopKernel(stopCode(Outcome::Hang), "timeout");
        case Alarm::CalledOff:
            worker.scheduler.stop();
    }
}

void Watchdog::stopIfOverdue(Call call) {
    const bool isLate = deadline != 0 && wallSeconds() >= deadline;
    if (interrupts == interruptsBefore && !isLate) return;
    alarm = interrupts != interruptsBefore ? Alarm::Interrupt : Alarm::Limit;
    answer(call);
}

void Watchdog::tick(Call call, const void* context) {
    const int error = errno;
    showProgress(*worker.launch);
    Alarm pending = alarm;
    if (pending == Alarm::None || pending == Alarm::Sample) alarm.compare_exchange_strong(pending, judgeTick());
    // A loop that issues no instruction may spend most of its time in our callbacks, where nothing can be done to it.
    const bool isWatchedClosely = alarm != Alarm::None || threadCpuSeconds() - lastWrite >= samplingAfterSeconds;
    ticker.set(isWatchedClosely ? quickTickSeconds : tickSeconds);
    if (isInKernel(context)) answer(call, context);
    errno = error;
}

void Watchdog::onSignal(int signal, siginfo_t* info, void* context) {
    if (signal == SIGINT && !SignalCatcher::wasIgnored(SIGINT)) ++interrupts;
    if (signal == SIGINT || !onCore()) return SignalCatcher::passOn(signal, info, context);
    // A site is a return address, which lies past its instruction.
    const Call call{reinterpret_cast<Site>(programCounter(context) + 1), "the kernel"};
    if (signal == tickSignal) return core().worker->watchdog.tick(call, context);
    // The trap that ASCSIM_BREAK raises is for a debugger.
    if (signal == SIGTRAP && info->si_code == SI_TKILL) return;
    needsOneThread();
    if (signal == SIGFPE && isInKernel(context) && survivesDivision(call, context)) return;
    Finding(call, crashName(signal, *info), Outcome::Exception).stop();
}

}  // namespace ascsim::machine
