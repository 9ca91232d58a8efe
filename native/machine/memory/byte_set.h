// Sets of addresses, as a bit for each byte. Their cost goes by pages, however scattered the bytes are.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "os/bitmap.h"

namespace ascsim::machine {

constexpr unsigned markedPageShift = 12;
constexpr uint64_t markedPageBytes = uint64_t{1} << markedPageShift;

// A word is a line of 64 bytes.
struct alignas(64) PageBits {
    static constexpr size_t wordCount = markedPageBytes / 64;

    uint64_t words[wordCount] = {};

    bool isFull() const { return allSet(words, 0, markedPageBytes); }
};

struct MarkedPage {
    uintptr_t start;
    PageBits* bits;
};

// In the order of their addresses.
using Marks = std::vector<MarkedPage>;

// Joins runs that meet, and passes each on when it is complete.
template <typename Visit>
class RunJoiner {
public:
    explicit RunJoiner(Visit& to) : visit(to) {}
    ~RunJoiner() {
        if (begin != end) visit(begin, end);
    }

    void add(uintptr_t first, uintptr_t last) {
        if (first != end) {
            if (begin != end) visit(begin, end);
            begin = first;
        }
        end = last;
    }

    void add(uintptr_t page, const PageBits& bits) {
        if (bits.isFull()) return add(page, page + markedPageBytes);
        for (size_t word = 0; word < PageBits::wordCount; ++word) {
            const uintptr_t line = page + word * 64;
            for (uint64_t left = bits.words[word]; left != 0;) {
                // Adding the lowest bit carries through its run.
                const uint64_t carried = left + (left & -left);
                add(line + __builtin_ctzll(left), line + (carried == 0 ? 64 : __builtin_ctzll(carried)));
                left &= carried;
            }
        }
    }

private:
    Visit& visit;
    uintptr_t begin = 0, end = 0;
};

// Calls visit(begin, end) for each longest run of addresses.
template <typename Visit>
void forEachMarkedRun(const Marks& marks, Visit&& visit) {
    RunJoiner joiner(visit);
    for (const MarkedPage& page : marks) joiner.add(page.start, *page.bits);
}

class ByteSet {
public:
    void add(uintptr_t begin, uintptr_t end);
    void add(const Marks& marks);
    // With `asLines`, each byte brings its whole line of 64.
    void add(const ByteSet& other, bool asLines = false);
    bool meets(const ByteSet& other) const;

    template <typename Visit>
    void forEachRun(Visit&& visit) const {
        RunJoiner joiner(visit);
        for (const auto& [start, bits] : pages) {
            bits == nullptr ? joiner.add(start, start + markedPageBytes) : joiner.add(start, *bits);
        }
    }

    size_t pageCount() const { return pages.size(); }

private:
    void addPage(uintptr_t start, const PageBits* bits, bool asLines);

    std::map<uintptr_t, std::unique_ptr<PageBits>> pages;  // Null for a page that is in the set whole.
};

}  // namespace ascsim::machine
