// Scalar accesses to global memory go through a core's write-back cache of 64-byte lines, which no flag or barrier
// flushes. Copies bypass it. Here memory is always current, so the faults are found by following the lines.
#include <cstring>
#include <map>
#include <utility>

#include "checks/checks.h"
#include "device/finding.h"
#include "device/sites.h"
#include "device/tasks.h"

namespace ascsim::checks {

using namespace device;

namespace {

// 32 KiB. How a device chooses the line to evict is not documented, so an eviction is only ever likely.
constexpr uint32_t linesInCache = 512;

constexpr size_t mostSharedLines = 1 << 16;  // Of a launch. Beyond it, there are warnings enough.

// The last scalar stores of this launch to a line.
struct StoredLine {
    uint32_t actor;
    uint32_t clock;  // Of S: at the last store, or at the flush.
    uint32_t site;
    uint32_t firstFill, lastFill;  // How many lines the core's cache had taken in, at the first store and the last.
    uint8_t begin, end;            // Around the bytes stored.
    bool flushed;
};

struct StoredLines : Shadow {
    static constexpr ShadowSlot slot = ShadowSlot::DirtyLines;

    ~StoredLines() override { std::free(lines); }

    StoredLine* lines = nullptr;
    uint32_t lastActor = 0;
};

// A line that a core has loaded, as it was then. A load of bytes that have changed since is stale.
struct HeldLine {
    const uint8_t* address;
    uint32_t generation;
    uint32_t site;
    uint8_t bytes[cacheLineBytes];
};

struct Cache {
    HeldLine lines[linesInCache] = {};
    const uint8_t* touched[linesInCache] = {};  // By loads or by stores.
    uint32_t generation = 1;

    static size_t indexOf(const uint8_t* line) {
        return reinterpret_cast<uintptr_t>(line) / cacheLineBytes % linesInCache;
    }
    // True if the cache has to take the line in.
    bool touch(const uint8_t* line) { return std::exchange(touched[indexOf(line)], line) != line; }
    HeldLine& placeFor(const uint8_t* line) { return lines[indexOf(line)]; }
    bool holds(const uint8_t* line) {
        return placeFor(line).address == line && placeFor(line).generation == generation;
    }
};

struct CoreHistory {
    uint32_t flushedThrough = 0;  // The clock of S when it last flushed its whole cache.
    uint32_t fills = 0;           // The lines that its cache has taken in: its time, as far as evictions go.
    uint64_t instructions = 0;    // Once it has ended.
};

// Two cores' stores to one line, in no order, and far apart in their runs so far.
struct SharedLine {
    Finding finding;
    StoredLine first, second;
};

// Calls visit(line, begin, end) for the operand's bytes in each line of its allocation.
template <typename Visit>
void forEachLine(const Operand& operand, Visit&& visit) {
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        operand.region->clip(start, bytes, [&](uint64_t begin, uint64_t end) {
            for (uint64_t line = begin / cacheLineBytes; line * cacheLineBytes < end; ++line) {
                const uint64_t base = line * cacheLineBytes;
                visit(line, static_cast<uint8_t>(std::max(begin, base) - base),
                      static_cast<uint8_t>(std::min<uint64_t>(end - base, cacheLineBytes)));
            }
        });
    });
}

class ScalarCache final : public Observer {
    void coreBegins(Core& core) override {
        firstActor = currentTask().firstActor;
        if (core.index == 0) cores.clear();
        cores.emplace_back();
        if (core.slot >= caches.size()) caches.resize(core.slot + 1);
        if (caches[core.slot] == nullptr) return;
        ++caches[core.slot]->generation;
        std::fill_n(caches[core.slot]->touched, linesInCache, nullptr);
    }

    void coreEnds(Core& core) override { cores[core.index].instructions = core.instructions; }

    void launchEnds(bool isWhole) override {
        for (auto& [current, shared] : sharedLines) {
            if (current->actor == shared.second.actor) shared.second.lastFill = current->lastFill;
            const bool isApart = leavesBefore(shared.first, shared.second) || leavesBefore(shared.second, shared.first);
            shared.finding.warning(isApart || !isWhole).report();
        }
        sharedLines.clear();
    }

    // Whether one core has probably written the line back before the other stores to it, if they start together.
    bool leavesBefore(const StoredLine& early, const StoredLine& late) const {
        const CoreHistory& own = historyOf(early);
        const bool hasEnded = own.instructions <= historyOf(late).instructions;
        return (isProbablyEvicted(early) || hasEnded) && late.firstFill > early.lastFill + linesInCache;
    }

    bool isProbablyEvicted(const StoredLine& line) const {
        return historyOf(line).fills - line.lastFill >= linesInCache;
    }

    const CoreHistory& historyOf(const StoredLine& line) const { return cores[line.actor - firstActor]; }

    void cacheCleaned(Core& core, const void* address) override {
        Cache& cache = cacheOf(core);
        if (address == nullptr) {
            cores[core.index].flushedThrough = core.order.now(Pipe::S);
            ++cache.generation;
            return;
        }
        const auto* line = static_cast<const uint8_t*>(address) - reinterpret_cast<uintptr_t>(address) % cacheLineBytes;
        if (cache.holds(line)) cache.placeFor(line).address = nullptr;
        const Allocation* allocation = isDeviceAddress(address) ? allocationNear(address) : nullptr;
        if (allocation == nullptr || !allocation->holds(address, 1)) return;
        const StoredLines* stored = allocation->findShadow<StoredLines>();
        if (stored == nullptr) return;
        StoredLine& last = stored->lines[allocation->offsetOf(line) / cacheLineBytes];
        if (last.actor != core.actor || !isDirty(last)) return;
        last.flushed = true;
        last.clock = core.order.now(Pipe::S);
    }

    void after(Core& core, const Instruction& instruction) override {
        if (instruction.pipe == Pipe::V) return;
        for (const Operand& operand : instruction) {
            if (operand.memory != Memory::GM || operand.empty()) continue;
            const StoredLines* stored = operand.region->findShadow<StoredLines>();
            if (stored != nullptr && stored->lastActor >= firstActor)
                checkAgainstStores(core, instruction, operand, *stored);
            if (instruction.caching != Caching::Cached) continue;
            operand.writes() ? store(core, instruction, operand) : load(core, instruction, operand);
        }
    }

    bool isDirty(const StoredLine& line) const { return !line.flushed && line.clock > historyOf(line).flushedThrough; }

    __attribute__((noinline)) void checkAgainstStores(Core& core, const Instruction& instruction,
                                                      const Operand& operand, const StoredLines& stored) {
        const bool isCached = instruction.caching == Caching::Cached;
        bool isReported = false, hasWarned = false;
        uint32_t fill = cores[core.index].fills;
        forEachLine(operand, [&](uint64_t line, uint8_t begin, uint8_t end) {
            const StoredLine& last = stored.lines[line];
            ++fill;
            if (last.actor < firstActor || (isCached && last.actor == core.actor) || isReported) return;
            const bool isOrdered = last.actor == core.actor ||
                                   core.order.ofOtherCores().covers(last.actor - firstActor, Pipe::S, last.clock);
            const bool sharesBytes = begin < last.end && last.begin < end;
            if (isOrdered && !isDirty(last)) return;
            // The same bytes in no order are a race, or a poll that has yet to see its value.
            if (operand.writes() ? sharesBytes && !isOrdered : !sharesBytes || !isOrdered) return;
            const char* name = !operand.writes() ? "stale-cache/unflushed"
                               : isCached        ? "stale-cache/shared-line"
                                                 : "stale-cache/copy-beside-store";
            const bool isLucky = isOrdered && isProbablyEvicted(last);
            if (isLucky && std::exchange(hasWarned, true)) return;
            Finding finding(instruction.call, name, Outcome::WrongData);
            finding.fact("line", line * cacheLineBytes)
                .fact("self", core.name())
                .fact("other", currentTask().coreName(last.actor))
                .related("store", siteWithId(last.site).call, currentTask().coreName(last.actor))
                .related("allocated", static_cast<const Allocation*>(operand.region)->allocated);
            const bool isFarApart = fill > last.lastFill + linesInCache || last.firstFill > fill + linesInCache;
            if (isCached && operand.writes() && !isOrdered && isFarApart && sharedLines.count(&last) == 0) {
                const StoredLine own{core.actor, 0, instruction.site, fill, fill, begin, end, false};
                if (sharedLines.size() < mostSharedLines)
                    sharedLines.emplace(&last, SharedLine{finding.hold(), last, own});
                return;
            }
            isReported = !isLucky;
            finding.warning(isLucky).report();
        });
    }

    __attribute__((noinline)) void store(Core& core, const Instruction& instruction, const Operand& operand) {
        StoredLines& stored = operand.region->shadow<StoredLines>();
        if (stored.lines == nullptr) {
            const uint64_t count = operand.region->paddedBytes / cacheLineBytes + 1;
            stored.lines = static_cast<StoredLine*>(std::calloc(count, sizeof(StoredLine)));
            if (stored.lines == nullptr) fail("there is no memory left to follow the scalar cache");
        }
        stored.lastActor = core.actor;
        Cache& cache = cacheOf(core);
        const uint32_t clock = core.order.now(Pipe::S);
        forEachLine(operand, [&](uint64_t line, uint8_t begin, uint8_t end) {
            const uint8_t* address = operand.region->start + line * cacheLineBytes;
            const uint32_t fill = cores[core.index].fills += cache.touch(address);
            if (cache.holds(address)) {
                HeldLine& held = cache.placeFor(address);
                // The value of a store through a pointer is not there yet.
                if (instruction.callerAccesses) {
                    held.address = nullptr;
                } else {
                    std::memcpy(held.bytes + begin, address + begin, end - begin);
                }
            }
            StoredLine& last = stored.lines[line];
            if (last.actor == core.actor && isDirty(last)) {
                begin = std::min(begin, last.begin);
                end = std::max(end, last.end);
            }
            const uint32_t firstFill = last.actor == core.actor ? last.firstFill : fill;
            last = {core.actor, clock, instruction.site, firstFill, fill, begin, end, false};
        });
    }

    __attribute__((noinline)) void load(Core& core, const Instruction& instruction, const Operand& operand) {
        Cache& cache = cacheOf(core);
        const StoredLines* stored = operand.region->findShadow<StoredLines>();
        forEachLine(operand, [&](uint64_t line, uint8_t begin, uint8_t end) {
            const uint8_t* address = operand.region->start + line * cacheLineBytes;
            cores[core.index].fills += cache.touch(address);
            HeldLine& held = cache.placeFor(address);
            if (cache.holds(address)) {
                if (std::memcmp(held.bytes + begin, address + begin, end - begin) == 0) return;
                const bool isOwnStore =
                    core.holdsTurn || (stored != nullptr && stored->lines[line].actor == core.actor);
                if (!isOwnStore) reportStale(core, instruction, operand, line, held);
            }
            held.address = address;
            held.generation = cache.generation;
            held.site = instruction.site;
            std::memcpy(held.bytes, address, cacheLineBytes);
        });
    }

    static void reportStale(Core& core, const Instruction& instruction, const Operand& operand, uint64_t line,
                            const HeldLine& held) {
        // A poll ends once the line happens to be evicted.
        Finding(instruction.call, "stale-cache/old-line", Outcome::WrongData)
            .warning(siteWithId(instruction.site).polls != Polls::No)
            .fact("line", line * cacheLineBytes)
            .fact("self", core.name())
            .related("loaded", siteWithId(held.site).call)
            .related("allocated", static_cast<const Allocation*>(operand.region)->allocated)
            .report();
    }

    Cache& cacheOf(const Core& core) {
        if (caches[core.slot] == nullptr) caches[core.slot] = std::make_unique<Cache>();
        return *caches[core.slot];
    }

    uint32_t firstActor = 0;
    std::vector<CoreHistory> cores;
    std::map<const StoredLine*, SharedLine> sharedLines;
    std::vector<std::unique_ptr<Cache>> caches;
};

}  // namespace

void watchScalarCache() { observe(new ScalarCache, Observer::After); }

}  // namespace ascsim::checks
