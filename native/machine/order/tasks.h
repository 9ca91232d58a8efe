// Launches and transfers, and the order between them. Each core of a launch, and each transfer, is an actor; actors
// are numbered in the order of their tasks.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "machine/core/core.h"

namespace ascsim::machine {

// A task's place among all tasks. Each stream is a timeline, and the host is timeline 0. Tasks of a timeline are
// numbered from 1; known[t] is the last task of timeline t that ends before this one starts, and known[timeline] is
// this task's own number. Timelines past the end of `known` count as 0.
struct TaskOrder {
    uint32_t timeline;
    std::vector<uint64_t> known;
    bool mayWait = false;  // The reference leaves open whether it waits for the others, so a race is only suspected.

    uint64_t knownOf(size_t other) const { return other < known.size() ? known[other] : 0; }
    void follow(const std::vector<uint64_t>& news);
};

// The cores of a launch, in the order that they start: for each block, its cube core and then its vector cores.
struct LaunchShape {
    uint32_t blocks = 0;
    uint32_t cubesPerBlock = 0;
    uint32_t vectorsPerBlock = 0;

    uint32_t coresPerBlock() const { return cubesPerBlock + vectorsPerBlock; }
    uint32_t cores() const { return blocks * coresPerBlock(); }
    CoreIdentity identity(uint32_t index) const;
};

struct Task {
    uint32_t firstActor;
    uint32_t timeline;
    uint64_t number;
    Call call;
    const char* kernel;  // Null for a transfer.
    uint64_t launch;     // How many launches came before.
    LaunchShape shape;
    bool mayWait;

    std::string coreName(uint32_t actor) const { return shape.identity(actor - firstActor).name(); }
};

class Tasks {
public:
    const Task& begin(Call call, const TaskOrder& order, const char* kernel, const LaunchShape& shape);
    void resume(const Task& task, const TaskOrder& order);

    // Lets go of old tasks that have ended before every task to come, as `known` says.
    void forgetBefore(const std::vector<uint64_t>& known);
    // The last such task of a timeline.
    uint64_t followedByAll(uint32_t timeline) const { return timeline < horizon.size() ? horizon[timeline] : 0; }

    // Null if the task is so old that it is forgotten.
    const Task* of(uint32_t actor) const;

    uint64_t launchCount() const { return launches; }

    Task current{};
    TaskOrder currentOrder{};
    uint64_t changes = 0;  // Grows with whatever a suspended launch may be waiting for.

private:
    const char* keptName(const char* name);

    std::deque<Task> tasks;
    std::set<std::string, std::less<>> kernelNames;  // A kernel's library may be unloaded.
    std::vector<uint64_t> horizon;
    std::map<uint32_t, uint64_t> dropped;  // By timeline, the last task that was forgotten for lack of room.
    uint32_t nextActor = 1;
    uint64_t launches = 0;
};

// In the calling thread's machine.
const Task& currentTask();
const Task* taskOf(uint32_t actor);

}  // namespace ascsim::machine
