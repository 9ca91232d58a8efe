// Turns what the device does into the trace of a launch. Each host thread has a notebook of its own, and the trace is
// put together at the end, in the order of the cores. So it is the same on any number of threads.
#pragma once

#include <atomic>

#include "machine/observer.h"
#include "timing/catalogue.h"

namespace ascsim::timing {

// The item is added if it is new.
template <typename T>
size_t placeIn(std::vector<T>& items, T item) {
    for (size_t place = 0; place < items.size(); ++place) {
        if (items[place] == item) return place;
    }
    items.push_back(item);
    return items.size() - 1;
}

// What one worker's steps and addresses point into.
struct Notebook {
    Catalogue catalogue;  // It serves later launches too.
    const spec::Chip* pricedFor = nullptr;
    uint32_t attempt = 0;
    std::vector<const machine::Region*> allocations;
};

// A trace's addresses number the allocations in order of use, each from the start of a line, so launches that do the
// same to other memory have the same trace.
struct TracedLaunch {
    Trace trace;
    std::vector<Notebook*> notebooks;  // Of each core that has begun.
    std::vector<const machine::Region*> allocations;
    std::atomic<uint64_t> steps = 0;

    // Makes the steps point into `catalogue`, and the addresses into `allocations`.
    void gather(Catalogue& catalogue);
};

class Tracer : public machine::Observer {
public:
    static constexpr unsigned interests = After | Syncs | AnyThread;

    Hardware hardware{};

    void launchBegins(machine::Launch& launch) override;
    void coreBegins(machine::Core& core) override;
    void coreEnds(machine::Core& core) override;
    void after(machine::Core& core, const machine::Instruction& instruction) override;
    void sync(machine::Core& core, const machine::SyncEvent& event) override;
    void implied(machine::Core& core, Call call, PipePair pipes, machine::Implied how) override;
    void published(machine::Core& core, Call call, Pipe pipe) override;
    void learned(machine::Core& core, Call call, const machine::Knowledge& news) override;
    void scalarWork(machine::Core& core, Call call, machine::ScalarWork which) override;
    void tilingRead(machine::Core& core, Call call, uint64_t bytes) override;

    // The trace so far of a launch on one thread. No step of it will be taken back, as those of a polling loop are.
    const Trace& keptTrace(machine::Core& core);

private:
    void addSync(machine::Core& core, const machine::SyncEvent& event, Fingerprint fingerprint);
    void addCopy(machine::Core& core, const machine::Instruction& instruction, const machine::Operand& global,
                 Fingerprint fingerprint, uint64_t arithmetic);
    void addScalarMisses(machine::Core& core, const machine::Instruction& instruction, const machine::Operand& global);
    void orderVectorPipe(machine::Core& core, const machine::Instruction& instruction);
};

}  // namespace ascsim::timing
