// Two accesses to the same bytes, one of them a write, must be in happens-before order: between the pipes of a core,
// between cores, and between streams and the host.
#include <utility>

#include "checks/checks.h"
#include "checks/history.h"
#include "checks/readers.h"
#include "checks/stamp.h"

namespace ascsim::checks {

using namespace device;

namespace {

constexpr size_t runsWorthSorting = 8;

// Two writes in no order are harmless if they write the same, which shows only once the second is made.
struct Overwrite {
    Race race;
    size_t saved;
};

struct Overwrites {
    std::vector<Overwrite> list;
    std::vector<uint8_t> bytes;
};

Overwrites& overwrites = *new Overwrites;
ReaderLists& readerLists = *new ReaderLists;

bool isAutoSynced(Pipe first, Pipe second) {
    const auto isCovered = [](Pipe pipe) { return pipe == Pipe::V || pipe == Pipe::MTE2 || pipe == Pipe::MTE3; };
    return (first == Pipe::V && second == Pipe::V) || (first == Pipe::S && isCovered(second)) ||
           (second == Pipe::S && isCovered(first));
}

__attribute__((always_inline)) inline Stamp stampOf(const Core& core, const Instruction& instruction,
                                                    const Operand& operand) {
    const bool isScalar = instruction.pipe == Pipe::S, writes = operand.writes();
    const Pipe lane = isScalar && !writes ? scalarLoads : instruction.pipe;
    const bool isFollowed =
        core.autoSync && !operand.tensor->raw && !(isScalar && writes && operand.memory == Memory::GM);
    const uint32_t traits =
        writes * Stamp::Writes | (operand.access == Access::Atomic) * Stamp::Atomic | isFollowed * Stamp::AutoSynced;
    return {core.actor, core.order.now(lane), Stamp::pack(instruction.site, traits, lane)};
}

// The tests that settle nearly every access.
struct Now {
    Stamp stamp;
    const Clocks& known;
    uint32_t settled;  // Every actor below this one has ended.

    bool surelyFollows(const Stamp& past) const {
        return past.actor < settled || (past.actor == stamp.actor && known[past.lane()] >= past.clock);
    }

    bool standsFor(const Stamp& past) const { return past.actor == stamp.actor && past.lane() == stamp.lane(); }

    // Adds the access if that takes no more than these tests.
    __attribute__((always_inline)) bool addTo(Accesses& past) const {
        if (past.reads[1].actor != 0 || stamp.atomic() || !surelyFollows(past.write)) return false;
        Stamp& read = past.reads[0];
        if (stamp.writes()) {
            if (!surelyFollows(read)) return false;
            past.write = stamp;
            read = {};
        } else {
            if (read.atomic() || (read.actor >= settled && !standsFor(read))) return false;
            read = stamp;
        }
        return true;
    }
};

// One operand's access, or a transfer's, checked against those before it and then added to them.
class Visitor : Now {
public:
    Visitor(const Now& now, Core& by, const Instruction& of, const Operand& to)
        : Now(now),
          core(&by),
          instruction(&of),
          operand(&to),
          region(*to.region),
          call(of.call),
          isGlobal(to.memory == Memory::GM) {}

    Visitor(Call of, Allocation& allocation, bool writes, bool isFree = false)
        : Now{{currentTask().firstActor, 0, Stamp::pack(siteOf(of).id, writes * Stamp::Writes, Pipe::S)},
              noClocks,
              firstUnsettledActor()},
          region(allocation),
          call(of),
          isGlobal(true),
          frees(isFree) {}

    void visit(const uint8_t* start, uint64_t bytes) {
        RangeMap<Accesses>& accesses = historyOf(region, isGlobal).accesses;
        const uint64_t held = accesses.bytesHeld();
        region.clip(start, bytes, [&](uint64_t first, uint64_t last) {
            accesses.update(first, last, [&](Accesses& past, uint64_t begin, uint64_t end) {
                if (!addTo(past)) stamp.writes() && !stamp.atomic() ? write(past, begin, end) : read(past, begin, end);
            });
        });
        if (isGlobal && accesses.bytesHeld() != held) {
            noteGrowth(call, accesses.bytesHeld() - held);
        }
    }

    // A cached store loads its whole line and writes it back later, over what a copy has put there meanwhile.
    void checkRestOfLines(const uint8_t* start, uint64_t bytes) {
        const History* history = region.findShadow<History>();
        if (history == nullptr) return;
        const auto check = [&](const Accesses& past, uint64_t begin, uint64_t) {
            const Stamp& copy = past.write;
            if (copy.actor < currentTask().firstActor || copy.pipe() == Pipe::S || follows(copy)) return;
            Finding(call, "stale-cache/store-beside-copy", Outcome::WrongData)
                .fact("line", begin / cacheLineBytes * cacheLineBytes)
                .fact("self", core->name())
                .related("copy", copy.site().call, currentTask().coreName(copy.actor))
                .related("allocated", static_cast<const Allocation&>(region).allocated)
                .report();
        };
        region.clip(start, bytes, [&](uint64_t first, uint64_t last) {
            history->accesses.forEach(first / cacheLineBytes * cacheLineBytes, first, check);
            history->accesses.forEach(last, roundUp(last, cacheLineBytes), check);
        });
    }

private:
    static inline const Clocks noClocks{};

    bool follows(const Stamp& past) const {
        if (surelyFollows(past)) return true;
        if (past.actor == stamp.actor) {
            const bool isThisInstruction = standsFor(past) && past.clock == stamp.clock;
            return isThisInstruction || (past.pipe() == Pipe::S && stamp.pipe() == Pipe::S);
        }
        const Task& task = currentTask();
        if (past.actor >= task.firstActor) {
            return core->order.ofOtherCores().covers(past.actor - task.firstActor, past.lane(), past.clock);
        }
        const Task* other = taskOf(past.actor);
        return other == nullptr || endsBeforeCurrentTask(*other);
    }

    // True if the two race, or may turn out to.
    bool conflicts(const Stamp& past, uint64_t begin, uint64_t end) {
        if (follows(past)) return false;
        if (past.actor == stamp.actor) {
            if (past.autoSynced() && stamp.autoSynced() && isAutoSynced(past.pipe(), stamp.pipe())) {
                imply(*core, call, {past.pipe(), stamp.pipe()}, Implied::ByCompiler);
                return false;
            }
        } else if (past.actor >= currentTask().firstActor) {
            const Stamp& reader = stamp.writes() ? past : stamp;
            if (!reader.writes() && reader.site().polls == Polls::Yes) return false;
        }
        const Race race{call, past, stamp, &region, operand, begin, end, frees};
        // Between two pipes, equal values are an accident of the input.
        const bool isAcrossPipes = past.actor == stamp.actor && past.pipe() != stamp.pipe();
        const bool isOverwrite = past.writes() && !past.atomic() && operand != nullptr && !isAcrossPipes &&
                                 operand->access == Access::Write && operand->content != Content::Junk;
        if (isOverwrite && past.actor != stamp.actor && !instruction->isBatch && !region.written.all(begin, end)) {
            // The other core wrote padding here, which equals this one's data only by chance.
            report(race);
        } else if (isOverwrite && !instruction->callerAccesses && !instruction->isBatch) {
            overwrites.list.push_back({race, overwrites.bytes.size()});
            overwrites.bytes.insert(overwrites.bytes.end(), region.start + begin, region.start + end);
        } else if (!isOverwrite || instruction->mayChange) {
            report(race);
        }
        return true;
    }

    void write(Accesses& past, uint64_t begin, uint64_t end) {
        // The flag that orders this after a read orders it after the write that was read, so one finding is enough.
        bool isExplained = false;
        const auto check = [&](const Stamp& read) {
            isExplained |= conflicts(read, begin, end) && read.actor == past.write.actor;
        };
        for (const Stamp& read : past.reads) {
            if (!read.isList()) check(read);
            if (read.isList() && !(std::exchange(checkedList, read) == read)) forEachReader(read, check);
        }
        if (!isExplained) conflicts(past.write, begin, end);
        past = {stamp, {}};
    }

    // Atomic updates are kept with the reads: neither races with its own kind.
    void read(Accesses& past, uint64_t begin, uint64_t end) {
        conflicts(past.write, begin, end);
        Stamp kept[Accesses::readsKept + 1] = {stamp};
        size_t count = 1;
        for (const Stamp& other : past.reads) {
            if (other.actor == 0 || (!isGlobal && other.actor != stamp.actor)) continue;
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
            surplus = isRedundant ? last : readerLists.join(surplus, last);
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
        if (ReaderLists::kindsOf(list) == ReaderLists::kindsOf(stamp)) return list.actor < settled ? Stamp{} : list;
        if (!stamp.atomic() && stamp.site().polls == Polls::Yes) return list;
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
            restOfList = restOfList.actor == 0 ? other : readerLists.join(other, restOfList);
        }
        return restOfList;
    }

    template <typename Visit>
    void forEachReader(const Stamp& list, Visit&& visit) {
        if (!readerLists.forEach(list, settled, visit)) {
            Finding(call, "unchecked/readers", Outcome::Harmless).warning().report();
        }
    }

    // Nothing in its launch can follow a core that has ended in silence. So whatever races with `other` races with it.
    static bool represents(const Stamp& silent, const Stamp& other) {
        return !silent.isList() && hasEndedSilently(silent.actor) && other.actor >= currentTask().firstActor &&
               silent.atomic() == other.atomic() && silent.site().polls == Polls::No;
    }

    Core* core = nullptr;
    const Instruction* instruction = nullptr;
    const Operand* operand = nullptr;
    Region& region;
    Call call;
    bool isGlobal;
    bool frees = false;
    // The runs of one operand mostly have the same readers.
    Stamp checkedList{}, restOfList{};
};

class Races final : public Observer {
    void launchEnds(bool isWhole) override {
        reportHeldRaces(isWhole);
        forgetCoreEnds();
    }

    void coreEnds(Core& core) override { noteCoreEnd(core); }

    void coreBegins(Core&) override {
        settled = firstUnsettledActor();
        overwrites.list.clear();
        overwrites.bytes.clear();
    }

    void before(Core& core, const Instruction& instruction) override {
        // Reads go first: a write would hide from them what they race with.
        for (const Operand& operand : instruction) {
            if (!operand.writes()) visit(core, instruction, operand);
        }
        for (const Operand& operand : instruction) {
            if (operand.writes()) visit(core, instruction, operand);
        }
        if (instruction.caching == Caching::Cached) checkCachedStores(core, instruction);
    }

    __attribute__((noinline)) void checkCachedStores(Core& core, const Instruction& instruction) {
        for (const Operand& operand : instruction) {
            if (!operand.writes() || operand.memory != Memory::GM || operand.empty()) continue;
            Visitor visitor(nowOf(core, instruction, operand), core, instruction, operand);
            forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) { visitor.checkRestOfLines(start, bytes); });
        }
    }

    void after(Core&, const Instruction&) override {
        if (overwrites.list.empty()) return;
        for (const auto& [race, saved] : overwrites.list) {
            if (std::memcmp(&overwrites.bytes[saved], race.region->start + race.begin, race.end - race.begin) != 0) {
                report(race);
            }
        }
        overwrites.list.clear();
        overwrites.bytes.clear();
    }

    void transfer(Call call, TransferSide to, TransferSide from, uint64_t bytes) override {
        if (from.allocation != nullptr) Visitor(call, *from.allocation, false).visit(from.address, bytes);
        if (to.allocation != nullptr) Visitor(call, *to.allocation, true).visit(to.address, bytes);
    }

    void freeing(Call call, Allocation& allocation) override {
        if (allocation.findShadow<History>() == nullptr || firstUnsettledActor() == currentTask().firstActor) return;
        Visitor(call, allocation, true, true).visit(allocation.start, allocation.paddedBytes);
    }

    __attribute__((always_inline)) Now nowOf(const Core& core, const Instruction& instruction,
                                             const Operand& operand) const {
        // What an earlier block left in an on-chip memory is no race.
        return {stampOf(core, instruction, operand), core.order.before(instruction.pipe),
                operand.memory == Memory::GM ? settled : core.actor};
    }

    __attribute__((always_inline)) void visit(Core& core, const Instruction& instruction, const Operand& operand) {
        if (operand.empty()) return;
        History* history = operand.region->findShadow<History>();
        if (history != nullptr && operand.dense()) {
            const int64_t offset = operand.region->offsetOf(operand.start);
            Accesses* past = history->accesses.exactly(offset + operand.low, offset + operand.high);
            if (past != nullptr && nowOf(core, instruction, operand).addTo(*past)) return;
        }
        visitRuns(core, instruction, operand);
    }

    __attribute__((noinline)) void visitRuns(Core& core, const Instruction& instruction, const Operand& operand) {
        Visitor visitor(nowOf(core, instruction, operand), core, instruction, operand);
        if (operand.listed == nullptr || operand.listed->size() < runsWorthSorting) {
            return forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) { visitor.visit(start, bytes); });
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
            visitor.visit(operand.start + begin, end - begin);
        }
    }

    uint32_t settled = 0;
    std::vector<Run> sorted;
};

}  // namespace

void watchRaces() { observe(new Races, Observer::Before | Observer::After); }

}  // namespace ascsim::checks
