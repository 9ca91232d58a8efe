// How checks, traces and timing hear of what the device does. An observer never changes a result.
#pragma once

#include <vector>

#include "machine/core/core.h"
#include "machine/memory/global_memory.h"

namespace ascsim::machine {

class Launch;
struct Race;

// A flag, a barrier or a wait for other cores.
struct SyncEvent {
    enum class Action : uint8_t { Set, Wait, Barrier, Signal, Await };

    Call call;
    Action action;
    PipePair pipes;                  // The same pipe twice, except for a flag inside the core.
    int64_t id;                      // Below 0 if there is none.
    const void* handover = nullptr;  // Tells apart the library's own flags, which have no id.
    bool isUnitFlag = false;
    bool isQueueCall = false;  // It stands for that work of the scalar unit too. Such calls are most of a trace.
};

// An order between two pipes that no call asks for.
enum class Implied : uint8_t {
    ByCompiler,
    ByUnitFlag,  // The second follows the first block by block.
};

// The scalar unit's work in a call that issues no instruction.
enum class ScalarWork : uint8_t { Region, Clock, MatmulSetUp, MatmulFixedSetUp, MatmulCall, MatmulStep, QueueCall };

// One side of a transfer. It is the host's if `allocation` is null.
struct TransferSide {
    Allocation* allocation;
    const uint8_t* address;
};

class Observer {
public:
    // The frequent events, which an observer gets only if it asks. OnceUnusual gives before() and after()
    // from the first scalar access, atomic access, race or instruction that may overflow on. With AnyThread it keeps
    // its state in the parts of cores and workers, and blocks may run side by side. Without, every launch runs on one
    // thread.
    enum Interest : unsigned { Before = 1, After = 2, Syncs = 4, BufferEvents = 8, OnceUnusual = 16, AnyThread = 32 };

    virtual ~Observer() = default;

    // Before each attempt to run it. Others may run while it is suspended.
    virtual void launchBegins(Launch&) {}
    // What the worker has done now counts.
    virtual void workerEnds(Worker&) {}
    // `isWhole` is false if a fault has stopped the kernel.
    virtual void launchEnds(Launch&, Worker&, bool /*isWhole*/) {}
    virtual void coreBegins(Core&) {}
    // Not called for the cores of a kernel that a fault stops.
    virtual void coreEnds(Core&) {}

    // Each operand that is not empty lies in mapped memory, though perhaps not inside its region.
    virtual void before(Core&, const Instruction&) {}
    virtual void after(Core&, const Instruction&) {}
    virtual void sync(Core&, const SyncEvent&) {}
    // Those who ask for Syncs get these too. A core's signals are numbered from 1, by the counter of scalar loads.
    virtual void implied(Core&, Call, PipePair, Implied) {}
    virtual void published(Core&, Call, Pipe) {}
    virtual void learned(Core&, Call, const Knowledge&) {}
    virtual void scalarWork(Core&, Call, ScalarWork) {}
    virtual void tilingRead(Core&, Call, uint64_t /*bytes*/) {}
    virtual void bufferEvent(Core&, Call, const Buffer&, BufferEvent) {}
    // Before the later access is made.
    virtual void raced(const Race&) {}
    // A null address is the whole cache.
    virtual void cacheCleaned(Core&, const void*) {}

    virtual void transfer(Call, TransferSide /*to*/, TransferSide /*from*/, uint64_t /*bytes*/) {}
    virtual void freeing(Call, Allocation&) {}

    // A core has made a finding that is new.
    virtual void found(Core&, uint32_t /*finding*/, Call, bool /*isError*/, bool /*stops*/) {}
};

// They are told in the order that they were added.
struct Observers {
    void add(Observer& observer, unsigned interests);
    void remove(Observer& observer);

    std::vector<Observer*> all, before, after, onceUnusual, syncs, bufferEvents, needOneThread;
};

void noteEvent(Core& core);

__attribute__((always_inline)) inline void tell(Core& core, const SyncEvent& event) {
    for (Observer* observer : core.observers->syncs) observer->sync(core, event);
}

inline void tell(Core& core, Call call, ScalarWork work) {
    noteEvent(core);
    for (Observer* observer : core.observers->syncs) observer->scalarWork(core, call, work);
}

inline void imply(Core& core, Call call, PipePair pipes, Implied how) {
    core.order.link(pipes.from, pipes.to);
    for (Observer* observer : core.observers->syncs) observer->implied(core, call, pipes, how);
}

// Adds to `into` what another core learns when this pipe signals it.
inline void publish(Core& core, Call call, Pipe pipe, Knowledge& into) {
    core.order.publish(pipe, core.index, into);
    for (Observer* observer : core.observers->syncs) observer->published(core, call, pipe);
}

inline void learn(Core& core, Call call, const Knowledge& news) {
    core.order.learn(news, core.index);
    for (Observer* observer : core.observers->syncs) observer->learned(core, call, news);
}

inline void tell(Core& core, Call call, const Buffer& buffer, BufferEvent event, bool hadFlag = false) {
    for (Observer* observer : core.observers->bufferEvents) observer->bufferEvent(core, call, buffer, event);
    // A tensor at a fixed place is worked out by the compiler.
    if (hadFlag || (buffer.kind != BufferKind::Queue && buffer.kind != BufferKind::Plain)) return;
    for (Observer* observer : core.observers->syncs) observer->scalarWork(core, call, ScalarWork::QueueCall);
}

}  // namespace ascsim::machine
