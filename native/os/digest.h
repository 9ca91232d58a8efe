// A 64-bit hash of a sequence of words and byte ranges.
#pragma once

#include <cstdint>

namespace ascsim {

class Digest {
public:
    void add(uint64_t word) { state = mixed(state, word); }

    // It is also given stacks, whose guard zones a sanitizer would not let it read.
    __attribute__((no_sanitize("address"))) void add(const void* start, uint64_t bytes) {
        using Word = uint64_t __attribute__((aligned(1), may_alias));
        const auto* words = static_cast<const Word*>(start);
        uint64_t strands[4] = {1, 2, 3, 4};  // Independent, so the processor works on all at once.
        uint64_t done = 0;
        for (; done + sizeof strands <= bytes; done += sizeof strands) {
            for (uint64_t& strand : strands) strand = mixed(strand, *words++);
        }
        for (const uint64_t strand : strands) add(strand);
        for (; done < bytes; ++done) add(static_cast<const uint8_t*>(start)[done]);
    }

    uint64_t value() const { return state; }

private:
    __attribute__((always_inline)) static uint64_t mixed(uint64_t state, uint64_t word) {
        const uint64_t product = (state ^ word) * 0x9E3779B97F4A7C15;
        return (product ^ product >> 29) + 1;
    }

    uint64_t state = 0;
};

}  // namespace ascsim
