#include "machine/scheduler/speculation.h"

#include <algorithm>
#include <deque>
#include <map>

#include "machine/core/block_locals.h"
#include "machine/machine.h"
#include "machine/order/sharing.h"
#include "machine/scheduler/host_library.h"

namespace ascsim::machine {

namespace {

// Less work than this is over before a sleeping thread could help.
constexpr double briefSeconds = 150e-6;
constexpr uint32_t mostSerialLaunches = 1 << 12;

bool mayUseManyThreads(Launch& launch) {
    const Machine& machine = launch.machine;
    KernelHabits& habits = *launch.habits;
    // Another process would see what is written and then put back.
    if (machine.options.threads == 1 || launch.runningBlocks() == 1 || !machine.observers.needOneThread.empty() ||
        machine.options.orderSeed != 0 || machine.memory.isShared || habits.hasPolled) {
        return false;
    }
    if (habits.threads == KernelHabits::Threads::Unknown) {
        const bool isPossible = !hasBlockLocals(habits.module) && watchHostLibrary(habits.module);
        habits.threads = isPossible ? KernelHabits::Threads::Many : KernelHabits::Threads::One;
    }
    if (habits.serialLaunchesLeft == 0) return habits.threads == KernelHabits::Threads::Many;
    --habits.serialLaunchesLeft;
    return false;
}

}  // namespace

bool runOnManyThreads(Launch& launch, std::vector<std::unique_ptr<Worker>>& workers) {
    if (!mayUseManyThreads(launch)) return false;
    KernelHabits& habits = *launch.habits;
    Speculation speculation(launch, workers);
    if (speculation.run()) {
        habits.serialLaunchesNext = KernelHabits{}.serialLaunchesNext;
        habits.wasBrief = wallSeconds() - launch.startSeconds < briefSeconds;
        return true;
    }
    // What needs one thread mostly does so again, but a fault may be due to one launch's input.
    habits.serialLaunchesLeft = habits.serialLaunchesNext;
    habits.serialLaunchesNext = std::min(4 * habits.serialLaunchesNext, mostSerialLaunches);
    giveBackWorkers(launch.machine, workers);
    return false;
}

void needsOneThread() {
    if (!onCore() || core().worker->speculation == nullptr) return;
    core().worker->speculation->callOff();
    core().worker->scheduler.stop();
}

Speculation::Speculation(Launch& attempted, std::vector<std::unique_ptr<Worker>>& team)
    : launch(attempted), workers(team), turnsOfBlock(attempted.runningBlocks()) {}

bool Speculation::run() {
    launch.beginAttempt();
    workers.push_back(takeWorker(launch.machine));
    workers.front()->begin(launch, this);
    const auto help = [&](unsigned helper) { workers[helper + 1]->run(); };
    const FunctionRef<void(unsigned)> job = help;
    helpersJob = &job;
    if (!launch.habits->wasBrief) callHelpers();
    workers.front()->run();
    if (hasHelpers) launch.machine.threads.finish();

    if (!endsEarly && (isOff || blocksConflict())) {
        for (const auto& worker : workers) worker->journal.restore();
        return false;
    }
    reportFindings();
    if (abandonedAt.site != nullptr) {
        recordUnsupported(abandonedAt, Watchdog::tooLong);
        if (!isEmbedded()) leaveProgram(unsupportedStatus);
    }
    return true;
}

void Speculation::callHelpers() {
    const uint32_t left = launch.runningBlocks() - std::min(launch.runningBlocks(), launch.blocksTaken.load());
    const uint32_t count = std::min(launch.machine.options.threads, left);
    if (count < 2) return;
    while (workers.size() < count) workers.emplace_back(takeWorker(launch.machine))->begin(launch, this);
    hasHelpers = true;
    launch.machine.threads.start(count - 1, *helpersJob);
}

bool Speculation::endBlock(const ResidentBlock& block) {
    turnsOfBlock[block.rank] = block.turns;
    if (!hasHelpers && wallSeconds() - launch.startSeconds > briefSeconds) callHelpers();
    return !isOff;
}

void Speculation::callOff() {
    isOff = true;
    for (const auto& worker : workers) worker->watchdog.alarm = Alarm::CalledOff;
}

bool Speculation::endEarly() {
    const bool isFirst = !endsEarly.exchange(true);
    callOff();
    return isFirst;
}

bool Speculation::blocksConflict() const {
    std::map<const Allocation*, std::vector<const Footprint*>> footprints;
    for (const auto& worker : workers) {
        worker->history.forEachFootprint(
            [&](const Allocation& allocation, const Footprint& own) { footprints[&allocation].push_back(&own); });
    }
    return std::any_of(footprints.begin(), footprints.end(),
                       [&](const auto& entry) { return blocksShareWrites(launch.task, entry.second); });
}

// In the order of the turns that one thread would have given the blocks.
void Speculation::reportFindings() {
    std::multimap<std::pair<uint32_t, uint32_t>, DeferredFinding*> byTurn;
    for (const auto& worker : workers) {
        for (DeferredFinding& finding : worker->deferred.inOrder)
            byTurn.emplace(std::pair(finding.block, finding.turn), &finding);
    }
    std::deque<std::pair<uint32_t, uint32_t>> resident;
    for (uint32_t started = 0; !byTurn.empty() && (started < turnsOfBlock.size() || !resident.empty());) {
        if (started < turnsOfBlock.size() && resident.size() < launch.residentBlocks())
            resident.emplace_front(started++, 0);
        const auto [block, turn] = resident.front();
        resident.pop_front();
        for (auto [found, end] = byTurn.equal_range({block, turn}); found != end; found = byTurn.erase(found))
            found->second->report(launch.plan.callers);
        if (turn + 1 < turnsOfBlock[block]) resident.emplace_back(block, turn + 1);
    }
    // Those of blocks that a time limit has cut short.
    for (const auto& [turn, finding] : byTurn) finding->report(launch.plan.callers);
}

}  // namespace ascsim::machine
