// An allocation in global memory, or one on-chip memory of one core: the unit that checks keep shadows of.
#pragma once

#include <cstdlib>
#include <memory>

#include "device/types.h"

namespace ascsim::device {

struct Shadow {
    virtual ~Shadow() = default;
};

enum class ShadowSlot : uint8_t { Accesses, Origins, DirtyLines, Owners, Count };

struct Region {
    struct Release {
        void operator()(uint64_t* words) const { std::free(words); }
    };

    uint8_t* start = nullptr;  // A multiple of 64.
    uint64_t paddedBytes = 0;  // What may be touched.
    // A bit for each byte: set if it holds a value that something wrote. Null once the memory is freed.
    std::unique_ptr<uint64_t[], Release> written;
    std::unique_ptr<Shadow> shadows[indexOf(ShadowSlot::Count)];
    bool polled = false;

    int64_t offsetOf(const void* address) const {
        return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start));
    }

    bool holds(const void* address, uint64_t length) const {
        const uint64_t offset = offsetOf(address);
        return offset <= paddedBytes && length <= paddedBytes - offset;
    }

    uint64_t writtenWords() const { return paddedBytes / 64 + 1; }

    bool trackWritten() {
        written.reset(static_cast<uint64_t*>(std::calloc(writtenWords(), sizeof(uint64_t))));
        return written != nullptr;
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

}  // namespace ascsim::device
