// A bit for each byte of a region: set if it holds a value that something wrote. A second level says which pages are
// written throughout, so that most questions never reach the first.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include "device/bitmap.h"

namespace ascsim::device {

// The ranges are [begin, end), and not empty.
class WrittenBits {
public:
    // False if there is no memory for them.
    bool reserve(uint64_t bytes) {
        const uint64_t pages = (bytes >> pageShift) + 1;
        wordCount = pages * wordsPerPage + pages / 64 + 1;
        storage.reset(static_cast<uint64_t*>(std::calloc(wordCount, sizeof(uint64_t))));
        wholePages = storage == nullptr ? nullptr : storage.get() + pages * wordsPerPage;
        return storage != nullptr;
    }

    void clear() { std::memset(storage.get(), 0, wordCount * sizeof(uint64_t)); }

    // A caller may set bits here, but not clear them.
    uint64_t* words() const { return storage.get(); }

    bool all(uint64_t begin, uint64_t end) const { return inWholePages(begin, end) || allSet(words(), begin, end); }
    bool none(uint64_t begin, uint64_t end) const { return findBit(words(), begin, end, true) == end; }

    void set(uint64_t begin, uint64_t end) {
        if (inWholePages(begin, end)) return;
        assignBits(words(), begin, end, true);
        uint64_t first = begin >> pageShift;
        const uint64_t last = end >> pageShift;
        if (first == last) return;
        if (begin != first << pageShift && !allSet(words(), first << pageShift, begin)) ++first;
        if (first != last) assignBits(wholePages, first, last, true);
    }

    void reset(uint64_t begin, uint64_t end) {
        assignBits(words(), begin, end, false);
        assignBits(wholePages, begin >> pageShift, ((end - 1) >> pageShift) + 1, false);
    }

private:
    static constexpr unsigned pageShift = 12;
    static constexpr uint64_t wordsPerPage = (uint64_t{1} << pageShift) / 64;

    struct Release {
        void operator()(uint64_t* block) const { std::free(block); }
    };

    bool inWholePages(uint64_t begin, uint64_t end) const {
        const uint64_t first = begin >> pageShift, last = (end - 1) >> pageShift;
        return first == last ? (wholePages[first / 64] >> first % 64 & 1) != 0 : allSet(wholePages, first, last + 1);
    }

    std::unique_ptr<uint64_t[], Release> storage;
    uint64_t* wholePages = nullptr;
    uint64_t wordCount = 0;
};

}  // namespace ascsim::device
