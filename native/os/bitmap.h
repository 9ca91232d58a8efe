// Ranges of bits in an array of words.
#pragma once

#include <algorithm>
#include <cstdint>

namespace ascsim {

constexpr uint64_t allBits = ~uint64_t{0};

// Another thread may be changing the bits of a word that lie outside the caller's range.
inline uint64_t sharedWord(const uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }

// The ranges are [begin, end), and not empty.
inline bool allSet(const uint64_t* words, uint64_t begin, uint64_t end) {
    const uint64_t first = begin / 64, last = (end - 1) / 64;
    const uint64_t head = allBits << begin % 64, tail = allBits >> (63 - (end - 1) % 64);
    if (first == last) return (~sharedWord(words[first]) & head & tail) == 0;
    uint64_t common = (sharedWord(words[first]) | ~head) & (sharedWord(words[last]) | ~tail);
    uint64_t i = first + 1;
    using Quad = uint64_t __attribute__((vector_size(16), aligned(8)));
    Quad wide = {allBits, allBits};
    for (; i + 8 <= last; i += 8) {
        const Quad* quads = reinterpret_cast<const Quad*>(words + i);
        wide &= (quads[0] & quads[1]) & (quads[2] & quads[3]);
    }
    for (; i < last; ++i) common &= words[i];
    return (common & wide[0] & wide[1]) == allBits;
}

template <bool isShared = false>
void assignBits(uint64_t* words, uint64_t begin, uint64_t end, bool value) {
    const uint64_t first = begin / 64, last = (end - 1) / 64;
    const uint64_t head = allBits << begin % 64, tail = allBits >> (63 - (end - 1) % 64);
    const uint64_t fill = value ? allBits : 0;
    const auto blend = [&](uint64_t& word, uint64_t mask) {
        if (!isShared) {
            word = (word & ~mask) | (fill & mask);
        } else if (mask == allBits) {
            __atomic_store_n(&word, fill, __ATOMIC_RELAXED);
        } else if (((sharedWord(word) ^ fill) & mask) != 0) {
            value ? __atomic_fetch_or(&word, mask, __ATOMIC_RELAXED)
                  : __atomic_fetch_and(&word, ~mask, __ATOMIC_RELAXED);
        }
    };
    if (first == last) return blend(words[first], head & tail);
    blend(words[first], head);
    std::fill(words + first + 1, words + last, fill);
    blend(words[last], tail);
}

// The first bit in [begin, end) that has the value, or `end`.
inline uint64_t findBit(const uint64_t* words, uint64_t begin, uint64_t end, bool value) {
    const uint64_t flip = value ? 0 : allBits;
    while (begin < end) {
        const uint64_t rest = (sharedWord(words[begin / 64]) ^ flip) >> begin % 64;
        if (rest != 0) return std::min(end, begin + __builtin_ctzll(rest));
        begin = (begin / 64 + 1) * 64;
    }
    return end;
}

// Calls visit(begin, end) for each longest range of bits that have the value.
template <typename Visit>
void forEachBitRange(const uint64_t* words, uint64_t begin, uint64_t end, bool value, Visit&& visit) {
    while ((begin = findBit(words, begin, end, value)) < end) {
        const uint64_t stop = findBit(words, begin, end, !value);
        visit(begin, stop);
        begin = stop;
    }
}

}  // namespace ascsim
