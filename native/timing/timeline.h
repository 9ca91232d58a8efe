// What one core's pipes did, and when: the first spans in full, and the load over the whole launch.
#pragma once

#include <algorithm>

#include "timing/trace.h"

namespace ascsim::timing {

constexpr uint32_t noEntry = UINT32_MAX;

// Why a pipe was idle. The first values are those of Pipe.
enum class Cause : uint8_t { Core = pipeCount, Launch, None };

constexpr Cause causeOf(Pipe pipe) { return static_cast<Cause>(pipe); }

struct Reason {
    Cause cause = Cause::None;
    uint32_t entry = noEntry;  // The flag or barrier.
};

struct Span {
    double start, end;
    uint32_t entry;
    Reason reason;
};

class Timeline {
public:
    static constexpr size_t binCount = 512;
    static constexpr int apart = -1;

    explicit Timeline(size_t mostSpans) : room(mostSpans) {}

    // A span lengthens the one before it if they meet and are of one group.
    void add(Pipe pipe, const Span& span, int group) {
        addLoad(load[indexOf(pipe)], span.start, span.end);
        std::vector<Span>& lane = spans[indexOf(pipe)];
        if (span.start >= cutAt) return;
        if (!lane.empty() && span.reason.cause == Cause::None && group != apart && group == lastGroups[indexOf(pipe)]) {
            lane.back().end = span.end;
            return;
        }
        lastGroups[indexOf(pipe)] = group;
        lane.push_back(span);
        // The other pipes may be behind this one, and go on up to the same time.
        if (room != 0 && --room == 0) cutAt = span.end;
    }

    // Makes the bins reach this far.
    void widen(double end) {
        for (; end > binNanoseconds * binCount; binNanoseconds *= 2) {
            for (std::vector<double>& bins : load) {
                for (size_t i = 0; i < bins.size(); ++i) bins[i] = i < binCount / 2 ? bins[2 * i] + bins[2 * i + 1] : 0;
            }
        }
    }

    std::vector<Span> spans[pipeCount];
    std::vector<double> load[pipeCount];  // Busy nanoseconds in each bin.
    double binNanoseconds = 4;
    double cutAt = __builtin_inf();

private:
    void addLoad(std::vector<double>& bins, double start, double end) {
        if (bins.empty()) bins.resize(binCount);
        widen(end);
        for (size_t bin = static_cast<size_t>(start / binNanoseconds); start < end && bin < binCount; ++bin) {
            const double stop = std::min(end, (bin + 1) * binNanoseconds);
            bins[bin] += stop - start;
            start = stop;
        }
    }

    size_t room;
    int lastGroups[pipeCount] = {};
};

}  // namespace ascsim::timing
