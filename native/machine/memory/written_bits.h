// A bit for each byte of a region: set if it holds a value that something wrote. Two summaries say which pages are
// written throughout, and how much from the start, so that most questions never reach the first.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include "os/bitmap.h"

namespace ascsim::machine {

// The ranges are [begin, end), and not empty. With `isShared`, other threads may be at work on other bytes.
class WrittenBits {
public:
    // False if there is no memory for them.
    bool reserve(uint64_t bytes) {
        const uint64_t pages = (bytes >> pageShift) + 1;
        storage.reset(static_cast<uint64_t*>(std::calloc(pages * wordsPerPage + pages / 64 + 1, sizeof(uint64_t))));
        wholePages = storage == nullptr ? nullptr : storage.get() + pages * wordsPerPage;
        capacity = bytes;
        return storage != nullptr;
    }

    // A caller may set bits here, but not clear them.
    uint64_t* words() const { return storage.get(); }

    bool all(uint64_t begin, uint64_t end) const { return isKnownWritten(begin, end) || allSet(words(), begin, end); }
    bool none(uint64_t begin, uint64_t end) const { return findBit(words(), begin, end, true) == end; }

    template <bool isShared = false>
    void set(uint64_t begin, uint64_t end) {
        if (isKnownWritten(begin, end)) return;
        assignBits<isShared>(words(), begin, end, true);
        // Buffers are written in any order, so the front may now reach past this one.
        if (!isShared && begin <= front)
            front = findBit(words(), end, std::min(end + frontsLookAhead, capacity), false);
        uint64_t first = begin >> pageShift;
        const uint64_t last = end >> pageShift;
        if (first == last) return;
        if (begin != first << pageShift && (isShared || !allSet(words(), first << pageShift, begin))) ++first;
        if (first != last) assignSharedPages(first, last, true);
    }

    template <bool isShared = false>
    void reset(uint64_t begin, uint64_t end) {
        assignBits<isShared>(words(), begin, end, false);
        if (begin < sharedWord(front)) __atomic_store_n(&front, isShared ? 0 : begin, __ATOMIC_RELAXED);
        assignSharedPages(begin >> pageShift, ((end - 1) >> pageShift) + 1, false);
    }

    // Brings the second level up to date, after threads have each written parts of pages.
    void findWholePages(uint64_t begin, uint64_t end) {
        for (uint64_t page = begin >> pageShift; page << pageShift < end; ++page) {
            const uint64_t start = page << pageShift;
            if (!inWholePages(start, start + 1) && allSet(words(), start, (page + 1) << pageShift))
                assignBits(wholePages, page, page + 1, true);
        }
    }

    bool isKnownWritten(uint64_t begin, uint64_t end) const {
        return end <= sharedWord(front) || inWholePages(begin, end);
    }

    bool inWholePages(uint64_t begin, uint64_t end) const {
        const uint64_t first = begin >> pageShift, last = (end - 1) >> pageShift;
        return first == last ? (sharedWord(wholePages[first / 64]) >> first % 64 & 1) != 0
                             : allSet(wholePages, first, last + 1);
    }

private:
    static constexpr unsigned pageShift = 12;
    static constexpr uint64_t frontsLookAhead = 512;
    static constexpr uint64_t wordsPerPage = (uint64_t{1} << pageShift) / 64;

    struct Release {
        void operator()(uint64_t* block) const { std::free(block); }
    };

    void assignSharedPages(uint64_t first, uint64_t last, bool value) {
        assignBits<true>(wholePages, first, last, value);
    }

    std::unique_ptr<uint64_t[], Release> storage;
    uint64_t* wholePages = nullptr;
    uint64_t capacity = 0, front = 0;
};

}  // namespace ascsim::machine
