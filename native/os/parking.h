// Calls that can be set aside and taken up again, thousands at a time. They all run on the caller's own stack, and the
// part that one has used is copied away while it waits. So none may refer to another's variables.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <vector>

namespace ascsim {

class Parking {
public:
    // On x86-64 the compiler's own jumps need no system call.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
    using Place = void* [5];
#else
    using Place = ucontext_t;
#endif

    struct Parked {
        Place place;
        std::vector<uint8_t> stack;
    };

    // These two return when the call parks or leaves. Call them from one function, so that their frames lie alike.
    void start(void (*body)(void*), void* argument);
    void resume(Parked& call);

    // These are for the call itself, which must not return.
    void park(Parked& into);
    [[noreturn]] void leave();

private:
    void startBelowGap(void (*body)(void*), void* argument);
    void saveStack(Parked& into);

    Place outside;
    uint8_t* top = nullptr;
};

}  // namespace ascsim
