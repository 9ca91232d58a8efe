// The latest launches, and what it takes to put memory back as each one found it. Freed inputs are simply not given
// back to the system yet, and overwritten ones are in the journals, so a launch pays for no copy.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "machine/memory/journal.h"
#include "machine/worker.h"

namespace ascsim::replay {

using namespace machine;

struct Use {
    bool reads = false, writes = false;
    bool wasBlank = false;  // Nothing had written to it before the launch.
};

// Bytes of an allocation, as they were.
struct OldBytes {
    Allocation* allocation;
    uint64_t begin, end;
    std::shared_ptr<SavedPage> copy;  // Null if they were blank.
};

struct NamedArgument {
    std::string name;
    const uint8_t* start;
    uint64_t bytes;
    std::vector<int64_t> shape;
};

struct KeptLaunch {
    struct alignas(64) Line {
        uint8_t bytes[64];
    };

    uint64_t number;
    LaunchPlan plan;
    LaunchShape shape;
    std::string name;
    std::vector<Line> argumentBlock;
    const spec::Chip* chip;
    uintptr_t codeStart;  // Its library may be unloaded.
    std::map<Allocation*, Use> uses;
    std::vector<OldBytes> overwritten;  // By it, and then by the host until the next launch. Oldest first.
    std::vector<std::pair<const uint8_t*, uint64_t>> laterHostWrites;

    // An operator adds these.
    std::vector<NamedArgument> arguments;
    std::function<void()> prepare;
};

// Oldest first.
std::deque<KeptLaunch>& keptLaunches();
// Null if the machine's last launch has not been kept.
KeptLaunch* launchJustEnded();

// These two are for a copy. The first brings freed memory back, and keeps no more launches.
void stopKeeping();
// Puts memory as that one found it.
void goBackTo(size_t launch);

}  // namespace ascsim::replay
