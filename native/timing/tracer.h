// Turns what the device does into the trace of a launch.
#pragma once

#include "device/observer.h"
#include "timing/catalogue.h"

namespace ascsim::timing {

class Tracer : public device::Observer {
public:
    static constexpr unsigned interests = After | Syncs | BufferEvents;
    // Four bytes each.
    static constexpr uint64_t mostSteps = 1000000000;

    // The running launch's. Its addresses number the allocations in order of use, each from the start of a line, so
    // launches that do the same to other memory have the same trace.
    Trace trace;
    Catalogue catalogue;
    Machine machine{};

    void coreBegins(device::Core& core) override;
    void coreEnds(device::Core& core) override;
    void after(device::Core& core, const device::Instruction& instruction) override;
    void sync(device::Core& core, const device::SyncEvent& event) override;
    void implied(device::Core& core, Call call, PipePair pipes, device::Implied how) override;
    void published(device::Core& core, Call call, Pipe pipe) override;
    void learned(device::Core& core, Call call, const device::Knowledge& news) override;
    void chore(device::Core& core, Call call, device::Chore which) override;
    void bufferEvent(device::Core& core, Call call, const device::Buffer&, device::BufferEvent) override;

    // Promises that no step so far will be taken back, as those of a polling loop are.
    void keepSteps();

private:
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

    // Bursts of one length, evenly spaced.
    struct Stretch {
        uint64_t address;
        int64_t bursts, bytes, stride;
    };

    void add(device::Core& core, uint32_t entry);
    void addMark(device::Core& core, Call call, Meaning::Role role, Action action, PipePair pipes, uint32_t slot,
                 double issue);
    void addCopy(device::Core& core, const device::Instruction& instruction, const device::Operand& global,
                 Fingerprint fingerprint);
    void addScalarMisses(device::Core& core, const device::Instruction& instruction, const device::Operand& global);
    void orderVectorPipe(device::Core& core, const device::Instruction& instruction);
    void dropSpins(CoreState& state);
    uint64_t addressIn(const device::Operand& global, const uint8_t* place);

    std::vector<CoreState> states;  // By slot.
    std::vector<const device::Region*> allocations;
    std::vector<Stretch> stretches;
    uint64_t steps = 0;
};

}  // namespace ascsim::timing
