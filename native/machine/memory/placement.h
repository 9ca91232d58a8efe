// Finds the memory that an operand lies in, and stops the kernel if there is none. This is what keeps every access
// inside the simulated device.
#pragma once

#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/memory/global_memory.h"

namespace ascsim::machine {

[[noreturn]] void refuseOnChip(Call call, const Operand& operand);
[[noreturn]] void refuseOnCube(Call call);
void placeAwayFromTensor(Call call, Operand& operand);

inline void placeInGlobalMemory(Core& core, Call call, Operand& operand) {
    Allocation* allocation = core.globalMemory->withId(operand.tensor->buffer);
    operand.region = allocation;
    if (allocation == nullptr || !allocation->live ||
        !allocation->holds(operand.start + operand.low, operand.high - operand.low)) {
        placeAwayFromTensor(call, operand);
    }
}

inline void placeOnChip(Core& core, Call call, Operand& operand) {
    Region& region = *(operand.region = &core.memory(operand.memory));
    operand.buffer = core.buffers.buffers.find(operand.tensor->buffer);
    const bool isUnset = operand.buffer != nullptr && operand.buffer->kind == BufferKind::Unset;
    if (isUnset || !region.holds(operand.start + operand.low, operand.high - operand.low)) refuseOnChip(call, operand);
    const uint64_t end = region.offsetOf(operand.start) + operand.high;
    if (end > region.usedBytes) region.usedBytes = end;
}

// Adds the operand's name, verb and extent, in bytes from `origin`, and where its buffer or allocation comes from.
Finding& describe(Finding&& finding, const Operand& operand, const uint8_t* origin);
Finding& relateBuffer(Finding& finding, const Buffer& buffer);

}  // namespace ascsim::machine
