// Scalar accesses to global memory go through a core's write-back cache of 64-byte lines, which no flag or barrier
// flushes. Copies bypass it. Here memory is always current, so the faults are found by following the lines.
#include <cstring>
#include <map>
#include <utility>

#include "checks/checks.h"
#include "checks/equal_stores.h"
#include "machine/finding.h"
#include "machine/order/tasks.h"
#include "machine/sites.h"
#include "machine/worker.h"

namespace ascsim::checks {

using namespace machine;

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
    bool flushed;
    uint64_t bytes;  // A bit for each that was stored.
};

// Those of one allocation, in groups that are made when they are first stored to.
class StoredLines {
public:
    ~StoredLines() {
        for (Group& group : groups) {
            if (group != nullptr && spare.size() < mostSpare) spare.push_back(std::move(group));
        }
    }

    const StoredLine& at(uint64_t line) const {
        static constexpr StoredLine none{};
        return line / groupSize < groups.size() && groups[line / groupSize] ? groups[line / groupSize][line % groupSize]
                                                                            : none;
    }

    StoredLine& toChange(uint64_t line) {
        const uint64_t group = line / groupSize;
        return (group < groups.size() && groups[group] != nullptr ? groups[group] : add(group))[line % groupSize];
    }

    void noteActor(uint32_t actor) { onlyActor = groups.empty() || onlyActor == actor ? actor : 0; }

    uint32_t onlyActor = 0;  // If just one has stored.

private:
    static constexpr uint64_t groupSize = 256, mostSpare = 2048;
    using Group = std::unique_ptr<StoredLine[]>;

    // Fresh memory would cost more in page faults than all the rest.
    __attribute__((noinline)) Group& add(uint64_t index) {
        if (index >= groups.size()) groups.resize(index + 1);
        if (spare.empty()) return groups[index] = std::make_unique<StoredLine[]>(groupSize);
        groups[index] = std::move(spare.back());
        spare.pop_back();
        std::fill_n(groups[index].get(), groupSize, StoredLine{});
        return groups[index];
    }

    std::vector<Group>& spare = workersScratch().get<std::vector<Group>>();
    std::vector<Group> groups;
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

    // False if the core is neither of the two.
    bool noteStore(uint32_t actor, uint32_t fill) {
        StoredLine& own = actor == first.actor ? first : second;
        if (own.actor == actor) own.lastFill = std::max(own.lastFill, fill);
        return own.actor == actor;
    }
};

// Two cores' stores to different bytes of a line, where each may yet store the other's too.
struct LineOfTable {
    Finding finding;
    const Region* region;
    uint64_t line;
    std::pair<uint32_t, uint64_t> first, second;  // An actor, and a bit for each byte.

    bool isStoredByBoth(const EqualStores& equal) const {
        bool isSo = true;
        for (const auto& [actor, bytes] : {std::pair(first.first, second.second), {second.first, first.second}}) {
            forEachBitRange(&bytes, 0, cacheLineBytes, true, [&, by = actor](uint64_t begin, uint64_t end) {
                isSo &= equal.has(region, by, line * cacheLineBytes + begin, line * cacheLineBytes + end);
            });
        }
        return isSo;
    }
};

// Calls visit(line, bytes) with a bit for each of the operand's bytes in each line of its allocation. With `skipped`,
// it only counts those that are more than a cache away from both ends of their run.
template <typename Visit>
void forEachLine(const Operand& operand, Visit&& visit, uint32_t* skipped = nullptr) {
    if (operand.marks != nullptr) {
        for (const MarkedPage& page : *operand.marks) {
            const int64_t first =
                operand.region->offsetOf(reinterpret_cast<const void*>(page.start)) / int64_t{cacheLineBytes};
            page.bits->forEachLine([&](size_t line, uint64_t bits) { visit(first + line, bits); });
        }
        return;
    }
    forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
        operand.region->clip(start, bytes, [&](uint64_t begin, uint64_t end) {
            for (uint64_t line = begin / cacheLineBytes; line * cacheLineBytes < end; ++line) {
                if (skipped != nullptr && line == begin / cacheLineBytes + linesInCache &&
                    line + linesInCache < end / cacheLineBytes) {
                    *skipped += end / cacheLineBytes - linesInCache - line;
                    line = end / cacheLineBytes - linesInCache;
                }
                const uint64_t base = line * cacheLineBytes;
                visit(line,
                      allBits << (std::max(begin, base) - base) & allBits >> (base + 64 - std::min(end, base + 64)));
            }
        });
    });
}

// What one worker knows of a launch. It is made at the first cached access, which most kernels never make.
class Lines {
public:
    void coreEnds(const Core& core) { historyOf(core).instructions = core.instructions; }

    void launchEnds(const EqualStores& equal, bool isWhole) {
        for (LineOfTable& each : linesOfTables) {
            if (!each.isStoredByBoth(equal)) each.finding.warning(!isWhole).report();
        }
        for (auto& [current, shared] : sharedLines) {
            shared.noteStore(current->actor, current->lastFill);
            settledLines.push_back(std::move(shared));
        }
        for (SharedLine& shared : settledLines) {
            const bool isApart = leavesBefore(shared.first, shared.second) || leavesBefore(shared.second, shared.first);
            shared.finding.warning(isApart || !isWhole).report();
        }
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
    CoreHistory& historyOf(const Core& core) { return cores[core.index]; }

    StoredLines* storesTo(const Region* region) {
        const auto found = stores.find(region);
        return found == stores.end() ? nullptr : &found->second;
    }

    void cacheCleaned(Core& core, const void* address) {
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
        StoredLines* stored = storesTo(allocation);
        if (stored == nullptr) return;
        StoredLine& last = stored->toChange(allocation->offsetOf(line) / cacheLineBytes);
        if (last.actor != core.actor || !isDirty(last)) return;
        last.flushed = true;
        last.clock = core.order.now(Pipe::S);
    }

    void after(Core& core, const Instruction& instruction) {
        for (const Operand& operand : instruction) {
            if (operand.memory != Memory::GM || operand.empty()) continue;
            if (const StoredLines* stored = storesTo(operand.region))
                checkAgainstStores(core, instruction, operand, *stored);
            if (instruction.caching != Caching::Cached) continue;
            operand.writes() ? store(core, instruction, operand) : load(core, instruction, operand);
        }
    }

    bool isDirty(const StoredLine& line) const { return !line.flushed && line.clock > historyOf(line).flushedThrough; }

    __attribute__((noinline)) void checkAgainstStores(Core& core, const Instruction& instruction,
                                                      const Operand& operand, const StoredLines& stored) {
        const bool isCached = instruction.caching == Caching::Cached;
        if (isCached && stored.onlyActor == core.actor) return;
        bool isReported = false, hasWarned = false;
        uint32_t fill = cores[core.index].fills;
        forEachLine(operand, [&](uint64_t line, uint64_t bytes) {
            const StoredLine& last = stored.at(line);
            ++fill;
            if (last.actor < firstActor || (isCached && last.actor == core.actor) || isReported) return;
            const bool isOrdered = last.actor == core.actor ||
                                   core.order.ofOtherCores().covers(last.actor - firstActor, Pipe::S, last.clock);
            const bool sharesBytes = (bytes & last.bytes) != 0;
            if (isOrdered && !isDirty(last)) return;
            // The same bytes in no order are a race, or a poll that has yet to see its value.
            if (operand.writes() ? sharesBytes && !isOrdered : !sharesBytes || !isOrdered) return;
            const char* name = !operand.writes() ? "stale-cache/unflushed"
                               : isCached        ? "stale-cache/shared-line"
                                                 : "stale-cache/copy-beside-store";
            const bool isLucky = isOrdered && isProbablyEvicted(last);
            if (isLucky && std::exchange(hasWarned, true)) return;
            Finding finding = describe(core, instruction, operand, name, line, last);
            const EqualStores* equal = core.worker->state.find<EqualStores>();
            if (isCached && operand.writes() && !sharesBytes && equal != nullptr &&
                linesOfTables.size() < mostSharedLines && equal->hasAny(operand.region, core.actor) &&
                equal->hasAny(operand.region, last.actor)) {
                return linesOfTables.push_back(
                    {finding.hold(), operand.region, line, {last.actor, last.bytes}, {core.actor, bytes}});
            }
            const bool isFarApart = fill > last.lastFill + linesInCache || last.firstFill > fill + linesInCache;
            const bool mayBeApart = isCached && operand.writes() && !isOrdered && isFarApart;
            const auto known = sharedLines.find(&last);
            // Cores take turns here, so the two may have been interrupted in the middle of the line.
            if (mayBeApart && known != sharedLines.end() && known->second.noteStore(last.actor, last.lastFill) &&
                known->second.noteStore(core.actor, fill)) {
                return;
            }
            if (mayBeApart && known == sharedLines.end()) {
                const StoredLine own{core.actor, 0, instruction.site, fill, fill, false, bytes};
                if (sharedLines.size() < mostSharedLines)
                    sharedLines.emplace(&last, SharedLine{finding.hold(), last, own});
                return;
            }
            isReported = !isLucky;
            finding.warning(isLucky).report();
        });
    }

    static Finding describe(const Core& core, const Instruction& instruction, const Operand& global, const char* name,
                            uint64_t line, const StoredLine& other) {
        return Finding(instruction.call, name, Outcome::WrongData)
            .fact("line", line * cacheLineBytes)
            .fact("self", core.name())
            .fact("other", currentTask().coreName(other.actor))
            .related("store", siteWithId(other.site).call, currentTask().coreName(other.actor))
            .related("allocated", static_cast<const Allocation*>(global.region)->allocated);
    }

    // A core that comes back to a shared line from another place is judged there, by that later time.
    __attribute__((noinline)) void noteReturn(const Core& core, const Instruction& instruction, uint64_t line,
                                              const StoredLine& own, uint32_t fill) {
        const auto found = sharedLines.find(&own);
        if (found == sharedLines.end() || found->second.second.actor != core.actor) return;
        SharedLine& shared = found->second;
        shared.second.lastFill = own.lastFill;
        settledLines.push_back(shared);
        shared.finding =
            describe(core, instruction, *instruction.begin(), "stale-cache/shared-line", line, shared.first).hold();
        shared.second.firstFill = shared.second.lastFill = fill;
    }

    __attribute__((noinline)) void store(Core& core, const Instruction& instruction, const Operand& operand) {
        StoredLines& stored = stores[operand.region];
        stored.noteActor(core.actor);
        Cache& cache = cacheOf(core);
        const uint32_t clock = core.order.now(Pipe::S), actor = core.actor, site = instruction.site;
        const uint8_t* const start = operand.region->start;
        uint32_t fill = historyOf(core).fills;
        forEachLine(operand, [&](uint64_t line, uint64_t bytes) __attribute__((always_inline)) {
            const uint8_t* address = start + line * cacheLineBytes;
            fill += cache.touch(address);
            if (cache.holds(address)) {
                HeldLine& held = cache.placeFor(address);
                // The value of a store through a pointer is not there yet.
                if (instruction.callerAccesses) {
                    held.address = nullptr;
                } else {
                    forEachBitRange(&bytes, 0, cacheLineBytes, true, [&](uint64_t begin, uint64_t end) {
                        std::memcpy(held.bytes + begin, address + begin, end - begin);
                    });
                }
            }
            StoredLine& last = stored.toChange(line);
            uint32_t firstFill = fill;
            if (last.actor == actor) {
                if (isDirty(last)) bytes |= last.bytes;
                if (last.site != site && !sharedLines.empty()) noteReturn(core, instruction, line, last, fill);
                firstFill = last.firstFill;
            }
            last = {actor, clock, site, firstFill, fill, false, bytes};
        });
        historyOf(core).fills = fill;
    }

    __attribute__((noinline)) void load(Core& core, const Instruction& instruction, const Operand& operand) {
        Cache& cache = cacheOf(core);
        const StoredLines* stored = storesTo(operand.region);
        const auto loadLine = [&](uint64_t line, uint64_t bytes) {
            const uint8_t* address = operand.region->start + line * cacheLineBytes;
            cores[core.index].fills += cache.touch(address);
            HeldLine& held = cache.placeFor(address);
            if (cache.holds(address)) {
                if (std::memcmp(held.bytes, address, cacheLineBytes) == 0) return;
                bool isSame = true;
                forEachBitRange(&bytes, 0, cacheLineBytes, true, [&](uint64_t begin, uint64_t end) {
                    isSame &= std::memcmp(held.bytes + begin, address + begin, end - begin) == 0;
                });
                if (isSame) return;
                const bool isOwnStore = core.holdsTurn || (stored != nullptr && stored->at(line).actor == core.actor);
                if (!isOwnStore) reportStale(core, instruction, operand, line, held);
            }
            held.address = address;
            held.generation = cache.generation;
            held.site = instruction.site;
            std::memcpy(held.bytes, address, cacheLineBytes);
        };
        // The lines in the middle of a long run are taken in and driven out again, and nothing else.
        forEachLine(operand, loadLine, &historyOf(core).fills);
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

    static Cache& cacheOf(Core& core) { return core.parts.get<Cache>(); }

    // A worker that shares the launch leaves what lies between blocks to the serial engine.
    void beginBlockAlone() { stores.clear(); }

private:
    const uint32_t firstActor = currentTask().firstActor;
    std::vector<CoreHistory> cores{currentTask().shape.cores()};
    std::map<const Region*, StoredLines> stores;
    std::map<const StoredLine*, SharedLine> sharedLines;
    std::vector<SharedLine> settledLines;
    std::vector<LineOfTable> linesOfTables;
};

// In a kernel that does not flush at its end, a core's last cached store if no flush has come since.
struct UnflushedStore {
    Call call{};
};

class ScalarCache final : public Observer {
    void coreBegins(Core& core) override {
        Lines* lines = core.worker->state.find<Lines>();
        const bool isFirstOfBlock = core.index % currentTask().shape.coresPerBlock() == 0;
        if (lines != nullptr && isFirstOfBlock && core.worker->speculation != nullptr) lines->beginBlockAlone();
    }

    void coreEnds(Core& core) override {
        if (Lines* lines = core.worker->state.find<Lines>()) lines->coreEnds(core);
        if (const auto* store = core.parts.find<UnflushedStore>(); store != nullptr && store->call.site != nullptr)
            Finding(store->call, "stale-cache/never-flushed", Outcome::WrongData).warning().report();
    }

    void launchEnds(Launch&, Worker& worker, bool isWhole) override {
        if (Lines* lines = worker.state.find<Lines>()) lines->launchEnds(worker.state.get<EqualStores>(), isWhole);
    }

    void cacheCleaned(Core& core, const void* address) override {
        core.worker->state.get<Lines>().cacheCleaned(core, address);
        if (auto* store = core.parts.find<UnflushedStore>()) *store = {};
    }

    void after(Core& core, const Instruction& instruction) override {
        if (!instruction.touchesGlobal) return;
        if (instruction.caching == Caching::Cached && instruction.operation == Op::ScalarStore &&
            !core.worker->launch->plan.kernel.flushesAtEnd)
            core.parts.get<UnflushedStore>().call = instruction.call;
        Parts& state = core.worker->state;
        Lines* lines = instruction.caching == Caching::Cached ? &state.get<Lines>() : state.find<Lines>();
        if (lines != nullptr) lines->after(core, instruction);
    }
};

}  // namespace

void watchScalarCache(Machine& machine) { watch<ScalarCache>(machine, Observer::OnceUnusual); }

}  // namespace ascsim::checks
