// An allocation in global memory, or one on-chip memory of one core: the unit that checks keep shadows of.
#pragma once

#include <memory>

#include "machine/memory/written_bits.h"
#include "machine/types.h"

namespace ascsim::machine {

struct Shadow {
    virtual ~Shadow() = default;
};

enum class ShadowSlot : uint8_t { Accesses, Origins, Owners, Writers, Count };

// What memory holds before it is written. It makes 3.13 of a half and 48.6 of a float, which spoil a result. They stay
// finite even through Exp, because kernels mask padding by multiplying it with 0, and a device mostly lets them.
constexpr uint8_t unwrittenByte = 0x42;
constexpr uint32_t unwrittenWord = unwrittenByte * 0x01010101u;

struct Region {
    uint8_t* start = nullptr;  // A multiple of 64.
    uint64_t paddedBytes = 0;  // What may be touched.
    uint64_t usedBytes = 0;    // In an on-chip memory, nothing past this has been touched since its core began.
    WrittenBits written;       // Not once the memory is freed.
    std::unique_ptr<Shadow> shadows[indexOf(ShadowSlot::Count)];
    bool polled = false;
    bool isGlobal = false;

    int64_t offsetOf(const void* address) const {
        return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start));
    }

    bool holds(const void* address, uint64_t length) const {
        const uint64_t offset = offsetOf(address);
        return offset <= paddedBytes && length <= paddedBytes - offset;
    }

    // Calls visit(begin, end) with the offsets of the part of a run that lies inside, if there is one.
    template <typename Visit>
    void clip(const void* address, uint64_t length, Visit&& visit) const {
        const int64_t offset = offsetOf(address), stop = offset + static_cast<int64_t>(length);
        const int64_t begin = offset < 0 ? 0 : offset;
        const int64_t end = stop < static_cast<int64_t>(paddedBytes) ? stop : static_cast<int64_t>(paddedBytes);
        if (begin < end) visit(static_cast<uint64_t>(begin), static_cast<uint64_t>(end));
    }

    template <typename T>
    T* findShadow() const {
        return static_cast<T*>(shadows[indexOf(T::slot)].get());
    }

    template <typename T>
    T& shadow() {
        if (findShadow<T>() == nullptr) shadows[indexOf(T::slot)] = std::make_unique<T>();
        return *findShadow<T>();
    }
};

}  // namespace ascsim::machine
