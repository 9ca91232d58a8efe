// What the headers and the library share: the types that cross the C ABI, and the attributes of an API function.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ascsim/element_types.h"

// Host code may be C++11, where a constexpr function is one statement.
#if __cplusplus >= 201402L
#define ASCSIM_CONSTEXPR14 constexpr
#else
#define ASCSIM_CONSTEXPR14 inline
#endif

#define ASCSIM_EXPORT extern "C" __attribute__((visibility("default")))

#ifdef __clang__
#define ASCSIM_UNCHECKED __attribute__((no_sanitize("thread")))
#define ASCSIM_DISTINCT __attribute__((noinline, nomerge, not_tail_called))
#else
#define ASCSIM_UNCHECKED __attribute__((no_sanitize_thread))
#define ASCSIM_DISTINCT __attribute__((noinline))
#endif

// A function that users call. It stays a real call, so that its return address is the user's line.
#define ASCSIM_API ASCSIM_DISTINCT ASCSIM_UNCHECKED inline
// Any other function of ours. Its own loads and stores are not the kernel's.
#define ASCSIM_HELPER ASCSIM_UNCHECKED inline
// For the few calls on which the library takes the return address itself, and for arithmetic that every call needs.
#define ASCSIM_INLINE __attribute__((always_inline)) inline
// For what the driver puts into the user's code. It belongs to the user's line, and a debugger does not enter it.
#ifdef __clang__
#define ASCSIM_UNSEEN __attribute__((always_inline, nodebug)) inline
#else
#define ASCSIM_UNSEEN __attribute__((always_inline, artificial)) inline
#endif

// Names the API function that it stands in. Pass it down: an API function never calls another.
#define ASCSIM_CALL(name) (::ascsim::Call{__builtin_return_address(0), name})

namespace ascsim {

// A return address in the user's code.
using Site = const void*;

struct Call {
    Site site;
    const char* api;  // A string literal: the real API's name, as the support table spells it.
};

// The order is that of the compiler's pipe_t.
enum class Pipe : uint8_t { S, V, M, MTE1, MTE2, MTE3, All, Fix };

enum class Memory : uint8_t { GM, UB, L1, L0A, L0B, L0C, Bias, Fixpipe };

// A place in a memory, and whose it is. It is what LocalTensor and GlobalTensor hold, and what a raw pointer becomes.
struct Tensor {
    uint8_t* address;
    uint64_t bytes;   // What GetSize() reports. Bounds are those of the buffer.
    uint32_t buffer;  // The on-chip buffer or the device allocation; 0 if there is none.
    uint32_t lease;   // Which AllocTensor of that buffer handed it out.
    Memory memory;
    uint8_t position;  // An AscendC::TPosition.
    bool raw;          // From a bare pointer, which the compiler's automatic synchronisation does not follow.
    bool bypassesL2;
};

// An on-chip pointer below 4 GiB is an offset into that memory, as it is on the device.
ASCSIM_HELPER Tensor rawTensor(const volatile void* pointer, Memory memory) {
    return Tensor{static_cast<uint8_t*>(const_cast<void*>(pointer)), 0, 0, 0, memory, 0, true, false};
}

enum class KernelKind : uint8_t { Undeclared, Vector, Cube, MixVector, MixCube, Mix1To1, Mix1To2 };

struct Dim3 {
    constexpr Dim3(uint32_t across = 1, uint32_t down = 1, uint32_t deep = 1) : x(across), y(down), z(deep) {}

    constexpr uint64_t size() const {
        return x > 1u << 20 || y > 1u << 20 || z > 1u << 20 ? UINT32_MAX : uint64_t{x} * y * z;
    }

    uint32_t x, y, z;
};

struct Kernel {
    const char* name;
    KernelKind kind;
    bool autoSync;
    // Each runs one core's share. `arguments` is the launch's copy, which a body must not change.
    void (*vectorBody)(const void* arguments);
    void (*cubeBody)(const void* arguments);
    const void* code = nullptr;  // The kernel's own code, if it may lie in another library than the bodies.
    bool isBatched = false;      // It starts only when all the cores that it needs are free.
    uint32_t threadLimit = 0;    // Not 0 for a kernel of threads.
    bool flushesAtEnd = true;    // The compiler ends it by writing the scalar unit's cache back.
    uint32_t freedUbBytes = 0;   // What the compiler's options have freed of the end of UB, which it keeps.
    // These are the launch's.
    Dim3 grid = {}, threads = {0};
    uint64_t dynamicBytes = 0;
};

}  // namespace ascsim

// Queues a launch on a stream; null is the default stream. The kernel and the arguments are copied. Returns an
// aclError.
ASCSIM_EXPORT int ascsim_launch(ascsim::Call call, const ascsim::Kernel* kernel, uint32_t blocks, void* stream,
                                const void* arguments, size_t argumentBytes);

// Records that real API which ascsim lacks was reached, and ends the program with status 3.
ASCSIM_EXPORT __attribute__((noreturn)) void ascsim_unsupported(ascsim::Call call, const char* name);
