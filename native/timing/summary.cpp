#include "timing/summary.h"

#include <charconv>
#include <cmath>
#include <map>

#include "machine/core/named_regions.h"
#include "machine/order/tasks.h"

namespace ascsim::timing {

using namespace machine;

namespace {

constexpr size_t excerptSteps = 4000;

template <typename Number>
std::string json(Number number) {
    char text[32];
    if constexpr (std::is_floating_point_v<Number>) {
        return {text, std::to_chars(text, std::end(text), std::round(number * 1000) / 1000).ptr};
    } else if constexpr (std::is_enum_v<Number>) {
        return json(indexOf(number));
    } else {
        return {text, std::to_chars(text, std::end(text), +number).ptr};
    }
}

template <typename... Numbers>
std::string row(Numbers... numbers) {
    return jsonList({json(numbers)...});
}

template <typename Numbers>
std::string list(const Numbers& numbers) {
    std::string text = "[";
    for (const auto number : numbers) (text += text.size() == 1 ? "" : ",") += json(number);
    return text + "]";
}

bool isInstruction(const Entry& entry) { return entry.action >= Action::Work && entry.action <= Action::Write; }

// The entries of one call, action and pipe, summed over the cores.
struct CallTotals {
    uint32_t first = 0;
    uint64_t count = 0, moved = 0, accesses = 0, bursts = 0, operations = 0;
    double issue = 0, conflict = 0;
    EntryTimes times;
};

class Summary {
public:
    Summary(const Trace& of, const Catalogue& catalogue, const Replay& played, const Hardware& on)
        : trace(of),
          entries(catalogue.entries),
          meanings(catalogue.meanings),
          replay(played),
          hardware(on),
          counts(entries.size()),
          onCore(entries.size()),
          callOf(entries.size()) {}

    std::string cores() {
        std::vector<std::string> all;
        for (uint32_t index = 0; index < trace.cores.size(); ++index) all.push_back(core(index));
        return jsonList(all);
    }

    // After cores().
    std::string calls() {
        std::map<std::tuple<Site, uint32_t, Action, Pipe, Meaning::Role>, uint32_t> indices;
        std::vector<CallTotals> totals;
        for (uint32_t i = 0; i < entries.size(); ++i) {
            if (counts[i] == 0) continue;
            const Meaning& meaning = meanings[i];
            const auto [found, isNew] = indices.try_emplace(
                {meaning.call.site, entries[i].region, entries[i].action, entries[i].pipe, meaning.role},
                totals.size());
            if (isNew) totals.push_back({i, 0, 0, 0, 0, 0, 0, 0, {}});
            add(totals[callOf[i] = found->second], i);
        }
        std::vector<std::string> all;
        for (const CallTotals& call : totals) all.push_back(jsonOf(call));
        return jsonList(all);
    }

    // After calls().
    std::string regions() {
        std::vector<std::string> all;
        for (const auto& [id, region] : regionsUsed) {
            all.push_back(JsonObject()
                              .number("id", id)
                              .number("parent", region->parent)
                              .text("name", region->name)
                              .place("at", region->start.site)
                              .str());
        }
        return jsonList(all);
    }

    std::string timelines() {
        std::vector<std::string> all;
        for (uint32_t index = 0; index < replay.cores.size(); ++index) {
            if (Timeline* timeline = replay.cores[index].timeline.get()) all.push_back(jsonOf(index, *timeline));
        }
        return jsonList(all);
    }

    std::string excerpts(bool isWhole) {
        std::vector<std::string> all;
        uint32_t slowest[2] = {noEntry, noEntry};
        const auto time = [&](uint32_t index) { return replay.cores[index].end - replay.cores[index].start; };
        const auto weight = [&](uint32_t index) { return std::pair(trace.cores[index].steps->size(), time(index)); };
        for (uint32_t index = 0; index < trace.cores.size(); ++index) {
            uint32_t& ofKind = slowest[trace.cores[index].isCube];
            if (ofKind == noEntry || weight(index) > weight(ofKind)) ofKind = index;
            if (isWhole) all.push_back(excerpt(index, SIZE_MAX));
        }
        for (const uint32_t index : slowest) {
            if (!isWhole && index != noEntry) all.push_back(excerpt(index, excerptSteps));
        }
        return jsonList(all);
    }

    // Those that timelines() and excerpts() have named.
    std::string namedEntries(bool standsAlone) {
        std::vector<std::string> all;
        for (const uint32_t index : named) all.push_back(jsonOfEntry(index, standsAlone));
        return jsonList(all);
    }

private:
    using Tallies = std::vector<std::pair<uint32_t, uint64_t>>;

    const Tallies& talliesOf(const Steps& steps) {
        const auto [found, isNew] = tallies.try_emplace(&steps);
        if (!isNew) return found->second;
        for (const uint32_t step : steps) {
            if (onCore[step]++ == 0) found->second.emplace_back(step, 0);
        }
        for (auto& [step, count] : found->second) count = std::exchange(onCore[step], 0);
        return found->second;
    }

    std::string core(uint32_t index) {
        uint64_t instructions[pipeCount] = {}, operations = 0;
        double conflict = 0, work = 0;
        std::map<std::string, uint64_t> bytes;
        std::map<std::string, double> compute;
        for (const auto& [i, count] : talliesOf(*trace.cores[index].steps)) {
            const Entry& entry = entries[i];
            const Meaning& meaning = meanings[i];
            counts[i] += count;
            if (!isInstruction(entry)) continue;
            instructions[indexOf(entry.pipe)] += count * (entry.pipe == Pipe::S ? meaning.accesses : !entry.continues);
            operations += count * meaning.operations;
            conflict += count * entry.conflict;
            work += count * (entry.busy + entry.bursts * entry.burstBytes / hardware.costs.l0bBytes);
            if (meaning.moved != 0) bytes[json(meaning.from) + ">" + json(meaning.to)] += count * meaning.moved;
            for (size_t memory = 0; memory < memoryCount; ++memory) {
                for (const int writes : {0, 1}) {
                    if (const uint64_t each = meaning.unitBytes[memory][writes])
                        bytes[json(entry.pipe) + (writes ? "w" : "r") + json(memory)] += count * each;
                }
            }
            if (entry.pipe == Pipe::V || entry.pipe == Pipe::M)
                compute[nameOf(meaning.type)] += count * (entry.latency + entry.fixed + entry.busy + entry.conflict);
        }
        JsonObject byRoute, byType;
        for (const auto& [route, total] : bytes) byRoute.number(route.c_str(), total);
        for (const auto& [type, cycles] : compute) byType.raw(type.c_str(), json(cycles));
        const CoreTimes& times = replay.cores[index];
        const CoreIdentity identity = currentTask().shape.identity(index);
        return JsonObject()
            .text("name", identity.name())
            .number("is_cube", +identity.isCube)
            .number("block", identity.block)
            .number("sub_block", identity.subBlock)
            .raw("start", json(times.start))
            .raw("end", json(times.end))
            .raw("awaited", json(times.awaited))
            .raw("busy", list(times.busy))
            .raw("waits", list(times.waits))
            .raw("stalls", list(times.stalls))
            .raw("instructions", list(instructions))
            .raw("l2", row(times.hits[0], times.misses[0], times.hits[1], times.misses[1]))
            .number("operations", operations)
            .raw("conflict", json(hardware.nanoseconds(conflict)))
            .raw("work", json(work))
            .raw("bytes", byRoute.str())
            .raw("compute", byType.str())
            .str();
    }

    void add(CallTotals& call, uint32_t i) const {
        const uint64_t count = counts[i];
        call.count += entries[i].continues ? 0 : count;
        call.moved += count * meanings[i].moved;
        call.accesses += count * meanings[i].accesses;
        call.operations += count * meanings[i].operations;
        call.bursts += count * entries[i].bursts;
        call.issue += count * hardware.scalarNanoseconds(entries[i], trace.residentCores());
        call.conflict += count * entries[i].conflict;
        call.times.busy += replay.entries[i].busy;
        call.times.wait += replay.entries[i].wait;
        call.times.traffic += replay.entries[i].traffic;
    }

    std::string jsonOf(const CallTotals& call) {
        constexpr const char* roles[] = {"instruction", "high-level", "sync",       "implied", "queue", "region",
                                         "clock",       "matmul",     "arithmetic", "code",    "tiling"};
        const Meaning& meaning = meanings[call.first];
        for (uint32_t id = entries[call.first].region; id != 0; id = regionWithId(id).parent)
            regionsUsed[id] = &regionWithId(id);
        const Traffic& traffic = call.times.traffic;
        return JsonObject()
            .place("at", meaning.call.site)
            .text("api", meaning.call.api)
            .number("region", entries[call.first].region)
            .text("role", roles[indexOf(meaning.role)])
            .raw("action", json(entries[call.first].action))
            .raw("pipe", json(entries[call.first].pipe))
            .number("count", call.count)
            .number("moved", call.moved)
            .number("bursts", call.bursts)
            .number("accesses", call.accesses)
            .number("operations", call.operations)
            .raw("issue", json(call.issue))
            .raw("conflict", json(hardware.nanoseconds(call.conflict)))
            .raw("busy", json(call.times.busy))
            .raw("wait", json(call.times.wait))
            .raw("hits", json(traffic.hits))
            .raw("misses", json(traffic.misses))
            .raw("write_backs", json(traffic.writeBacks))
            .raw("memory_bytes", json(traffic.memoryBytes))
            .raw("off_grid", json(traffic.offGrid))
            .raw("least_own", json(traffic.leastOwn))
            .raw("least_memory", json(traffic.leastMemory))
            .str();
    }

    int64_t nameEntry(uint32_t index) {
        if (index == noEntry) return -1;
        if (names.empty()) names.assign(entries.size(), -1);
        if (names[index] < 0) names[index] = named.size(), named.push_back(index);
        return names[index];
    }

    std::string jsonOf(uint32_t index, Timeline& timeline) {
        timeline.widen(replay.total());
        std::vector<std::string> lanes, loads;
        for (size_t pipe = 0; pipe < pipeCount; ++pipe) {
            std::vector<std::string> spans;
            for (const Span& span : timeline.spans[pipe]) {
                if (span.start >= timeline.cutAt) break;
                spans.push_back(
                    row(span.start, span.end, nameEntry(span.entry), span.reason.cause, nameEntry(span.reason.entry)));
            }
            lanes.push_back(jsonList(spans));
            std::vector<int> percentages(std::ceil(replay.total() / timeline.binNanoseconds));
            for (size_t bin = 0; bin < std::min(percentages.size(), timeline.load[pipe].size()); ++bin)
                percentages[bin] = std::lround(100 * timeline.load[pipe][bin] / timeline.binNanoseconds);
            loads.push_back(list(percentages));
        }
        return JsonObject()
            .number("core", index)
            .raw("spans", jsonList(lanes))
            .raw("cut_at", timeline.cutAt < replay.cores[index].end ? json(timeline.cutAt) : "null")
            .raw("bin", json(timeline.binNanoseconds))
            .raw("load", jsonList(loads))
            .str();
    }

    // Keeps the same share of each call's steps, and so the first turns of each loop.
    std::string excerpt(uint32_t index, size_t room) {
        const CoreTrace& own = trace.cores[index];
        const size_t thinning = own.steps->size() <= room ? 1 : (own.steps->size() + room - 1) / room;
        std::vector<uint64_t> totals(entries.size()), kept(entries.size()), payloads;
        for (const uint32_t step : *own.steps) ++totals[callOf[step]];
        std::vector<int64_t> steps;
        const uint64_t* payload = own.payloads.data();
        for (const uint32_t step : *own.steps) {
            const bool has = hasPayload(entries[step].action);
            if (uint64_t& count = kept[callOf[step]]; count * thinning < totals[callOf[step]]) {
                ++count;
                steps.push_back(nameEntry(step));
                if (has) payloads.push_back(*payload);
            }
            payload += has;
        }
        totals.resize(*std::max_element(callOf.begin(), callOf.end()) + 1);
        return JsonObject()
            .number("core", index)
            .raw("counts", list(totals))
            .raw("steps", list(steps))
            .raw("payloads", list(payloads))
            .str();
    }

    // One that stands alone carries what it met in L2 and from other cores.
    std::string jsonOfEntry(uint32_t index, bool standsAlone) const {
        Entry entry = entries[index];
        const Meaning& meaning = meanings[index];
        if (const Traffic& traffic = replay.entries[index].traffic; standsAlone && entry.bursts != 0) {
            const double lines = 1.0 * counts[index] * entry.bursts * entry.burstBytes / hardware.costs.lineBytes;
            entry.missShare = traffic.misses / lines;
            entry.writeBackShare = traffic.writeBacks / lines;
            entry.sharers = traffic.sharers / counts[index];
        }
        std::vector<std::string> extents;
        for (const Extent& each : meaning.extents) {
            extents.push_back(
                row(each.memory, each.reads, each.writes, each.begin, each.end, each.bufferBegin, each.bufferEnd));
        }
        return jsonList(
            {row(entry.issue, entry.arithmetic, entry.coldBytes, entry.latency, entry.fixed, entry.busy, entry.conflict,
                 entry.bursts, entry.burstBytes, entry.stride, entry.missShare, entry.writeBackShare, entry.sharers,
                 entry.slot, entry.region, entry.action, entry.pipe, entry.bypassesL2, entry.continues),
             json(callOf[index]), jsonString(nameOf(meaning.type)), json(widthInBits(meaning.type)),
             json(meaning.setter), json(meaning.from), json(meaning.to), json(meaning.moved), json(meaning.accesses),
             jsonList(extents)});
    }

    const Trace& trace;
    const std::vector<Entry>& entries;
    const std::vector<Meaning>& meanings;
    const Replay& replay;
    const Hardware& hardware;
    std::vector<uint64_t> counts, onCore;
    std::map<const Steps*, Tallies> tallies;
    std::vector<uint32_t> callOf, named;
    std::vector<int64_t> names;
    std::map<uint32_t, const NamedRegion*> regionsUsed;
};

}  // namespace

void summarise(const Trace& trace, const Catalogue& catalogue, const Replay& replay, const Hardware& hardware,
               Detail detail, JsonObject& into) {
    Summary summary(trace, catalogue, replay, hardware);
    into.number("cores_per_block", trace.coresPerBlock).number("resident_blocks", trace.residentBlocks);
    into.raw("cores", summary.cores());
    into.raw("calls", summary.calls());
    into.raw("regions", summary.regions());
    if (detail == Detail::Totals || catalogue.entries.empty()) return;
    std::vector<std::string> warm;
    for (const AddressRange& range : trace.warm) warm.push_back(row(range.begin, range.end));
    if (detail == Detail::Trace) into.raw("warm", jsonList(warm));
    into.raw("timelines", summary.timelines());
    into.raw("excerpts", summary.excerpts(detail == Detail::Trace));
    into.raw("entries", summary.namedEntries(detail != Detail::Trace));
}

}  // namespace ascsim::timing
