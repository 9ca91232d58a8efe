#include "machine/scheduler/scheduler.h"

#include <algorithm>
#include <utility>

#include "ascsim/core/system.h"
#include "machine/core/block_locals.h"
#include "machine/core/vector_task.h"
#include "machine/machine.h"
#include "machine/scheduler/speculation.h"
#include "machine/worker.h"

__thread int64_t block_idx = 0;
__thread int64_t block_num = 1;

namespace ascsim::machine {

namespace {

constexpr int vectorException = 507035, vectorTimeout = 507034, coreException = 507015, coreTimeout = 507014;
// A launch is suspended when each of its blocks has had this many turns in which nothing happened.
constexpr uint64_t idleRounds = 16;

using CoresByCall = std::vector<std::pair<Call, std::vector<uint32_t>>>;

void addTo(CoresByCall& groups, Call call, uint32_t core) {
    auto group = std::find_if(groups.begin(), groups.end(), [&](auto& entry) { return entry.first.site == call.site; });
    if (group == groups.end()) group = groups.insert(group, {call, {}});
    group->second.push_back(core);
}

// "aiv0 to aiv2, aiv5".
std::string namesOf(std::vector<uint32_t> cores) {
    constexpr size_t longestList = 120;
    std::sort(cores.begin(), cores.end());
    const auto name = [](uint32_t index) { return currentTask().shape.identity(index).name(); };
    std::string names;
    for (size_t first = 0, last = 0; first < cores.size(); first = ++last) {
        if (names.size() > longestList) return names + " and " + std::to_string(cores.size() - first) + " more";
        while (last + 1 < cores.size() && cores[last + 1] == cores[last] + 1) ++last;
        names += (first == 0 ? "" : ", ") + name(cores[first]) + (last == first ? "" : " to " + name(cores[last]));
    }
    return names;
}

bool mayRun(const std::unique_ptr<CoreFiber>& fiber) { return fiber->mayRun(); }

Scheduler& scheduler() { return core().worker->scheduler; }

}  // namespace

void Scheduler::begin() {
    if (std::exchange(chip, &worker.launch->chip) != &worker.launch->chip) idle.clear();
    result = {};
    exitStatus = 0;
    instructions = 0;
    hasMetOtherBlocks = isStopped = false;
    barrier = {};
    ended.clear();
}

void Scheduler::runCore() {
    Core& current = core();
    Scheduler& self = current.worker->scheduler;
    const LaunchPlan& plan = current.worker->launch->plan;
    for (Observer* observer : current.observers->all) observer->coreBegins(current);
    (current.isCube ? plan.kernel.cubeBody : plan.kernel.vectorBody)(plan.arguments);
    if (current.hasOpenWindows) closeWindows(current);
    current.polling.endRepeats();
    self.worker.history.noteEnd(current);
    self.worker.machine.regions.reportOpen(current.region, current.outerRegion);
    for (Observer* observer : current.observers->all) observer->coreEnds(current);
    addTo(self.ended, current.lastCall, current.index);
    self.runningBlock->endedCores |= 1u << current.index % self.worker.launch->task.shape.coresPerBlock();
    current.hasEnded = true;
    self.running->fiber.leave();
}

// A worker that shares the launch with others runs each block to its end.
bool Scheduler::mayStartBlock(size_t resident) const {
    const Launch& launch = *worker.launch;
    return launch.blocksTaken < launch.runningBlocks() &&
           resident < (worker.speculation != nullptr ? 1 : launch.residentBlocks());
}

std::unique_ptr<ResidentBlock> Scheduler::startBlock() {
    Launch& launch = *worker.launch;
    const uint32_t rank = launch.blocksTaken++, size = launch.task.shape.coresPerBlock();
    if (rank >= launch.runningBlocks()) return nullptr;
    auto block = std::make_unique<ResidentBlock>();
    block->rank = rank;
    const uint32_t firstCore = launch.runningBlock(launch.startsAt(rank)) * size;
    if (worker.speculation != nullptr) worker.history.beginBlockAlone(launch.task.firstActor + firstCore);
    for (uint32_t index = firstCore; index < firstCore + size; ++index) {
        if (idle.empty()) idle.push_back(std::make_unique<CoreFiber>());
        CoreFiber& next = *block->cores.emplace_back(std::move(idle.back()));
        idle.pop_back();
        next.core.restart(launch.task.shape.identity(index), worker, *block, next.fiber.low());
        next.isStuck = false;
        next.isReady = nullptr;
        next.waitsAt = {};
        next.fiber.restart(runCore);
    }
    std::rotate(block->cores.begin(), block->cores.begin() + launch.firstCoreOf(rank), block->cores.end());
    return block;
}

// If no core can run, the lowest suspect, or else the lowest, is woken to say so.
std::unique_ptr<ResidentBlock> Scheduler::takeWaitingBlock() {
    auto next = std::find_if(waiting.begin(), waiting.end(), [](const auto& block) {
        return std::any_of(block->cores.begin(), block->cores.end(), mayRun);
    });
    if (next == waiting.end()) {
        const auto rank = [](const CoreFiber& fiber) {
            return std::pair(fiber.isSuspect == nullptr || !(*fiber.isSuspect)(), fiber.core.index);
        };
        CoreFiber* blamed = nullptr;
        for (auto block = waiting.begin(); block != waiting.end(); ++block) {
            for (const auto& fiber : (*block)->cores) {
                if (blamed == nullptr || rank(*fiber) < rank(*blamed)) blamed = fiber.get(), next = block;
            }
        }
        blamed->isStuck = true;
    }
    std::unique_ptr<ResidentBlock> block = std::move(*next);
    waiting.erase(next);
    return block;
}

void Scheduler::takeTurn(ResidentBlock& block) {
    runningBlock = &block;
    const bool swapsBlockLocals = worker.speculation == nullptr;
    auto& cores = block.cores;
    for (const auto& fiber : cores) fiber->hasGivenWay = false;
    while (!isStopped) {
        const auto next = std::find_if(cores.begin(), cores.end(), mayRun);
        if (next == cores.end() || (*next)->hasGivenWay) break;
        std::rotate(next, next + 1, cores.end());
        Core& current = (running = cores.back().get())->core;
        block_idx = current.block;
        runningCore = &current, ascsim_own_work = current.countsOwnWork ? &current.ownWork : nullptr;
        if (current.task != nullptr) runningLocksteps = current.task->locksteps();
        if (swapsBlockLocals) loadBlockLocals(current);
        running->fiber.resume();
        if (swapsBlockLocals) saveBlockLocals(current);
        runningCore = nullptr, ascsim_own_work = nullptr, runningLocksteps = nullptr;
        if (current.hasEnded) retire(std::move(cores.back())), cores.pop_back();
    }
    ++block.turns;
}

void Scheduler::retire(std::unique_ptr<CoreFiber> fiber) {
    instructions += fiber->core.instructions;
    idle.push_back(std::move(fiber));
}

bool Scheduler::hasDoneSomething() const { return worker.progress != progressAtStart; }

bool Scheduler::isStalled(const ResidentBlock& block, Progress before) {
    const Launch& launch = *worker.launch;
    if (launch.patience == Patience::Endless || worker.speculation != nullptr) return false;
    const auto waits = [](const auto& fiber) { return fiber->waitsAt.site != nullptr; };
    const bool isIdle = worker.progress == before && std::all_of(block.cores.begin(), block.cores.end(), waits);
    idleTurns = isIdle ? idleTurns + 1 : 0;
    return launch.isProvedStuck ||
           (idleTurns >= idleRounds * waiting.size() && (launch.patience == Patience::Brief || hasDoneSomething()));
}

bool Scheduler::run() {
    Launch& launch = *worker.launch;
    block_num = launch.task.shape.blocks;
    progressAtStart = worker.progress;
    idleTurns = 0;
    while (!isStopped) {
        std::unique_ptr<ResidentBlock> block = mayStartBlock(waiting.size()) ? startBlock() : nullptr;
        if (block == nullptr && waiting.empty()) break;
        if (block == nullptr) block = takeWaitingBlock();
        const Progress before = worker.progress;
        takeTurn(*block);
        if (block->cores.empty()) {
            ++launch.blocksEnded;
            if (worker.speculation != nullptr) isStopped = !worker.speculation->endBlock(*block);
        } else if (isStalled(*waiting.emplace_back(std::move(block)), before) && !isStopped) {
            return false;
        }
    }
    for (; !waiting.empty(); waiting.pop_front()) {
        for (auto& fiber : waiting.front()->cores) retire(std::move(fiber));
    }
    worker.windows.drop();
    return true;
}

void Scheduler::giveWay(bool toOtherBlocks, Call spinsAt) {
    CoreFiber& self = *running;
    self.hasGivenWay = toOtherBlocks;
    self.waitsAt = spinsAt;
    self.fiber.suspend();
    self.waitsAt = {};
}

void Scheduler::waitFor(Call call, FunctionRef<bool()> isReady, const FunctionRef<bool()>* isSuspect) {
    if (isReady()) return;
    CoreFiber& self = *running;
    self.isReady = &isReady;
    self.isSuspect = isSuspect;
    giveWay(false, call);
    self.isReady = nullptr;
    if (!self.isStuck) return;
    const Launch& launch = *worker.launch;
    if (launch.isPartial() && hasMetOtherBlocks) refuseChosenBlocks(call);
    const bool lacksCores = launch.blocksTaken < launch.runningBlocks();
    Finding finding(call, lacksCores ? "deadlock/too-many-blocks" : "deadlock/cores", Outcome::Hang);
    relateOtherCores(finding).fact("needed", launch.task.shape.cores()).fact("resident", residentCores()).stop();
}

void Scheduler::stop() {
    isStopped = true;
    running->fiber.leave();
}

bool Scheduler::anotherInBlockMayRun() const {
    return std::any_of(runningBlock->cores.begin(), runningBlock->cores.end() - 1, mayRun);
}

bool Scheduler::anotherMayGoOn(FunctionRef<bool(const Core&)> isStuck) const {
    const auto hasOne = [&](const auto& block) {
        return std::any_of(block->cores.begin(), block->cores.end(), [&](const auto& fiber) {
            return fiber.get() != running && fiber->mayRun() && !isStuck(fiber->core);
        });
    };
    return mayStartBlock(waiting.size() + 1) || hasOne(runningBlock) ||
           std::any_of(waiting.begin(), waiting.end(), hasOne);
}

Finding& Scheduler::relateOtherCores(Finding& finding) const {
    CoresByCall waits;
    const auto addCores = [&](const ResidentBlock& block) {
        for (const auto& fiber : block.cores) {
            if (fiber.get() == running) continue;
            addTo(waits, fiber->waitsAt.site != nullptr ? fiber->waitsAt : fiber->core.lastCall, fiber->core.index);
        }
    };
    addCores(*runningBlock);
    for (const auto& block : waiting) addCores(*block);
    for (const auto& [call, cores] : waits) finding.related("waits", call, namesOf(cores));
    std::vector<uint32_t> gone;
    for (const auto& [call, cores] : ended) {
        finding.related("ended", call, namesOf(cores));
        gone.insert(gone.end(), cores.begin(), cores.end());
    }
    return finding.fact("self", core().name())
        .fact("ended", gone.empty() ? "" : "; " + namesOf(gone) + (gone.size() == 1 ? " has ended" : " have ended"));
}

void yield() { scheduler().giveWay(true); }

void yieldInBlock() { scheduler().giveWay(false); }

void waitFor(Call call, FunctionRef<bool()> isReady, const FunctionRef<bool()>* isSuspect) {
    scheduler().waitFor(call, isReady, isSuspect);
}

void meetOtherBlocks() {
    needsOneThread();
    scheduler().hasMetOtherBlocks = true;
}

void awaitAllBlocks(Call call) {
    meetOtherBlocks();
    if (scheduler().barrier.site == nullptr) scheduler().barrier = call;
}

void noteEvent(Core& core) { ++core.worker->progress.events; }

uint32_t residentCores() { return currentLaunch().residentBlocks() * currentTask().shape.coresPerBlock(); }

int stopCode(Outcome outcome) {
    const bool isVectorTask = currentTask().shape.cubesPerBlock == 0 && !chip().unifiedCore;
    if (outcome == Outcome::Hang) return isVectorTask ? vectorTimeout : coreTimeout;
    return isVectorTask ? vectorException : coreException;
}

void stopKernel(int code, std::string_view rule) {
    scheduler().result = {code, core().name(), std::string(rule)};
    scheduler().stop();
}

void leaveProgram(int status) {
    if (!onCore()) std::exit(status);
    scheduler().exitStatus = status;
    scheduler().stop();
}

void refuseChosenBlocks(Call call) { unsupported(call, "--blocks with a kernel that waits for a block left out"); }

}  // namespace ascsim::machine
