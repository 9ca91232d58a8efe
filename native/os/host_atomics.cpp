// -fsanitize=thread replaces the host code's atomic operations with calls. These do just what was replaced.
#include "ascsim/abi.h"

#define ASCSIM_UPDATE(bits, name, builtin)                                                                           \
    ASCSIM_EXPORT uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t* at, uint##bits##_t by, int) { \
        return builtin(at, by, __ATOMIC_SEQ_CST);                                                                    \
    }

#define ASCSIM_EXCHANGE(bits, name)                                                                         \
    ASCSIM_EXPORT int __tsan_atomic##bits##_##name(volatile uint##bits##_t* at, uint##bits##_t* expected,   \
                                                   uint##bits##_t value, int, int) {                        \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }

#define ASCSIM_ATOMICS(bits)                                                                                 \
    ASCSIM_EXPORT uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t* at, int) {        \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                        \
    }                                                                                                        \
    ASCSIM_EXPORT void __tsan_atomic##bits##_store(volatile uint##bits##_t* at, uint##bits##_t value, int) { \
        __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                                       \
    }                                                                                                        \
    ASCSIM_EXPORT uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                 \
        volatile uint##bits##_t* at, uint##bits##_t expected, uint##bits##_t value, int, int) {              \
        return __sync_val_compare_and_swap(at, expected, value);                                             \
    }                                                                                                        \
    ASCSIM_EXCHANGE(bits, compare_exchange_strong)                                                           \
    ASCSIM_EXCHANGE(bits, compare_exchange_weak)                                                             \
    ASCSIM_UPDATE(bits, exchange, __atomic_exchange_n)                                                       \
    ASCSIM_UPDATE(bits, fetch_add, __atomic_fetch_add)                                                       \
    ASCSIM_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                       \
    ASCSIM_UPDATE(bits, fetch_and, __atomic_fetch_and)                                                       \
    ASCSIM_UPDATE(bits, fetch_or, __atomic_fetch_or)                                                         \
    ASCSIM_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                       \
    ASCSIM_UPDATE(bits, fetch_nand, __atomic_fetch_nand)

ASCSIM_ATOMICS(8)
ASCSIM_ATOMICS(16)
ASCSIM_ATOMICS(32)
ASCSIM_ATOMICS(64)

ASCSIM_EXPORT void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
ASCSIM_EXPORT void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
