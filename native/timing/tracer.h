// Turns what the device does into the trace of a launch.
#pragma once

#include "machine/observer.h"
#include "timing/catalogue.h"

namespace ascsim::timing {

class Tracer : public machine::Observer {
public:
    static constexpr unsigned interests = After | Syncs | BufferEvents;
    // Four bytes each.
    static constexpr uint64_t mostSteps = 1000000000;

    Catalogue catalogue;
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
    void bufferEvent(machine::Core& core, Call call, const machine::Buffer&, machine::BufferEvent) override;

    // Promises that no step so far will be taken back, as those of a polling loop are.
    void keepSteps();

protected:
    struct CoreState {
        CoreTrace* trace = nullptr;
        std::vector<const void*> handovers;
        std::vector<uint32_t> awaited;                       // The last signal of each other core.
        std::vector<uint64_t> cachedLines;                   // Of the scalar unit.
        std::vector<const void*> vectorReads, vectorWrites;  // Buffers, since the vector pipe's last barrier.
        Site flagAt = nullptr;
        size_t stepsAtFlag = 0;
        size_t stepsBeforeRepeats = 0, payloadsBeforeRepeats = 0;

        void keepSteps() { stepsBeforeRepeats = trace->steps.size(), payloadsBeforeRepeats = trace->payloads.size(); }
    };

    // A trace's addresses number the allocations in order of use, each from the start of a line, so launches that do
    // the same to other memory have the same trace.
    struct OfLaunch {
        Trace trace;
        std::vector<CoreState> states;  // By a core's index.
        std::vector<const machine::Region*> allocations;
        uint64_t steps = 0;
    };

    OfLaunch running;

private:
    // Bursts of one length, evenly spaced.
    struct Stretch {
        uint64_t address;
        int64_t bursts, bytes, stride;
    };

    void add(machine::Core& core, uint32_t entry);
    void addMark(machine::Core& core, Call call, Meaning::Role role, Action action, PipePair pipes, uint32_t slot,
                 double issue);
    void addCopy(machine::Core& core, const machine::Instruction& instruction, const machine::Operand& global,
                 Fingerprint fingerprint);
    void addScalarMisses(machine::Core& core, const machine::Instruction& instruction, const machine::Operand& global);
    void orderVectorPipe(machine::Core& core, const machine::Instruction& instruction);
    void dropSpins(CoreState& state);
    uint64_t addressIn(const machine::Operand& global, const uint8_t* place);

    std::vector<Stretch> stretches;
};

}  // namespace ascsim::timing
