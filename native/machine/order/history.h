// The accesses of a launch that later ones must follow, and the order that the compiler adds between them. Two that
// are in no order are a race, which the observers hear of.
//
// Most accesses to global memory lie clear of all that they could race with. Those are only listed, and go into the map
// of bytes if a later one comes near.
#pragma once

#include "machine/core/core.h"
#include "machine/memory/global_memory.h"
#include "machine/memory/range_map.h"
#include "machine/order/footprint.h"
#include "machine/order/readers.h"

namespace ascsim::machine {

// The bound has room for a history of each block of 32 bytes.
constexpr uint64_t historyBytesPerByte = 4;
constexpr uint64_t historyBound(uint64_t bytes) { return (uint64_t{256} << 20) + bytes * historyBytesPerByte; }
void reportLostHistory(Call call, uint64_t bound);

struct OnChipHistory : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::Accesses;

    // The same tiles come round again and again.
    __attribute__((always_inline)) Accesses* exactly(uint64_t begin, uint64_t end) {
        Recent& entry = recent[begin * 0x9E3779B1 >> 26 & 63];
        const uint64_t range = begin << 32 | end;
        if (entry.range != range || entry.version != accesses.version())
            entry = {range, accesses.version(), accesses.exactly(begin, end)};
        return entry.found;
    }

    RangeMap<Accesses> accesses{16};

private:
    struct Recent {
        uint64_t range, version;
        Accesses* found;
    } recent[64] = {};
};

// Of one allocation.
struct Ledger {
    struct Hulls {
        Hull read, written;

        bool conflictWith(const Hull& hull, bool writes) const {
            return written.meets(hull) || (writes && read.meets(hull));
        }
        void add(const Hull& hull, bool writes) { (writes ? written : read).add(hull); }
    };

    Allocation* allocation;
    // One core's scalar accesses are in order among themselves, so the latest such core has hulls of its own.
    Hulls others = {}, scalars = {};
    uint32_t scalarActor = 0;
    Hull copied = {}, allWritten = {};
    bool readsMayRace = false, writesMayRace = false;  // With other tasks.
    bool hasMapped = false;
    Footprint listed = {}, mapped = {};
    size_t nextCompacting = 0;
    RangeMap<Accesses> accesses{14};
};

class History {
public:
    explicit History(Worker& owner) : worker(owner) {}

    void begin();
    void end();
    // For a worker that shares the launch: earlier blocks are none of this one's business.
    void beginBlockAlone(uint32_t firstActor);
    void noteEnd(const Core& core);
    void noteOtherTasks();
    void forget(const Allocation& allocation);

    __attribute__((always_inline)) void add(Core& core, const Instruction& instruction) {
        // Reads go first: a write would hide from them what they race with.
        for (const Operand& operand : instruction) {
            if (!operand.writes() && !operand.empty()) add(core, instruction, operand);
        }
        for (const Operand& operand : instruction) {
            if (operand.writes() && !operand.empty()) add(core, instruction, operand);
        }
    }
    // Where nothing asks for order, and only the blocks' footprints are wanted.
    void addFootprints(Core& core, const Instruction& instruction);

    // Calls visit(stamp, offset) for the copies that wrote to the lines of a scalar store, in no order with it.
    void forEachCopyBeside(Core& core, const Instruction& store, FunctionRef<void(const Stamp&, uint64_t)> visit);

    void forEachFootprint(FunctionRef<void(const Allocation&, const Footprint&)> visit) const;
    // With the offsets around what was written.
    void forEachWritten(FunctionRef<void(Allocation&, uint64_t, uint64_t)> visit) const;
    // For later tasks. A read that may be waiting for one of them is left out.
    void leaveFootprints(bool isSuspended);

private:
    friend class Visitor;

    __attribute__((always_inline)) void add(Core& core, const Instruction& instruction, const Operand& operand) {
        if (operand.memory == Memory::GM) return addGlobal(core, instruction, operand);
        OnChipHistory* history = operand.region->findShadow<OnChipHistory>();
        if (history != nullptr && operand.dense() && instruction.pipe != Pipe::S) {
            const int64_t offset = operand.region->offsetOf(operand.start);
            Accesses* past = history->exactly(offset + operand.low, offset + operand.high);
            // What an earlier block left in an on-chip memory is no race.
            if (past != nullptr && nowOf(core, instruction, operand, core.actor).addTo(*past)) return;
        }
        addOnChip(core, instruction, operand);
    }

    __attribute__((always_inline)) static Now nowOf(const Core& core, const Instruction& instruction,
                                                    const Operand& operand, uint32_t firstUnsettled) {
        const bool isScalar = instruction.pipe == Pipe::S, writes = operand.writes();
        const Pipe counter = isScalar && !writes ? scalarLoads : instruction.pipe;
        const bool isFollowed =
            core.autoSync && !operand.tensor->raw && !(isScalar && writes && operand.memory == Memory::GM);
        const uint32_t traits = writes * Stamp::Writes | (operand.access == Access::Atomic) * Stamp::Atomic |
                                isFollowed * Stamp::AutoSynced;
        return {{core.actor, core.order.now(counter), Stamp::pack(instruction.site, traits, counter)},
                core.order.before(instruction.pipe),
                firstUnsettled};
    }

    void addOnChip(Core& core, const Instruction& instruction, const Operand& operand);
    void addGlobal(Core& core, const Instruction& instruction, const Operand& operand);
    // For all but a copy that lies clear of the rest.
    __attribute__((noinline)) void addNearOthers(Core& core, const Instruction& instruction, const Operand& operand,
                                                 Ledger& ledger);
    Ledger& ledgerOf(Allocation& allocation) {
        Ledger* known = allocation.id < ledgersById.size() ? ledgersById[allocation.id] : nullptr;
        return known != nullptr ? *known : addLedger(allocation);
    }
    Ledger& addLedger(Allocation& allocation);
    void checkOtherTasks(Ledger& ledger, const Instruction& instruction, const Operand& operand, const Stamp& stamp);
    void mapListed(Ledger& ledger);
    void limitMemory(Ledger& ledger, Call call);
    // Whether it is a core of this launch that has ended with no signal to any other.
    bool hasEndedSilently(uint32_t actor) const;

    Worker& worker;
    uint32_t settled = 0;  // No actor below this one is of concern.
    std::vector<std::unique_ptr<Ledger>> ledgers;
    std::vector<Ledger*> ledgersById;
    std::vector<bool> endedSilently;  // By a core's index in the launch.
    uint64_t mapBytes = 0, nextCompacting = 0;
    ReaderLists readerLists;
    std::vector<Run> sortedRuns;
};

}  // namespace ascsim::machine
