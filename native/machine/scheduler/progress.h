// Counts what can make one pass of a core's loop differ from the last, other than the core's own state.
#pragma once

#include <cstdint>

namespace ascsim::machine {

struct Progress {
    uint64_t globalWrites = 0;
    uint64_t events = 0;  // Signals between cores, readings of the clock, and steps of a library's own loop.

    bool operator==(const Progress& other) const {
        return globalWrites == other.globalWrites && events == other.events;
    }
    bool operator!=(const Progress& other) const { return !(*this == other); }
};

}  // namespace ascsim::machine
