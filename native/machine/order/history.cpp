#include "machine/order/history.h"

#include <algorithm>

#include "machine/order/trails.h"
#include "machine/order/visitor.h"
#include "machine/worker.h"

namespace ascsim::machine {

namespace {

constexpr size_t runsWorthSorting = 8;
constexpr size_t mostListed = 1 << 16;
constexpr uint64_t compactingStep = uint64_t{48} << 20;

void visitRuns(Visitor& visitor, const Operand& operand, std::vector<Run>& sorted) {
    if (operand.listed == nullptr || operand.listed->size() < runsWorthSorting) {
        return forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) { visitor.add(start, bytes); });
    }
    // The runs of a gather or a transpose are many, and mostly adjacent once in order.
    sorted = *operand.listed;
    const auto byOffset = [](const Run& a, const Run& b) { return a.offset < b.offset; };
    if (!std::is_sorted(sorted.begin(), sorted.end(), byOffset)) std::sort(sorted.begin(), sorted.end(), byOffset);
    for (size_t i = 0; i < sorted.size();) {
        const int64_t begin = sorted[i].offset;
        int64_t end = begin;
        for (; i < sorted.size() && sorted[i].offset <= end; ++i) {
            end = std::max(end, sorted[i].offset + static_cast<int64_t>(sorted[i].bytes));
        }
        visitor.add(operand.start + begin, end - begin);
    }
}

// Cores take turns, so the hull of all others soon covers a scalar loop's share, though none has touched it.
bool isClearOfEach(const Ledger& ledger, const Stamp& stamp, const Hull& hull) {
    constexpr size_t mostLookedAt = 4096;
    const std::vector<Stripe>& listed = ledger.listed.stripes;
    return !ledger.hasMapped && listed.size() <= mostLookedAt &&
           std::none_of(listed.begin(), listed.end(), [&](const Stripe& other) {
               const bool isOwnScalar = other.stamp.actor == stamp.actor && other.stamp.pipe() == Pipe::S;
               return !isOwnScalar && (stamp.writes() || other.stamp.writes()) && other.hull().meets(hull);
           });
}

Stamp withoutClock(const Stamp& stamp) { return {stamp.actor, 0, stamp.packed}; }

}  // namespace

void reportLostHistory(Call call, uint64_t bound) {
    needsOneThread();
    Finding(call, "unchecked/history", Outcome::Harmless).warning().fact("mebibytes", bound >> 20).report();
}

void History::begin() {
    settled = worker.launch->task.firstActor;
    nextCompacting = compactingStep;
}

void History::end() {
    for (const auto& ledger : ledgers) ledgersById[ledger->allocation->id] = nullptr;
    ledgers.clear();
    endedSilently.clear();
    mapBytes = 0;
    readerLists.clear();
}

void History::beginBlockAlone(uint32_t firstActor) {
    settled = firstActor;
    for (const auto& ledger : ledgers) {
        ledger->mapped.absorb(ledger->listed);
        ledger->others = ledger->scalars = {};
        ledger->copied = {};
        ledger->hasMapped = false;
    }
}

void History::noteEnd(const Core& core) {
    if (core.index >= endedSilently.size()) endedSilently.resize(core.index + 1);
    endedSilently[core.index] = core.order.issuedSoFar()[scalarLoads] == 0;
}

bool History::hasEndedSilently(uint32_t actor) const {
    const uint32_t index = actor - worker.launch->task.firstActor;
    return index < endedSilently.size() && endedSilently[index];
}

void History::noteOtherTasks() {
    for (const auto& ledger : ledgers) {
        ledger->readsMayRace = mayRaceWithTasks(*ledger->allocation, worker.launch->order, false);
        ledger->writesMayRace = mayRaceWithTasks(*ledger->allocation, worker.launch->order, true);
    }
}

void History::forget(const Allocation& allocation) {
    const auto found =
        std::find_if(ledgers.begin(), ledgers.end(), [&](const auto& own) { return own->allocation == &allocation; });
    if (found == ledgers.end()) return;
    ledgersById[allocation.id] = nullptr;
    ledgers.erase(found);
}

Ledger& History::addLedger(Allocation& allocation) {
    if (allocation.id >= ledgersById.size()) ledgersById.resize(allocation.id + 1);
    Ledger& ledger = *ledgers.emplace_back(new Ledger{&allocation});
    ledger.readsMayRace = mayRaceWithTasks(allocation, worker.launch->order, false);
    ledger.writesMayRace = mayRaceWithTasks(allocation, worker.launch->order, true);
    ledger.nextCompacting = mostListed;
    return *(ledgersById[allocation.id] = &ledger);
}

void History::addOnChip(Core& core, const Instruction& instruction, const Operand& operand) {
    RangeMap<Accesses>& accesses = operand.region->shadow<OnChipHistory>().accesses;
    Visitor visitor(*this, nowOf(core, instruction, operand, core.actor), accesses, *operand.region);
    visitor.checkAs(core, instruction, operand);
    // A scalar load has ended before its core does anything else, so nothing need remember it.
    if (instruction.pipe != Pipe::S || operand.writes()) return visitRuns(visitor, operand, sortedRuns);
    if (visitor.followsWrites(operand.start + operand.low, operand.high - operand.low)) return;
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) { visitor.checkWrites(start, bytes); });
}

void History::addGlobal(Core& core, const Instruction& instruction, const Operand& operand) {
    auto& allocation = static_cast<Allocation&>(*operand.region);
    if (allocation.isConstant()) return;
    Ledger& ledger = ledgerOf(allocation);
    const Hull hull = hullOf(operand);
    const bool writes = operand.writes();
    if (instruction.pipe == Pipe::S || (writes ? ledger.writesMayRace : ledger.readsMayRace) ||
        ledger.others.conflictWith(hull, writes) || ledger.scalars.conflictWith(hull, writes) ||
        ledger.listed.stripes.size() >= mostListed) {
        return addNearOthers(core, instruction, operand, ledger);
    }
    ledger.others.add(hull, writes);
    if (writes) ledger.allWritten.add(hull), ledger.copied.add(hull);
    ledger.listed.add(nowOf(core, instruction, operand, settled).stamp, operand);
}

void History::addNearOthers(Core& core, const Instruction& instruction, const Operand& operand, Ledger& ledger) {
    const Now now = nowOf(core, instruction, operand, settled);
    const bool writes = operand.writes(), isScalar = instruction.pipe == Pipe::S;
    if (writes ? ledger.writesMayRace : ledger.readsMayRace) checkOtherTasks(ledger, instruction, operand, now.stamp);

    if (isScalar && std::exchange(ledger.scalarActor, core.actor) != core.actor) {
        ledger.others.read.add(ledger.scalars.read);
        ledger.others.written.add(std::exchange(ledger.scalars, {}).written);
    }
    const Hull hull = hullOf(operand);
    const bool isClear =
        !ledger.others.conflictWith(hull, writes) && (isScalar || !ledger.scalars.conflictWith(hull, writes));
    const bool mayBeListed = isClear || (isScalar && isClearOfEach(ledger, now.stamp, hull));
    (isScalar ? ledger.scalars : ledger.others).add(hull, writes);
    if (writes) ledger.allWritten.add(hull);
    if (writes && !isScalar) ledger.copied.add(hull);
    if (mayBeListed && ledger.listed.stripes.size() < mostListed) return ledger.listed.add(now.stamp, operand);

    mapBytes -= ledger.accesses.bytesHeld();
    mapListed(ledger);
    Visitor visitor(*this, now, ledger.accesses, *ledger.allocation);
    visitor.checkAs(core, instruction, operand);
    visitRuns(visitor, operand, sortedRuns);
    ledger.mapped.add(withoutClock(now.stamp), operand);
    mapBytes += ledger.accesses.bytesHeld();
    limitMemory(ledger, instruction.call);
}

void History::addFootprints(Core& core, const Instruction& instruction) {
    for (const Operand& operand : instruction) {
        if (operand.memory != Memory::GM || operand.empty()) continue;
        auto& allocation = static_cast<Allocation&>(*operand.region);
        if (allocation.isConstant()) continue;
        Ledger& ledger = ledgerOf(allocation);
        ledger.mapped.add(withoutClock(nowOf(core, instruction, operand, settled).stamp), operand);
        limitMemory(ledger, instruction.call);
    }
}

void History::checkOtherTasks(Ledger& ledger, const Instruction& instruction, const Operand& operand,
                              const Stamp& stamp) {
    needsOneThread();
    worker.isUnusual = true;
    // A read that passes the cache, or that a core has been spinning on, is how a kernel listens to another.
    const bool isSignal =
        !stamp.writes() && (instruction.caching == Caching::Bypassed || stamp.site().polls != Polls::No);
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        ledger.allocation->clip(start, bytes, [&](uint64_t begin, uint64_t end) {
            checkAgainstTasks(
                *ledger.allocation, worker.launch->order,
                {instruction.call, {}, stamp, ledger.allocation, &instruction, &operand, begin, end, false}, isSignal);
        });
    });
}

void History::mapListed(Ledger& ledger) {
    static constexpr Clocks nothing{};
    ledger.hasMapped = true;
    for (const Stripe& stripe : ledger.listed.stripes) {
        stripe.forEachAccess([&](const Stamp& stamp, uintptr_t begin, uintptr_t end) {
            Visitor(*this, {stamp, nothing, settled}, ledger.accesses, *ledger.allocation)
                .add(reinterpret_cast<const uint8_t*>(begin), end - begin);
        });
    }
    ledger.mapped.absorb(ledger.listed);
}

void History::limitMemory(Ledger& grown, Call call) {
    if (grown.mapped.stripes.size() > grown.nextCompacting) {
        grown.mapped.compact();
        grown.nextCompacting = std::max(mostListed, 2 * grown.mapped.stripes.size());
    }
    if (mapBytes <= nextCompacting) return;
    // A clock matters only while something may yet be ordered after it.
    const auto simplify = [&](Stamp& stamp) {
        if (stamp.actor < settled) stamp = {};
        if (!stamp.isList() && hasEndedSilently(stamp.actor)) stamp.clock = 1;
    };
    uint64_t allocated = mapBytes = 0;
    for (const auto& ledger : ledgers) {
        ledger->accesses.compact([&](Accesses& past) {
            simplify(past.write);
            for (Stamp& read : past.reads) simplify(read);
        });
        mapBytes += ledger->accesses.bytesHeld();
        allocated += ledger->allocation->bytes;
    }
    if (mapBytes > historyBound(allocated)) {
        reportLostHistory(call, historyBound(allocated));
        mapBytes = 0;
        for (const auto& ledger : ledgers) {
            ledger->accesses.thin(historyBytesPerByte / 2);
            mapBytes += ledger->accesses.bytesHeld();
        }
    }
    nextCompacting = mapBytes + std::max(compactingStep, mapBytes / 4);
}

void History::forEachCopyBeside(Core& core, const Instruction& store, FunctionRef<void(const Stamp&, uint64_t)> visit) {
    const Operand& operand = *store.begin();
    Ledger& ledger = ledgerOf(static_cast<Allocation&>(*operand.region));
    if (!ledger.copied.meets(hullOf(operand).asLines())) return;
    mapBytes -= ledger.accesses.bytesHeld();
    mapListed(ledger);
    mapBytes += ledger.accesses.bytesHeld();
    Visitor visitor(*this, nowOf(core, store, operand, settled), ledger.accesses, *operand.region);
    visitor.checkAs(core, store, operand);
    const auto check = [&](const Accesses& past, uint64_t begin, uint64_t) {
        if (past.write.pipe() != Pipe::S && !visitor.follows(past.write)) visit(past.write, begin);
    };
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        operand.region->clip(start, bytes, [&](uint64_t first, uint64_t last) {
            ledger.accesses.forEach(first / cacheLineBytes * cacheLineBytes, first, check);
            ledger.accesses.forEach(last, roundUp(last, cacheLineBytes), check);
        });
    });
}

void History::forEachFootprint(FunctionRef<void(const Allocation&, const Footprint&)> visit) const {
    for (const auto& ledger : ledgers) {
        visit(*ledger->allocation, ledger->listed);
        visit(*ledger->allocation, ledger->mapped);
    }
}

void History::forEachWritten(FunctionRef<void(Allocation&, uint64_t, uint64_t)> visit) const {
    for (const auto& ledger : ledgers) {
        const Hull& hull = ledger->allWritten;
        if (hull.empty()) continue;
        ledger->allocation->clip(reinterpret_cast<const void*>(hull.begin), hull.end - hull.begin,
                                 [&](uint64_t begin, uint64_t end) { visit(*ledger->allocation, begin, end); });
    }
}

void History::leaveFootprints(bool isSuspended) {
    if (!worker.checks) return;
    const Launch& launch = *worker.launch;
    const auto listens = [&](const Stripe& stripe) {
        const Polls polls = stripe.stamp.site().polls;
        return !stripe.stamp.writes() && (polls == Polls::Yes || (isSuspended && polls == Polls::Perhaps));
    };
    for (const auto& ledger : ledgers) {
        if (isSuspended) mapListed(*ledger);
        Footprint& all = ledger->mapped;
        all.absorb(ledger->listed);
        all.stripes.erase(std::remove_if(all.stripes.begin(), all.stripes.end(), listens), all.stripes.end());
        leaveFootprint(*ledger->allocation, launch.task, launch.order, all);
    }
}

}  // namespace ascsim::machine
