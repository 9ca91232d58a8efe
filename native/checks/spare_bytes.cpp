// A load may be found to race only long after it was made. So a copy of the process runs the launch again, in which the
// bytes count as unwritten while they are loaded, and are followed as such bytes are.
#include "checks/spare_bytes.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "machine/machine.h"
#include "machine/scheduler/trial_copy.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

namespace {

constexpr size_t mostRanges = 1 << 16;
// Only this ending of the copy says that the bytes are spare.
constexpr int spareStatus = 57;
constexpr char racedMark = 0;

class RacedBytesFollower final : public Observer {
public:
    RacedBytesFollower(const RacedLoads::ByLoad& raced, uint64_t before) : loads(raced), instructions(before) {}

private:
    static bool holdsRacedBytes(const Region& region, const uint8_t* start, uint64_t bytes) {
        bool found = false;
        region.clip(start, bytes, [&](uint64_t first, uint64_t last) {
            forEachOrigin(region, first, last,
                          [&](const Origin& origin, uint64_t, uint64_t) { found |= origin.setUp == &racedMark; });
        });
        return found;
    }

    static bool holdsRacedBytes(const Operand& operand) {
        bool found = false;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            found |= holdsRacedBytes(*operand.region, start, bytes);
        });
        return found;
    }

    void before(Core& core, const Instruction& instruction) override {
        if (++issued > instructions) leaveTrialCopy();
        for (const Operand& operand : instruction) {
            const bool decides = instruction.kind == Kind::ScalarAccess || operand.content != Content::Data;
            if (decides && operand.reads() && !operand.empty() && holdsRacedBytes(operand)) leaveTrialCopy();
        }
        const auto found = loads.find({instruction.call.site, core.index});
        if (found == loads.end() || instruction.pipe != Pipe::MTE2) return;
        Origin origin;
        origin.flow = Flow::Padding;
        origin.setUp = &racedMark;
        for (const RacedLoads::Bytes& bytes : found->second)
            core.worker->definedness.apply({bytes.region, bytes.begin, bytes.end, origin});
        // A load that starts with them has asked for them.
        for (const Operand& source : instruction) {
            if (feeds(source) && holdsRacedBytes(*source.region, source.start, 1)) leaveTrialCopy();
        }
        marked = &found->second;
    }

    void after(Core&, const Instruction& instruction) override {
        if (marked != nullptr) {
            for (const RacedLoads::Bytes& bytes : *marked) bytes.region->written.set(bytes.begin, bytes.end);
        }
        marked = nullptr;
        for (const Operand& operand : instruction) {
            if (operand.memory == Memory::GM && operand.writes() && !operand.empty() && holdsRacedBytes(operand))
                leaveTrialCopy();
        }
    }

    // The launch finds memory as it left it. If that has changed its course, nothing is shown.
    void launchEnds(Launch&, Worker& worker, bool isWhole) override {
        if (isWhole && worker.scheduler.instructions == instructions) _exit(spareStatus);
        leaveTrialCopy();
    }

    const RacedLoads::ByLoad& loads;
    const std::vector<RacedLoads::Bytes>* marked = nullptr;
    const uint64_t instructions;
    uint64_t issued = 0;
};

}  // namespace

bool RacedLoads::add(const Race& race, const Stamp& reader) {
    std::vector<Bytes>& all = loads[{reader.site().call.site, reader.actor - currentTask().firstActor}];
    if (!all.empty() && all.back().region == race.region && all.back().end == race.begin)
        return all.back().end = race.end, true;
    if (++count > mostRanges) return false;
    all.push_back({const_cast<Region*>(race.region), race.begin, race.end});
    return true;
}

bool RacedLoads::areSpare(Launch& ended, uint64_t instructions) const {
    // A copy's stores would reach memory that other processes have mapped.
    if (isTrialCopy || ended.machine.memory.isShared) return false;
    const pid_t copy = fork();
    if (copy == 0) {
        becomeTrialCopy();
        ended.machine.observers.add(*new RacedBytesFollower(loads, instructions), Observer::Before | Observer::After);
        TaskOrder order = ended.order;
        ++order.known[order.timeline];
        launch(order, ended.plan);
        leaveTrialCopy();
    }
    int status = 0;
    while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == spareStatus;
}

}  // namespace ascsim::checks
