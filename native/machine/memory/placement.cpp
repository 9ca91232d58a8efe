#include "machine/memory/placement.h"

#include "machine/chip.h"
#include "machine/memory/program_memory.h"

namespace ascsim::machine {

namespace {

// Below this, an address is a null pointer and an offset.
constexpr uintptr_t nullReach = uintptr_t{1} << 32;

}  // namespace

Finding& relateBuffer(Finding& finding, const Buffer& buffer) {
    return finding.related("set-up", buffer.setUp).related("declared", {buffer.declared, ""});
}

Finding& describe(Finding&& finding, const Operand& operand, const uint8_t* origin) {
    const int64_t offset = reinterpret_cast<intptr_t>(operand.start) - reinterpret_cast<intptr_t>(origin);
    finding.fact("operand", operand.name)
        .fact("verb", operand.writes() ? "writes" : "reads")
        .fact("memory", operand.memory)
        .fact("begin", offset + operand.low)
        .fact("end", offset + operand.high)
        .fact("bytes", operand.high - operand.low);
    if (operand.buffer != nullptr) relateBuffer(finding, *operand.buffer);
    if (operand.memory == Memory::GM && operand.region != nullptr) {
        const auto& allocation = static_cast<const Allocation&>(*operand.region);
        finding.fact("size", allocation.bytes).related("allocated", allocation.allocated);
        if (allocation.overrun != nullptr)
            finding.fact("asked", allocation.asked).fact("reserved", chip().systemWorkspaceBytes);
    }
    return finding;
}

void refuseOnChip(Call call, const Operand& operand) {
    const Buffer* buffer = operand.buffer;
    if (buffer != nullptr && buffer->kind == BufferKind::Unset) {
        Finding(call, "uninitialized-buffer/plain", Outcome::Exception)
            .fact("operand", operand.name)
            .related("declared", {buffer->declared, ""})
            .related("taken", buffer->lastChange)
            .stop();
    }
    if (buffer == nullptr && !operand.tensor->raw && reinterpret_cast<uintptr_t>(operand.start) < nullReach) {
        Finding(call, "uninitialized-buffer/empty-tensor", Outcome::Exception).fact("operand", operand.name).stop();
    }
    describe(Finding(call, "out-of-bounds/on-chip-memory", Outcome::Exception), operand, operand.region->start)
        .fact("size", operand.region->paddedBytes)
        .stop();
}

void refuseOnCube(Call call) { Finding(call, "out-of-bounds/ub-on-cube", Outcome::Exception).stop(); }

void placeAwayFromTensor(Call call, Operand& operand) {
    const uint8_t* first = operand.start + operand.low;
    if (operand.region == nullptr) operand.region = allocationNear(first);
    if (operand.region == nullptr && !operand.writes()) operand.region = constantsAt(first);
    const auto* allocation = static_cast<const Allocation*>(operand.region);
    if (allocation == nullptr) {
        const char* name = reinterpret_cast<uintptr_t>(first) < nullReach ? "out-of-bounds/null-pointer"
                           : isDeviceAddress(first)                       ? "out-of-bounds/no-allocation"
                                                                          : "out-of-bounds/host-pointer";
        describe(Finding(call, name, Outcome::Exception), operand, nullptr).stop();
    }
    if (!allocation->live) {
        describe(Finding(call, "use-after-free/allocation", Outcome::Exception), operand, allocation->start)
            .related("freed", allocation->freed)
            .stop();
    }
    if (!allocation->slotHolds(first, static_cast<uint64_t>(operand.high - operand.low))) {
        describe(Finding(call, allocation->overrunOr("out-of-bounds/allocation"), Outcome::Exception), operand,
                 allocation->start)
            .stop();
    }
}

}  // namespace ascsim::machine
