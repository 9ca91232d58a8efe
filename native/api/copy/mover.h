// What every copy has in common: its pipe, and how bytes land under the core's atomic mode.
#pragma once

#include <cstring>

#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/instruction.h"

namespace ascsim::copy {

using namespace machine;

inline CopyRegisters& registers(Call call) { return core(call).copy; }

constexpr uint32_t elementBytes(Type type) { return widthInBits(type) < 8 ? 1 : widthInBits(type) / 8; }

Pipe pipeOfCubePath(Call call, Memory to, Memory from);

inline Pipe pipeOf(Call call, Memory to, Memory from) {
    if (to == Memory::UB && from == Memory::GM) return Pipe::MTE2;
    if (to == Memory::GM && from == Memory::UB) return Pipe::MTE3;
    if (to == Memory::UB && from == Memory::UB) return Pipe::V;
    return pipeOfCubePath(call, to, from);
}

// Writes `bytes` of a repeated element.
void fillWith(uint8_t* to, uint64_t bytes, const void* element, uint32_t width);

// The way that bytes land in one destination.
class Mover {
public:
    Mover(Call call, Type type, const Tensor& destination) {
        if (destination.memory != Memory::GM) return;
        const CopyRegisters& state = registers(call);
        if (state.atomicMode != AtomicMode::None) becomeAtomic(call, type, destination, state);
    }

    Access access() const { return combine == nullptr ? Access::Write : Access::Atomic; }

    void move(uint8_t* to, const uint8_t* from, uint64_t bytes) const {
        if (combine == nullptr) {
            std::memmove(to, from, bytes);
        } else {
            combine(to, from, bytes);
        }
    }

    using Combine = void (*)(uint8_t*, const uint8_t*, uint64_t);

private:
    void becomeAtomic(Call call, Type type, const Tensor& destination, const CopyRegisters& state);

    Combine combine = nullptr;
};

void requireWholeElements(Call call, Type type, int64_t bytes);

}  // namespace ascsim::copy
