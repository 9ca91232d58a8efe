// GetValue and SetValue with no call. A call costs more than all that is checked, so where the library has found that
// a line's accesses to some elements need only be noted, the kernel's own code notes them. That code is assembly,
// because the compiler would check any load written in C++.
#pragma once

#include "ascsim/abi.h"

namespace ascsim {

// For one place in the code and one buffer. The offsets are those below.
struct alignas(64) Shortcut {
    uint64_t tag;  // 0 if it is not in use.
    uintptr_t first;
    uint64_t elements;
    // For each element: 0 if it must go to the library, or else 1, which an access makes 3. Null if no notes are
    // wanted.
    uint8_t* notes;
    int64_t accessesLeft;
    uint64_t changed;  // Not 0 once a store has changed a value.
    void* owner;
};

constexpr uint64_t shortcutCount = 4096;

}  // namespace ascsim

extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread ascsim::Shortcut* ascsim_shortcuts;

// Where the shortcut fails. They take their line from their own return address.
#define ASCSIM_WORD_CALLS(bits)                                                                                 \
    ASCSIM_EXPORT uint##bits##_t ascsim_get_##bits(const ascsim::Tensor* tensor, uint64_t index, uint64_t tag); \
    ASCSIM_EXPORT void ascsim_set_##bits(const ascsim::Tensor* tensor, uint64_t index, uint##bits##_t value,    \
                                         uint64_t tag);

#ifdef __x86_64__

// Sets `address` and `tag`, and goes to `refused` unless it has noted the access. `last` finds the shortcut in rax.
#define ASCSIM_TAKE_SHORTCUT(bits, last, stored)                                                                       \
    uint64_t address, tag;                                                                                             \
    __asm__ volatile("lea 0(%%rip), %1; imul $0x200009c0, 16(%2), %0; add %0, %1; mov (%2), %0; lea (%0, %3, %c4), %0" \
                     : "=&r"(address), "=&r"(tag)                                                                      \
                     : "r"(tensor), "r"(index), "i"(bits / 8)                                                          \
                     : "cc", "memory");                                                                                \
    __asm__ goto(                                                                                                      \
        "mov %k1, %%eax; and %3, %%eax; add %2, %%rax; cmp %1, (%%rax); jne %l6;"                                      \
        "mov %0, %%rcx; sub 8(%%rax), %%rcx; ror %4, %%rcx; cmp 16(%%rax), %%rcx; jae %l6;"                            \
        "mov 24(%%rax), %%rdx; test %%rdx, %%rdx; jz .Lascsim%=; cmpb $0, (%%rdx, %%rcx); jz %l6;"                     \
        "movb $3, (%%rdx, %%rcx); .Lascsim%=: subq $1, 32(%%rax); js %l6;" last                                        \
        :                                                                                                              \
        : "r"(address), "r"(tag), "m"(ascsim_shortcuts), "i"((shortcutCount - 1) * sizeof(Shortcut)),                  \
          "i"(bits == 64 ? 3 : bits / 16), "r"(stored)                                                                 \
        : "rax", "rcx", "rdx", "cc", "memory"                                                                          \
        : refused)

#define ASCSIM_WORD_ACCESS(bits, dx)                                                                             \
    ASCSIM_INLINE uint##bits##_t getWord##bits(const Tensor* tensor, uint64_t index) {                           \
        uint##bits##_t value;                                                                                    \
        ASCSIM_TAKE_SHORTCUT(bits, "", tag);                                                                     \
        __asm__ volatile("mov (%1), %0" : "=r"(value) : "r"(address) : "memory");                                \
        return value;                                                                                            \
    refused:                                                                                                     \
        return ascsim_get_##bits(tensor, index, tag);                                                            \
    }                                                                                                            \
    ASCSIM_INLINE void setWord##bits(const Tensor* tensor, uint64_t index, uint##bits##_t value) {               \
        ASCSIM_TAKE_SHORTCUT(bits, "mov (%0), %%" dx "; mov %5, (%0); xor %5, %%" dx "; or %%" dx ", 40(%%rax)", \
                             value);                                                                             \
        return;                                                                                                  \
    refused:                                                                                                     \
        ascsim_set_##bits(tensor, index, value, tag);                                                            \
    }

#else

#define ASCSIM_WORD_ACCESS(bits, dx)                                                               \
    ASCSIM_INLINE uint##bits##_t getWord##bits(const Tensor* tensor, uint64_t index) {             \
        return ascsim_get_##bits(tensor, index, 0);                                                \
    }                                                                                              \
    ASCSIM_INLINE void setWord##bits(const Tensor* tensor, uint64_t index, uint##bits##_t value) { \
        ascsim_set_##bits(tensor, index, value, 0);                                                \
    }

#endif

ASCSIM_WORD_CALLS(8)
ASCSIM_WORD_CALLS(16)
ASCSIM_WORD_CALLS(32)
ASCSIM_WORD_CALLS(64)

namespace ascsim {

ASCSIM_WORD_ACCESS(8, "dl")
ASCSIM_WORD_ACCESS(16, "dx")
ASCSIM_WORD_ACCESS(32, "edx")
ASCSIM_WORD_ACCESS(64, "rdx")

}  // namespace ascsim

#undef ASCSIM_WORD_CALLS
#undef ASCSIM_WORD_ACCESS
#undef ASCSIM_TAKE_SHORTCUT
