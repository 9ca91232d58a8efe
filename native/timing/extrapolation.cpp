#include "timing/extrapolation.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace ascsim::timing {

using namespace machine;

namespace {

constexpr uint64_t alignment = 512;

// If a block uses a quarter of an allocation, there are four shares, and the blocks take them in turn. What matters to
// the L2 cache is how many blocks read the same bytes, not which.
std::vector<uint64_t> sharesOfAllocations(const Trace& trace, uint32_t block,
                                          const std::vector<const Region*>& allocations) {
    std::vector<uint64_t> used(allocations.size());
    std::unordered_set<uint64_t> seen;
    for (uint32_t rank = 0; rank < trace.coresPerBlock; ++rank) {
        forEachPayload(*trace.entries, trace.cores[block * trace.coresPerBlock + rank],
                       [&](const Entry& entry, uint64_t address) {
                           if (entry.action != Action::Await && seen.insert(address).second)
                               used[(address >> allocationShift) - 1] += entry.bursts * entry.burstBytes;
                       });
    }
    const double blocks = trace.cores.size() / trace.coresPerBlock;
    std::vector<uint64_t> shares;
    for (size_t i = 0; i < used.size(); ++i)
        shares.push_back(
            std::lround(std::clamp(1.0 * allocations[i]->paddedBytes / std::max<uint64_t>(used[i], 1), 1.0, blocks)));
    return shares;
}

}  // namespace

void extrapolate(Trace& trace, const Launch& launch, const std::vector<const Region*>& allocations) {
    const uint32_t size = trace.coresPerBlock;
    uint32_t model = launch.runningBlock(0);
    std::vector<uint64_t> shares;
    for (uint32_t block = 0; block < launch.task.shape.blocks; ++block) {
        if (launch.runsBlock(block)) {
            if (std::exchange(model, block) != block) shares.clear();
            continue;
        }
        if (shares.empty()) shares = sharesOfAllocations(trace, model, allocations);
        for (uint32_t rank = 0; rank < size; ++rank) {
            CoreTrace& copy = trace.cores[block * size + rank] = trace.cores[model * size + rank];
            forEachPayload(*trace.entries, copy, [&](const Entry& entry, uint64_t& payload) {
                if (entry.action == Action::Await) {
                    const bool isFromOwnBlock = (payload >> 32) / size == model;
                    if (isFromOwnBlock) payload += (uint64_t{block} - model) * size << 32;
                    return;
                }
                const uint64_t number = payload >> allocationShift, offset = payload - (number << allocationShift);
                const uint64_t count = shares[number - 1], bytes = allocations[number - 1]->paddedBytes;
                // Shares may be columns, which no shift within the allocation would keep apart, so each gets a copy of
                // it.
                const uint64_t share = (block + count - model % count) % count;
                payload = (number << allocationShift) + offset + share * roundUp(bytes, alignment);
            });
        }
    }
}

}  // namespace ascsim::timing
