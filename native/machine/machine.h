// A simulated host with its devices, and all that they remember. The ACL runtime drives the process's own. Any other
// shares nothing with it.
#pragma once

#include <deque>
#include <mutex>

#include "machine/core/named_regions.h"
#include "machine/device.h"
#include "machine/finding.h"
#include "machine/memory/global_memory.h"
#include "machine/memory/journal.h"
#include "machine/observer.h"
#include "machine/options.h"
#include "machine/order/tasks.h"
#include "machine/sites.h"
#include "os/thread_pool.h"

namespace ascsim::machine {

class Machine {
public:
    // Makes a machine the calling thread's while it lives.
    class Choice {
    public:
        explicit Choice(Machine& machine);
        Choice(const Choice&) = delete;
        ~Choice();

    private:
        Machine* previous;
        Record::Choice record;
    };

    Machine(Options given, Record& into);
    ~Machine();

    const spec::Chip& chip() { return chosenChip != nullptr ? *chosenChip : chooseChip(); }
    // Python's session outlives its modules, which may be built for different chips. Only between launches.
    void useChip(const spec::Chip& wanted) { chosenChip = &wanted; }

    Device& device(uint32_t index);
    std::deque<Device>& devices() { return madeDevices; }

    const Options options;
    Record& record;
    std::recursive_mutex lock;  // The host holds it around every call.
    GlobalMemory memory;
    SparePages sparePages;
    Undo undo{sparePages};
    Tasks tasks;
    Sites sites;
    NamedRegions regions;
    Findings findings;
    Observers observers;
    Parts parts;  // Not for the threads of a launch to add to.
    ThreadPool threads;

private:
    const spec::Chip& chooseChip();

    const spec::Chip* chosenChip = nullptr;
    std::deque<Device> madeDevices;
};

extern Machine* processMachine;
extern ASCSIM_QUICK_TLS Machine* chosenMachine;

inline Machine& thisMachine() { return chosenMachine != nullptr ? *chosenMachine : *processMachine; }

}  // namespace ascsim::machine
