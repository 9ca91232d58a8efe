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
    bool changed;
    bool stores;
    uint8_t width;
    const char* api;
    Tensor tensor;
    uint64_t touched[windowWords];
};

extern Window windows[windowCount];

inline Window& windowFor(Site site, uintptr_t address) {
    return windows[(reinterpret_cast<uintptr_t>(site) * 97 + (address >> windowShift)) % windowCount];
}

// Marks an access if its window is open and nothing about it needs a closer look.
template <unsigned width, bool stores>
__attribute__((always_inline)) inline Window* mark(Site site, uintptr_t address, uint32_t buffer) {
    Window& window = windowFor(site, address);
    if (__builtin_expect(window.site != site || address - window.first >= window.starts || window.buffer != buffer ||
                             address % width != 0,
                         0)) {
        return nullptr;
    }
    const uint64_t bits = (allBits >> (64 - width)) << address % 64;
    uint64_t& written = *reinterpret_cast<uint64_t*>(window.writtenBase + address / 64 * 8);
    uint64_t& touched = window.touched[address / 64 % windowWords];
    if constexpr (stores) {
        if (__builtin_expect((~written & bits) != 0, 0)) {
            written |= bits;
            window.changed = true;
        }
    } else {
        if (__builtin_expect((~written & bits) != 0, 0)) return nullptr;
        if ((touched & bits) != 0 && __builtin_expect(--window.rereadsLeft == 0, 0)) return nullptr;
    }
    touched |= bits;
    return &window;
}

// An access that `mark` refused, as an instruction. `value` is null if the caller makes the access itself, afterwards.
void accessSlowly(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value);

// An access through a pointer to device memory, which the caller is about to make.
void accessThroughPointer(Core& core, Site site, const void* address, Memory memory, uint64_t width, bool stores);

// For a kernel that a fault has stopped.
void dropWindows();

}  // namespace ascsim::device
