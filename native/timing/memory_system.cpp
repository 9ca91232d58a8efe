#include "timing/memory_system.h"

#include <algorithm>
#include <cmath>

namespace ascsim::timing {

MemorySystem::MemorySystem(const Hardware& of)
    : costs(of.costs),
      perReadByte(1 / (costs.memoryGbps * costs.memoryEfficiency)),
      perWrittenByte(1 / (costs.memoryGbps * costs.writeBackEfficiency)),
      perL2Byte(1 / (costs.l2Gbps * costs.l2Efficiency)),
      perLineByte(1 / costs.lineBytes),
      perWindow{1 / windowOf(false), 1 / windowOf(true)},
      cycle(of.nanoseconds(1)),
      lineShift(std::ilogb(costs.lineBytes)),
      cache(static_cast<uint64_t>(of.l2Bytes) >> lineShift, costs.writtenShare) {}

__attribute__((always_inline)) inline MemorySystem::Requests MemorySystem::requestsOf(const Entry& entry,
                                                                                      uint64_t address) {
    const bool writes = entry.action == Action::Write, isGiven = entry.missShare >= 0;
    const uint64_t line = uint64_t{1} << lineShift, bytes = entry.burstBytes, writeBacks = cache.writeBacks;
    uint64_t count = 0, misses = 0, offGrid = 0, refetched = 0;
    const bool asksCache = !isGiven && !entry.bypassesL2;
    const auto stride = entry.stride;
    for (int64_t left = entry.bursts; left > 0; --left, address += stride) {
        const uint64_t first = address >> lineShift, lines = ((address + bytes - 1) >> lineShift) - first + 1;
        if (lines == 1) {
            ++count;
            misses += asksCache && !cache.use(first, writes);
            continue;
        }
        uint64_t missed = 0;
        for (uint64_t i = 0; i < lines && asksCache; ++i) missed += !cache.use(first + i, writes);
        // The line that such a burst shares with its neighbour is fetched for both.
        if (lines > 1 && (address & (line - 1)) != 0) {
            ++offGrid;
            refetched += missed != 0 && missed != lines;
        }
        count += lines;
        misses += missed;
    }
    Requests requests;
    const double shared = std::min(bytes, line) * costs.refetchedShare, total = 1.0 * bytes * entry.bursts;
    requests.count = count;
    requests.offGrid = offGrid;
    requests.l2Bytes = total + offGrid * shared;
    if (entry.bypassesL2) {
        requests.misses = count;
        requests.memoryBytes = requests.l2Bytes;
    } else if (isGiven) {
        requests.misses = entry.missShare * total / line;
        requests.writeBacks = entry.writeBackShare * total / line;
        requests.memoryBytes = requests.misses * line + offGrid * shared * std::min(entry.missShare, 1.0);
    } else {
        requests.misses = misses;
        requests.writeBacks = cache.writeBacks - writeBacks;
        requests.memoryBytes = requests.misses * line + refetched * shared;
    }
    // A write makes its line without reading it.
    if (writes && !entry.bypassesL2) requests.memoryBytes = 0;
    return requests;
}

void MemorySystem::findDemand(const Entry& entry, uint64_t address, bool isCube, double sharers, Demand& demand,
                              Traffic& traffic) {
    const Requests requests = requestsOf(entry, address);
    const bool writes = entry.action == Action::Write, isScalar = entry.pipe == Pipe::S;
    const double window = isScalar ? 1 : windowOf(isCube);
    const double missShare = requests.misses == 0 ? 0 : std::min(requests.misses / requests.count, 1.0);
    const double hitLatency = std::min(costs.l2LatencyNs + costs.crowdingNs * requestsInFlight, costs.memoryLatencyNs);
    const double latency = writes && !entry.bypassesL2 ? std::max(costs.storeLatencyNs, hitLatency)
                                                       : hitLatency + missShare * (costs.memoryLatencyNs - hitLatency);
    const double bytes = 1.0 * entry.bursts * entry.burstBytes;
    // A line that others want too is read from L2 after them or, past L2, from the memory once for each of them.
    const double behindOthers = sharers > 1 && !entry.bypassesL2 ? (sharers - 1) * bytes / costs.sameLineGbps : 0;
    const double askers = isCube ? sharers : sharers / costs.vectorCoresAsOne;
    const double forEach = askers > 1 && entry.bypassesL2 ? askers * bytes / costs.sameChannelGbps : 0;
    const double perRequest = latency * (isScalar ? 1 : perWindow[isCube]);
    const double own = std::max({requests.count * perRequest + behindOthers, forEach, entry.busy * cycle});
    const double opening = entry.continues ? 0 : std::min(requests.memoryBytes, costs.pageOpeningBytes);
    const double writtenBack = requests.writeBacks * costs.lineBytes;
    const double behind = writtenBack * perWrittenByte;

    const double fetched = std::min(requests.memoryBytes, entry.bypassesL2 ? bytes : requests.misses * costs.lineBytes);
    traffic.hits += requests.count - requests.misses;
    traffic.misses += requests.misses;
    traffic.writeBacks += requests.writeBacks;
    traffic.memoryBytes += fetched + writtenBack;
    traffic.offGrid += requests.offGrid;
    traffic.sharers += sharers;
    traffic.leastOwn += std::max(bytes * perLineByte * perRequest, entry.busy * cycle);
    traffic.leastMemory += fetched * perReadByte + behind;

    demand.turns = isScalar || requests.count <= window ? 1 : static_cast<uint32_t>(std::ceil(requests.count / window));
    const double share = demand.turns == 1 ? 1 : 1.0 / demand.turns;
    demand.own = share * own;
    demand.l2 = share * requests.l2Bytes * perL2Byte;
    demand.memory = share * (requests.memoryBytes + opening) * perReadByte;
    demand.behind = share * behind;
    // The scalar unit has waited for each request in turn.
    demand.latency = isScalar ? 0 : latency + entry.latency * cycle;
}

double MemorySystem::serve(Queues& queues, const Demand& demand, double start, double weight) const {
    queues.l2Free = std::max(queues.l2Free, start) + demand.l2 * weight;
    if (demand.memory + demand.behind == 0) return queues.l2Free;
    const double served = std::max(queues.memoryFree, start) + demand.memory * weight;
    queues.memoryFree = served + demand.behind * weight;
    return std::max(queues.l2Free, demand.memory != 0 ? served : served - costs.writeQueueBytes / costs.memoryGbps);
}

// Whether each core's addresses lie in a part of each allocation that is its own, as they mostly do.
static bool areApart(const Trace& trace, size_t first, size_t count) {
    using Range = std::pair<uint64_t, uint64_t>;
    std::vector<Range> ranges;
    for (size_t index = first; index < first + count; ++index) {
        const size_t own = ranges.size();
        for (const uint64_t address : trace.cores[index].payloads) {
            const auto range = std::find_if(ranges.begin() + own, ranges.end(), [&](const Range& each) {
                return (each.first ^ address) >> allocationShift == 0;
            });
            if (range == ranges.end()) {
                ranges.emplace_back(address, address);
            } else {
                *range = {std::min(range->first, address), std::max(range->second, address)};
            }
        }
    }
    std::sort(ranges.begin(), ranges.end());
    return std::adjacent_find(ranges.begin(), ranges.end(),
                              [](const Range& a, const Range& b) { return a.second >= b.first; }) == ranges.end();
}

std::vector<std::vector<uint8_t>> sharersOf(const Trace& trace) {
    std::vector<std::vector<uint8_t>> sharers(trace.cores.size());
    const size_t wave = size_t{trace.residentBlocks} * trace.coresPerBlock;
    for (size_t first = 0; first < trace.cores.size() && trace.cores.size() > 1; first += wave) {
        const size_t count = std::min(wave, trace.cores.size() - first);
        if (areApart(trace, first, count)) continue;
        std::vector<std::vector<uint64_t>> reads(count);
        size_t longest = 0;
        for (size_t i = 0; i < count; ++i) {
            reads[i].reserve(trace.cores[first + i].payloads.size());
            forEachPayload(*trace.entries, trace.cores[first + i], [&](const Entry& entry, uint64_t address) {
                if (entry.action == Action::Read) reads[i].push_back(address);
            });
            sharers[first + i].resize(reads[i].size());
            longest = std::max(longest, reads[i].size());
        }
        struct Tally {
            uint64_t address;
            size_t number = SIZE_MAX;
            unsigned cores;
        };
        constexpr size_t size = 1024;
        std::vector<Tally> tallies(size);
        const auto tallyOf = [&](uint64_t address, size_t number) -> Tally& {
            size_t place = (address * 0x9E3779B97F4A7C15 >> 32) % size;
            while (tallies[place].number == number && tallies[place].address != address) place = (place + 1) % size;
            if (tallies[place].number != number) tallies[place] = {address, number, 0};
            return tallies[place];
        };
        for (size_t number = 0; number < longest; ++number) {
            for (const auto& ofCore : reads) {
                if (number < ofCore.size()) ++tallyOf(ofCore[number], number).cores;
            }
            for (size_t i = 0; i < count; ++i) {
                if (number < reads[i].size())
                    sharers[first + i][number] = std::min(tallyOf(reads[i][number], number).cores, 255u);
            }
        }
    }
    return sharers;
}

}  // namespace ascsim::timing
