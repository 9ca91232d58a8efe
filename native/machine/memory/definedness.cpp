#include "machine/memory/definedness.h"

#include <utility>

#include "machine/worker.h"

namespace ascsim::machine {

namespace {

// Valid only for bytes that are not marked as written.
struct Origins : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::Origins;

    RangeMap<Origin> origins;
};

void assign(RangeMap<Origin>& origins, uint64_t begin, uint64_t end, const Origin& origin) {
    origins.update(begin, end, [&](Origin& old, uint64_t, uint64_t) { old = origin; });
}

bool isResult(const Operand& operand) {
    return operand.writes() && operand.content == Content::Data && !operand.empty();
}

// Works out which results of an instruction depend on bytes with no value.
class Spread {
public:
    Spread(const Core& by, const Instruction& of, std::vector<Taint>& into) : core(by), instruction(of), taints(into) {}

    __attribute__((noinline)) void follow() {
        if (instruction.dependencies != nullptr) {
            const auto link = [&](const uint8_t* to, uint64_t toBytes, const uint8_t* from, uint64_t fromBytes) {
                followLink(to, toBytes, from, fromBytes);
            };
            return (*instruction.dependencies)({link});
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

    Origin carried(Origin origin, const Operand& source, uint64_t offset, bool isWhollyUndefined,
                   bool mixes = false) const {
        Flow flow = isWhollyUndefined ? Flow::Copied : Flow::Padding;
        if (instruction.kind == Kind::Vector || source.access == Access::Atomic) flow = Flow::Computed;
        if (instruction.kind == Kind::Reduce || instruction.kind == Kind::Sort || instruction.kind == Kind::Multiply ||
            mixes) {
            flow = Flow::Reduced;
        }
        if (origin.flow == Flow::Untouched) {
            origin.isFromGlobal = source.memory == Memory::GM;
            origin.isPastInput = origin.isFromGlobal && offset >= static_cast<const Allocation*>(source.region)->bytes;
            origin.setUp = origin.isFromGlobal        ? static_cast<const Allocation*>(source.region)->allocated.site
                           : source.buffer != nullptr ? source.buffer->setUp.site
                                                      : nullptr;
            if (origin.isPastInput) origin.causeSite = instruction.site;
            if (const Buffer* buffer = source.buffer; buffer != nullptr && buffer->lastWrite > buffer->allocatedAt) {
                const int64_t inBuffer = offset - source.region->offsetOf(buffer->start);
                origin.causeSite = buffer->lastWriteSite;
                origin.isInGap = inBuffer > 0 && inBuffer < buffer->lastCopyEnd && !isWhollyUndefined;
            }
        }
        // A call that builds on a buffer that was never cleared is the cause, whatever reduces the result.
        const bool hasCause = origin.causeSite == origin.site && !origin.isPastInput;
        if (origin.flow == Flow::Untouched && flow == Flow::Computed && isWhollyUndefined && !origin.isStale)
            origin.causeSite = instruction.site;
        if (origin.site == 0 || (flow == Flow::Reduced && origin.flow != Flow::Reduced && !hasCause)) {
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

    // Whether the other side of an atomic sum has real data at these positions. Zeros may be only cleared padding.
    bool addsToData(const Operand& source, uint64_t begin, uint64_t end) const {
        bool found = false;
        for (const Operand& other : instruction) {
            if (!feeds(other) || &other == &source) continue;
            uint64_t position = 0;
            other.forEachRun([&](const uint8_t* start, uint64_t bytes) {
                for (uint64_t at = std::max(begin, position); at < std::min(end, position + bytes) && !found; ++at)
                    found = start[at - position] != 0 && isDefined(*other.region, start + (at - position), 1);
                position += bytes;
            });
        }
        return found;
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
                    const bool mixes =
                        result.access == Access::Atomic && addsToData(source, begin + shift, end + shift);
                    // A byte of packed bits counts as defined if any of them is.
                    addUnlessZeroed(result, (firstGrain * result.grainBits + 7) / 8, endGrain * result.grainBits / 8,
                                    carried(origin, source, begin, whollyUndefined, mixes));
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
    std::vector<ResultRun>& resultRuns = core.worker->scratch.get<std::vector<ResultRun>>();
};

}  // namespace

void forEachOrigin(const Region& region, uint64_t first, uint64_t last,
                   FunctionRef<void(const Origin&, uint64_t, uint64_t)> visit) {
    const Origins* shadow = region.findShadow<Origins>();
    const RangeMap<Origin>* own =
        onCore() && region.isGlobal ? core().worker->definedness.uncommitted(region) : nullptr;
    forEachBitRange(region.written.words(), first, last, false, [&](uint64_t low, uint64_t high) {
        Origin open;
        uint64_t since = low;
        const auto join = [&](const Origin& origin, uint64_t begin, uint64_t) {
            if (origin == open) return;
            if (since != begin) visit(open, since, begin);
            open = origin, since = begin;
        };
        const auto committed = [&](const Origin& ownOrigin, uint64_t begin, uint64_t end) {
            shadow != nullptr&& ownOrigin == Origin{} ? shadow->origins.forEach(begin, end, join)
                                                      : join(ownOrigin, begin, end);
        };
        own != nullptr ? own->forEach(low, high, committed) : committed({}, low, high);
        visit(open, since, high);
    });
}

bool areRunsDefined(const Operand& operand) {
    bool defined = true;
    operand.forEachRun(
        [&](const uint8_t* start, uint64_t bytes) { defined = defined && isDefined(*operand.region, start, bytes); });
    return defined;
}

void carryDefinedness(TransferSide to, TransferSide from, uint64_t bytes) {
    Allocation& target = *to.allocation;
    std::vector<Taint> taints;
    if (const Allocation* source = from.allocation) {
        const int64_t offset = source->offsetOf(from.address);
        source->clip(from.address, bytes, [&](uint64_t first, uint64_t last) {
            forEachOrigin(*source, first, last, [&](const Origin& origin, uint64_t begin, uint64_t end) {
                target.clip(to.address + (begin - offset), end - begin,
                            [&](uint64_t low, uint64_t high) { taints.push_back({&target, low, high, origin}); });
            });
        });
    }
    target.clip(to.address, bytes, [&](uint64_t begin, uint64_t end) { target.written.set(begin, end); });
    for (const Taint& taint : taints) Definedness().apply(taint);
}

void Definedness::begin(bool sharesMemory) {
    isShared = sharesMemory;
    taints.clear();
    ownOrigins.clear();
}

void Definedness::commit() {
    for (const auto& [region, origins] : ownOrigins) {
        RangeMap<Origin>& committed = const_cast<Region*>(region)->shadow<Origins>().origins;
        origins.forEach(0, region->paddedBytes, [&](const Origin& origin, uint64_t begin, uint64_t end) {
            if (!(origin == Origin{})) assign(committed, begin, end, origin);
        });
    }
}

const RangeMap<Origin>* Definedness::uncommitted(const Region& region) const {
    const auto found = ownOrigins.find(&region);
    return found == ownOrigins.end() ? nullptr : &found->second;
}

void Definedness::apply(const Taint& taint) {
    Region& region = *taint.region;
    const bool isOwn = isShared && region.isGlobal;
    isOwn ? region.written.reset<true>(taint.begin, taint.end) : region.written.reset(taint.begin, taint.end);
    assign(isOwn ? ownOrigins[&region] : region.shadow<Origins>().origins, taint.begin, taint.end, taint.origin);
}

void Definedness::markWritten(Region& region, uint64_t begin, uint64_t end) const {
    isShared&& region.isGlobal ? region.written.set<true>(begin, end) : region.written.set(begin, end);
}

// This waits for a read, because most tiles are overwritten whole.
void Definedness::markStale(const Core& core, Region& region, Buffer& buffer) {
    const uint64_t from = std::exchange(buffer.keptFrom, INT64_MAX);
    // A write that named no buffer may have filled the rest.
    if (from >= buffer.bytes || core.lastBareWrite > buffer.allocatedAt) return;
    Origin origin;
    origin.isStale = true;
    std::vector<Taint> stale;
    region.clip(buffer.start + from, buffer.bytes - from, [&](uint64_t first, uint64_t last) {
        forEachBitRange(region.written.words(), first, last, true,
                        [&](uint64_t begin, uint64_t end) { stale.push_back({&region, begin, end, origin}); });
    });
    for (const Taint& taint : stale) apply(taint);
}

void Definedness::spread(const Core& core, const Instruction& instruction) {
    for (const Operand& operand : instruction) {
        if (feeds(operand) && reachesKeptData(operand)) markStale(core, *operand.region, *operand.buffer);
    }
    Spread(core, instruction, taints).follow();
}

// Results come last, since scratch space may be the same memory.
void Definedness::afterJunk(const Instruction& instruction) {
    for (const Operand& operand : instruction) {
        if (operand.content != Content::Junk || !operand.writes() || operand.empty()) continue;
        Origin origin;
        origin.junkSite = instruction.site;
        origin.flow = Flow::Padding;
        origin.setUp = operand.buffer == nullptr ? nullptr : operand.buffer->setUp.site;
        forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
            operand.region->clip(start, bytes,
                                 [&](uint64_t begin, uint64_t end) { apply({operand.region, begin, end, origin}); });
        });
    }
    for (const Operand& operand : instruction) {
        if (operand.content != Content::Junk && operand.writes() && !operand.empty()) markWritten(operand);
    }
    applyTaints();
}

// Where two meet, the worse stays.
void Definedness::applyTaints() {
    const auto byFlow = [](const Taint& a, const Taint& b) {
        return std::pair(!a.origin.isStale, a.origin.flow) < std::pair(!b.origin.isStale, b.origin.flow);
    };
    if (!std::is_sorted(taints.begin(), taints.end(), byFlow)) std::stable_sort(taints.begin(), taints.end(), byFlow);
    for (const Taint& taint : taints) apply(taint);
    taints.clear();
}

}  // namespace ascsim::machine
