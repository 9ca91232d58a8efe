// Finds the memory that an operand lies in, and stops the kernel if there is none. This is what keeps every access
// inside the simulated device.
#pragma once

#include "device/core.h"
#include "device/finding.h"
#include "device/global_memory.h"

namespace ascsim::device {

[[noreturn]] void refuseOnChip(Call call, const Operand& operand);
[[noreturn]] void refuseOnCube(Call call);
void placeInGlobalMemory(Call call, Operand& operand);

inline void place(Core& core, Call call, Operand& operand) {
    const uint8_t* first = operand.start + operand.low;
    const uint64_t bytes = static_cast<uint64_t>(operand.high - operand.low);
    if (operand.memory == Memory::GM) {
        Allocation* allocation = allocationWithId(operand.tensor->buffer);
        operand.region = allocation;
        if (allocation == nullptr || !allocation->live || !allocation->holds(first, bytes)) {
            placeInGlobalMemory(call, operand);
        }
    } else {
        operand.region = &core.memory(operand.memory);
        operand.buffer = core.buffers.buffers.find(operand.tensor->buffer);
        const bool isUnset = operand.buffer != nullptr && operand.buffer->kind == BufferKind::Unset;
        if (isUnset || !operand.region->holds(first, bytes)) refuseOnChip(call, operand);
    }
}

// Adds the operand's name, verb and extent, in bytes from `origin`, and where its buffer or allocation comes from.
Finding& describe(Finding&& finding, const Operand& operand, const uint8_t* origin);
Finding& relateBuffer(Finding& finding, const Buffer& buffer);

}  // namespace ascsim::device
