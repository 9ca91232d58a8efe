// What a copy asks of L2 and the memory, and the queues in which the cores share them. Times are in nanoseconds.
#pragma once

#include "timing/l2_cache.h"
#include "timing/trace.h"

namespace ascsim::timing {

// A pipe has a limited number of requests in flight, so a copy goes in turns of that many.
struct Demand {
    uint32_t turns = 0;
    double own = 0;      // For each turn: the time that the core needs even on an idle chip,
    double l2 = 0;       // the time of L2,
    double memory = 0;   // and the time of the memory, which the copy waits for,
    double behind = 0;   // or does not.
    double latency = 0;  // After the last turn.
};

// Sums over copies.
struct Traffic {
    double hits = 0, misses = 0, writeBacks = 0;
    double memoryBytes = 0;
    double offGrid = 0;      // Bursts that cross a line's end but do not start at a line's start.
    double sharers = 0;      // Of each copy.
    double leastOwn = 0;     // The least that the bytes could take on the core,
    double leastMemory = 0;  // and in the memory.

    void operator+=(const Traffic& other) {
        for (double Traffic::* sum : {&Traffic::hits, &Traffic::misses, &Traffic::writeBacks, &Traffic::memoryBytes,
                                      &Traffic::offGrid, &Traffic::sharers, &Traffic::leastOwn, &Traffic::leastMemory})
            this->*sum += other.*sum;
    }
};

struct Queues {
    double l2Free = 0, memoryFree = 0;
};

class MemorySystem {
public:
    explicit MemorySystem(const Hardware& hardware);

    // Counts the cores that are running. `cores` is below 0 for those that end.
    void addCores(double cores, bool isCube) { requestsInFlight += cores * windowOf(isCube); }

    // Puts the range in L2, before the launch.
    void warm(AddressRange range) {
        for (uint64_t line = range.begin >> lineShift; line << lineShift < range.end; ++line) cache.use(line, false);
    }

    // Adds to `traffic`.
    void findDemand(const Entry& entry, uint64_t address, bool isCube, double sharers, Demand& demand,
                    Traffic& traffic);

    // When the queues have served one turn. It stands for `weight` cores that do the same.
    double serve(Queues& queues, const Demand& demand, double start, double weight) const;

private:
    struct Requests {
        double count = 0, misses = 0, writeBacks = 0;
        double offGrid = 0, l2Bytes = 0, memoryBytes = 0;
    };

    double windowOf(bool isCube) const { return isCube ? costs.cubeRequests : costs.vectorRequests; }
    Requests requestsOf(const Entry& entry, uint64_t address);

    const spec::Costs& costs;
    const double perReadByte, perWrittenByte, perL2Byte, perLineByte, perWindow[2], cycle;
    const unsigned lineShift;
    double requestsInFlight = 0;
    L2Cache cache;
};

// For each read of each core, in order, how many cores have the same address as their read of that number. A
// list is empty if the answer is always 1.
std::vector<std::vector<uint8_t>> sharersOf(const Trace& trace);

}  // namespace ascsim::timing
