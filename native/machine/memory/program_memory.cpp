#include "machine/memory/program_memory.h"

#include "machine/worker.h"

namespace ascsim::machine {

namespace {

struct KnownSegments {
    std::vector<Segment> all;
};

const Segment* findSegment(const void* address) {
    std::vector<Segment>& segments = core().worker->scratch.get<KnownSegments>().all;
    for (const bool isFresh : {false, true}) {
        for (Segment& segment : segments) {
            if (!segment.holds(address)) continue;
            // A loop over a table comes here for each element.
            std::swap(segment, segments.front());
            return &segments.front();
        }
        if (!isFresh) segments = allSegments();
    }
    return nullptr;
}

}  // namespace

bool isProgramData(const void* address, uint64_t bytes) {
    const Segment* segment = findSegment(address);
    return segment != nullptr && bytes <= segment->start + segment->bytes - reinterpret_cast<uintptr_t>(address);
}

Allocation* constantsAt(const void* address) {
    const Segment* segment = findSegment(address);
    if (segment == nullptr || segment->isWritable) return nullptr;
    return &core().globalMemory->constants(segment->start, segment->bytes);
}

}  // namespace ascsim::machine
