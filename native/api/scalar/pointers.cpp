// The callbacks that -fsanitize=thread puts before each load and store of the user's code. They turn accesses through
// pointers into scalar instructions, and keep a kernel out of the host's memory.

#include <algorithm>
#include <cstring>

#include "api/scalar/access.h"
#include "ascsim/core/system.h"
#include "machine/core/vector_task.h"
#include "machine/host.h"
#include "machine/machine.h"
#include "machine/memory/placement.h"
#include "machine/memory/program_memory.h"
#include "machine/memory/windows.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

__attribute__((noinline)) void accessOnHost(Site site, const void* address, bool stores) {
    const std::lock_guard<std::recursive_mutex> guard(lock());
    Allocation* allocation = allocationNear(address);
    if (allocation == nullptr || allocation->hostVisible) return;
    if (stores) allocation->noteUnseenWriter();
    Finding({site, stores ? "a store" : "a load"}, "not-on-device/host-access", Outcome::Exception)
        .fact("verb", stores ? "writes" : "reads")
        .related("allocated", allocation->allocated)
        .report();
}

__attribute__((noinline)) void accessOnCore(Core& core, Site site, const void* address, uint64_t bytes, bool stores,
                                            bool isWord) {
    if (core.globalMemory->holds(address))
        return accessThroughPointer(core, site, address, Memory::GM, bytes, stores, isWord);
    for (size_t memory = 1; memory < memoryCount; ++memory) {
        const Region& region = core.memories[memory];
        if (region.start != nullptr && region.offsetOf(address) + onChipReach < 2 * onChipReach) {
            return accessThroughPointer(core, site, address, static_cast<Memory>(memory), bytes, stores, isWord);
        }
    }
    if (address == &block_idx || address == &block_num) return;
    // As an address in global memory, anything else is refused with the right words.
    if (!isProgramData(address, bytes))
        return accessThroughPointer(core, site, address, Memory::GM, bytes, stores, isWord);
    if (stores) needsOneThread();
}

template <unsigned width, bool stores>
__attribute__((always_inline)) inline void accessFromScalarUnit(Core& core, Site site, const uint8_t* address,
                                                                uint64_t bytes) {
    if constexpr (width != 0) {
        if (Window* window = markQuickly<stores>(site, reinterpret_cast<uintptr_t>(address), width, 0)) {
            if (stores) window->changed = true;
            return;
        }
    }
    accessOnCore(core, site, address, bytes, stores, width != 0);
}

template <unsigned width, bool stores, bool isAligned, bool isVolatile>
__attribute__((noinline)) void accessInTask(Core& core, Site site, const uint8_t* address, uint64_t bytes) {
    constexpr uint8_t alignment = isAligned ? std::min(width, 8u) : 1;
    if (!core.task->access({{site, stores ? "a store" : "a load"}, address, bytes, stores, isVolatile, alignment}))
        accessFromScalarUnit<width, stores>(core, site, address, bytes);
}

template <unsigned width, bool stores, bool isAligned, bool isVolatile>
__attribute__((noinline)) void accessOffStack(Core& core, Site site, const uint8_t* address, uint64_t bytes) {
    if (core.task != nullptr) return accessInTask<width, stores, isAligned, isVolatile>(core, site, address, bytes);
    accessFromScalarUnit<width, stores>(core, site, address, bytes);
}

// It only jumps to other functions, and so saves no register.
template <unsigned width, bool stores, bool isAligned = false, bool isVolatile = false>
__attribute__((always_inline)) inline void onAccess(Site site, const volatile void* pointer, uint64_t bytes = width) {
    const auto* address = static_cast<const uint8_t*>(const_cast<const void*>(pointer));
    if constexpr (width != 0) {
        Locksteps* locksteps = runningLocksteps;
        if (locksteps != nullptr && locksteps->take<width, stores>(site, address)) return;
    }
    Core* core = coreIfAny();
    if (core == nullptr) {
        if (__builtin_expect(processMachine->memory.holds(address), 0)) accessOnHost(site, address, stores);
    } else if (!core->isOnStack(address) && bytes != 0) {
        accessOffStack<width, stores, isAligned, isVolatile>(*core, site, address, bytes);
    }
}

}  // namespace

#define ASCSIM_HERE __builtin_return_address(0)

#define ASCSIM_CALLBACKS(prefix, width, ...)                          \
    ASCSIM_EXPORT void __tsan_##prefix##read##width(void* address) {  \
        onAccess<width, false, __VA_ARGS__>(ASCSIM_HERE, address);    \
    }                                                                 \
    ASCSIM_EXPORT void __tsan_##prefix##write##width(void* address) { \
        onAccess<width, true, __VA_ARGS__>(ASCSIM_HERE, address);     \
    }
#define ASCSIM_CALLBACKS_OF_WIDTH(width)           \
    ASCSIM_CALLBACKS(, width, true)                \
    ASCSIM_CALLBACKS(unaligned_, width, false)     \
    ASCSIM_CALLBACKS(volatile_, width, true, true) \
    ASCSIM_CALLBACKS(unaligned_volatile_, width, false, true)
ASCSIM_CALLBACKS_OF_WIDTH(1)
ASCSIM_CALLBACKS_OF_WIDTH(2)
ASCSIM_CALLBACKS_OF_WIDTH(4)
ASCSIM_CALLBACKS_OF_WIDTH(8)
ASCSIM_CALLBACKS_OF_WIDTH(16)

ASCSIM_EXPORT void __tsan_read_range(void* address, size_t bytes) { onAccess<0, false>(ASCSIM_HERE, address, bytes); }
ASCSIM_EXPORT void __tsan_write_range(void* address, size_t bytes) { onAccess<0, true>(ASCSIM_HERE, address, bytes); }

ASCSIM_EXPORT void* __tsan_memmove(void* to, const void* from, size_t bytes) {
    onAccess<0, false>(ASCSIM_HERE, from, bytes);
    onAccess<0, true>(ASCSIM_HERE, to, bytes);
    return std::memmove(to, from, bytes);
}

ASCSIM_EXPORT void* __tsan_memcpy(void* to, const void* from, size_t bytes) __attribute__((alias("__tsan_memmove")));

ASCSIM_EXPORT void* __tsan_memset(void* to, int value, size_t bytes) {
    onAccess<0, true>(ASCSIM_HERE, to, bytes);
    return std::memset(to, value, bytes);
}

// The compiler also calls these, for state that only the real sanitizer keeps.
ASCSIM_EXPORT void __tsan_init() {}
ASCSIM_EXPORT void __tsan_func_entry(void*) {}
ASCSIM_EXPORT void __tsan_func_exit() {}
ASCSIM_EXPORT void __tsan_vptr_read(void**) {}
ASCSIM_EXPORT void __tsan_vptr_update(void**, void*) {}
ASCSIM_EXPORT void __tsan_ignore_thread_begin() {}
ASCSIM_EXPORT void __tsan_ignore_thread_end() {}
