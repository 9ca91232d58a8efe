// Plays a trace on a model of the pipes. Times are in nanoseconds from the launch.
//
// A core's scalar unit issues its steps in order, each to the queue of its pipe, and a pipe takes them in order. So a
// core runs by itself as far as it can. Only copies must meet those of other cores in order of time: they wait for
// their turns, and each one that is served lets its core run on.
#pragma once

#include <memory>
#include <queue>

#include "timing/memory_system.h"
#include "timing/timeline.h"
#include "timing/turns.h"

namespace ascsim::timing {

struct CoreTimes {
    double start = 0, end = 0;
    double awaited = 0;  // Other cores.
    double busy[pipeCount] = {};
    double waits[pipeCount] = {};         // At flags and barriers, and for other cores.
    double stalls[pipeCount] = {};        // Of the scalar unit, for room in this pipe's queue.
    double hits[2] = {}, misses[2] = {};  // Of reads, then writes.
    std::unique_ptr<Timeline> timeline;
};

// Sums over the cores.
struct EntryTimes {
    double busy = 0, wait = 0;
    Traffic traffic;
};

class Replay {
public:
    enum class Mode {
        Whole,
        // The trace is still growing, so each core gets an equal share of the bandwidth, as if all did the same.
        Live,
    };

    // Each core of the trace stands for `weight` that are alike.
    Replay(const Trace& trace, const Hardware& hardware, Mode mode = Mode::Whole, double weight = 1);
    ~Replay();

    // Plays the steps that have not been played.
    void run();

    // Where a core's scalar unit has got to.
    double now(uint32_t core) const;
    double total() const;

    std::vector<CoreTimes> cores;
    std::vector<EntryTimes> entries;

private:
    struct Job;
    struct Lane;
    struct State;

    void startBlocks();
    void advance(State& core);
    void issue(State& core);
    bool drain(State& core, Pipe pipe);
    bool perform(State& core, Pipe pipe, Job& job);
    bool awaitSignal(State& core, Job& job);
    bool joinPipes(State& core, Job& job);
    void hold(State& core, Pipe pipe, const Job& job, double until, Cause cause);
    void account(State& core, Pipe pipe, const Job& job, double start, double end);
    void serve(const Turn& turn);
    void finish(State& core);

    const Trace& trace;
    const Hardware& hardware;
    const Mode mode;
    const double weight, cycle;
    const uint32_t depth;
    MemorySystem memory;
    Queues queues;
    std::vector<double> scalarTimes;  // Of each entry.
    std::vector<std::vector<uint8_t>> sharers;
    std::vector<std::unique_ptr<State>> states;  // Of the cores that are running.
    std::vector<std::vector<double>> signals;    // By core and number; below 0 until it is sent.
    std::vector<uint32_t> woken, awaiting;
    Turns turns;
    std::priority_queue<double, std::vector<double>, std::greater<>> freePlaces;  // When each has room for a block.
    std::vector<uint32_t> coresLeft;                                              // Of each block that has started.
    double nextStart = 0;
};

}  // namespace ascsim::timing
