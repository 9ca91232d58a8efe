// What crosses the socket between Python and a copy. spec/layouts.py has the same structs.
//
// An address in global memory is the host's. Any other is made up, so that it is the same in every run: see places.h.
#pragma once

#include <cstdint>

namespace ascsim::replay {

enum class Action : int64_t {
    Describe,    // The kept launches.
    Outline,     // Run, and list the accesses to the global memory that the launch writes.
    Log,         // Run, and list the steps of the blocks in the words, or of all.
    Detail,      // The same blocks' steps from `first` to `end`, with their links and values.
    VisitSteps,  // Run until the same blocks' step `end`, and stop after each step whose index is in the words.
    VisitSites,  // Run to the end, and stop after each step at a site in the words.
    Try,    // Run `core` dry up to its step `end`. The words are pairs: a load's number, and the bits to flip in it.
    Read,   // The bytes from `first` to `end`, at a stop or after a run.
    Write,  // The same, from the words. Unless a run has stopped, they last for all runs to come.
    GoOn,
};

// So many 64-bit words follow it. The answer is a count of parts, their sizes, and the parts; the first is JSON.
struct Request {
    Action action;
    int64_t launch;  // Among those that are kept.
    int64_t block;   // The only one to run, or -1.
    int64_t core, first, end;
    int64_t wordCount;
};

struct GlobalAccess {
    int64_t begin, end;
    int32_t core, site, writes, type;
};

struct LoggedStep {
    uint64_t scalar;  // For a scalar access, its first 8 bytes.
    int32_t site, core;
    int32_t number;                              // Among the core's steps.
    int32_t firstOperand, firstLink, linkCount;  // A count of -1 says to go by grains.
    uint8_t operation, type, sourceType, operandCount;
    int32_t variant;
};

struct LoggedOperand {
    int64_t start, low, high;
    int64_t bytes, count, stride;
    int64_t firstRun;       // If it is not -1, `count` runs are listed from there.
    int64_t before, after;  // Where its runs' bytes are among the values, or -1.
    int64_t grainBits;      // With 0, a result depends on all that is read.
    int32_t step;
    uint8_t name, reads, writes, content;
};

// In bits. Each of `count` runs of results depends on `sourceRuns` runs, and both move on by their step.
struct LoggedLink {
    enum class How : int64_t { Paired, Mixed, Chosen } how;
    int64_t count, to, toBits, toStep;
    int64_t source, sourceBits, sourceStep, sourceRuns, sourceStride;
};

}  // namespace ascsim::replay
