// What one host thread needs to run blocks of a launch: their cores, and all that it learns of them. Nothing in it is
// shared with other threads, or counts for the machine before commit().
#pragma once

#include "machine/launch.h"
#include "machine/memory/definedness.h"
#include "machine/memory/journal.h"
#include "machine/memory/windows.h"
#include "machine/order/history.h"
#include "machine/scheduler/progress.h"
#include "machine/scheduler/scheduler.h"
#include "machine/scheduler/watchdog.h"

namespace ascsim::machine {

class Speculation;

struct Worker {
    explicit Worker(Machine& owner);

    // `shared` is null if this worker runs the whole launch.
    void begin(Launch& toRun, Speculation* shared);
    // Runs blocks on the calling thread. False if the launch is to be suspended.
    bool run();
    void resume(bool hasNews);
    void commit();
    void end();

    // An allocation that is no one else's, and lasts until the launch ends.
    const Allocation& allocatePrivately(Call call, uint64_t bytes);
    bool hasPrivateMemory() const { return !privateMemory.empty(); }
    bool isPrivate(const Allocation& allocation) const;

    Machine& machine;
    Launch* launch = nullptr;
    Speculation* speculation = nullptr;
    bool checks = true;
    bool keepsOrder = true;  // The checks or the timing need to know which accesses are in order.
    bool keepsJournal = false;
    bool keepsInputs = false;  // It saves what it overwrites in an allocation that is an input, even with no journal.
    bool isDry = false;        // See rerun.h.
    bool isUnusual = false;    // This launch has had an instruction of those that Observer::OnceUnusual names.
    Progress progress;
    SiteCache sites;
    History history;
    Definedness definedness;
    Journal journal;
    Windows windows;
    Watchdog watchdog;
    Scheduler scheduler;
    DeferredFindings deferred;
    Parts scratch;  // For any instruction's use while it runs.
    Parts state;    // Of this launch.

private:
    std::vector<const Allocation*> privateMemory;
};

// Workers keep their cores and their scratch space from one launch to the next.
std::unique_ptr<Worker> takeWorker(Machine& machine);
void giveBackWorkers(Machine& machine, std::vector<std::unique_ptr<Worker>>& workers);

}  // namespace ascsim::machine
