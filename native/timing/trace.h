// What the timing model keeps of a launch: for each core, a list of steps that point into a table of distinct entries.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "machine/types.h"
#include "spec/costs.h"

namespace ascsim::timing {

using machine::indexOf;
using machine::pipeCount;

enum class Action : uint8_t {
    Issue,    // Only the scalar unit's work.
    Work,     // An instruction that stays on the chip.
    Read,     // An instruction that reads global memory. Its payload is the address.
    Write,    // The same, for a write.
    Set,      // Raises the flag `slot` once the pipe's work so far has ended.
    Wait,     // Holds the pipe until the latest Set of `slot`, if there is one.
    Trail,    // The same, but the next instruction need only end after it.
    Barrier,  // On Pipe::All, it holds the scalar unit until every pipe has ended.
    Signal,   // The core's next signal, numbered from 1.
    Await,    // Holds the scalar unit. Its payload is a core's index, then the number of its signal.
};

// Above this, an address has the number of its allocation, from 1.
constexpr unsigned allocationShift = 40;

constexpr bool hasPayload(Action action) {
    return action == Action::Read || action == Action::Write || action == Action::Await;
}

// Times are in cycles.
struct Entry {
    double issue = 0;       // On the scalar unit,
    double arithmetic = 0;  // after this many simple operations of the kernel's own,
    double coldBytes = 0;   // and after it has waited for this much code or tiling data.
    double latency = 0;     // Ends the instruction later, but does not hold the pipe.
    double fixed = 0;       // Holds the pipe,
    double busy = 0;        // as does this, which grows with the operands,
    double conflict = 0;    // and this, which bank conflicts add.

    // The bytes in global memory.
    int64_t bursts = 0, burstBytes = 0, stride = 0;
    // Unless `missShare` is below 0, these stand in for the model of L2 and for what other cores read.
    double missShare = -1, writeBackShare = 0, sharers = 1;

    uint16_t slot = 0;
    uint16_t region = 0;
    Action action = Action::Issue;
    Pipe pipe = Pipe::S;
    bool bypassesL2 = false;
    bool continues = false;  // It is a further part of the copy before it.
};

using Steps = std::vector<uint32_t>;

// Threads add to neighbouring ones, which must not share a line of the host's cache.
struct alignas(64) CoreTrace {
    std::shared_ptr<Steps> steps = noSteps();  // Cores that have ended share a list if they did the same.
    std::vector<uint64_t> payloads;            // Of the steps that have one, in order.
    bool isCube = false;
    bool hasEnded = false;

    static std::shared_ptr<Steps> noSteps() {
        static const auto none = std::make_shared<Steps>();
        return none;
    }
};

// Calls visit(entry, payload) for the steps that have one.
template <typename CoreTraceType, typename Visit>
void forEachPayload(const std::vector<Entry>& entries, CoreTraceType& core, Visit&& visit) {
    auto payload = core.payloads.begin();
    for (const uint32_t step : *core.steps) {
        if (hasPayload(entries[step].action)) visit(entries[step], *payload++);
    }
}

struct AddressRange {
    uint64_t begin, end;
};

struct Trace {
    const std::vector<Entry>* entries = nullptr;
    std::vector<CoreTrace> cores;  // Each block's are side by side.
    uint32_t coresPerBlock = 1;
    uint32_t residentBlocks = 1;          // How many the chip runs at once.
    std::vector<AddressRange> warm = {};  // What earlier launches have left in L2, the oldest first.

    uint32_t residentCores() const { return std::min<size_t>(cores.size(), size_t{residentBlocks} * coresPerBlock); }
};

struct Hardware {
    spec::Costs costs;
    double megahertz;
    double l2Bytes;

    double nanoseconds(double cycles) const { return cycles * 1000 / (megahertz * costs.clockRatio); }
    // Cores that start together ask for the same lines, and are served one after another.
    double scalarNanoseconds(const Entry& entry, double cores) const {
        return nanoseconds(entry.issue + entry.arithmetic * costs.arithmeticCycles) +
               entry.coldBytes * (costs.coldByteNs + cores * costs.sharedByteNs);
    }
};

}  // namespace ascsim::timing
