// One launch of a kernel. It runs on many host threads if that gives what one thread would, and can be suspended while
// it waits for another stream or for the host.
#pragma once

#include <atomic>
#include <memory>

#include "machine/core/core.h"
#include "machine/host.h"
#include "machine/scheduler/kernel_habits.h"

namespace ascsim::machine {

class Machine;

// How long a launch goes on while all its cores read the same global memory again and again.
enum class Patience : uint8_t {
    Brief,        // It is suspended soon.
    UntilProved,  // It is suspended once it is proved stuck, or has first done something new.
    Endless,      // If it is proved stuck, that is a deadlock.
};

class Launch {
public:
    Launch(Machine& owner, const TaskOrder& place, LaunchPlan what);
    ~Launch();

    // False if it is suspended, and must be run again.
    bool run(Patience wanted);
    void beginAttempt();
    // Whether another task has begun, or another launch has done something, since it was suspended.
    bool hasNews() const;
    void forget(const Allocation& allocation);

    bool runsBlock(uint32_t block) const;
    bool isPartial() const { return !chosenBlocks.empty(); }
    // How many blocks run, and the number of the n-th.
    uint32_t runningBlocks() const { return isPartial() ? chosenBlocks.size() : task.shape.blocks; }
    uint32_t runningBlock(uint32_t n) const { return isPartial() ? chosenBlocks[n] : n; }
    // Which of those starts as the n-th, and which of its cores first. A seed shuffles each round of the chip.
    uint32_t startsAt(uint32_t n) const { return shuffled.empty() ? n : shuffled[n].first; }
    uint32_t firstCoreOf(uint32_t n) const { return shuffled.empty() ? 0 : shuffled[n].second; }
    // How many the chip can run at once.
    uint32_t residentBlocks() const;

    Machine& machine;
    const spec::Chip& chip;
    const LaunchPlan plan;
    const Task task;
    TaskOrder order;  // It grows when the kernel gets a signal from another task.
    const std::shared_ptr<KernelHabits> habits;
    const double startSeconds;
    Patience patience = Patience::Endless;
    bool isProvedStuck = false;
    LaunchResult result;
    Parts parts;  // For observers, in one attempt. Only launchBegins() may add one while threads can run.

    // These are shared by the threads of one attempt to run it.
    uint32_t attempt = 0;  // Unique in the machine.
    std::atomic<uint32_t> blocksTaken = 0, blocksEnded = 0;
    std::atomic<double> progressShownAt = 0;

private:
    void chooseBlocks(const std::vector<BlockRange>& ranges);
    void shuffleBlocks();
    void suspend();
    void finish();
    void recordLine() const;

    std::vector<uint32_t> chosenBlocks;
    std::vector<std::pair<uint32_t, uint32_t>> shuffled;
    std::vector<std::unique_ptr<Worker>> workers;
    uint64_t changesSeen = 0;
};

// The running core's.
Launch& currentLaunch();

}  // namespace ascsim::machine
