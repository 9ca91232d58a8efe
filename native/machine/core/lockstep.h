// Threads mostly make the same access one after another, each a fixed step further on. Where the library has found
// that such accesses need only be counted, the compiler's callbacks count them here.
#pragma once

#include <cstring>

#include "ascsim/abi.h"
#include "os/bitmap.h"
#include "os/process.h"

namespace ascsim::machine {

// Of a wide value, a digest.
inline uint64_t valueAt(const uint8_t* address, uint32_t width) {
    uint64_t digest = 0;
    if (width == sizeof(uint32_t)) return std::memcpy(&digest, address, sizeof(uint32_t)), digest;
    if (width <= sizeof digest) return std::memcpy(&digest, address, width), digest;
    for (uint32_t byte = 0; byte < width; ++byte) digest = digest * 257 + address[byte];
    return digest;
}

// For one site. The accesses are aligned to their width, and lie in one region.
struct alignas(64) Lockstep {
    Site site;  // Null if it is not in use.
    const uint8_t* next;
    int64_t step;
    uint32_t thread, endThread;  // The one that would access `next`, and the first that may not count here.
    uint64_t* written;           // The region's bits, or null if they need no attention.
    const uint8_t* regionStart;
    uint64_t* overwritten;  // What each thread's store has replaced.
};

class Locksteps {
public:
    Lockstep& at(Site site) { return table[reinterpret_cast<uintptr_t>(site) / 4 % size]; }

    template <unsigned width, bool stores>
    __attribute__((always_inline)) bool take(Site site, const uint8_t* address) {
        Lockstep& own = at(site);
        const uint32_t thread = running;
        if (__builtin_expect(own.next != address || own.site != site || own.thread != thread || thread == own.endThread,
                             0))
            return false;
        if (__builtin_expect(own.written != nullptr, 0)) {
            const uint64_t offset = address - own.regionStart;
            uint64_t& word = own.written[offset / 64];
            const uint64_t bits = ((uint64_t{1} << width) - 1) << offset % 64;
            if (stores)
                __atomic_store_n(&word, sharedWord(word) | bits, __ATOMIC_RELAXED);
            else if ((~sharedWord(word) & bits) != 0)
                return false;
        }
        if (stores) own.overwritten[thread] = valueAt(address, width);
        own.next = address + own.step, own.thread = thread + 1;
        return true;
    }

    static constexpr uint32_t nobody = UINT32_MAX, widest = 16;
    uint32_t running = nobody;

private:
    static constexpr size_t size = 128;

    Lockstep table[size] = {};
};

// Those of the running core, while it runs threads.
extern ASCSIM_QUICK_TLS Locksteps* runningLocksteps;

}  // namespace ascsim::machine
