// Runs a worker's cores as fibers, in a fixed order, so that every run is the same. Blocks take turns, and so do the
// cores of a block within its turn. What a block does therefore depends on no other, unless they share something.
#pragma once

#include <deque>
#include <string_view>

#include "machine/core/core.h"
#include "machine/host.h"
#include "machine/scheduler/progress.h"
#include "os/fiber.h"

namespace ascsim::machine {

struct CoreFiber {
    Core core;
    Fiber fiber;
    bool isStuck = false;
    bool hasGivenWay = false;  // In this turn of its block.
    Call waitsAt{};
    const FunctionRef<bool()>* isReady = nullptr;
    const FunctionRef<bool()>* isSuspect = nullptr;

    bool mayRun() const { return isStuck || isReady == nullptr || (*isReady)(); }
};

// A block that has started and not ended.
struct ResidentBlock {
    uint32_t rank;  // Among the blocks that run.
    uint32_t turns = 0;
    uint32_t endedCores = 0;                        // A bit for each.
    std::vector<std::unique_ptr<CoreFiber>> cores;  // Those that have not ended, the next to run first.
    Parts parts;
};

class Scheduler {
public:
    explicit Scheduler(Worker& owner) : worker(owner) {}

    void begin();
    // False if the launch is to be suspended.
    bool run();
    bool hasDoneSomething() const;

    // These are for the running core.
    void giveWay(bool toOtherBlocks, Call spinsAt = {});
    void waitFor(Call call, FunctionRef<bool()> isReady, const FunctionRef<bool()>* isSuspect);
    [[noreturn]] void stop();
    bool anotherInBlockMayRun() const;
    // Whether any other core could run, and is not stuck.
    bool anotherMayGoOn(FunctionRef<bool(const Core&)> isStuck) const;
    // Adds where each other core is, or that it has ended.
    Finding& relateOtherCores(Finding& finding) const;

    LaunchResult result;
    int exitStatus = 0;
    uint64_t instructions = 0;
    bool hasMetOtherBlocks = false;
    Call barrier{};  // The first call that needs all blocks to run at once.

private:
    static void runCore();
    bool mayStartBlock(size_t resident) const;
    std::unique_ptr<ResidentBlock> startBlock();
    std::unique_ptr<ResidentBlock> takeWaitingBlock();
    void takeTurn(ResidentBlock& block);
    void retire(std::unique_ptr<CoreFiber> fiber);
    bool isStalled(const ResidentBlock& block, Progress before);

    Worker& worker;
    const spec::Chip* chip = nullptr;  // Whose sizes the idle cores' memories have.
    std::vector<std::unique_ptr<CoreFiber>> idle;
    std::deque<std::unique_ptr<ResidentBlock>> waiting;
    ResidentBlock* runningBlock = nullptr;
    CoreFiber* running = nullptr;
    bool isStopped = false;
    Progress progressAtStart;
    uint64_t idleTurns = 0;
    // The cores that have ended, by their last call.
    std::vector<std::pair<Call, std::vector<uint32_t>>> ended;
};

// These are for a core. Its windows must be closed.
void yield();
// Lets only the other cores of its block run.
void yieldInBlock();
// If no core can go on, the deadlock is put to one that `isSuspect` names.
void waitFor(Call call, FunctionRef<bool()> isReady, const FunctionRef<bool()>* isSuspect = nullptr);
// Comes before anything by which blocks signal one another.
void meetOtherBlocks();
// The same, for a barrier across the blocks.
void awaitAllBlocks(Call call);

// How many of the launch's cores the chip can run at once.
uint32_t residentCores();

// The code that the host gets for a fault of the running kernel.
int stopCode(Outcome outcome);
[[noreturn]] void stopKernel(int code, std::string_view rule);
// Ends the program from the host's stack, wherever it is called.
[[noreturn]] void leaveProgram(int status);
// For a deadlock that may be due to the blocks that were left out.
[[noreturn]] void refuseChosenBlocks(Call call);

}  // namespace ascsim::machine
