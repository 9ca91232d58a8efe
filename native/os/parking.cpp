#include "os/parking.h"

#include <cstring>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define ASCSIM_UNPOISON ASAN_UNPOISON_MEMORY_REGION
#else
#define ASCSIM_UNPOISON(start, bytes)
#endif

// Runs the statement, and goes on after it when someone jumps to the place.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
#define ASCSIM_JUMP(place) __builtin_longjmp(place, 1)
#define ASCSIM_MARK(place, statement) \
    if (__builtin_setjmp(place) == 0) statement
#else
#define ASCSIM_JUMP(place) setcontext(&place), __builtin_unreachable()
#define ASCSIM_MARK(place, statement) \
    volatile bool isBack = false;     \
    getcontext(&place);               \
    if (!isBack) isBack = true, statement
#endif

#define ASCSIM_OWN_FRAME __attribute__((noinline, no_sanitize("address")))

namespace ascsim {

namespace {

// Room for resume() to work in, above the stack that it puts back.
constexpr size_t gapBytes = 1 << 14;

[[noreturn]] ASCSIM_OWN_FRAME void jumpTo(Parking::Place& place) { ASCSIM_JUMP(place); }

}  // namespace

ASCSIM_OWN_FRAME void Parking::startBelowGap(void (*body)(void*), void* argument) {
    uint8_t gap[gapBytes];
    top = gap;
    // The frames above this one are gone when a call is resumed, so a backtrace must end here.
#ifdef __x86_64__
    asm volatile(".cfi_undefined rip");
#else
    asm volatile(".cfi_undefined x30");
#endif
    body(argument);
    asm volatile("" : : "r"(gap) : "memory");
}

ASCSIM_OWN_FRAME void Parking::start(void (*body)(void*), void* argument) {
    ASCSIM_MARK(outside, startBelowGap(body, argument));
}

ASCSIM_OWN_FRAME void Parking::resume(Parked& call) {
    ASCSIM_UNPOISON(top - call.stack.size(), call.stack.size());
    std::memcpy(top - call.stack.size(), call.stack.data(), call.stack.size());
    ASCSIM_MARK(outside, jumpTo(call.place));
}

ASCSIM_OWN_FRAME void Parking::saveStack(Parked& into) {
    auto* bottom = static_cast<uint8_t*>(__builtin_frame_address(0));
    ASCSIM_UNPOISON(bottom, top - bottom);
    into.stack.assign(bottom, top);
    jumpTo(outside);
}

ASCSIM_OWN_FRAME void Parking::park(Parked& into) { ASCSIM_MARK(into.place, saveStack(into)); }

ASCSIM_OWN_FRAME void Parking::leave() {
    ASCSIM_UNPOISON(__builtin_frame_address(0), top - static_cast<uint8_t*>(__builtin_frame_address(0)));
    jumpTo(outside);
}

}  // namespace ascsim
