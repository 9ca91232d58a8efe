// GetValue and SetValue with no call. A call costs more than all that is checked, so where the library has found that
// a line's accesses to some elements need only be noted, the kernel's own code notes them. That code is assembly,
// because the compiler would check any load written in C++.
#pragma once

#include "ascsim/abi.h"

namespace ascsim {

// For one place in the code and one buffer. The offsets are those below.
struct alignas(64) Shortcut {
    uint64_t tag;  // 0 if it is not in use.
    uintptr_t first, end;
    // An element's note is the byte at this plus its address divided by its width: 0 if it must go to the library, or
    // else 1, which an access makes 3. This is 0 if no notes are wanted.
    uintptr_t notes;
    int32_t accessesLeft;
    uint32_t owner;
    uint64_t changed;  // Not 0 once a store has changed a value.
    // A loop that takes one element after another needs no notes: it only moves on the end of its run.
    uintptr_t runNext, runLimit;
};

constexpr uint64_t shortcutCount = 4096;

// Those of one worker, which a core keeps for life.
struct Shortcuts {
    Shortcut table[shortcutCount];
    uint64_t refusedTag;  // Of the access that is calling the library. It stays 0 on a host that has no shortcuts.
    // With no checks, a long loop may load from any address above the floor until its line's count runs out.
    uintptr_t freeFloor;
    int64_t freeLoads[16];
};

}  // namespace ascsim

extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread ascsim::Shortcuts* ascsim_shortcuts;

// Where the shortcut fails. They take their line from their own return address.
#define ASCSIM_WORD_CALLS(bits)                                                                   \
    ASCSIM_EXPORT uint##bits##_t ascsim_get_##bits(const ascsim::Tensor* tensor, uint64_t index); \
    ASCSIM_EXPORT void ascsim_set_##bits(const ascsim::Tensor* tensor, uint64_t index, uint##bits##_t value);

#ifdef __x86_64__

// Sets `address`, and goes to `refused` unless it has noted the access. `last` finds the shortcut in rax. The rarer
// cases come first, so that a run takes one jump.
#define ASCSIM_TAKE_SHORTCUT(bits, first, last, stored)                                                               \
    uint64_t address, shortcuts;                                                                                      \
    __asm__("mov ascsim_shortcuts@gottpoff(%%rip), %0; mov %%fs:(%0), %0" : "=r"(shortcuts));                         \
    __asm__ volatile("mov (%1), %0; lea (%0, %2, %c3), %0"                                                            \
                     : "=&r"(address)                                                                                 \
                     : "r"(tensor), "r"(index), "i"(bits / 8)                                                         \
                     : "memory");                                                                                     \
    __asm__ goto(first                                                                                                \
                 "jmp .Lascsim_check%=;"                                                                              \
                 ".Lascsim_refuse%=: mov (%%rax), %%rdx; .Lascsim_unknown%=: mov %%rdx, %c3(%2); jmp %l6;"            \
                 ".Lascsim_note%=: cmp 8(%%rax), %0; jb .Lascsim_refuse%=; cmp 16(%%rax), %0; jae .Lascsim_refuse%=;" \
                 "mov 24(%%rax), %%rdx; test %%rdx, %%rdx; jz .Lascsim_count%=;"                                      \
                 "test $(1 << %c4) - 1, %b0; jnz .Lascsim_refuse%=; mov %0, %%rcx; shr %4, %%rcx;"                    \
                 "cmpb $1, (%%rdx, %%rcx); ja .Lascsim_count%=; jb .Lascsim_refuse%=; movb $3, (%%rdx, %%rcx);"       \
                 ".Lascsim_count%=: subl $1, 32(%%rax); jns .Lascsim_done%=; jmp .Lascsim_refuse%=;"                  \
                 ".Lascsim_check%=: imul $0x200009c0, 16(%1), %%rdx; lea 0(%%rip), %%rax; add %%rax, %%rdx;"          \
                 "mov %%edx, %%eax; and $%c3 - 64, %%eax; add %2, %%rax; cmp %%rdx, (%%rax); jne .Lascsim_unknown%=;" \
                 "cmp 48(%%rax), %0; jne .Lascsim_note%=; cmp 56(%%rax), %0; jae .Lascsim_refuse%=;"                  \
                 "addq $1 << %c4, 48(%%rax); .Lascsim_done%=:" last                                                   \
                 :                                                                                                    \
                 : "r"(address), "r"(tensor), "r"(shortcuts), "i"(sizeof Shortcuts::table),                           \
                   "i"(bits == 64 ? 3 : bits / 16), "r"(stored)                                                       \
                 : "rax", "rcx", "rdx", "cc", "memory"                                                                \
                 : refused)

#define ASCSIM_LOAD_FREELY \
    "cmp %c3 + 8(%2), %0; jbe .Lascsim_check%=; subq $1, %c3 + 16 + (%= & 15) * 8(%2); jns .Lascsim_done%=;"

#define ASCSIM_WORD_ACCESS(bits, dx)                                                                                 \
    ASCSIM_INLINE uint##bits##_t getWord##bits(const Tensor* tensor, uint64_t index) {                               \
        uint##bits##_t value;                                                                                        \
        ASCSIM_TAKE_SHORTCUT(bits, ASCSIM_LOAD_FREELY, "", address);                                                 \
        __asm__ volatile("mov (%1), %0" : "=r"(value) : "r"(address) : "memory");                                    \
        return value;                                                                                                \
    refused:                                                                                                         \
        return ascsim_get_##bits(tensor, index);                                                                     \
    }                                                                                                                \
    ASCSIM_INLINE void setWord##bits(const Tensor* tensor, uint64_t index, uint##bits##_t value) {                   \
        ASCSIM_TAKE_SHORTCUT(bits, "", "mov (%0), %%" dx "; mov %5, (%0); xor %5, %%" dx "; or %%" dx ", 40(%%rax)", \
                             value);                                                                                 \
        return;                                                                                                      \
    refused:                                                                                                         \
        ascsim_set_##bits(tensor, index, value);                                                                     \
    }

#else

#define ASCSIM_WORD_ACCESS(bits, dx)                                                               \
    ASCSIM_INLINE uint##bits##_t getWord##bits(const Tensor* tensor, uint64_t index) {             \
        return ascsim_get_##bits(tensor, index);                                                   \
    }                                                                                              \
    ASCSIM_INLINE void setWord##bits(const Tensor* tensor, uint64_t index, uint##bits##_t value) { \
        ascsim_set_##bits(tensor, index, value);                                                   \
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
#undef ASCSIM_LOAD_FREELY
#undef ASCSIM_TAKE_SHORTCUT
