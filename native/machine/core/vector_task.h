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
    virtual Locksteps* locksteps() { return nullptr; }

protected:
    ~VectorTask() = default;
};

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
// Announces accesses that have been made. `runs` count from the tensor's address.
void announceBatch(Call call, Op operation, const Tensor& tensor, Access access, std::vector<Run>& runs,
                   bool mayChange = true);
// Stands for the time that the task takes.
void announceWork(Call call, Op operation, uint64_t cycles);

}  // namespace ascsim::machine
