#include "machine/launch.h"

#include <algorithm>
#include <random>
#include <utility>

#include "machine/machine.h"
#include "machine/scheduler/progress_line.h"
#include "machine/scheduler/speculation.h"
#include "machine/worker.h"

namespace ascsim::machine {

namespace {

LaunchShape shapeOf(const LaunchPlan& plan) {
    const KernelKind kind = plan.kernel.kind;
    LaunchShape shape{plan.blocks, 0, 1};
    if (kind == KernelKind::Cube || kind == KernelKind::MixCube) shape = {plan.blocks, 1, 0};
    if (kind == KernelKind::Mix1To1) shape = {plan.blocks, 1, 1};
    if (kind == KernelKind::Mix1To2) shape = {plan.blocks, 1, 2};
    if (shape.cubesPerBlock != 0 && plan.kernel.cubeBody == nullptr)
        unsupported(plan.call, "a kernel that uses cube cores");
    return shape;
}

}  // namespace

Launch::Launch(Machine& owner, const TaskOrder& place, LaunchPlan what)
    : machine(owner),
      chip(owner.chip()),
      plan(std::move(what)),
      task(owner.tasks.begin(plan.call, place, plan.kernel.name, shapeOf(plan))),
      order(place),
      habits(habitsOf(owner, plan.kernel)),
      startSeconds(wallSeconds()) {
    if (!machine.options.checks) {
        Finding(plan.call, "unchecked/everything", Outcome::Harmless).warning().report();
    }
    const std::vector<BlockRange>& chosen = plan.onlyBlocks.empty() ? machine.options.blocks : plan.onlyBlocks;
    if (!chosen.empty()) chooseBlocks(chosen);
    if (machine.options.orderSeed != 0) shuffleBlocks();
}

Launch::~Launch() { giveBackWorkers(machine, workers); }

// A choice that is meant for a larger launch takes this one's nearest block.
void Launch::chooseBlocks(const std::vector<BlockRange>& ranges) {
    const auto count = static_cast<int32_t>(plan.blocks);
    const auto place = [&](int32_t block) { return std::clamp(block < 0 ? count + block : block, 0, count - 1); };
    std::vector<bool> isChosen(count);
    for (const BlockRange& range : ranges) {
        const auto [first, last] = std::minmax({place(range.first), place(range.last)});
        std::fill(isChosen.begin() + first, isChosen.begin() + last + 1, true);
    }
    for (int32_t block = 0; block < count; ++block) {
        if (isChosen[block]) chosenBlocks.push_back(block);
    }
    if (chosenBlocks.size() == plan.blocks) return chosenBlocks.clear();
    if (!plan.onlyBlocks.empty()) return;
    Finding(plan.call, "unchecked/blocks", Outcome::Harmless)
        .warning()
        .fact("name", task.kernel)
        .fact("ran", chosenBlocks.size())
        .fact("blocks", plan.blocks)
        .report();
}

// By hand, because std::shuffle gives another order with each standard library.
void Launch::shuffleBlocks() {
    std::seed_seq seed{machine.options.orderSeed, static_cast<uint32_t>(task.launch)};
    std::mt19937 random(seed);
    for (uint32_t n = 0; n < runningBlocks(); ++n) {
        shuffled.emplace_back(n, random() % task.shape.coresPerBlock());
        std::swap(shuffled[n], shuffled[n - random() % (n % residentBlocks() + 1)]);
    }
}

bool Launch::runsBlock(uint32_t block) const {
    return !isPartial() || std::binary_search(chosenBlocks.begin(), chosenBlocks.end(), block);
}

uint32_t Launch::residentBlocks() const { return task.shape.cubesPerBlock == 0 ? chip.vectorCores : chip.cubeCores; }

bool Launch::run(Patience wanted) {
    patience = wanted;
    isProvedStuck = false;
    bool hasEnded = false;
    {
        const SignalCatcher signals(Watchdog::onSignal, isEmbedded());
        if (workers.empty()) {
            hasEnded = runOnManyThreads(*this, workers);
            if (!hasEnded) {
                beginAttempt();
                workers.push_back(takeWorker(machine));
                workers.front()->begin(*this, nullptr);
            }
        } else {
            machine.tasks.resume(task, order);
            workers.front()->resume(hasNews());
        }
        hasEnded = hasEnded || workers.front()->run();
    }
    eraseProgress(*this);
    hasEnded ? finish() : suspend();
    return hasEnded;
}

void Launch::beginAttempt() {
    blocksTaken = blocksEnded = 0;
    attempt = machine.undo.nextAttempt();
    parts.clear();
    for (Observer* observer : machine.observers.all) observer->launchBegins(*this);
}

bool Launch::hasNews() const { return machine.tasks.changes != changesSeen; }

void Launch::forget(const Allocation& allocation) {
    for (const auto& worker : workers) worker->history.forget(allocation);
}

void Launch::suspend() {
    Worker& worker = *workers.front();
    worker.history.leaveFootprints(true);
    changesSeen = machine.tasks.changes += worker.scheduler.hasDoneSomething();
}

void Launch::finish() {
    const auto stopped = std::find_if(workers.begin(), workers.end(), [](const auto& worker) {
        return worker->scheduler.result.aclError != 0 || worker->scheduler.exitStatus != 0;
    });
    Worker& last = stopped != workers.end() ? **stopped : *workers.front();
    if (last.scheduler.exitStatus != 0) std::exit(last.scheduler.exitStatus);
    result = last.scheduler.result;
    for (const auto& worker : workers) worker->commit();
    for (Observer* observer : machine.observers.all) observer->launchEnds(*this, last, result.aclError == 0);
    ++machine.tasks.changes;
    machine.findings.recordCounts();
    if (isRecording()) recordLine();
}

void Launch::recordLine() const {
    uint64_t instructions = 0;
    for (const auto& worker : workers) instructions += worker->scheduler.instructions;
    const auto nanoseconds = static_cast<int64_t>((wallSeconds() - startSeconds) * 1e9);
    record(JsonObject()
               .text("type", "launch")
               .text("kernel", task.kernel)
               .number("launch", task.launch)
               .number("blocks", plan.blocks)
               .number("instructions", instructions)
               .raw("host_seconds", std::to_string(nanoseconds) + "e-9")
               .number("host_threads", workers.size()));
}

Launch& currentLaunch() { return *core().worker->launch; }

}  // namespace ascsim::machine
