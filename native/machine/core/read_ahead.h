// Brings the next tiles of global memory into the host's caches while the checks of this tile run. A kernel copies one
// array at a time, which the processor's own prefetcher follows too late. No result depends on any of this.
#pragma once

#include <cstdint>

namespace ascsim::machine {

class ReadAhead {
public:
    // A copy has just touched these bytes, so the next probably follows on.
    void after(const uint8_t* start, uint64_t bytes) {
        if (bytes < shortest) {
            for (uint64_t offset = 0; offset < bytes; offset += lineBytes)
                __builtin_prefetch(start + 2 * bytes + offset);
            return;
        }
        if (bytes > longest) return;
        streams[added++ % streamCount] = {start + bytes, start + 2 * bytes};
        if (added - done > streamCount) done = added - streamCount;
    }

    // Asks for only as many lines as the processor can have in flight.
    void step() {
        if (done == added) return;
        Stream& stream = streams[done % streamCount];
        for (unsigned line = 0; line < linesPerStep; ++line)
            __builtin_prefetch(stream.next + line * lineBytes, 0, intoSecondLevel);
        stream.next += linesPerStep * lineBytes;
        if (stream.next >= stream.end) ++done;
    }

private:
    static constexpr unsigned streamCount = 4, linesPerStep = 16, lineBytes = 64;
    static constexpr int intoSecondLevel = 2;
    static constexpr uint64_t shortest = linesPerStep * lineBytes, longest = 65536;

    struct Stream {
        const uint8_t *next, *end;
    };

    uint32_t added = 0, done = 0;
    Stream streams[streamCount]{};
};

}  // namespace ascsim::machine
