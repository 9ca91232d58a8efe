// For Python: which call last wrote each byte of global memory, and what a launch overwrote.
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>
#include <map>
#include <utility>

#include "ascsim/embedding.h"
#include "checks/checks.h"
#include "checks/range_map.h"
#include "device/device.h"
#include "device/record.h"
#include "device/sites.h"

namespace ascsim::checks {

using namespace device;

namespace {

constexpr unsigned pageBits = 16;
constexpr uint64_t savedPageBytes = 16384;
constexpr size_t mostRanges = 20000;
constexpr size_t mostSparePages = (size_t{256} << 20) / savedPageBytes;

// A copy of part of a page. Bytes that held no value need none.
struct Saved {
    Allocation* allocation;
    uint64_t begin, end;
    const uint8_t* copy;
};

struct alignas(64) Page {
    uint8_t bytes[savedPageBytes];
};

// The copy is hardly ever read, so it goes past the caches.
void copyAway(Page& to, const uint8_t* from, size_t bytes) {
#ifdef __SSE2__
    if (bytes == sizeof to) {
        for (size_t i = 0; i < sizeof to / sizeof(__m128i); ++i) {
            _mm_stream_si128(reinterpret_cast<__m128i*>(&to) + i,
                             _mm_load_si128(reinterpret_cast<const __m128i*>(from) + i));
        }
        return;
    }
#endif
    std::memcpy(to.bytes, from, bytes);
}

struct Written {
    RangeMap<uint32_t> sites{pageBits};
    std::vector<uint64_t> savedIn;  // The round in which each page was last saved.
    uint64_t lastRound = 0;
    bool isReread = false, mayBeScratch = false;
};

class Writers final : public Observer {
public:
    void before(Core&, const Instruction& instruction) override {
        for (const Operand& operand : instruction) {
            if (operand.empty() || !isDeviceAddress(operand.region->start)) continue;
            if (!operand.writes()) {
                noteRead(operand);
                continue;
            }
            Written& written = byRegion[operand.region];
            written.lastRound = keeps ? round : 0;
            forEachSpan(operand, [&](const uint8_t* start, uint64_t bytes) {
                if (keeps) save(written, *static_cast<Allocation*>(operand.region), start, bytes);
                assign(written, *operand.region, start, bytes, instruction.site);
            });
        }
    }

    void transfer(Call, TransferSide to, TransferSide, uint64_t bytes) override {
        const auto found = byRegion.find(to.allocation);
        if (found != byRegion.end()) assign(found->second, *to.allocation, to.address, bytes, 0);
    }

    void freeing(Call, Allocation& allocation) override {
        byRegion.erase(&allocation);
        for (Saved& each : saved) each.allocation = each.allocation == &allocation ? nullptr : each.allocation;
    }

    Written* find(const Region* region) {
        const auto found = byRegion.find(region);
        return found == byRegion.end() ? nullptr : &found->second;
    }

    bool isOfThisRound(const Written* written) const { return written != nullptr && written->lastRound == round; }

    void keep() { keeps = true, ++round; }

    void drop(bool restores) {
        for (const Saved& each : saved) {
            if (!restores || each.allocation == nullptr) continue;
            uint8_t* const start = each.allocation->start + each.begin;
            if (each.copy != nullptr) {
                std::memcpy(start, each.copy, each.end - each.begin);
            } else {
                std::memset(start, 0, each.end - each.begin);
            }
            each.allocation->written.set(each.begin, each.end);
            byRegion.erase(each.allocation);
        }
        keeps = false;
        saved.clear();
        pagesInUse = 0;
        if (pages.size() > mostSparePages) pages.resize(mostSparePages);
    }

    std::string describe(const void* address, uint64_t bytes) const {
        const Allocation* allocation = allocationNear(address);
        const auto found = byRegion.find(allocation);
        if (found == byRegion.end()) return "[]";
        struct Range {
            uint64_t begin, end;
            uint32_t site;
        };
        std::vector<Range> ranges;
        const uint64_t offset = allocation->offsetOf(address);
        found->second.sites.forEach(offset, offset + bytes, [&](uint32_t site, uint64_t begin, uint64_t end) {
            if (site == 0) return;
            const bool continues = !ranges.empty() && ranges.back().end == begin && ranges.back().site == site;
            if (continues) ranges.back().end = end;
            if (!continues && ranges.size() < mostRanges) ranges.push_back({begin, end, site});
            // Site 0 is no place, which leaves the rest as written by some kernel.
            if (!continues && ranges.size() == mostRanges) ranges.back() = {ranges.back().begin, offset + bytes, 0};
        });
        std::map<uint32_t, std::string> places;
        std::vector<std::string> items;
        for (const auto& [begin, end, site] : ranges) {
            std::string& place = places[site];
            if (place.empty()) place = jsonPlace(siteWithId(site).call.site);
            items.push_back(jsonList({std::to_string(begin - offset), std::to_string(end - offset), place}));
        }
        return jsonList(items);
    }

private:
    // Its first byte stands for an operand, which keeps this cheap for a kernel that works in place.
    void noteRead(const Operand& operand) {
        Written* written = find(operand.region);
        if (written == nullptr || written->isReread) return;
        operand.region->clip(operand.start, 1, [&](uint64_t begin, uint64_t end) {
            written->sites.forEach(begin, end,
                                   [&](uint32_t site, uint64_t, uint64_t) { written->isReread = site != 0; });
        });
    }

    static void assign(Written& written, const Region& region, const uint8_t* start, uint64_t bytes, uint32_t site) {
        region.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
            written.sites.update(begin, end, [&](uint32_t& value, uint64_t, uint64_t) { value = site; });
        });
    }

    // Pages go by address, because a scalar store is announced only if it is its site's first in a smaller such page.
    void save(Written& written, Allocation& allocation, const uint8_t* start, uint64_t bytes) {
        const uint64_t lead = reinterpret_cast<uintptr_t>(allocation.start) % savedPageBytes;
        if (written.savedIn.empty()) written.savedIn.resize((lead + allocation.paddedBytes) / savedPageBytes + 1);
        allocation.clip(start, bytes, [&](uint64_t first, uint64_t last) {
            for (uint64_t page = (lead + first) / savedPageBytes; page * savedPageBytes < lead + last; ++page) {
                if (std::exchange(written.savedIn[page], round) == round) continue;
                const uint64_t begin = std::max(page * savedPageBytes, lead) - lead;
                const uint64_t end = std::min((page + 1) * savedPageBytes - lead, allocation.paddedBytes);
                Saved& entry = saved.emplace_back(Saved{&allocation, begin, end, nullptr});
                if (allocation.written.none(begin, end)) continue;
                if (pagesInUse == pages.size()) pages.emplace_back(new Page);
                Page& copy = *pages[pagesInUse++];
                copyAway(copy, allocation.start + begin, end - begin);
                entry.copy = copy.bytes;
            }
        });
    }

    std::map<const Region*, Written> byRegion;
    bool keeps = false;
    uint64_t round = 0;
    std::vector<Saved> saved;
    std::vector<std::unique_ptr<Page>> pages;
    size_t pagesInUse = 0;
};

Writers* writers = nullptr;

}  // namespace

void recordWriters() {
    if (writers == nullptr) observe(writers = new Writers, Observer::Before);
}

void keepOverwritten() { writers->keep(); }

void dropOverwritten(bool restores) { writers->drop(restores); }

bool mayBeScratch(const Allocation& allocation) {
    const Written* written = writers == nullptr ? nullptr : writers->find(&allocation);
    return written != nullptr && written->mayBeScratch;
}

}  // namespace ascsim::checks

bool ascsim_is_overwritten(const void* address) {
    const std::lock_guard guard(ascsim::device::lock());
    return ascsim::checks::writers->isOfThisRound(
        ascsim::checks::writers->find(ascsim::device::allocationNear(address)));
}

bool ascsim_is_reread(const void* address) {
    const std::lock_guard guard(ascsim::device::lock());
    const auto* written = ascsim::checks::writers->find(ascsim::device::allocationNear(address));
    return written != nullptr && written->isReread;
}

void ascsim_take_as_scratch(const void* address) {
    const std::lock_guard guard(ascsim::device::lock());
    if (auto* written = ascsim::checks::writers->find(ascsim::device::allocationNear(address))) {
        written->mayBeScratch = true;
    }
}

const char* ascsim_writers(const void* address, uint64_t bytes) {
    const std::lock_guard guard(ascsim::device::lock());
    static auto& text = *new std::string;
    return (text = ascsim::checks::writers->describe(address, bytes)).c_str();
}
