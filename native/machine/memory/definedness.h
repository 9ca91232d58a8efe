// Which bytes hold no value, and how they came to be where they are. Whatever is computed from them has none either.
#pragma once

#include <map>

#include "machine/memory/range_map.h"
#include "machine/observer.h"

namespace ascsim::machine {

// A later kind is worse.
enum class Flow : uint8_t { Untouched, Padding, Copied, Computed, Reduced };

struct Origin {
    uint32_t site = 0;  // The instruction that first read them, or that mixed them with real data.
    uint32_t storeSite = 0;
    uint32_t junkSite = 0;  // The instruction that used them as scratch space.
    // The instruction that read past an input, or else the last that wrote another part of their buffer.
    uint32_t causeSite = 0;
    uint32_t actor = 0;
    Flow flow = Flow::Untouched;
    Site setUp = nullptr;  // Of the buffer or allocation that was never written.
    bool isFromGlobal = false;
    bool isPastInput = false;  // They were loaded from beyond the end of an allocation.
    bool isInGap = false;      // That last write was a copy, which wrote on both sides of them.
    bool isStale = false;      // They are what a queue's buffer kept from an earlier tile, which some kernels count on.

    bool operator==(const Origin& other) const {
        return site == other.site && storeSite == other.storeSite && actor == other.actor && flow == other.flow &&
               isPastInput == other.isPastInput && junkSite == other.junkSite && setUp == other.setUp &&
               isStale == other.isStale && causeSite == other.causeSite && isInGap == other.isInGap;
    }
};

struct Taint {
    Region* region;
    uint64_t begin, end;
    Origin origin;
};

// Calls visit(origin, begin, end) for each longest range that holds no value and has one origin.
void forEachOrigin(const Region& region, uint64_t begin, uint64_t end,
                   FunctionRef<void(const Origin&, uint64_t, uint64_t)> visit);

bool areRunsDefined(const Operand& operand);

inline bool isDefined(const Region& region, const uint8_t* start, uint64_t bytes) {
    bool defined = true;
    region.clip(start, bytes, [&](uint64_t begin, uint64_t end) { defined = region.written.all(begin, end); });
    return defined;
}

// Most operands are known to be, with no look at their bits.
__attribute__((always_inline)) inline bool isKnownDefined(const Operand& operand) {
    const uint64_t offset = operand.region->offsetOf(operand.start), end = offset + operand.high;
    return offset + operand.low < end && end <= operand.region->paddedBytes &&
           operand.region->written.isKnownWritten(offset + operand.low, end);
}

inline bool isDefined(const Operand& operand) {
    return isDefined(*operand.region, operand.start + operand.low, operand.high - operand.low) ||
           (!operand.dense() && areRunsDefined(operand));
}

inline bool feeds(const Operand& operand) {
    return operand.reads() && operand.content == Content::Data && !operand.empty();
}

inline bool reachesKeptData(const Operand& operand) {
    return operand.buffer != nullptr && operand.start + operand.high - operand.buffer->start > operand.buffer->keptFrom;
}

// For a transfer to global memory.
void carryDefinedness(TransferSide to, TransferSide from, uint64_t bytes);

// One worker's part in keeping all this up to date.
class Definedness {
public:
    void begin(bool sharesMemory);
    void commit();

    // Scalar loads are the check's business: no value can be followed through the kernel's own code.
    __attribute__((always_inline)) void before(const Core& core, const Instruction& instruction) {
        for (const Operand& operand : instruction) {
            if (feeds(operand) && (reachesKeptData(operand) || (!isKnownDefined(operand) && !isDefined(operand))))
                return spread(core, instruction);
        }
    }

    // For each operand that is written, up to the first that is left with junk. Then for the instruction.
    __attribute__((always_inline)) void afterWrite(const Operand& operand) {
        if (!isKnownDefined(operand)) markWritten(operand);
    }
    void after(const Instruction& instruction, bool leavesJunk) {
        if (leavesJunk) return afterJunk(instruction);
        if (!taints.empty()) applyTaints();
    }

    void apply(const Taint& taint);
    // Before a read of what a buffer has kept from an earlier tile.
    void markStale(const Core& core, Region& region, Buffer& buffer);
    // What this worker has stored in global memory and not yet committed. Null if there is nothing.
    const RangeMap<Origin>* uncommitted(const Region& region) const;

private:
    __attribute__((noinline)) void markWritten(const Operand& operand) {
        Region& region = *operand.region;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            region.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
                if (!region.written.isKnownWritten(begin, end)) markWritten(region, begin, end);
            });
        });
    }
    void markWritten(Region& region, uint64_t begin, uint64_t end) const;
    void spread(const Core& core, const Instruction& instruction);
    void afterJunk(const Instruction& instruction);
    void applyTaints();

    bool isShared = false;
    std::vector<Taint> taints;
    std::map<const Region*, RangeMap<Origin>> ownOrigins;
};

}  // namespace ascsim::machine
