// What a machine is asked to be and to do. It never changes once the machine is made.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ascsim::machine {

// Both ends are included. One below 0 counts from the last block, which is -1.
struct BlockRange {
    int32_t first, last;
};

struct Options {
    // From the variables that the manual lists. A value that means nothing ends the program with status 2.
    static Options fromEnvironment();

    std::string chip;  // Empty for the default.
    unsigned threads = 1;
    bool checks = true;
    std::vector<BlockRange> blocks;  // Those that run. Empty for all.
    uint32_t orderSeed = 0;          // For the order in which cores start. With 0 it is that of their numbers.
    double deadline = 0;             // On the wall clock. 0 if there is none.
    bool breaksAtErrors = false;

    size_t traceLength = 0;
    bool recordsBuffers = false;
    bool isProfilerStarted = false;  // By `ascend-profiler`, which wants the buffers' events too.
    bool recordsWork = false;
    std::vector<uint64_t> expectedSizes;  // Of the results that --expect has files for, in bytes.

    std::string profile;  // "times", "trace", or another word for the usual detail. Empty for none.
    std::string costs;    // Pairs of a place in the table of costs and a value to put there.
    std::string profiledCores;
    long profiledSpans = 0;
};

}  // namespace ascsim::machine
