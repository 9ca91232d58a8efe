// Each operand must be aligned, lie inside its buffer or allocation, and be the kernel's to use.
#include <algorithm>

#include "checks/checks.h"
#include "machine/memory/placement.h"
#include "machine/scheduler/doubt.h"

namespace ascsim::checks {

using namespace machine;

namespace {

// A length that was rounded up to whole blocks runs this far past the data.
constexpr int64_t roundingSlack = blockBytes - 1;

__attribute__((cold, noinline)) void reportMisaligned(const Instruction& instruction, const Operand& operand) {
    const bool isGlobal = operand.memory == Memory::GM;
    const uint8_t* origin = operand.buffer != nullptr ? operand.buffer->start : operand.region->start;
    // The reference asks for whole elements, but operators that ship copy them to and from any byte of global memory.
    const bool isTolerated = isGlobal && operand.access != Access::Atomic && instruction.kind == Kind::Copy;
    Finding finding(instruction.call, isGlobal ? "misaligned/global" : "misaligned/on-chip",
                    isTolerated ? Outcome::Harmless : Outcome::Exception);
    describe(std::move(finding), operand, origin)
        .fact("alignment", operand.alignment)
        .fact("past", reinterpret_cast<uintptr_t>(operand.start) % operand.alignment);
    isTolerated ? finding.warning().report() : finding.stop();
}

__attribute__((cold, noinline)) void reportOutsideAllocation(const Instruction& instruction, const Operand& operand,
                                                             const Allocation& allocation) {
    const int64_t begin = allocation.offsetOf(operand.start) + operand.low;
    const int64_t end = allocation.offsetOf(operand.start) + operand.high;
    const int64_t excess = end - static_cast<int64_t>(allocation.bytes);
    const bool isInPadding = begin >= 0 && end <= static_cast<int64_t>(allocation.paddedBytes);
    const bool isRounding = excess <= roundingSlack && operand.high - operand.low >= blockBytes;
    if (isInPadding && !operand.writes() && isRounding) return;
    // An element past the end is an error of the index, though the padding absorbs it.
    const bool isElement = operand.high - operand.low < blockBytes;
    Finding finding(instruction.call,
                    allocation.overrunOr(isInPadding ? "out-of-bounds/padding" : "out-of-bounds/allocation"),
                    isInPadding ? Outcome::Harmless : Outcome::WrongData);
    describe(std::move(finding), operand, allocation.start).warning(isInPadding && !isElement);
    const bool isLoad = instruction.kind == Kind::ScalarAccess && !operand.writes();
    if (isInPadding && isElement && isLoad) doubtLoad(instruction.call, operand).grade(finding);
    finding.report();
}

// The cube works on whole fractals, and kernels that place its tensors by hand often declare only the real data.
bool spillsIntoFreeSpace(const Operand& operand) {
    const Buffer& buffer = *operand.buffer;
    if (buffer.kind != BufferKind::Static || buffer.memory == Memory::UB || operand.start + operand.low < buffer.start)
        return false;
    const Table<Buffer>& all = core().buffers.buffers;
    for (uint32_t id = 1; id <= all.size(); ++id) {
        if (all[id].start > buffer.start && all[id].start < operand.start + operand.high) return false;
    }
    return true;
}

__attribute__((cold, noinline)) void reportOutsideBuffer(const Instruction& instruction, const Operand& operand) {
    const Buffer& buffer = *operand.buffer;
    if (buffer.requested == 0) {
        describe(Finding(instruction.call, "uninitialized-buffer/zero-size", Outcome::Exception), operand, buffer.start)
            .stop();
    }
    const int64_t end = operand.start + operand.high - buffer.start;
    const int64_t width = widthInBits(instruction.type) / 8;
    const int64_t size = static_cast<int64_t>(buffer.bytes);
    const bool isInElements = buffer.kind != BufferKind::Static && width > 1 && end > size &&
                              static_cast<int64_t>(roundUp(end, blockBytes)) ==
                                  static_cast<int64_t>(roundUp(buffer.requested * width, blockBytes));
    describe(Finding(instruction.call, isInElements ? "out-of-bounds/elements-for-bytes" : "out-of-bounds/buffer",
                     Outcome::WrongData),
             operand, buffer.start)
        .fact("size", buffer.bytes)
        .fact("requested", buffer.requested)
        .fact("type", instruction.type)
        .warning(spillsIntoFreeSpace(operand))
        .report();
}

// Inside its TBuf, but past the length that Get or GetWithOffset was given. That matters if it hits another slice.
__attribute__((cold, noinline)) void checkOutsideSlice(Call call, const Operand& operand) {
    const Buffer& buffer = *operand.buffer;
    const int64_t begin = reinterpret_cast<const uint8_t*>(operand.tensor->address) - buffer.start;
    const int64_t limit = roundUp(begin + operand.tensor->bytes, blockBytes);
    const int64_t end = operand.start + operand.high - buffer.start;
    if (buffer.kind != BufferKind::Plain || end <= limit) return;
    const bool hitsNext = std::any_of(buffer.slices.begin(), buffer.slices.end(),
                                      [&](int64_t slice) { return slice >= limit && slice < end; });
    describe(Finding(call, "out-of-bounds/slice", hitsNext ? Outcome::WrongData : Outcome::Harmless), operand,
             buffer.start)
        .fact("limit", limit)
        .warning(!hitsNext || !operand.writes())
        .report();
}

__attribute__((cold, noinline)) void checkNotHeld(Core& core, const Instruction& instruction, const Operand& operand) {
    Buffer& buffer = *operand.buffer;
    if (buffer.state == BufferState::Enqueued && buffer.lease == operand.tensor->lease) {
        if (operand.reads()) buffer.consumedLease = buffer.lease;
        return;
    }
    const bool isLentAgain = buffer.state != BufferState::Free;
    // A queue of one buffer lends the same memory each time, so an old tensor still points at the right place.
    const Queue* queue = core.buffers.queues.find(buffer.queue);
    const bool isSameMemory = isLentAgain && queue != nullptr && queue->buffers.size() == 1;
    // The pipe that fills the queue's buffers cannot overtake its own read.
    const bool isInTime = !isLentAgain && !operand.writes() && queue != nullptr && instruction.pipe != Pipe::S &&
                          queue->pipes.from == instruction.pipe;
    describe(Finding(instruction.call, isLentAgain ? "use-after-free/lent-again" : "use-after-free/tensor",
                     isInTime ? Outcome::Harmless : Outcome::WrongData),
             operand, buffer.start)
        .related("freed", buffer.lastFree)
        .warning(isSameMemory || isInTime)
        .report();
}

class Operands final : public Observer {
    void before(Core& core, const Instruction& instruction) override {
        for (const Operand& operand : instruction) {
            if (operand.empty()) continue;
            if ((reinterpret_cast<uintptr_t>(operand.start) & (operand.alignment - 1)) != 0) {
                reportMisaligned(instruction, operand);
            }
            if (operand.memory > Memory::UB && (instruction.kind == Kind::Vector || instruction.kind == Kind::Reduce)) {
                describe(Finding(instruction.call, "invalid-argument/not-ub", Outcome::Exception), operand,
                         operand.region->start)
                    .stop();
            }
            if (operand.memory == Memory::GM) {
                const auto& allocation = static_cast<const Allocation&>(*operand.region);
                const int64_t offset = allocation.offsetOf(operand.start);
                if (offset + operand.low < 0 || offset + operand.high > static_cast<int64_t>(allocation.bytes)) {
                    reportOutsideAllocation(instruction, operand, allocation);
                }
            } else if (const Buffer* buffer = operand.buffer) {
                if (buffer->state != BufferState::Held || buffer->lease != operand.tensor->lease) {
                    checkNotHeld(core, instruction, operand);
                }
                const int64_t offset = operand.start - buffer->start;
                if (offset + operand.low < 0 || offset + operand.high > static_cast<int64_t>(buffer->bytes)) {
                    reportOutsideBuffer(instruction, operand);
                } else if (operand.high > static_cast<int64_t>(operand.tensor->bytes) && !instruction.isBatch) {
                    checkOutsideSlice(instruction.call, operand);
                }
            }
        }
    }
};

}  // namespace

void watchOperands(Machine& machine) { watch<Operands>(machine, Observer::Before); }

}  // namespace ascsim::checks
