// Code of the kernel's own that runs on the vector pipe: a register function, or a group of threads. Its accesses are
// made at once, and announced later as one instruction for each site.
#pragma once

#include <string>

#include "machine/core/buffers.h"
#include "machine/core/lockstep.h"
#include "machine/instruction.h"

namespace ascsim::machine {

struct TaskAccess {
    Call call;
    const uint8_t* address;
    uint64_t bytes;
    bool stores;
    bool isVolatile = false;
    uint8_t alignment = 1;  // What its type promises.
};

class VectorTask {
public:
    // Before the code makes it. False if it is the scalar unit's after all.
    virtual bool access(const TaskAccess& access) = 0;
    // Empty if it has no threads.
    virtual std::string runningThread() const { return {}; }
    // Whether it may be waiting for the scalar unit, which on a device runs beside it.
    virtual bool mayAwaitScalarUnit() const { return false; }
    virtual Locksteps* locksteps() { return nullptr; }

protected:
    ~VectorTask() = default;
};

[[noreturn]] void refuseWaitForScalarUnit(Call call);

// The part of UB that a bare pointer leads to: a buffer, or else the space between two.
struct UbStretch {
    UbStretch(Core& core, const uint8_t* address);

    // For an operand that starts at `start`.
    Tensor tensorAt(const uint8_t* start) const;

    Buffer* buffer = nullptr;
    const uint8_t *begin, *end;
};

// The site, and then the calls that have led to it.
void listCallers(const Core& core, Site site, std::vector<Site>& into);

// One access as an instruction of its own, before the kernel's code makes it. `tensor` has the address's memory.
void announceAlone(Tensor tensor, const TaskAccess& access);

// Puts runs in order, and joins those that meet.
void joinRuns(std::vector<Run>& runs);
constexpr uint64_t partsOfWait = 64;
// Announces accesses that have been made. `runs` count from the tensor's address. `waits` is how often a thread has
// waited for them, in those parts.
void announceBatch(Call call, Op operation, const Tensor& tensor, Access access, std::vector<Run>& runs,
                   bool mayChange = true, uint64_t waits = 0);
// Stands for the time that the task takes.
void announceWork(Call call, Op operation, uint64_t cycles);

}  // namespace ascsim::machine
