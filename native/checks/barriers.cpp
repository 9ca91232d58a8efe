// A kernel whose blocks wait for one another needs all its cores at once. Two such kernels in no order can each get a
// part of the cores and wait for the rest, unless one of them runs in batch mode.
#include <algorithm>

#include "checks/checks.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

namespace {

struct Barrier {
    Task task;
    uint32_t device;
    Call call;

    uint32_t cubes() const { return task.shape.blocks * task.shape.cubesPerBlock; }
    uint32_t vectors() const { return task.shape.blocks * task.shape.vectorsPerBlock; }
};

// Of each stream, those that no later one matches in size. What follows a later one follows these too.
struct EarlierBarriers : std::vector<Barrier> {};

void check(const Barrier& earlier, const Barrier& later, const spec::Chip& chip) {
    const bool lacksCubes = earlier.cubes() + later.cubes() > chip.cubeCores;
    if (!lacksCubes && earlier.vectors() + later.vectors() <= chip.vectorCores) return;
    Finding(later.call, "deadlock/shared-cores", Outcome::Hang)
        .goesOn()
        .warning(earlier.task.mayWait || later.task.mayWait)
        .fact("name", later.task.kernel)
        .fact("other", earlier.task.kernel)
        .fact("kind", lacksCubes ? "cube" : "vector")
        .fact("needed", lacksCubes ? earlier.cubes() + later.cubes() : earlier.vectors() + later.vectors())
        .fact("cores", lacksCubes ? chip.cubeCores : chip.vectorCores)
        .related("launched", later.task.call)
        .related("other", earlier.task.call)
        .report();
}

class Barriers final : public Observer {
    void launchEnds(Launch& launch, Worker& worker, bool isWhole) override {
        const Barrier own{launch.task, launch.plan.device, worker.scheduler.barrier};
        if (!isWhole || own.call.site == nullptr || launch.plan.kernel.isBatched || own.task.shape.blocks == 1) return;
        auto& barriers = launch.machine.parts.get<EarlierBarriers>();
        for (const Barrier& earlier : barriers) {
            if (earlier.device == own.device && earlier.task.number > launch.order.knownOf(earlier.task.timeline))
                check(earlier, own, launch.chip);
        }
        const auto isSettled = [&](const Barrier& earlier) {
            const bool isMatched = earlier.task.timeline == own.task.timeline && earlier.device == own.device &&
                                   earlier.cubes() <= own.cubes() && earlier.vectors() <= own.vectors();
            return isMatched || earlier.task.number <= launch.machine.tasks.followedByAll(earlier.task.timeline);
        };
        barriers.erase(std::remove_if(barriers.begin(), barriers.end(), isSettled), barriers.end());
        barriers.push_back(own);
    }
};

}  // namespace

void watchBarriers(Machine& machine) { watch<Barriers>(machine, 0); }

}  // namespace ascsim::checks
