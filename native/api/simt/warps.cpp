// A warp's call takes no mask, and acts on the threads that have come to it by the same path.
#include <algorithm>
#include <cmath>

#include "api/simt/threads.h"
#include "api/vector/convert.h"
#include "machine/finding.h"

namespace ascsim::simt {

namespace {

// The lane whose value this one gets.
uint32_t partnerOf(const Thread& self, uint32_t lane) {
    const uint32_t width = self.width, first = lane / width * width, place = lane - first;
    switch (self.kind) {
        case WarpCall::Shuffle:
            return first + self.operand % width;
        case WarpCall::ShuffleUp:
            return self.operand <= place ? lane - self.operand : lane;
        case WarpCall::ShuffleDown:
            return self.operand < width - place ? lane + self.operand : lane;
        default:
            return (lane ^ self.operand) < first + width ? lane ^ self.operand : lane;
    }
}

// As a tree of neighbouring pairs, of which a lane that is not active leaves the other as it is.
template <typename T, typename Round>
T reduced(WarpCall kind, T* values, uint32_t active, Round round) {
    for (uint32_t step = 1; step < warpLanes; step *= 2) {
        for (uint32_t lane = 0; lane < warpLanes; lane += 2 * step) {
            if ((active >> (lane + step) & 1) == 0) continue;
            const T own = values[lane], other = values[lane + step];
            const bool isBetter = other != other || (kind == WarpCall::Largest ? other > own : other < own);
            values[lane] = (active >> lane & 1) == 0 ? other
                           : kind == WarpCall::Sum   ? round(own + other)
                           : isBetter                ? other
                                                     : own;
            active |= 1u << lane;
        }
    }
    return values[0];
}

uint64_t reduceLanes(const Thread& leader, const Thread* lanes, uint32_t count, uint32_t active) {
    const Type type = leader.type;
    uint64_t bits = 0;
    if (vector::isFloating(type)) {
        float values[warpLanes] = {};
        for (uint32_t lane = 0; lane < count; ++lane) vector::toFloats(values + lane, type, &lanes[lane].bits, 1);
        const float result =
            reduced(leader.kind, values, active, [&](float sum) { return vector::roundAs(type, &sum, 1, {}), sum; });
        vector::fromFloats(type, &bits, &result, 1, {});
        return bits;
    }
    vector::withInteger(type, [&](auto zero) {
        __int128 values[warpLanes] = {};
        for (uint32_t lane = 0; lane < count; ++lane) values[lane] = static_cast<decltype(zero)>(lanes[lane].bits);
        bits = static_cast<uint64_t>(reduced(leader.kind, values, active, [](__int128 sum) { return sum; }));
    });
    return bits;
}

}  // namespace

// Branches join again further down, so the threads that are highest in the code go first.
bool completeWarpCall(Thread* lanes, uint32_t count, FunctionRef<std::string(uint32_t)> nameOfLane) {
    const auto waits = [](const Thread& each) { return each.state == Thread::State::InWarpCall; };
    const Thread* leader = nullptr;
    for (const Thread* each = lanes; each != lanes + count; ++each) {
        if (waits(*each) && (leader == nullptr || each->path < leader->path)) leader = each;
    }
    if (leader == nullptr) return false;
    uint32_t active = 0, votes = 0;
    const Thread* elsewhere = nullptr;
    for (uint32_t lane = 0; lane < count; ++lane) {
        if (!waits(lanes[lane])) continue;
        if (lanes[lane].path != leader->path) elsewhere = lanes + lane;
        active |= uint32_t{lanes[lane].path == leader->path} << lane;
        votes |= uint32_t{lanes[lane].bits != 0} << lane;
    }
    // The others may have left the loop, or be still in its last pass.
    if (elsewhere != nullptr && !leader->lastPath.empty() && !(leader->lastPath < leader->path))
        Finding(leader->waitsAt, "unchecked/divergence", Outcome::Harmless)
            .warning()
            .related("other", elsewhere->waitsAt)
            .report();

    const WarpCall kind = leader->kind;
    const uint64_t common = kind >= WarpCall::Sum ? reduceLanes(*leader, lanes, count, active) : votes & active;
    for (uint32_t lane = 0; lane < count; ++lane) {
        Thread& self = lanes[lane];
        ++self.phase.warpCalls;
        if ((active >> lane & 1) == 0) continue;
        self.state = Thread::State::Ready;
        self.result = common;
        if (kind == WarpCall::Ballot || kind >= WarpCall::Sum) continue;
        if (self.width < 1 || self.width > int32_t{warpLanes} || (self.width & (self.width - 1)) != 0) {
            Finding(self.waitsAt, "invalid-argument/warp-width", Outcome::WrongData)
                .fact("width", self.width)
                .inThread(nameOfLane(lane))
                .report();
            self.width = warpLanes;
        }
        const uint32_t partner = partnerOf(self, lane);
        self.isResultDoubted = (active >> partner & 1) == 0;
        self.operand = partner;
        self.result = self.isResultDoubted ? 0 : lanes[partner].bits;
    }
    return true;
}

}  // namespace ascsim::simt
