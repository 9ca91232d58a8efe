#include "machine/order/trails.h"

#include <algorithm>
#include <deque>

#include "machine/machine.h"
#include "machine/memory/range_map.h"
#include "machine/order/history.h"

namespace ascsim::machine {

namespace {

constexpr size_t mostUnfolded = 1024;
constexpr uint64_t mostUnfoldedBytes = uint64_t{32} << 20;

// Tasks of a timeline follow one another, so the last access of each kind stands for all before it.
struct LastAccesses {
    Stamp write, update, read;

    bool operator==(const LastAccesses& other) const { return std::memcmp(this, &other, sizeof *this) == 0; }
};

struct TasksFootprint {
    uint64_t number;
    uint32_t actor;
    Footprint footprint;
    uint64_t bytesHeld;
};

struct Trail {
    uint32_t timeline;
    uint64_t lastWrite = 0, lastAccess = 0, lastFolded = 0;  // Numbers of tasks.
    std::vector<uint64_t> lastWriterKnew = {};
    std::deque<TasksFootprint> unfolded = {};
    uint64_t unfoldedBytes = 0;
    RangeMap<LastAccesses> folded{14};
};

struct Trails : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::Accesses;

    std::deque<Trail> all;
};

void dropOldest(Trail& trail) {
    trail.unfoldedBytes -= trail.unfolded.front().bytesHeld;
    trail.unfolded.pop_front();
}

// The result must not depend on which threads ran the task's blocks, so sites go in the order of their addresses.
void foldOldest(const Allocation& allocation, Trail& trail) {
    const TasksFootprint& task = trail.unfolded.front();
    std::map<std::tuple<bool, Site, uint32_t>, std::vector<const Stripe*>> bySite;
    for (const Stripe& stripe : task.footprint.stripes) {
        const Stamp& stamp = stripe.stamp;
        bySite[{stamp.writes(), stamp.site().call.site, stamp.packed & ~Stamp::AutoSynced}].push_back(&stripe);
    }
    for (const auto& [key, stripes] : bySite) {
        const Stamp stamp{task.actor, 0, std::get<2>(key)};
        ByteSet touched;
        for (const Stripe* stripe : stripes) stripe->addTo(touched);
        touched.forEachRun([&](uintptr_t first, uintptr_t last) {
            allocation.clip(reinterpret_cast<const void*>(first), last - first, [&](uint64_t begin, uint64_t end) {
                trail.folded.update(begin, end, [&](LastAccesses& past, uint64_t, uint64_t) {
                    if (stamp.writes() && !stamp.atomic())
                        past = {stamp, {}, {}};
                    else
                        (stamp.atomic() ? past.update : past.read) = stamp;
                });
            });
        });
    }
    trail.lastFolded = task.number;
    dropOldest(trail);
    if (trail.folded.bytesHeld() > historyBound(allocation.bytes)) {
        reportLostHistory(currentTask().call, historyBound(allocation.bytes));
        trail.folded.thin(historyBytesPerByte / 2);
    }
}

bool mayRaceWith(const Trail& trail, const TaskOrder& order, bool writes) {
    return (writes ? trail.lastAccess : trail.lastWrite) > order.knownOf(trail.timeline);
}

bool isUnordered(const Stamp& past, const TaskOrder& order) {
    const Task* task = past.actor == 0 ? nullptr : taskOf(past.actor);
    return task != nullptr && task->number > order.knownOf(task->timeline);
}

void checkTransfer(Allocation& allocation, Race access) {
    TaskOrder& order = thisMachine().tasks.currentOrder;
    if (mayRaceWithTasks(allocation, order, access.later.writes())) checkAgainstTasks(allocation, order, access, false);
}

Stamp stampOfTransfer(Call call, bool writes) {
    return {currentTask().firstActor, 0, Stamp::pack(siteOf(call).id, writes * Stamp::Writes, Pipe::S)};
}

}  // namespace

void leaveFootprint(Allocation& allocation, const Task& task, const TaskOrder& order, Footprint& footprint) {
    if (footprint.stripes.empty()) return;
    auto& all = allocation.shadow<Trails>().all;
    const auto found =
        std::find_if(all.begin(), all.end(), [&](auto& trail) { return trail.timeline == task.timeline; });
    Trail& trail = found != all.end() ? *found : all.emplace_back(Trail{task.timeline});

    const uint64_t followedByAll = thisMachine().tasks.followedByAll(task.timeline);
    while (!trail.unfolded.empty() && trail.unfolded.front().number <= followedByAll) dropOldest(trail);
    if (trail.lastFolded != 0 && trail.lastFolded <= followedByAll)
        trail.folded = RangeMap<LastAccesses>{14}, trail.lastFolded = 0;
    while (trail.unfolded.size() > mostUnfolded || trail.unfoldedBytes > mostUnfoldedBytes)
        foldOldest(allocation, trail);

    trail.lastAccess = task.number;
    if (std::any_of(footprint.stripes.begin(), footprint.stripes.end(), [](auto& own) { return own.stamp.writes(); })) {
        trail.lastWrite = task.number;
        trail.lastWriterKnew = order.known;
    }
    if (trail.unfolded.empty() || trail.unfolded.back().actor != task.firstActor)
        trail.unfolded.push_back({task.number, task.firstActor, {}, 0});
    const uint64_t bytes = footprint.bytesHeld();
    trail.unfolded.back().footprint.absorb(footprint);
    trail.unfolded.back().bytesHeld += bytes;
    trail.unfoldedBytes += bytes;
}

bool mayRaceWithTasks(const Allocation& allocation, const TaskOrder& order, bool writes) {
    const Trails* trails = allocation.findShadow<Trails>();
    return trails != nullptr && std::any_of(trails->all.begin(), trails->all.end(),
                                            [&](const Trail& trail) { return mayRaceWith(trail, order, writes); });
}

void checkAgainstTasks(Allocation& allocation, TaskOrder& order, Race access, bool isSignal) {
    const Stamp& now = access.later;
    for (Trail& trail : allocation.shadow<Trails>().all) {
        if (!mayRaceWith(trail, order, now.writes())) continue;
        while (!trail.unfolded.empty()) foldOldest(allocation, trail);
        trail.folded.forEach(access.begin, access.end, [&](const LastAccesses& past, uint64_t begin, uint64_t end) {
            // What orders this after the latest orders it after the others, so one finding is enough.
            Stamp latest = past.write;
            if (!now.atomic() && past.update.actor > latest.actor) latest = past.update;
            if (now.writes() && past.read.actor > latest.actor) latest = past.read;
            if (!isUnordered(latest, order)) return;
            if (isSignal) return order.follow(trail.lastWriterKnew);
            Race race = access;
            race.earlier = latest, race.begin = begin, race.end = end;
            for (Observer* observer : thisMachine().observers.all) observer->raced(race);
        });
    }
}

void addTransfer(Call call, Allocation& allocation, const uint8_t* start, uint64_t bytes, Access access) {
    const Stamp stamp = stampOfTransfer(call, access == Access::Write);
    allocation.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
        checkTransfer(allocation, {call, {}, stamp, &allocation, nullptr, nullptr, begin, end, false});
        Footprint footprint;
        footprint.add(stamp, reinterpret_cast<uintptr_t>(allocation.start + begin), end - begin);
        leaveFootprint(allocation, currentTask(), thisMachine().tasks.currentOrder, footprint);
    });
}

void checkFreeing(Call call, Allocation& allocation) {
    checkTransfer(
        allocation,
        {call, {}, stampOfTransfer(call, true), &allocation, nullptr, nullptr, 0, allocation.paddedBytes, true});
}

}  // namespace ascsim::machine
