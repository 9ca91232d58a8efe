// The threads of one block. They run one after another, each until it ends or must wait: at a barrier, at a call of its
// warp, or in a loop that listens to others. Most never wait, and are then a plain loop.
#pragma once

#include "api/simt/accesses.h"
#include "ascsim/simt/abi.h"
#include "os/parking.h"

namespace ascsim::simt {

struct Thread {
    enum class State : uint8_t { Ready, AtBarrier, InWarpCall, Listening, Rereading, Ended };

    State state;
    Phase phase;
    Call waitsAt{};
    std::vector<uint32_t> fences;  // The number of each among the block's.
    Parking::Parked parked;

    // Of its call to the warp.
    std::vector<Site> path, lastPath;  // Outermost first.
    WarpCall kind;
    Type type;
    uint64_t bits, result;
    uint32_t operand;
    int32_t width;
    bool isResultDoubted;  // It is that of the lane `operand`, which is not active.
};

// Completes the call that comes first, of those at which a warp's threads wait. False if there is none.
bool completeWarpCall(Thread* lanes, uint32_t count, FunctionRef<std::string(uint32_t)> nameOfLane);

class Threads final : public VectorTask {
public:
    void run(Call call, const Dim3* given, void (*body)(const void*), const void* arguments);

    // These are for the running thread.
    void requireAtMost(Call call, uint32_t limit) const;
    void synchronise(Call call);
    void fence();
    uint64_t callWarp(Call call, WarpCall kind, Type type, uint64_t bits, uint32_t operand, int32_t width);
    void beginAtomic(const TaskAccess& access);
    // An atomic call. To explain a value, it is a load and then a store.
    void beginUpdate(TaskAccess access);
    void endUpdate(const TaskAccess& access);
    // After it has read the address. `isNews` says that it has changed something.
    void listen(Call call, const uint8_t* address, bool isNews);
    bool access(const TaskAccess& access) override;

private:
    static void runUnstarted(void* self);
    std::string runningThread() const override;
    bool mayAwaitScalarUnit() const override { return listensInUb && !accesses.staysInBuffers; }
    Locksteps* locksteps() override { return &accesses.locksteps; }
    std::string nameOf(uint32_t thread) const;
    Dim3 indexOf(uint32_t thread) const;
    Thread& running();
    bool accessVolatile(const TaskAccess& access);
    void endTurn();
    uint64_t takeWarpOperations();
    void giveWay(const TaskAccess& reread);
    void wait(Call call, Thread::State state);
    void changePhase(const Phase& phase);
    void exchangeWithOtherBlocks(Call call, const uint8_t* address);
    bool wakeListeners();
    void passBarrier();
    void settle();

    Core& owner = core();
    ThreadAccesses accesses;
    Parking parking;
    ThreadPlace place{};
    Call started{};
    void (*body)(const void*) = nullptr;
    const void* arguments = nullptr;
    uint32_t count = 0, nextToStart = 0, current = UINT32_MAX;
    std::vector<Thread> threads;         // Empty until one needs a state.
    std::vector<uint64_t> operationsOf;  // Of each thread, since the last barrier. Empty outside a profile.
    uint32_t fences = 0;
    bool hasUnpublishedFence = false;
    uint64_t newsHeard = 0;
    const uint8_t* listensTo = nullptr;
    uint32_t listens = 0;
    const uint8_t* lastPlainAccess = nullptr;
    uint32_t rereads = 0, volatileLoads = 0;
    bool listensInUb = false;  // The latest volatile load was there.
};

}  // namespace ascsim::simt
