#include "machine/order/sharing.h"

#include <algorithm>

namespace ascsim::machine {

namespace {

struct BlocksShare {
    std::vector<const Stripe*> stripes;
    Hull hull;
};

bool isScalarStore(const Stripe& stripe) { return stripe.stamp.writes() && stripe.stamp.pipe() == Pipe::S; }

// Most kernels give each block a stretch of its own.
bool hullsMeet(std::vector<BlocksShare>& shares) {
    std::sort(shares.begin(), shares.end(), [](const auto& a, const auto& b) { return a.hull.begin < b.hull.begin; });
    return std::adjacent_find(shares.begin(), shares.end(),
                              [](const auto& a, const auto& b) { return a.hull.end > b.hull.begin; }) != shares.end();
}

}  // namespace

bool blocksShareWrites(const Task& task, const std::vector<const Footprint*>& footprints) {
    const auto hasWrite = [](const Footprint* footprint) {
        return std::any_of(footprint->stripes.begin(), footprint->stripes.end(),
                           [](const Stripe& stripe) { return stripe.stamp.writes(); });
    };
    if (std::none_of(footprints.begin(), footprints.end(), hasWrite)) return false;

    std::vector<BlocksShare> shares(task.shape.blocks);
    for (const Footprint* footprint : footprints) {
        for (const Stripe& stripe : footprint->stripes) {
            BlocksShare& share = shares[(stripe.stamp.actor - task.firstActor) / task.shape.coresPerBlock()];
            share.stripes.push_back(&stripe);
            share.hull.add(isScalarStore(stripe) ? stripe.hull().asLines() : stripe.hull());
        }
    }
    if (!hullsMeet(shares)) return false;

    ByteSet allRead, allWritten;
    for (const BlocksShare& share : shares) {
        ByteSet read, written;
        for (const Stripe* stripe : share.stripes)
            stripe->addTo(stripe->stamp.writes() ? written : read, isScalarStore(*stripe));
        if (written.meets(allWritten) || written.meets(allRead) || read.meets(allWritten)) return true;
        allRead.add(read);
        allWritten.add(written);
    }
    return false;
}

}  // namespace ascsim::machine
