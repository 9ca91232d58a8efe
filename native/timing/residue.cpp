#include "timing/residue.h"

#include "machine/memory/global_memory.h"

namespace ascsim::timing {

namespace {

// For each allocation, the offsets from the first that the launch touches to the last.
std::vector<AddressRange> touchedBy(const Trace& trace, const std::vector<const machine::Region*>& allocations) {
    std::vector<AddressRange> touched(allocations.size(), {UINT64_MAX, 0});
    for (const CoreTrace& core : trace.cores) {
        forEachPayload(*trace.entries, core, [&](const Entry& entry, uint64_t address) {
            if (entry.action == Action::Await || entry.bypassesL2) return;
            const uint64_t number = address >> allocationShift, bytes = allocations[number - 1]->paddedBytes;
            // Blocks that are extrapolated lie in copies of the allocation.
            const uint64_t begin = std::min(address - (number << allocationShift), bytes);
            const uint64_t reach = (entry.bursts - 1) * std::max<int64_t>(entry.stride, 0) + entry.burstBytes;
            AddressRange& range = touched[number - 1];
            range = {std::min(range.begin, begin), std::max(range.end, std::min(begin + reach, bytes))};
        });
    }
    return touched;
}

}  // namespace

void Residue::pass(Trace& trace, const std::vector<const machine::Region*>& allocations, uint64_t bytes) {
    const auto idOf = [&](size_t index) { return static_cast<const machine::Allocation*>(allocations[index])->id; };
    for (const Part& part : parts) {
        for (size_t index = 0; index < allocations.size(); ++index) {
            const uint64_t base = uint64_t{index + 1} << allocationShift;
            if (idOf(index) == part.allocation)
                trace.warm.push_back({base + part.offsets.begin, base + part.offsets.end});
        }
    }
    const std::vector<AddressRange> touched = touchedBy(trace, allocations);
    uint64_t total = 0;
    for (const AddressRange& range : touched) total += range.end - std::min(range.begin, range.end);
    // Each core has then driven out the start of its share, and a launch that follows it drives out the rest.
    if (total > bytes) return parts.clear();
    for (size_t index = 0; index < touched.size(); ++index) {
        const auto [begin, end] = touched[index];
        if (begin >= end) continue;
        const auto isCovered = [&, begin = begin, end = end](const Part& part) {
            return part.allocation == idOf(index) && part.offsets.begin >= begin && part.offsets.end <= end;
        };
        parts.erase(std::remove_if(parts.begin(), parts.end(), isCovered), parts.end());
        parts.push_back({idOf(index), {begin, end}});
    }
    constexpr size_t mostParts = 256;
    uint64_t held = 0;
    size_t kept = 0;
    for (auto part = parts.rbegin(); part != parts.rend() && held < bytes && kept < mostParts; ++part, ++kept) {
        AddressRange& range = part->offsets;
        range.begin = range.end - std::min(range.end - range.begin, bytes - held);
        held += range.end - range.begin;
    }
    parts.erase(parts.begin(), parts.end() - kept);
}

}  // namespace ascsim::timing
