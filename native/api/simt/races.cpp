// Sorts the rows by address, and looks only at those that overlap.
#include <algorithm>
#include <set>
#include <tuple>

#include "api/simt/stripes.h"
#include "machine/memory/placement.h"

namespace ascsim::simt {

namespace {

struct Touch {
    Row row;
    const Track* track;
    const Stripe* stripe;

    auto key() const {
        const Phase& phase = stripe->phase;
        return std::tuple(row.begin, row.end, row.firstThread, row.lastThread, track->call.site, track->access,
                          row.unit, phase.warpCalls, phase.fences, phase.heard, stripe->changes);
    }
    std::pair<uint32_t, uint32_t> threadsAt(const uint8_t* byte) const {
        if (row.unit == 0) return {row.firstThread, row.lastThread};
        const uint32_t thread = row.firstThread + (byte - row.begin) / row.unit;
        return {thread, thread};
    }
};

const char* verbOf(Access access) {
    return access == Access::Read ? "reads" : access == Access::Write ? "writes" : "updates";
}

class RaceFinder {
public:
    RaceFinder(FunctionRef<bool(uint32_t, const Phase&, uint32_t, const Phase&)> order,
               FunctionRef<std::string(uint32_t)> names)
        : precedes(order), nameOfThread(names) {}

    // One of them is a plain store. They may be the same.
    void compare(const Touch& a, const Touch& b) {
        const bool areStores = a.track->access == Access::Write && b.track->access == Access::Write;
        if (areStores && !a.stripe->changes && !b.stripe->changes) return;
        if (reported.count(std::minmax(a.track->call.site, b.track->call.site)) != 0) return;
        const bool areAlike =
            a.row.unit != 0 && a.row.unit == b.row.unit &&
            b.row.begin - a.row.begin == (int64_t{b.row.firstThread} - a.row.firstThread) * a.row.unit;
        if (areAlike) return;
        const uint8_t* end = std::min(a.row.end, b.row.end);
        for (const uint8_t* byte = std::max(a.row.begin, b.row.begin); byte < end; ++byte) {
            if (compareAt(byte, a, b, areStores) || (a.row.unit == 0 && b.row.unit == 0)) return;
        }
    }

private:
    bool compareAt(const uint8_t* byte, const Touch& a, const Touch& b, bool areStores) {
        const auto [firstOfA, lastOfA] = a.threadsAt(byte);
        const auto [firstOfB, lastOfB] = b.threadsAt(byte);
        for (uint32_t own = firstOfA; own <= lastOfA; ++own) {
            for (uint32_t other = firstOfB; other <= lastOfB; ++other) {
                const Phase &mine = a.stripe->phase, &theirs = b.stripe->phase;
                if (own == other || precedes(own, mine, other, theirs) || precedes(other, theirs, own, mine)) continue;
                // A store of what another thread has just stored changes nothing, in either order.
                const bool isLater = own > other;
                if (areStores && !(isLater ? a : b).stripe->changes) continue;
                isLater ? report(byte, a, own, b, other) : report(byte, b, other, a, own);
                return true;
            }
        }
        return false;
    }

    void report(const uint8_t* byte, const Touch& later, uint32_t thread, const Touch& earlier, uint32_t other) {
        const Track& track = *later.track;
        reported.insert(std::minmax(track.call.site, earlier.track->call.site));
        const bool isGlobal = track.tensor.memory == Memory::GM;
        const Buffer* buffer = isGlobal ? nullptr : core().buffers.buffers.find(track.tensor.buffer);
        const bool areStores = track.access == earlier.track->access;
        Finding finding(track.call, areStores ? "thread-race/both-write" : "thread-race/read-and-write",
                        Outcome::WrongData);
        finding.fact("self", nameOfThread(thread))
            .fact("other", nameOfThread(other))
            .fact("verb", verbOf(track.access))
            .fact("other_verb", verbOf(earlier.track->access))
            .fact("memory", track.tensor.memory)
            .fact("offset", byte - (buffer != nullptr ? buffer->start : track.region->start))
            .inThread(nameOfThread(thread))
            .related("other", earlier.track->call,
                     "thread " + nameOfThread(other) + " " + verbOf(earlier.track->access));
        if (buffer != nullptr) relateBuffer(finding, *buffer);
        if (isGlobal) finding.related("allocated", static_cast<const Allocation*>(track.region)->allocated);
        finding.report();
    }

    FunctionRef<bool(uint32_t, const Phase&, uint32_t, const Phase&)> precedes;
    FunctionRef<std::string(uint32_t)> nameOfThread;
    std::set<std::pair<Site, Site>> reported;
};

}  // namespace

void reportRaces(const std::vector<const Track*>& tracks,
                 FunctionRef<bool(uint32_t, const Phase&, uint32_t, const Phase&)> precedes,
                 FunctionRef<std::string(uint32_t)> nameOfThread) {
    std::vector<Touch> touches;
    for (const Track* track : tracks) {
        for (const Stripe& stripe : track->stripes)
            forEachRow(stripe, track->width, [&](const Row& row) { touches.push_back({row, track, &stripe}); });
    }
    const auto isBefore = [](const Touch& a, const Touch& b) {
        return a.row.begin != b.row.begin ? a.row.begin < b.row.begin : a.key() < b.key();
    };
    std::sort(touches.begin(), touches.end(), isBefore);
    RaceFinder finder(precedes, nameOfThread);
    // Those that reach the row at hand: stores that change a value, stores that do not, and the rest.
    std::vector<const Touch*> reaching[3];
    for (size_t i = 0; i < touches.size(); ++i) {
        const Touch& own = touches[i];
        if (i != 0 && own.key() == touches[i - 1].key()) continue;
        const size_t kind = own.track->access != Access::Write ? 2 : !own.stripe->changes;
        if (kind == 0 && own.row.unit == 0) finder.compare(own, own);
        for (size_t other = 0; other < std::size(reaching); ++other) {
            if (other == kind && kind != 0) continue;
            auto& list = reaching[other];
            const auto hasEnded = [&](const Touch* each) { return each->row.end <= own.row.begin; };
            list.erase(std::remove_if(list.begin(), list.end(), hasEnded), list.end());
            for (const Touch* each : list) finder.compare(*each, own);
        }
        reaching[kind].push_back(&own);
    }
}

}  // namespace ascsim::simt
