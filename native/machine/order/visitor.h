// Checks one operand's access against those before it, byte by byte, and then adds it to them.
#pragma once

#include <utility>

#include "machine/finding.h"
#include "machine/observer.h"
#include "machine/worker.h"

namespace ascsim::machine {

class Visitor : Now {
public:
    Visitor(History& of, const Now& now, RangeMap<Accesses>& map, Region& in)
        : Now(now), history(of), accesses(map), region(in) {}

    // Without this, the access is known to race with none, and is only added.
    void checkAs(Core& by, const Instruction& of, const Operand& to) { core = &by, instruction = &of, operand = &to; }

    void add(const uint8_t* start, uint64_t bytes) {
        region.clip(start, bytes, [&](uint64_t first, uint64_t last) {
            accesses.update(first, last, [&](Accesses& past, uint64_t begin, uint64_t end) {
                if (core != nullptr && addTo(past)) return;
                stamp.writes() && !stamp.atomic() ? write(past, begin, end) : read(past, begin, end);
            });
        });
    }

    // These two add nothing.
    bool followsWrites(const uint8_t* start, uint64_t bytes) const {
        bool followsAll = true;
        const uint64_t first = region.offsetOf(start);
        accesses.forEach(first, first + bytes,
                         [&](const Accesses& past, uint64_t, uint64_t) { followsAll &= follows(past.write); });
        return followsAll;
    }
    void checkWrites(const uint8_t* start, uint64_t bytes) {
        const uint64_t first = region.offsetOf(start);
        accesses.forEach(first, first + bytes, [&](const Accesses& past, uint64_t begin, uint64_t end) {
            conflicts(past.write, begin, end);
        });
    }

    bool follows(const Stamp& past) const {
        if (surelyFollows(past)) return true;
        if (core == nullptr) return false;
        if (past.actor == stamp.actor) {
            const bool isThisInstruction = standsFor(past) && past.clock == stamp.clock;
            return isThisInstruction || (past.pipe() == Pipe::S && stamp.pipe() == Pipe::S);
        }
        return core->order.ofOtherCores().covers(past.actor - (core->actor - core->index), past.counter(), past.clock);
    }

private:
    static bool isAutoSynced(Pipe first, Pipe second) {
        const auto isCovered = [](Pipe pipe) { return pipe == Pipe::V || pipe == Pipe::MTE2 || pipe == Pipe::MTE3; };
        return (first == Pipe::V && second == Pipe::V) || (first == Pipe::S && isCovered(second)) ||
               (second == Pipe::S && isCovered(first));
    }

    // True if the two race, or may turn out to.
    bool conflicts(const Stamp& past, uint64_t begin, uint64_t end) {
        if (core == nullptr || follows(past)) return false;
        if (past.actor == stamp.actor) {
            if (past.pipe() == Pipe::V && stamp.pipe() == Pipe::V && core->chip->hasRegisters) return false;
            if (past.autoSynced() && stamp.autoSynced() && isAutoSynced(past.pipe(), stamp.pipe())) {
                imply(*core, instruction->call, {past.pipe(), stamp.pipe()}, Implied::ByCompiler);
                return false;
            }
        } else if (const Stamp& reader = stamp.writes() ? past : stamp;
                   !reader.writes() && reader.site().polls == Polls::Yes) {
            return false;
        }
        history.worker.isUnusual = true;
        const Race race{instruction->call, past, stamp, &region, instruction, operand, begin, end, false};
        for (Observer* observer : core->observers->all) observer->raced(race);
        return true;
    }

    void write(Accesses& past, uint64_t begin, uint64_t end) {
        if (core == nullptr) return void(past = {stamp, {}});
        // The flag that orders this after a read orders it after the write that was read, so one finding is enough.
        bool isExplained = false;
        const auto check = [&](const Stamp& read) {
            isExplained |= conflicts(read, begin, end) && read.actor == past.write.actor;
        };
        for (const Stamp& read : past.reads) {
            if (!read.isList()) check(read);
            if (read.isList() && !(std::exchange(checkedList, read) == read)) forEachReader(read, check);
        }
        // Whether a scalar unit's load matters depends on whether the two stores are equal.
        const bool isScalar = instruction->caching == Caching::Cached && past.write.pipe() == Pipe::S;
        if (!isExplained || isScalar) conflicts(past.write, begin, end);
        past = {stamp, {}};
    }

    // Atomic updates are kept with the reads: neither races with its own kind.
    void read(Accesses& past, uint64_t begin, uint64_t end) {
        conflicts(past.write, begin, end);
        Stamp kept[Accesses::readsKept + 1] = {stamp};
        size_t count = 1;
        for (const Stamp& other : past.reads) {
            if (other.actor < settled) continue;
            // Accesses that were only listed come out of order.
            if (!other.isList() && standsFor(other) && other.atomic() == stamp.atomic() && other.clock > stamp.clock)
                kept[0] = other;
            if (other.isList()) {
                kept[count] = checkList(other, begin, end);
                count += kept[count].actor != 0;
            } else if (staysBeside(other, begin, end)) {
                kept[count++] = other;
            }
        }
        if (count > Accesses::readsKept) {
            Stamp &surplus = kept[count - 2], &last = kept[count - 1];
            const bool isRedundant = represents(kept[1], surplus) || represents(last, surplus) ||
                                     (!surplus.atomic() && surplus.site().polls == Polls::Yes);
            surplus = isRedundant ? last : history.readerLists.join(surplus, last);
        }
        std::copy_n(kept, Accesses::readsKept, past.reads);
    }

    // Checks this read or update against an earlier one. False if this one stands for it from now on.
    bool staysBeside(const Stamp& other, uint64_t begin, uint64_t end) {
        if (other.atomic() == stamp.atomic()) return !standsFor(other) && !follows(other);
        conflicts(other, begin, end);
        return true;
    }

    // The same for a list. Returns what stays of it.
    Stamp checkList(const Stamp& list, uint64_t begin, uint64_t end) {
        if (ReaderLists::kindsOf(list) == ReaderLists::kindsOf(stamp)) return list;
        if (core == nullptr || (!stamp.atomic() && stamp.site().polls == Polls::Yes)) return list;
        if (std::exchange(checkedList, list) == list) return restOfList;
        std::vector<Stamp> staying;
        size_t count = 0;
        forEachReader(list, [&](const Stamp& other) {
            ++count;
            if (staysBeside(other, begin, end)) staying.push_back(other);
        });
        if (staying.size() == count) return restOfList = list;
        restOfList = {};
        for (const Stamp& other : staying) {
            restOfList = restOfList.actor == 0 ? other : history.readerLists.join(other, restOfList);
        }
        return restOfList;
    }

    template <typename Visit>
    void forEachReader(const Stamp& list, Visit&& visit) {
        if (!history.readerLists.forEach(list, settled, visit)) {
            needsOneThread();
            Finding(instruction->call, "unchecked/readers", Outcome::Harmless).warning().report();
        }
    }

    // Nothing in its launch can follow a core that has ended in silence. So whatever races with `other` races with it.
    bool represents(const Stamp& silent, const Stamp& other) const {
        return !silent.isList() && history.hasEndedSilently(silent.actor) && silent.atomic() == other.atomic() &&
               silent.site().polls == Polls::No;
    }

    History& history;
    RangeMap<Accesses>& accesses;
    Region& region;
    Core* core = nullptr;
    const Instruction* instruction = nullptr;
    const Operand* operand = nullptr;
    // The runs of one operand mostly have the same readers.
    Stamp checkedList{}, restOfList{};
};

}  // namespace ascsim::machine
