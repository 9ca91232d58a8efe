// How the 950's threads cross the C ABI.
#pragma once

#include "ascsim/core/scalar_types.h"

namespace ascsim {

constexpr uint32_t warpLanes = 32, defaultThreadLimit = 1024, mostThreads = 2048;
// Their data cache needs this much of the UB that buffers could have.
constexpr uint32_t threadCacheBytes = 32 << 10;

struct ThreadPlace {
    Dim3 thread, threads, block, blocks;
};

enum class WarpCall : uint8_t { Ballot, Shuffle, ShuffleUp, ShuffleDown, ShuffleXor, Sum, Largest, Least };
enum class SpecialFunction : uint8_t { SinPi, CosPi, InverseErfc, InverseErf, ScaledErfc, BesselI0, BesselI1 };

}  // namespace ascsim

extern "C" __attribute__((visibility("default"), tls_model("initial-exec"))) __thread ascsim::ThreadPlace ascsim_thread;

// What threadIdx.x and its like become: one number of `ascsim_thread`.
// The kernel's own load of it would be checked as an access.
#ifdef __x86_64__
template <uint32_t index>
ASCSIM_UNSEEN uint32_t ascsim_place_of_thread() {
    uint64_t number;
    __asm__("mov ascsim_thread@gottpoff(%%rip), %0; mov %%fs:%c1(%0), %k0"
            : "=r"(number)
            : "i"(index * sizeof(uint32_t)));
    return static_cast<uint32_t>(number);
}
#else
template <uint32_t index>
ASCSIM_HELPER uint32_t ascsim_place_of_thread() {
    return reinterpret_cast<const uint32_t*>(&ascsim_thread)[index];
}
#endif

// Runs `body` once for each thread. With no `threads`, they are those of the launch.
ASCSIM_EXPORT void ascsim_run_threads(ascsim::Call call, const ascsim::Dim3* threads, void (*body)(const void*),
                                      const void* arguments);
// At the start of a thread function.
ASCSIM_EXPORT void ascsim_limit_threads(ascsim::Call call, uint32_t limit);
ASCSIM_EXPORT void* ascsim_dynamic_array(ascsim::Call call);
ASCSIM_EXPORT void ascsim_sync_threads(ascsim::Call call);
ASCSIM_EXPORT void ascsim_fence_threads(ascsim::Call call);
ASCSIM_EXPORT uint64_t ascsim_warp_call(ascsim::Call call, ascsim::WarpCall kind, ascsim::Type type, uint64_t bits,
                                        uint32_t operand, int32_t width);
// The caller reads the value that the first returns the address of, and stores the new one with the second.
ASCSIM_EXPORT void* ascsim_begin_atomic(ascsim::Call call, const volatile void* address, uint32_t bytes);
ASCSIM_EXPORT void ascsim_end_atomic(ascsim::Call call, void* address, uint32_t bytes, uint64_t bits);
// A load or a store of a call's own. A load that passes the cache is how a thread listens to others.
ASCSIM_EXPORT void ascsim_thread_access(ascsim::Call call, const volatile void* address, uint32_t bytes, bool stores,
                                        bool passesCache, void* value);
// The memory that an address lies in. False for a thread's own variables.
ASCSIM_EXPORT bool ascsim_memory_of(const volatile void* address, ascsim::Memory* memory);
ASCSIM_EXPORT double ascsim_special_function(ascsim::SpecialFunction function, double x);
