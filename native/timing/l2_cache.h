// Which lines L2 holds. The least recently used leave first, and each one that leaves has a written line sent to
// memory. So has each read that misses while more than a share of the lines are written.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

namespace ascsim::timing {

class L2Cache {
public:
    L2Cache(uint64_t lines, double writtenShare)
        : capacity(lines), mostWritten(lines * writtenShare), arrivals(lines) {}

    // True for a hit. Either way the cache holds the line afterwards.
    __attribute__((always_inline)) bool use(uint64_t line, bool writes) {
        uint64_t& state = stateOf(line);
        const uint64_t age = arrivals - (state >> 1);
        if (age < capacity / 2 && !writes) return true;
        const bool hits = age < capacity;
        const bool wasWritten = hits && (state & 1) != 0;
        written += writes && !wasWritten;
        // Moving only the older half to the front is close to true order, with no list to keep.
        const uint64_t arrival = age < capacity / 2 ? state >> 1 : ++arrivals;
        state = arrival << 1 | (writes || wasWritten);
        if (!hits && (++fills > capacity ? written != 0 : !writes && written > mostWritten)) --written, ++writeBacks;
        return hits;
    }

    uint64_t writeBacks = 0;

private:
    static constexpr uint64_t pageLines = 1024, pagesRemembered = 2048;
    using Page = std::array<uint64_t, pageLines>;  // Twice each line's arrival, and 1 if it has been written.

    uint64_t& stateOf(uint64_t line) {
        if (line / pageLines != latestNumber) [[unlikely]]
            turnTo(line / pageLines);
        return (*latest)[line % pageLines];
    }

    __attribute__((noinline)) void turnTo(uint64_t number) {
        auto& [known, page] = recent[(number * 0x9E3779B97F4A7C15 >> 32) % pagesRemembered];
        if (page == nullptr || known != number) {
            std::unique_ptr<Page>& owner = pages[number];
            if (owner == nullptr) owner = std::make_unique<Page>();
            known = number;
            page = owner.get();
        }
        latestNumber = number;
        latest = page;
    }

    uint64_t capacity, mostWritten, arrivals, fills = 0, written = 0;
    uint64_t latestNumber = UINT64_MAX;
    Page* latest = nullptr;
    std::unordered_map<uint64_t, std::unique_ptr<Page>> pages;
    std::pair<uint64_t, Page*> recent[pagesRemembered] = {};
};

}  // namespace ascsim::timing
