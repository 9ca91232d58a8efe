#include "timing/pricing.h"

#include <algorithm>
#include <cmath>

#include "ascsim/vector_operations.h"
#include "machine/core/vector_task.h"
#include "timing/banks.h"

namespace ascsim::timing {

using namespace machine;

namespace {

constexpr uint64_t repeatBytes = 256, fractalSide = 16, sortRecordBytes = 8;

uint64_t bytesOf(const Operand& operand) {
    if (operand.listed == nullptr && operand.marks == nullptr) return operand.bytes * operand.count;
    uint64_t bytes = 0;
    operand.forEachRun([&](const uint8_t*, uint64_t length) { bytes += length; });
    return bytes;
}

// The bytes of the largest operand on each side.
struct Sizes {
    explicit Sizes(const Instruction& instruction) {
        for (const Operand& operand : instruction) {
            if (operand.empty() || (operand.content == Content::Junk && instruction.operandCount > 1)) continue;
            const uint64_t bytes = bytesOf(operand);
            if (operand.writes() && bytes > written) written = bytes, to = operand.memory;
            if (!operand.writes() && bytes > read) read = bytes, from = operand.memory;
        }
    }

    uint64_t read = 0, written = 0;
    Memory from = Memory::UB, to = Memory::UB;
};

Type sourceTypeOf(const Instruction& instruction) {
    return instruction.sourceType == Type::None ? instruction.type : instruction.sourceType;
}

uint64_t elementsIn(uint64_t bytes, Type type) { return bytes * 8 / std::max(widthInBits(type), 4u); }

bool divides(const Instruction& instruction) {
    return instruction.operation == Op::Elementwise && static_cast<VectorOp>(instruction.variant) == VectorOp::Div;
}

double cyclesPerRepeat(const Instruction& instruction, const spec::Costs& costs) {
    const Type type = sourceTypeOf(instruction);
    switch (instruction.pace) {
        case Pace::Iterative:
            return elementsIn(repeatBytes, type) /
                   (divides(instruction) ? costs.dividedElements : costs.iterativeElements);
        case Pace::Accumulating:
        case Pace::Shuffling:
            return costs.pairedCycles;
        case Pace::ByBlock:
            return widthInBits(type) == 16 ? costs.reductionCycles : 1;
        case Pace::ByRepeat:
        case Pace::Whole:
            return costs.reductionCycles;
        case Pace::IndexedBlocks:
            return repeatBytes / costs.gatheredBytes;
        default:
            return 1;
    }
}

void priceVector(const Instruction& instruction, const Sizes& sizes, const spec::Costs& costs, Entry& entry,
                 Meaning& meaning) {
    const double perRepeat = cyclesPerRepeat(instruction, costs);
    const uint64_t elements =
        std::max(elementsIn(sizes.read, sourceTypeOf(instruction)),
                 instruction.kind == Kind::Vector && sizes.read == 0 ? elementsIn(sizes.written, instruction.type) : 0);
    const bool reduces = instruction.pace >= Pace::ByBlock && instruction.pace <= Pace::Whole;
    entry.latency = reduces                               ? costs.reductionStartCycles
                    : instruction.pace == Pace::Iterative ? costs.iterativeStartCycles
                                                          : costs.vectorStartCycles;
    entry.busy = instruction.work * perRepeat;
    if (instruction.passes != 0) {
        meaning.role = Meaning::Role::HighLevel;
        meaning.operations = elements * instruction.passes;
        entry.fixed = (instruction.passes - 1) * costs.vectorStartCycles;
        entry.busy *= costs.passCycles;
        entry.issue *= instruction.passes;
    } else if (instruction.kind == Kind::Copy) {
        entry.busy = sizes.written / costs.l0aBytes;
    } else if (instruction.kind == Kind::Sort) {
        entry.busy = sizes.written / sortRecordBytes / costs.sortedElements;
    } else if (instruction.kind == Kind::Gather && instruction.pace == Pace::Plain) {
        entry.busy = elementsIn(sizes.written, instruction.type) / costs.gatheredElements;
    } else if (instruction.kind != Kind::Gather) {
        entry.conflict = conflictCycles(instruction, perRepeat, costs);
        meaning.operations =
            instruction.pace == Pace::Moving ? 0 : elements << (instruction.pace == Pace::Accumulating);
    }
    // Each round leaves a value for each repeat, and the next reduces those.
    const uint64_t lanes = elementsIn(repeatBytes, instruction.type);
    for (uint64_t left = instruction.work; instruction.pace == Pace::Whole && left > 1;) {
        left = (left + lanes - 1) / lanes;
        entry.fixed += costs.reductionStartCycles + left * perRepeat;
    }
}

void priceMove(const Instruction& instruction, const Sizes& sizes, const spec::Costs& costs, Entry& entry) {
    const bool isTable = sizes.to == Memory::Bias || sizes.to == Memory::Fixpipe;
    if (instruction.kind == Kind::Fixpipe) {
        entry.latency = costs.fixpipeStartCycles;
        entry.busy = elementsIn(sizes.read, Type::Float) / costs.fixpipeElements;
    } else if (entry.action == Action::Work) {
        const double rate = isTable ? costs.tableBytes : sizes.to == Memory::L0B ? costs.l0bBytes : costs.l0aBytes;
        entry.busy = std::max(sizes.written, sizes.written == 0 ? sizes.read : 0) / rate;
        entry.latency = isTable                              ? costs.fixpipeStartCycles
                        : instruction.pace == Pace::Windowed ? costs.windowStartCycles
                                                             : costs.loadStartCycles;
    } else if (instruction.pace == Pace::Scattered) {
        entry.busy = sizes.written / costs.scatteredBytes;
    } else if (instruction.pace == Pace::Banding && sizes.to == Memory::L1) {
        entry.latency = costs.bandingLatencyCycles;
    }
    if (entry.action != Action::Work) entry.fixed = costs.copyCycles;
}

void addExtents(const Instruction& instruction, Meaning& meaning) {
    for (const Operand& operand : instruction) {
        if (operand.empty() || operand.memory == Memory::GM) continue;
        const int64_t start = operand.region->offsetOf(operand.start);
        const uint32_t begin = start + operand.low, end = start + operand.high;
        const uint32_t buffer = operand.buffer == nullptr ? begin : operand.region->offsetOf(operand.buffer->start);
        const uint32_t bufferEnd = operand.buffer == nullptr ? end : buffer + operand.buffer->bytes;
        meaning.extents.push_back({operand.memory, operand.reads(), operand.writes(), begin, end, buffer, bufferEnd});
    }
}

}  // namespace

void price(const Core& core, const Instruction& instruction, const spec::Costs& costs, Entry& entry, Meaning& meaning) {
    const Sizes sizes(instruction);
    entry.pipe = instruction.pipe;
    entry.issue = costs.issueCycles;
    meaning.type = sourceTypeOf(instruction);
    addExtents(instruction, meaning);
    const bool moves =
        instruction.kind == Kind::Copy || instruction.kind == Kind::LoadMatrix || instruction.kind == Kind::Fixpipe;
    if (moves) {
        meaning.from = sizes.from;
        meaning.to = sizes.to;
        meaning.moved = sizes.from == Memory::GM ? sizes.read : sizes.written;
    }
    for (const Operand& operand : instruction) {
        if (moves || operand.empty()) continue;
        if (operand.reads()) meaning.unitBytes[indexOf(operand.memory)][0] += bytesOf(operand);
        if (operand.writes()) meaning.unitBytes[indexOf(operand.memory)][1] += bytesOf(operand);
    }

    if (instruction.kind == Kind::ScalarAccess) {
        meaning.accesses = instruction.work;
        entry.issue = 0;
        entry.busy = instruction.work * costs.scalarAccessCycles;
    } else if (instruction.pace == Pace::Free) {
        entry.issue = 0;
        if (instruction.operation == Op::ThreadAccess) {
            entry.busy = instruction.work * costs.threadLoadCycles / partsOfWait;
            meaning.moved = sizes.from == Memory::GM ? sizes.read : 0;
        }
    } else if (instruction.operandCount == 0) {
        entry.latency = costs.vectorStartCycles;
        entry.busy = instruction.work * (instruction.operation == Op::RegisterFunction ? costs.registerCycles : 1);
    } else if (instruction.pipe == Pipe::V) {
        priceVector(instruction, sizes, costs, entry, meaning);
    } else if (instruction.kind == Kind::Multiply) {
        const bool isFloat = meaning.type == Type::Float && !core.cube.registers.usesHf32;
        entry.fixed = costs.multiplyStartCycles;
        entry.busy = instruction.work * (isFloat ? costs.floatProductCycles : 1);
        meaning.operations = 2 * instruction.work * fractalSide * fractalSide * elementsIn(blockBytes, meaning.type);
    } else {
        priceMove(instruction, sizes, costs, entry);
    }
}

}  // namespace ascsim::timing
