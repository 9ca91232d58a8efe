// The program and the libraries that are loaded, as they lie in memory.
#pragma once

#include <cstdint>
#include <vector>

namespace ascsim {

struct Segment {
    uintptr_t start = 0, bytes = 0;
    bool isWritable = false;

    bool holds(uintptr_t address) const { return address - start < bytes; }
    bool holds(const void* address) const { return holds(reinterpret_cast<uintptr_t>(address)); }
};

struct LoadedModule {
    Segment code;
    std::vector<Segment> variables;
};

LoadedModule moduleAround(const void* code);
std::vector<Segment> allSegments();
// Grows whenever a library is unloaded, after which another may take its addresses.
uint64_t unloadCount();

}  // namespace ascsim
