// What the raw intrinsics and the C API share: operands from bare pointers, and the registers that only they use.
#pragma once

#include "ascsim/tensor.h"

// The tensor lives until the end of the statement.
#define ASCSIM_RAW(memory, pointer) ::ascsim::RawOperand(pointer, ::ascsim::Memory::memory).view()

namespace ascsim {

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
};

}  // namespace ascsim

ASCSIM_EXPORT ascsim::RawRegisters* ascsim_raw_registers(ascsim::Call call);
