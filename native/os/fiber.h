// A function that runs on a stack of its own, and can be left and taken up again.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace ascsim {

class Fiber {
public:
    static constexpr uint64_t stackBytes = uint64_t{8} << 20;
    // Unmapped, at each end of the stack.
    static constexpr uint64_t guardBytes = uint64_t{1} << 20;
    static constexpr uint64_t mappedBytes = stackBytes + 2 * guardBytes;

    Fiber();
    Fiber(const Fiber&) = delete;
    ~Fiber();

    // The next resume() calls `body`, which must end with leave().
    void restart(void (*body)());
    // Returns when the fiber suspends itself or leaves.
    void resume();

    // These are for the fiber itself. It may leave from a signal handler, and no destructor on its stack runs.
    void suspend();
    [[noreturn]] void leave();

    // The start of the mapping, with its guard.
    const uint8_t* low() const { return mapping; }

private:
    uint8_t* mapping;
    ucontext_t own, caller;
    void *sanitizersFiber = nullptr, *sanitizersCaller = nullptr;
};

}  // namespace ascsim
