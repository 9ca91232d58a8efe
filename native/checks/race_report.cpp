#include "checks/race_report.h"

#include <map>

#include "checks/spare_bytes.h"
#include "machine/core/parcels.h"
#include "machine/memory/placement.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

namespace {

// By the site that reads, and the other.
using HeldRaces = std::map<std::pair<Site, Site>, std::pair<const SiteInfo*, Finding>>;

// Races of copies from global memory, until it is known whether the bytes are used.
struct HeldLoads {
    struct Verdicts {
        Finding ifUsed, ifSpare;
    };

    std::map<std::pair<Site, Site>, Verdicts> bySites;
    RacedLoads bytes;
    bool areUsed = false;
};

const char* verbOf(const Stamp& stamp) { return stamp.atomic() ? "updates" : stamp.writes() ? "writes" : "reads"; }
const char* participleOf(const Stamp& stamp) {
    return stamp.atomic() ? "updated" : stamp.writes() ? "written" : "read";
}

Finding& describeRace(Finding&& finding, const Race& race, const std::string& other) {
    const Buffer* buffer = race.operand == nullptr ? nullptr : race.operand->buffer;
    const int64_t origin = buffer == nullptr ? 0 : race.region->offsetOf(buffer->start);
    const Memory memory = race.operand == nullptr ? Memory::GM : race.operand->memory;
    finding.fact("verb", race.frees ? "frees" : verbOf(race.later))
        .fact("other_verb", verbOf(race.earlier))
        .fact("other", other)
        .fact("other_api", race.earlier.site().call.api)
        .fact("memory", memory)
        .fact("begin", static_cast<int64_t>(race.begin) - origin)
        .fact("end", static_cast<int64_t>(race.end) - origin)
        .related("other", race.earlier.site().call, std::string(participleOf(race.earlier)) + " here by " + other);
    if (buffer != nullptr) relateBuffer(finding, *buffer);
    if (memory == Memory::GM) finding.related("allocated", static_cast<const Allocation*>(race.region)->allocated);
    return finding;
}

void reportInsideCore(const Race& race) {
    const Core& current = core();
    const Pipe first = race.earlier.pipe(), second = race.later.pipe();
    // The vendor's pages promise that Reset orders this, though it waits for nothing that does.
    const bool crossesReset = first == Pipe::MTE3 && second == Pipe::MTE2 && race.operand->memory != Memory::GM &&
                              race.earlier.clock <= current.buffers.storesAtReset;
    // The vendor's pages ask for a barrier between small products, and its samples do without.
    const bool isBetweenProducts = first == Pipe::M && second == Pipe::M;
    const bool isScalar = first == Pipe::S || second == Pipe::S;
    if (current.chip->coresShareMemories && (first == arrivalPipe(current) || second == arrivalPipe(current))) {
        const bool arrives = second == arrivalPipe(current);
        return describeRace(Finding(race.call, "core-race/partner", Outcome::WrongData), race,
                            arrives ? current.name() : "another core of its block")
            .fact("owner", current.name())
            .report();
    }
    const char* name = crossesReset      ? "pipe-race/across-reset"
                       : first == second ? "pipe-race/one-pipe"
                       : isScalar        ? "pipe-race/scalar"
                                         : "pipe-race/two-pipes";
    const char* why = !current.autoSync ? "automatic synchronisation is off"
                      : race.operand->memory == Memory::GM
                          ? "automatic synchronisation does not cover stores to global memory, or pointers"
                          : "automatic synchronisation does not follow pointers";
    describeRace(Finding(race.call, name, Outcome::WrongData), race, nameOf(first))
        .fact("pipe", second)
        .fact("event", eventName({first, second}))
        .fact("why", why)
        .warning(crossesReset || isBetweenProducts)
        .report();
}

void reportBetweenCores(const Race& race, const Task& task) {
    const bool bothWrite = race.earlier.writes() && race.later.writes();
    const Stamp& reader = race.later.writes() ? race.earlier : race.later;
    const Stamp& writer = race.later.writes() ? race.later : race.earlier;
    const bool mayPoll = !bothWrite && reader.site().polls == Polls::Perhaps;
    const std::pair sites{reader.site().call.site, writer.site().call.site};
    auto& held = core().worker->state.get<HeldRaces>();
    if (mayPoll && held.count(sites) != 0) return;
    const auto finding = [&](const char* name) {
        return describeRace(Finding(race.call, name, Outcome::WrongData), race, task.coreName(race.earlier.actor))
            .fact("self", task.coreName(race.later.actor));
    };
    if (bothWrite) return finding("core-race/both-write").report();
    if (mayPoll)
        return void(held.emplace(sites, std::pair(&reader.site(), finding("core-race/read-and-write").hold())));
    if (reader.pipe() != Pipe::MTE2) return finding("core-race/read-and-write").report();
    auto& loads = core().worker->state.get<HeldLoads>();
    // Spare bytes come after those that are wanted.
    const bool isAtStart = !race.later.writes() && race.region->start + race.begin == race.operand->start;
    loads.areUsed = loads.areUsed || isAtStart || !loads.bytes.add(race, reader);
    if (loads.areUsed) return finding("core-race/read-and-write").report();
    if (loads.bySites.count(sites) != 0) return;
    loads.bySites.emplace(sites, HeldLoads::Verdicts{finding("core-race/read-and-write").hold(),
                                                     finding("core-race/spare-bytes").warning().hold()});
}

std::string nameOfTask(const Task& task) {
    const std::string where = task.timeline == 0 ? "on the host" : "on stream " + std::to_string(task.timeline);
    return (task.kernel != nullptr ? "kernel " + std::string(task.kernel) : task.call.api) + " " + where;
}

}  // namespace

void report(const Race& race) {
    if (race.earlier.actor == race.later.actor) return reportInsideCore(race);
    const Task& task = currentTask();
    const Task& other = *taskOf(race.earlier.actor);
    if (other.firstActor == task.firstActor) return reportBetweenCores(race, task);
    const char* name = task.timeline == 0 ? "stream-race/host" : "stream-race/streams";
    Finding finding(race.call, name, Outcome::WrongData);
    describeRace(std::move(finding), race, nameOfTask(other)).fact("self", nameOfTask(task));
    if (other.kernel != nullptr) finding.related("launched", other.call, other.kernel);
    if (task.kernel != nullptr) finding.related("launched", task.call, task.kernel);
    finding.warning(task.mayWait).report();
}

void reportHeldRaces(Worker& worker, bool isWhole) {
    if (HeldLoads* loads = worker.state.find<HeldLoads>(); loads != nullptr && !loads->bySites.empty()) {
        const bool areSpare =
            isWhole && !loads->areUsed && loads->bytes.areSpare(*worker.launch, worker.scheduler.instructions);
        for (auto& [sites, verdicts] : loads->bySites) (areSpare ? verdicts.ifSpare : verdicts.ifUsed).report();
    }
    // In a kernel that was stopped, a poll may not have got its value yet.
    if (!isWhole || worker.state.find<HeldRaces>() == nullptr) return;
    for (auto& [sites, race] : worker.state.get<HeldRaces>()) {
        if (race.first->polls != Polls::Yes) race.second.report();
    }
}

}  // namespace ascsim::checks
