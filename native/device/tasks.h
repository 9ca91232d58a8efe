// Launches and transfers, and the order between them. Each core of a launch, and each transfer, is an actor; actors
// are numbered in the order of their tasks.
#pragma once

#include "device/core.h"
#include "device/device.h"

namespace ascsim::device {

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

const Task& beginTask(Call call, const TaskOrder& order, const char* kernel, const LaunchShape& shape);
const Task& currentTask();

// Lets go of old tasks that have ended before every task to come, as `known` says.
void forgetTasksBefore(const std::vector<uint64_t>& known);

// Null if the task is so old that it is forgotten.
const Task* taskOf(uint32_t actor);

// Every actor below this one has ended before the current task starts.
uint32_t firstUnsettledActor();
bool endsBeforeCurrentTask(const Task& task);

}  // namespace ascsim::device
