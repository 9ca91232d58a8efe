// Two accesses to the same bytes, one of them a write, must be in happens-before order: between the pipes of a core,
// between cores, and between streams and the host. The machine finds those that are not.
#include <algorithm>

#include "checks/checks.h"
#include "checks/equal_stores.h"
#include "checks/race_report.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

namespace {

// Two writes in no order are harmless if they write the same, which shows only once the second is made.
struct Overwrites {
    std::vector<std::pair<Race, size_t>> races;  // Each with the place of its old bytes.
    std::vector<uint8_t> bytes;
    std::vector<Race> withLoads;  // Of the same store. They are harmless if the core that loaded had stored the same.
};

bool isBetweenScalarUnits(const Race& race) {
    return race.instruction != nullptr && race.instruction->caching == Caching::Cached &&
           race.earlier.pipe() == Pipe::S && race.earlier.actor != race.later.actor;
}

EqualStores& equalStores() { return core().worker->state.get<EqualStores>(); }

void judgeOverwrite(const Race& race, bool isEqual) {
    if (!isBetweenScalarUnits(race)) return isEqual ? void() : report(race);
    if (isEqual) {
        for (const Stamp& each : {race.earlier, race.later})
            equalStores().add(race.region, each.actor, race.begin, race.end);
        return;
    }
    // What orders the store after that core's load orders it after its store too, so one finding is enough.
    const std::vector<Race>& loads = core().parts.get<Overwrites>().withLoads;
    const auto isOfThatCore = [&](const Race& other) { return other.earlier.actor == race.earlier.actor; };
    const auto load = std::find_if(loads.begin(), loads.end(), isOfThatCore);
    report(load != loads.end() ? *load : race);
}

class Races final : public Observer {
    void launchEnds(Launch&, Worker& worker, bool isWhole) override { reportHeldRaces(worker, isWhole); }

    void raced(const Race& race) override {
        const Stamp &past = race.earlier, &now = race.later;
        const Operand* operand = race.operand;
        // Between two pipes, equal values are an accident of the input.
        const bool isAcrossPipes = past.actor == now.actor && past.pipe() != now.pipe();
        const bool isOverwrite = past.writes() && !past.atomic() && operand != nullptr && !isAcrossPipes &&
                                 operand->access == Access::Write && operand->content != Content::Junk;
        if (!isOverwrite && isBetweenScalarUnits(race)) {
            if (!past.writes()) return core().parts.get<Overwrites>().withLoads.push_back(race);
            if (!now.writes() && equalStores().has(race.region, now.actor, race.begin, race.end)) return;
        }
        if (!isOverwrite) return report(race);
        const Instruction& instruction = *race.instruction;
        if (past.actor != now.actor && !instruction.isBatch && !race.region->written.all(race.begin, race.end)) {
            // The other core wrote padding here, which equals this one's data only by chance.
            report(race);
        } else if (!instruction.callerAccesses && !instruction.isBatch) {
            Overwrites& overwrites = core().parts.get<Overwrites>();
            overwrites.races.emplace_back(race, overwrites.bytes.size());
            overwrites.bytes.insert(overwrites.bytes.end(), race.region->start + race.begin,
                                    race.region->start + race.end);
        } else {
            judgeOverwrite(race, !instruction.mayChange);
        }
    }

    void after(Core& core, const Instruction& instruction) override {
        if (Overwrites* overwrites = core.parts.find<Overwrites>()) judge(*overwrites);
        if (instruction.operation == Op::ScalarStore && instruction.caching == Caching::Cached &&
            instruction.touchesGlobal)
            checkRestOfLines(core, instruction);
    }

    static void judge(Overwrites& overwrites) {
        for (const auto& [race, saved] : overwrites.races) {
            const bool isEqual =
                std::memcmp(&overwrites.bytes[saved], race.region->start + race.begin, race.end - race.begin) == 0;
            judgeOverwrite(race, isEqual);
        }
        for (const Race& race : overwrites.withLoads) {
            const auto hasStored = [&](const Stamp& by) {
                return equalStores().has(race.region, by.actor, race.begin, race.end);
            };
            if (!hasStored(race.earlier) || !hasStored(race.later)) report(race);
        }
        overwrites.withLoads.clear();
        overwrites.races.clear();
        overwrites.bytes.clear();
    }

    // A cached store loads its whole line and writes it back later, over what a copy has put there meanwhile.
    static void checkRestOfLines(Core& core, const Instruction& store) {
        core.worker->history.forEachCopyBeside(core, store, [&](const Stamp& copy, uint64_t offset) {
            Finding(store.call, "stale-cache/store-beside-copy", Outcome::WrongData)
                .fact("line", offset / cacheLineBytes * cacheLineBytes)
                .fact("self", core.name())
                .related("copy", copy.site().call, currentTask().coreName(copy.actor))
                .related("allocated", static_cast<const Allocation*>(store.begin()->region)->allocated)
                .report();
        });
    }
};

}  // namespace

void watchRaces(Machine& machine) { watch<Races>(machine, Observer::OnceUnusual); }

}  // namespace ascsim::checks
