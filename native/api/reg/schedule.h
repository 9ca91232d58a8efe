// When each call of a register function runs. Calls enter a queue at the published rates, and leave it in any order
// once their sources are ready. So a chain of calls that outlasts the queue holds up those behind it.
#pragma once

#include <algorithm>
#include <utility>

#include "api/reg/rates.h"

namespace ascsim::reg {

// What a function's calls have asked of each unit so far.
struct Demand {
    uint64_t loads = 0, stores = 0, halfCycles = 0;

    // In a cycle, UB serves two loads, or a load and a store, and two registers are written.
    uint64_t leastHalfCycles() const { return std::max({loads + stores, 2 * stores, loads + halfCycles}); }
};

// Its times are in half cycles.
class Schedule {
public:
    void begin() { first = ++current, placed = {}, entered = ended = sourcesReady = slowBy = 0; }

    // These are for the call that is being made.
    uint32_t call() const { return current; }
    void reads(const Register& source) {
        const uint32_t age = current - source.maker;
        if (age - 1 < std::min(current - first, queueLength))
            sourcesReady = std::max(sourcesReady, at(source.maker).ends);
    }
    void isSlow(uint32_t halfCycles) { slowBy = halfCycles; }

    // Places that call. `demand` includes it.
    void endCall(const Demand& demand) {
        if (demand.loads == placed.loads && demand.stores == placed.stores && demand.halfCycles == placed.halfCycles)
            return;
        Times& own = at(current);
        if (current - first >= queueLength) entered = std::max(entered, own.starts);
        const bool computes = demand.halfCycles != placed.halfCycles;
        own.starts = std::max(entered, std::exchange(sourcesReady, 0));
        own.ends = own.starts + std::exchange(slowBy, 0) +
                   (computes ? halfCycles::ofResult + demand.halfCycles - placed.halfCycles : halfCycles::ofAccess);
        entered += demand.leastHalfCycles() - placed.leastHalfCycles();
        ended = std::max(ended, own.ends);
        placed = demand, ++current;
    }
    // For a LocalMemBar.
    void drain() { entered = std::max(entered, ended); }

    uint64_t cycles() const { return std::max(entered, ended) / 2; }

private:
    static constexpr uint32_t queueLength = 64;

    struct Times {
        uint64_t starts, ends;
    };

    Times& at(uint32_t number) { return latest[number % queueLength]; }

    Times latest[queueLength] = {};
    Demand placed;
    uint32_t first = 0, current = 0;
    uint64_t entered = 0, ended = 0, sourcesReady = 0, slowBy = 0;
};

}  // namespace ascsim::reg
