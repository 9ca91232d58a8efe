#include "device/program_memory.h"

#include <link.h>

#include <map>

#include "device/core.h"

namespace ascsim::device {

namespace {

struct Segment {
    uintptr_t start, bytes;
    bool isWritable;
};

auto& segments = *new std::vector<Segment>;
auto& constants = *new std::map<std::pair<uintptr_t, uintptr_t>, Allocation>;

int addSegments(dl_phdr_info* module, size_t, void*) {
    for (int i = 0; i < module->dlpi_phnum; ++i) {
        const auto& header = module->dlpi_phdr[i];
        if (header.p_type != PT_LOAD) continue;
        segments.push_back({module->dlpi_addr + header.p_vaddr, header.p_memsz, (header.p_flags & PF_W) != 0});
    }
    return 0;
}

const Segment* findSegment(const void* address) {
    for (const bool isFresh : {false, true}) {
        for (const Segment& segment : segments) {
            if (reinterpret_cast<uintptr_t>(address) - segment.start < segment.bytes) return &segment;
        }
        if (isFresh) break;
        segments.clear();
        dl_iterate_phdr(addSegments, nullptr);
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
    const auto [entry, isNew] = constants.try_emplace({segment->start, segment->bytes});
    Allocation& allocation = entry->second;
    if (isNew) {
        const uintptr_t start = segment->start / cacheLineBytes * cacheLineBytes;
        allocation.slot = allocation.start = reinterpret_cast<uint8_t*>(start);
        allocation.slotBytes = allocation.paddedBytes = allocation.bytes =
            roundUp(segment->start + segment->bytes - start, cacheLineBytes);
        allocation.live = true;
        if (!allocation.written.reserve(allocation.bytes)) fail("there is no memory left for a kernel's constants");
        allocation.written.set(0, allocation.bytes);
    }
    return &allocation;
}

}  // namespace ascsim::device
