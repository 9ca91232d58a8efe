#include "os/fiber.h"

#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define UNDER_TSAN(...) __VA_ARGS__
#else
#define UNDER_TSAN(...)
#endif

#include "os/process.h"

namespace ascsim {

Fiber::Fiber()
    : mapping(static_cast<uint8_t*>(
          mmap(nullptr, mappedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0))) {
    if (mapping == MAP_FAILED || mprotect(mapping + guardBytes, stackBytes, PROT_READ | PROT_WRITE) != 0) {
        fail("there is no memory left for a core's stack");
    }
    madvise(mapping + guardBytes, stackBytes, MADV_NOHUGEPAGE);
}

Fiber::~Fiber() {
    UNDER_TSAN(if (sanitizersFiber != nullptr) __tsan_destroy_fiber(sanitizersFiber));
    munmap(mapping, mappedBytes);
}

void Fiber::restart(void (*body)()) {
#ifdef __SANITIZE_ADDRESS__
    // The frames of a fiber that has left never returned, so their guards are still on the stack.
    constexpr uint64_t deepestBytes = 1 << 20;
    ASAN_UNPOISON_MEMORY_REGION(mapping + guardBytes + stackBytes - deepestBytes, deepestBytes);
#endif
    UNDER_TSAN(if (sanitizersFiber != nullptr) __tsan_destroy_fiber(sanitizersFiber));
    UNDER_TSAN(sanitizersFiber = __tsan_create_fiber(0));
    getcontext(&own);
    own.uc_stack = {mapping + guardBytes, 0, stackBytes};
    own.uc_link = nullptr;
    makecontext(&own, body, 0);
}

void Fiber::resume() {
    UNDER_TSAN(sanitizersCaller = __tsan_get_current_fiber(); __tsan_switch_to_fiber(sanitizersFiber, 0));
    swapcontext(&caller, &own);
}

void Fiber::suspend() {
    UNDER_TSAN(__tsan_switch_to_fiber(sanitizersCaller, 0));
    swapcontext(&own, &caller);
}

void Fiber::leave() {
    UNDER_TSAN(__tsan_switch_to_fiber(sanitizersCaller, 0));
    setcontext(&caller);
    __builtin_unreachable();
}

}  // namespace ascsim
