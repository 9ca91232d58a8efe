// Sets of addresses, as a bit for each byte. Their cost goes by pages, however scattered the bytes are.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "os/bitmap.h"

namespace ascsim::machine {

constexpr unsigned markedPageShift = 12;
constexpr uint64_t markedPageBytes = uint64_t{1} << markedPageShift;

// A word for each line of 64 bytes. Scalar loops mostly touch few lines of a page, so the others are never looked at.
class PageBits {
public:
    static constexpr size_t lineCount = markedPageBytes / 64;
    static size_t lineOf(uintptr_t address) { return address / 64 % lineCount; }

    // `bits` is not 0.
    void add(size_t line, uint64_t bits) { words[line] |= bits, lines |= uint64_t{1} << line; }
    template <unsigned count>
    void fillLines(size_t first) {
        std::fill_n(words + first, count, allBits);
        lines |= allBits >> (64 - count) << first;
    }
    // The offsets are [begin, end).
    void addRange(uint64_t begin, uint64_t end) {
        assignBits(words, begin, end, true);
        assignBits(&lines, begin / 64, (end + 63) / 64, true);
    }
    // Takes the other's bits in each line where this has some too.
    void takeSharedLines(PageBits& other) {
        forEachBit(lines & other.lines, [&](size_t line) { words[line] |= std::exchange(other.words[line], 0); });
        other.lines &= ~lines;
    }
    void clear() {
        if (lines == allBits) return void(*this = {});
        forEachBit(std::exchange(lines, 0), [&](size_t line) { words[line] = 0; });
    }

    // Calls visit(line, bits) for each line that has any, in order.
    template <typename Visit>
    void forEachLine(Visit&& visit) const {
        forEachBit(lines, [&](size_t line) { visit(line, words[line]); });
    }
    uint64_t bitsOf(size_t line) const { return words[line]; }
    bool isBlank() const { return lines == 0; }
    bool isFull() const { return lines == allBits && allSet(words, 0, markedPageBytes); }
    // The offsets around the bits of a page that is not blank.
    uint64_t begin() const { return __builtin_ctzll(lines) * 64 + __builtin_ctzll(words[__builtin_ctzll(lines)]); }
    uint64_t end() const {
        const size_t last = 63 - __builtin_clzll(lines);
        return last * 64 + 64 - __builtin_clzll(words[last]);
    }

private:
    template <typename Visit>
    static void forEachBit(uint64_t bits, Visit&& visit) {
        for (; bits != 0; bits &= bits - 1) visit(__builtin_ctzll(bits));
    }

    uint64_t lines = 0;  // A bit for each word that is not 0.
    uint64_t words[lineCount] = {};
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
        bits.forEachLine([&](size_t index, uint64_t left) {
            const uintptr_t line = page + index * 64;
            while (left != 0) {
                // Adding the lowest bit carries through its run.
                const uint64_t carried = left + (left & -left);
                add(line + __builtin_ctzll(left), line + (carried == 0 ? 64 : __builtin_ctzll(carried)));
                left &= carried;
            }
        });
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
