// Loads and stores of the scalar unit. The first in a stretch of memory is an instruction; it opens a window, and
// later ones there only leave a mark. The marks are announced as one batch before anything else happens on the core.
#pragma once

#include "device/bitmap.h"
#include "device/core.h"

namespace ascsim::device {

void loadScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, void* into);
void storeScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, const void* from);

constexpr unsigned windowShift = 12;
constexpr size_t windowWords = (size_t{1} << windowShift) / 64;
constexpr size_t windowCount = 2048;

struct alignas(64) Window {
    Site site;  // Null if it is closed.
    uintptr_t first;
    uint32_t starts;  // Accesses may start at this many addresses from `first`.
    uint32_t buffer;
    uintptr_t writtenBase;  // The address that the region's word of written bits for address 0 would have.
    uint32_t rereadsLeft;
    uint32_t accesses;
    bool changed;
    bool stores;
    uint8_t width;
    const char* api;
    Tensor tensor;
    uint64_t touched[windowWords];

    uint64_t& writtenWord(uintptr_t address) const {
        return *reinterpret_cast<uint64_t*>(writtenBase + address / 64 * 8);
    }
};

extern Window windows[windowCount];

inline Window& windowFor(Site site, uintptr_t address) {
    return windows[(reinterpret_cast<uintptr_t>(site) * 97 + (address >> windowShift)) % windowCount];
}

// A site that steps through memory leaves no mark for each access: its stride is marked when it ends.
struct alignas(64) Stride {
    Site site;
    uintptr_t next;
    uintptr_t end;  // 0 while the site is only watched for a second step.
    uintptr_t begin;
    Window* window;
    uint32_t buffer;
    bool changed;
};

constexpr size_t strideCount = 256;
extern Stride strides[strideCount];

inline Stride& strideFor(Site site) { return strides[reinterpret_cast<uintptr_t>(site) / 4 % strideCount]; }

// True if the access is the next of its site's stride.
__attribute__((always_inline)) inline bool step(Stride& stride, Site site, uintptr_t address, unsigned width,
                                                uint32_t buffer) {
    if (stride.next != address || address >= stride.end || stride.site != site || stride.buffer != buffer) return false;
    stride.next = address + width;
    return true;
}

void endStride(Stride& stride);
void beginStride(Stride& stride, Window& window);

// Marks an access if its window is open and nothing about it needs a closer look.
__attribute__((always_inline)) inline Window* mark(Site site, uintptr_t address, unsigned width, bool stores,
                                                   uint32_t buffer) {
    Window& window = windowFor(site, address);
    if (window.site != site || address - window.first >= window.starts || window.buffer != buffer ||
        (address & (width - 1)) != 0) {
        return nullptr;
    }
    const uint64_t bits = (allBits >> (64 - width)) << address % 64;
    uint64_t& written = window.writtenWord(address);
    uint64_t& touched = window.touched[address / 64 % windowWords];
    if ((~written & bits) != 0) {
        if (!stores) return nullptr;
        written |= bits;
        window.changed = true;
    }
    if (!stores && (touched & bits) != 0 && --window.rereadsLeft == 0) return nullptr;
    touched |= bits;
    ++window.accesses;

    Stride& stride = strideFor(site);
    const bool goesOn = stride.next == address && stride.site == site;
    if (stride.end != 0) endStride(stride);
    stride.site = site;
    stride.next = address + width;
    if (goesOn) beginStride(stride, window);
    return &window;
}

// An access that `mark` refused, as an instruction. `value` is null if the caller makes the access itself, afterwards.
void accessSlowly(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, bool opens = true);

// An access through a pointer to device memory, which the caller is about to make. Only a site that always
// accesses one word gets a window.
void accessThroughPointer(Core& core, Site site, const void* address, Memory memory, uint64_t width, bool stores,
                          bool isWord);

void forEachOpenWindow(FunctionRef<void(const Window&)> visit);

// For a kernel that a fault has stopped.
void dropWindows();

}  // namespace ascsim::device
