#include "os/modules.h"

#include <link.h>

#include "os/function_ref.h"

namespace ascsim {

namespace {

// Stops when `visit` returns true.
void forEachModule(FunctionRef<bool(const dl_phdr_info&)> visit) {
    dl_iterate_phdr([](dl_phdr_info* module, size_t,
                       void* callback) -> int { return (*static_cast<decltype(visit)*>(callback))(*module); },
                    &visit);
}

std::vector<Segment> segmentsOf(const dl_phdr_info& module) {
    std::vector<Segment> segments;
    for (const auto* header = module.dlpi_phdr; header != module.dlpi_phdr + module.dlpi_phnum; ++header) {
        if (header->p_type != PT_LOAD) continue;
        segments.push_back({module.dlpi_addr + header->p_vaddr, header->p_memsz, (header->p_flags & PF_W) != 0});
    }
    return segments;
}

}  // namespace

LoadedModule moduleAround(const void* code) {
    LoadedModule found;
    forEachModule([&](const dl_phdr_info& module) {
        found = {};
        for (const Segment& segment : segmentsOf(module)) {
            if (segment.holds(code)) found.code = segment;
            if (segment.isWritable) found.variables.push_back(segment);
        }
        return found.code.holds(code);
    });
    return found;
}

std::vector<Segment> allSegments() {
    std::vector<Segment> all;
    forEachModule([&](const dl_phdr_info& module) {
        for (const Segment& segment : segmentsOf(module)) all.push_back(segment);
        return false;
    });
    return all;
}

uint64_t unloadCount() {
    uint64_t count = 0;
    forEachModule([&](const dl_phdr_info& module) { return count = module.dlpi_subs, true; });
    return count;
}

}  // namespace ascsim
