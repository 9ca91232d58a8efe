// What the raw intrinsics and the C API share: operands from bare pointers, and the registers that only they use.
#pragma once

#include <type_traits>

#include "ascsim/core/tensor.h"

// The tensor lives until the end of the statement.
#define ASCSIM_RAW(memory, pointer) ::ascsim::RawOperand(pointer, ::ascsim::Memory::memory).view()

ASCSIM_EXPORT uintptr_t ascsim_ub_address(uintptr_t offset);

namespace ascsim {

// The driver puts these where scalar code follows a pointer to UB, which may be an offset.
template <typename T>
ASCSIM_INLINE constexpr T inUb(T value) {
    if constexpr (std::is_pointer_v<T>) {
        if (__builtin_is_constant_evaluated()) return value;
        const auto place = reinterpret_cast<uintptr_t>(value);
        if (__builtin_expect(place >> 32 == 0, 0)) return reinterpret_cast<T>(ascsim_ub_address(place));
    }
    return value;
}

class InUb {
public:
    template <typename T>
    ASCSIM_INLINE explicit InUb(T value) : place(inUb((char*)(uintptr_t)value)) {}
    template <typename T>
    ASCSIM_INLINE explicit operator T*() const {
        return reinterpret_cast<T*>(place);
    }

private:
    char* place;
};

// The driver puts this in code that it cannot translate.
ASCSIM_API void reachUnsupported(const char* what) { ascsim_unsupported(ASCSIM_CALL(what), what); }

// The driver puts this in a cast that makes a pointer to the 950's SSBuffer.
struct InSsbuffer {
    template <typename T>
    ASCSIM_INLINE explicit InSsbuffer(T) {
        reachUnsupported("a pointer to the SSBuffer (__ssbuf__)");
    }
    template <typename T>
    ASCSIM_INLINE explicit operator T*() const {
        return nullptr;
    }
};

class RawOperand {
public:
    ASCSIM_HELPER RawOperand(const volatile void* pointer, Memory memory) : tensor(rawTensor(pointer, memory)) {}
    ASCSIM_HELPER RawOperand(uint64_t address, Memory memory) : RawOperand(reinterpret_cast<void*>(address), memory) {}
    ASCSIM_HELPER const Tensor* view() const { return &tensor; }

private:
    Tensor tensor;
};

// The intrinsics take 4-bit elements through a pointer to void.
template <typename T>
inline constexpr Type pointee = typeOf<T>;
template <>
inline constexpr Type pointee<void> = Type::Int4;

struct RawRegisters {
    uint64_t blockLists[9][8] = {};  // VA0 to VA7. An instruction also reads the one after the one that it names.
    uint64_t syncBase = 0;
    uint64_t reluVector = 0;
    bool clearsUnitFlags = false;
    // The 950's C API sets these one call at a time. The loops are those of loads, and of stores.
    uint64_t loopCounts[2][2] = {{1, 1}, {1, 1}}, loopStrides[2][2][2] = {};
    uint64_t dimensionStrides[5][2] = {}, dimensionPads = 0, dimensionPadBits = 0;
};

}  // namespace ascsim

ASCSIM_EXPORT ascsim::RawRegisters* ascsim_raw_registers(ascsim::Call call);
