// Bytes that nothing has written, and every value computed from them. Kernels compute on padding all the time, so this
// is a fault only where the value is used: in a scalar load, or when the host reads it back.
#include <cstring>
#include <optional>
#include <utility>

#include "checks/checks.h"
#include "checks/range_map.h"
#include "device/doubt.h"
#include "device/placement.h"
#include "device/sites.h"

namespace ascsim::checks {

using namespace device;

namespace {

// How bytes with no defined value came to be where they are. A later kind is worse.
enum class Flow : uint8_t { Untouched, Padding, Copied, Computed, Reduced };

struct Origin {
    uint32_t site = 0;  // The instruction that first read them, or that mixed them with real data.
    uint32_t storeSite = 0;
    uint32_t junkSite = 0;  // The instruction that used them as scratch space.
    uint32_t actor = 0;
    Flow flow = Flow::Untouched;
    Site setUp = nullptr;  // Of the buffer or allocation that was never written.
    bool isFromGlobal = false;
    bool isPastInput = false;  // They were loaded from beyond the end of an allocation.

    bool operator==(const Origin& other) const {
        return site == other.site && storeSite == other.storeSite && actor == other.actor && flow == other.flow &&
               isPastInput == other.isPastInput && junkSite == other.junkSite;
    }
};

// Valid only for bytes that are not marked as written.
struct Origins : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::Origins;

    RangeMap<Origin> origins;
};

struct Taint {
    Region* region;
    uint64_t begin, end;
    Origin origin;
};

template <typename Visit>
void forEachOrigin(const Region& region, uint64_t begin, uint64_t end, Visit&& visit) {
    const Origins* shadow = region.findShadow<Origins>();
    forEachBitRange(region.written.words(), begin, end, false, [&](uint64_t first, uint64_t last) {
        shadow == nullptr ? visit(Origin{}, first, last) : shadow->origins.forEach(first, last, visit);
    });
}

bool isDefined(const Region& region, const uint8_t* start, uint64_t bytes) {
    bool defined = true;
    region.clip(start, bytes, [&](uint64_t begin, uint64_t end) { defined = region.written.all(begin, end); });
    return defined;
}

__attribute__((noinline)) bool areRunsDefined(const Operand& operand) {
    bool defined = true;
    operand.forEachRun(
        [&](const uint8_t* start, uint64_t bytes) { defined = defined && isDefined(*operand.region, start, bytes); });
    return defined;
}

inline bool isDefined(const Operand& operand) {
    return isDefined(*operand.region, operand.start + operand.low, operand.high - operand.low) ||
           (!operand.dense() && areRunsDefined(operand));
}

void markWritten(Region& region, const uint8_t* start, uint64_t bytes) {
    region.clip(start, bytes, [&](uint64_t begin, uint64_t end) { region.written.set(begin, end); });
}

void apply(const Taint& taint) {
    taint.region->written.reset(taint.begin, taint.end);
    taint.region->shadow<Origins>().origins.update(taint.begin, taint.end,
                                                   [&](Origin& origin, uint64_t, uint64_t) { origin = taint.origin; });
}

bool feeds(const Operand& operand) { return operand.reads() && operand.content == Content::Data && !operand.empty(); }
bool isResult(const Operand& operand) {
    return operand.writes() && operand.content == Content::Data && !operand.empty();
}

// Works out which results of an instruction depend on bytes with no value.
class Spread {
public:
    Spread(const Core& by, const Instruction& of, std::vector<Taint>& into) : core(by), instruction(of), taints(into) {}

    __attribute__((noinline)) void follow() {
        if (instruction.dependencies != nullptr) {
            (*instruction.dependencies)([&](const uint8_t* to, uint64_t toBytes, const uint8_t* from,
                                            uint64_t fromBytes) { followLink(to, toBytes, from, fromBytes); });
            return;
        }
        for (const Operand& result : instruction) {
            if (!isResult(result)) continue;
            resultRuns.clear();
            uint64_t position = 0;
            result.forEachRun(
                [&](const uint8_t* start, uint64_t bytes) { resultRuns.push_back({position += bytes, start, bytes}); });
            for (const Operand& source : instruction) {
                if (!feeds(source) || isDefined(source)) continue;
                if (instruction.zeroWins) findZerosBeside(source);
                followGrains(result, source);
            }
        }
    }

private:
    struct ResultRun {
        uint64_t end;  // Counting the bytes of all the runs so far.
        const uint8_t* start;
        uint64_t bytes;
    };

    Origin carried(Origin origin, const Operand& source, uint64_t offset, bool isWhollyUndefined) const {
        Flow flow = isWhollyUndefined ? Flow::Copied : Flow::Padding;
        if (instruction.kind == Kind::Vector || source.access == Access::Atomic) flow = Flow::Computed;
        if (instruction.kind == Kind::Reduce || instruction.kind == Kind::Sort || instruction.kind == Kind::Multiply) {
            flow = Flow::Reduced;
        }
        if (origin.flow == Flow::Untouched) {
            origin.isFromGlobal = source.memory == Memory::GM;
            origin.isPastInput = origin.isFromGlobal && offset >= static_cast<const Allocation*>(source.region)->bytes;
            origin.setUp = origin.isFromGlobal        ? static_cast<const Allocation*>(source.region)->allocated.site
                           : source.buffer != nullptr ? source.buffer->setUp.site
                                                      : nullptr;
        }
        if (origin.site == 0 || (flow == Flow::Reduced && origin.flow != Flow::Reduced)) {
            origin.site = instruction.site;
            origin.actor = core.actor;
        }
        origin.storeSite = instruction.site;
        origin.flow = std::max(origin.flow, flow);
        return origin;
    }

    static bool isWhollyUndefined(const Operand& source) {
        bool undefined = true;
        forEachSpan(source, [&](const uint8_t* start, uint64_t bytes) {
            source.region->clip(start, bytes, [&](uint64_t begin, uint64_t end) {
                undefined = undefined && source.region->written.none(begin, end);
            });
        });
        return undefined;
    }

    void add(const Operand& result, const uint8_t* start, uint64_t bytes, const Origin& origin) {
        result.region->clip(start, bytes, [&](uint64_t begin, uint64_t end) {
            if (!taints.empty() && taints.back().region == result.region && taints.back().end == begin &&
                taints.back().origin == origin) {
                taints.back().end = end;
            } else {
                taints.push_back({result.region, begin, end, origin});
            }
        });
    }

    // Kernels clear what they do not want with And.
    void findZerosBeside(const Operand& source) {
        zeros.clear();
        for (const Operand& other : instruction) {
            if (!feeds(other) || &other == &source) continue;
            other.forEachRun([&](const uint8_t* start, uint64_t bytes) {
                for (uint64_t i = 0; i < bytes; ++i)
                    zeros.push_back(start[i] == 0 && isDefined(*other.region, start + i, 1));
            });
        }
    }

    void addUnlessZeroed(const Operand& result, uint64_t begin, uint64_t end, const Origin& origin) {
        for (uint64_t at = begin; at < std::min<uint64_t>(end, zeros.size()); ++at) {
            if (!zeros[at]) continue;
            if (begin < at) addPositions(result, begin, at, origin);
            begin = at + 1;
        }
        addPositions(result, begin, end, origin);
    }

    void followGrains(const Operand& result, const Operand& source) {
        const bool whollyUndefined = isWhollyUndefined(source);
        uint64_t position = 0;
        source.forEachRun([&](const uint8_t* start, uint64_t bytes) {
            const int64_t shift = static_cast<int64_t>(position) - source.region->offsetOf(start);
            position += bytes;
            source.region->clip(start, bytes, [&](uint64_t first, uint64_t last) {
                forEachOrigin(*source.region, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
                    const uint64_t firstGrain = (begin + shift) * 8 / source.grainBits;
                    const uint64_t endGrain = ((end + shift) * 8 + source.grainBits - 1) / source.grainBits;
                    // A byte of packed bits counts as defined if any of them is.
                    addUnlessZeroed(result, (firstGrain * result.grainBits + 7) / 8, endGrain * result.grainBits / 8,
                                    carried(origin, source, begin, whollyUndefined));
                });
            });
        });
    }

    void addPositions(const Operand& result, uint64_t begin, uint64_t end, const Origin& origin) {
        auto run = std::upper_bound(resultRuns.begin(), resultRuns.end(), begin,
                                    [](uint64_t position, const ResultRun& other) { return position < other.end; });
        for (; run != resultRuns.end() && begin < end; ++run) {
            const uint64_t stop = std::min(end, run->end);
            add(result, run->start + (begin - (run->end - run->bytes)), stop - begin, origin);
            begin = stop;
        }
    }

    const Operand* operandAt(const uint8_t* address, bool (*qualifies)(const Operand&)) const {
        for (const Operand& operand : instruction) {
            if (qualifies(operand) && address >= operand.start + operand.low &&
                address < operand.start + operand.high) {
                return &operand;
            }
        }
        return nullptr;
    }

    void followLink(const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) {
        const Operand* source = operandAt(from, feeds);
        const Operand* result = operandAt(to, isResult);
        if (source == nullptr || result == nullptr) return;
        source->region->clip(from, fromBytes, [&](uint64_t first, uint64_t last) {
            forEachOrigin(*source->region, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
                const Origin next = carried(origin, *source, begin, false);
                // A plain move keeps each byte's own state.
                const bool isMove = toBytes == fromBytes && next.flow != Flow::Reduced;
                isMove ? add(*result, to + (begin - source->region->offsetOf(from)), end - begin, next)
                       : add(*result, to, toBytes, next);
            });
        });
    }

    const Core& core;
    const Instruction& instruction;
    std::vector<Taint>& taints;
    std::vector<bool> zeros;  // By position in the runs.
    static inline std::vector<ResultRun>& resultRuns = *new std::vector<ResultRun>;
};

Finding& relateOrigin(Finding& finding, const Origin& origin) {
    if (origin.junkSite != 0) return finding.related("spoiled", siteWithId(origin.junkSite).call);
    return finding.related(origin.isFromGlobal ? "allocated" : "set-up", {origin.setUp, ""});
}

// A scalar load of bytes with no value.
struct Load {
    Call call;
    Origin origin;
    uint32_t actor;
    uint64_t bytes;
    bool isUsed;
    uint64_t bits = 0;

    void report() const {
        Finding finding(siteWithId(origin.site).call, "uninitialized-read/reaches-scalar", Outcome::WrongData);
        relateOrigin(finding.related("used", call), origin).madeBy(actor).warning(!isUsed).report();
    }

    bool mayBeStoredBy(const Core& core, const Instruction& instruction) const {
        const Operand& element = *instruction.begin();
        return instruction.kind == Kind::ScalarAccess && !instruction.isBatch && !instruction.callerAccesses &&
               core.actor == actor && element.writes() && element.bytes == bytes;
    }
};

// Returns a load of an input's padding, unreported: a loop may only be moving it, as a copy would.
__attribute__((noinline)) std::optional<Load> checkScalarLoad(const Core& core, Call call, const Operand& operand) {
    std::optional<Load> held;
    operand.region->clip(operand.start, operand.bytes, [&](uint64_t begin, uint64_t end) {
        Origin worst;
        forEachOrigin(*operand.region, begin, end, [&](const Origin& origin, uint64_t, uint64_t) {
            if (origin.flow >= worst.flow) worst = origin;
        });
        // Words of packed bits, and structures with holes, are loaded whole and used in part.
        if (!operand.region->written.none(begin, end) && worst.flow != Flow::Reduced) return;
        const uint8_t* origin = operand.buffer != nullptr ? operand.buffer->start : operand.region->start;
        const bool isInPadding =
            operand.memory == Memory::GM && begin >= static_cast<const Allocation*>(operand.region)->bytes;
        // Loops over a length that was rounded up load padding, and then drop it.
        const bool mayBeDropped = isInPadding || (worst.isPastInput && worst.flow != Flow::Reduced);
        const bool isUsed = !mayBeDropped || doubtLoad(call, operand).use != Use::Unused;
        if (worst.site == 0) {
            // The check of bounds has said all there is to say.
            if (!isUsed) return;
            return describe(Finding(call, "uninitialized-read/scalar", Outcome::WrongData), operand, origin).report();
        }
        const Load load{call, worst, core.actor, operand.bytes, isUsed};
        if (!worst.isPastInput || worst.flow > Flow::Copied || load.bytes > sizeof load.bits) return load.report();
        std::memcpy(&held.emplace(load).bits, operand.start, load.bytes);
    });
    return held;
}

// An output that is rounded up when its input is not looks the same, so this is a warning.
void reportPastInput(Call call, const Origin& origin, uint64_t begin) {
    Finding finding(siteWithId(origin.site).call, "out-of-bounds/reaches-host", Outcome::WrongData);
    relateOrigin(finding.related("read", call), origin).fact("begin", begin).madeBy(origin.actor).warning().report();
}

void checkReadBack(Call call, const Allocation& allocation, uint64_t first, uint64_t last) {
    uint64_t untouched = 0, firstUntouched = 0;
    Origin reported;
    forEachOrigin(allocation, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
        // What rounding up to a block adds after real data is never looked at.
        const bool isBlockPadding = end - begin < blockBytes && begin != 0 && allocation.written.all(begin - 1, begin);
        if (origin.flow != Flow::Reduced && isBlockPadding) {
            if (origin.isPastInput) reportPastInput(call, origin, begin);
            return;
        }
        if (origin.site == 0) {
            firstUntouched = untouched == 0 ? begin : firstUntouched;
            untouched += end - begin;
        } else if (origin.site != reported.site || origin.flow != reported.flow) {
            reported = origin;
            Finding finding(siteWithId(origin.site).call, "uninitialized-read/reaches-host", Outcome::WrongData);
            if (origin.storeSite != origin.site) finding.related("stored", siteWithId(origin.storeSite).call);
            relateOrigin(finding.related("read", call), origin)
                .fact("begin", begin)
                .madeBy(origin.actor)
                .warning(origin.flow == Flow::Padding || mayBeScratch(allocation))
                .report();
        }
    });
    // After an error, missing output is no news.
    if (untouched == 0 || anyErrorFound()) return;
    Finding(call, "uninitialized-read/host", Outcome::WrongData)
        .warning()
        .fact("bytes", untouched)
        .fact("begin", firstUntouched)
        .related("allocated", allocation.allocated)
        .report();
}

class Unwritten final : public Observer {
    void coreBegins(Core& core) override {
        taints.clear();
        for (Region& region : core.memories) {
            if (Origins* shadow = region.findShadow<Origins>()) shadow->origins.clear();
        }
    }

    void coreEnds(Core&) override {
        if (held) std::exchange(held, {})->report();
    }

    void launchEnds(bool) override { held.reset(); }

    void before(Core& core, const Instruction& instruction) override {
        if (held && !held->mayBeStoredBy(core, instruction)) std::exchange(held, {})->report();
        for (const Operand& operand : instruction) {
            if (!feeds(operand) || isDefined(operand)) continue;
            if (instruction.kind != Kind::ScalarAccess) return Spread(core, instruction, taints).follow();
            held = checkScalarLoad(core, instruction.call, operand);
            return;
        }
    }

    void after(Core& core, const Instruction& instruction) override {
        if (held && held->mayBeStoredBy(core, instruction)) followStore(instruction);
        // Results come last, since scratch space may be the same memory.
        for (const Operand& operand : instruction) {
            if (operand.content == Content::Junk && operand.writes() && !operand.empty())
                markJunk(instruction, operand);
        }
        for (const Operand& operand : instruction) {
            if (!operand.writes() || operand.empty() || operand.content == Content::Junk) continue;
            forEachSpan(operand,
                        [&](const uint8_t* start, uint64_t bytes) { markWritten(*operand.region, start, bytes); });
        }
        if (!taints.empty()) applyTaints();
    }

    void transfer(Call call, TransferSide to, TransferSide from, uint64_t bytes) override {
        if (from.allocation != nullptr) {
            const Allocation& source = *from.allocation;
            const int64_t offset = source.offsetOf(from.address);
            source.clip(from.address, bytes, [&](uint64_t first, uint64_t last) {
                if (to.allocation == nullptr) return checkReadBack(call, source, first, std::min(last, source.bytes));
                forEachOrigin(source, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
                    to.allocation->clip(to.address + (begin - offset), end - begin, [&](uint64_t low, uint64_t high) {
                        taints.push_back({to.allocation, low, high, origin});
                    });
                });
            });
        }
        if (to.allocation != nullptr) markWritten(*to.allocation, to.address, bytes);
        applyTaints();
    }

    void found(Core&, uint32_t, Call, bool, bool stops) override {
        if (stops) taints.clear();
    }

    __attribute__((noinline)) void followStore(const Instruction& instruction) {
        Load load = *std::exchange(held, {});
        const Operand& element = *instruction.begin();
        if (std::memcmp(element.start, &load.bits, load.bytes) != 0) return load.report();
        load.origin.storeSite = instruction.site;
        element.region->clip(element.start, element.bytes, [&](uint64_t begin, uint64_t end) {
            taints.push_back({element.region, begin, end, load.origin});
        });
    }

    __attribute__((noinline)) static void markJunk(const Instruction& instruction, const Operand& operand) {
        Origin origin;
        origin.junkSite = instruction.site;
        origin.flow = Flow::Padding;
        origin.setUp = operand.buffer == nullptr ? nullptr : operand.buffer->setUp.site;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            operand.region->clip(start, bytes,
                                 [&](uint64_t begin, uint64_t end) { apply({operand.region, begin, end, origin}); });
        });
    }

    // Where two meet, the worse stays.
    __attribute__((noinline)) void applyTaints() {
        const auto byFlow = [](const Taint& a, const Taint& b) { return a.origin.flow < b.origin.flow; };
        if (!std::is_sorted(taints.begin(), taints.end(), byFlow))
            std::stable_sort(taints.begin(), taints.end(), byFlow);
        for (const Taint& taint : taints) apply(taint);
        taints.clear();
    }

    std::vector<Taint> taints;
    std::optional<Load> held;
};

}  // namespace

void watchUnwritten() { observe(new Unwritten, Observer::Before | Observer::After); }

}  // namespace ascsim::checks
