#include "machine/worker.h"

#include <algorithm>

#include "machine/machine.h"
#include "machine/rerun.h"

namespace ascsim::machine {

namespace {

struct IdleWorkers {
    std::vector<std::unique_ptr<Worker>> workers;
};

}  // namespace

Worker::Worker(Machine& owner)
    : machine(owner), history(*this), journal(owner.sparePages), watchdog(*this), scheduler(*this) {}

void Worker::begin(Launch& toRun, Speculation* shared) {
    launch = &toRun;
    speculation = shared;
    isDry = toRun.plan.rerun != nullptr && toRun.plan.rerun->isDry();
    checks = machine.options.checks && !isDry;
    keepsOrder = checks || !machine.observers.syncs.empty();
    keepsJournal = shared != nullptr || machine.undo.isKept();
    keepsInputs = machine.undo.keepsInputs;
    isUnusual = false;
    history.begin();
    definedness.begin(shared != nullptr);
    watchdog.begin();
    scheduler.begin();
}

bool Worker::run() {
    const Machine::Choice choice(machine);
    windows.activate();
    watchdog.start();
    const bool hasEnded = scheduler.run();
    Journal::finishSaving();
    watchdog.stop();
    windows.deactivate();
    return hasEnded;
}

void Worker::resume(bool hasNews) {
    // To a core that polls, what others did meanwhile is like a write by another core.
    progress.globalWrites += hasNews;
    history.noteOtherTasks();
}

void Worker::commit() {
    definedness.commit();
    for (Observer* observer : machine.observers.all) observer->workerEnds(*this);
    if (checks)
        history.forEachWritten([&](Allocation& allocation, uint64_t begin, uint64_t end) {
            // What the other blocks would have written must not pass for a fault of later kernels.
            if (launch->isPartial() && launch->plan.onlyBlocks.empty()) allocation.written.set(0, allocation.bytes);
            if (speculation != nullptr) allocation.written.findWholePages(begin, end);
        });
    history.leaveFootprints(false);
    if (machine.undo.isKept()) machine.undo.add(journal);
}

void Worker::end() {
    history.end();
    journal.clear();
    deferred = {};
    state.clear();
    for (const Allocation* allocation : privateMemory) {
        machine.undo.forget(*allocation);
        for (Observer* observer : machine.observers.all)
            observer->freeing(allocation->allocated, *machine.memory.withId(allocation->id));
        machine.memory.deallocate(allocation->allocated, *allocation);
    }
    privateMemory.clear();
    launch = nullptr;
}

const Allocation& Worker::allocatePrivately(Call call, uint64_t bytes) {
    Allocation* allocation = machine.memory.allocate(call, bytes, bytes);
    if (allocation == nullptr) fail("there is no memory left for a kernel's library calls");
    allocation->isInternal = true;
    return *privateMemory.emplace_back(allocation);
}

bool Worker::isPrivate(const Allocation& allocation) const {
    return allocation.isInternal &&
           std::find(privateMemory.begin(), privateMemory.end(), &allocation) != privateMemory.end();
}

std::unique_ptr<Worker> takeWorker(Machine& machine) {
    auto& idle = machine.parts.get<IdleWorkers>().workers;
    if (idle.empty()) return std::make_unique<Worker>(machine);
    std::unique_ptr<Worker> worker = std::move(idle.back());
    idle.pop_back();
    return worker;
}

// In reverse, so that each goes to the same thread next time.
void giveBackWorkers(Machine& machine, std::vector<std::unique_ptr<Worker>>& workers) {
    for (; !workers.empty(); workers.pop_back()) {
        workers.back()->end();
        machine.parts.get<IdleWorkers>().workers.push_back(std::move(workers.back()));
    }
}

Parts& workersScratch() { return core().worker->scratch; }

}  // namespace ascsim::machine
