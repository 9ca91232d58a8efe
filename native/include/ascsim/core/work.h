// What the driver puts at the start of each block of a kernel's code, so that a profile can charge the scalar unit for
// it.
#pragma once

#include "ascsim/abi.h"

namespace ascsim {

// What one core's own code has done since the profiler last looked. The offsets are those in the assembly below.
struct OwnWork {
    static constexpr uint32_t blockCount = 2048;

    uint64_t operations = 0;
    uint64_t newInstructions = 0;  // Of the blocks that have run for the first time.
    Site loop = nullptr;           // The latest to take a turn.
    bool hasRun[blockCount] = {};
};

}  // namespace ascsim

// Null unless a core is running under the profiler. A core keeps it for life.
extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread ascsim::OwnWork* ascsim_own_work;

ASCSIM_EXPORT void ascsim_note_work(uint32_t block, uint32_t operations, uint32_t instructions, bool isLoop);

namespace ascsim {

// It is assembly because the compiler would check any store written in C++, and a call costs more than most blocks.
template <uint32_t block, uint32_t operations, uint32_t instructions, bool isLoop>
ASCSIM_UNSEEN void noteWork() {
#ifdef __x86_64__
    OwnWork* own;
    __asm__("mov ascsim_own_work@gottpoff(%%rip), %0; mov %%fs:(%0), %0" : "=r"(own));
    __asm__ volatile(
        "test %4, %4; jz 2f;"
        ".if %c1; addq %1, (%4); .endif;"
        "cmpb $0, 24 + %c0(%4); jne 1f; movb $1, 24 + %c0(%4); addq %2, 8(%4); 1:"
        ".if %c3; lea 0(%%rip), %%rdx; mov %%rdx, 16(%4); .endif; 2:"
        :
        : "i"(block % OwnWork::blockCount), "i"(operations), "i"(instructions), "i"(+isLoop), "r"(own)
        : "rdx", "cc");
#else
    ascsim_note_work(block % OwnWork::blockCount, operations, instructions, isLoop);
#endif
}

// Always false, so that it can stand before a statement that has no braces, as `if (work<...>()) {} else`.
template <uint32_t block, uint32_t operations, uint32_t instructions, bool isLoop>
ASCSIM_UNSEEN constexpr bool work() {
    if (!__builtin_is_constant_evaluated()) noteWork<block, operations, instructions, isLoop>();
    return false;
}

}  // namespace ascsim
