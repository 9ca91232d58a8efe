#include "timing/banks.h"

#include <algorithm>

#include "machine/memory/region.h"

namespace ascsim::timing {

using namespace machine;

namespace {

// Strides make the pattern come round again within this many.
constexpr uint64_t repeatsExamined = 32;
constexpr uint64_t blocksPerRepeat = 8;

using Blocks = std::vector<uint32_t>;

// Deals an operand's blocks out to its first repeats.
void deal(const Operand& operand, uint64_t repeats, std::vector<Blocks>& into) {
    const auto forEachRange = [&](auto&& visit) {
        operand.forEachRun([&](const uint8_t* start, uint64_t bytes) {
            const uint64_t offset = operand.region->offsetOf(start);
            visit(offset / blockBytes, (offset + bytes - 1) / blockBytes + 1);
        });
    };
    uint64_t total = 0, dealt = 0;
    forEachRange([&](uint64_t begin, uint64_t end) { total += end - begin; });
    // An operand with less than a block for each repeat, such as a mask, is read or written through a register.
    if (total < repeats) return;
    uint64_t each = (total + repeats - 1) / repeats;
    // The last repeat of a plain array may be short.
    while (operand.dense() && each < blocksPerRepeat && (each & (each - 1)) != 0) ++each;
    forEachRange([&](uint64_t block, uint64_t end) {
        for (; block < end && dealt / each < into.size(); ++block) into[dealt++ / each].push_back(block);
    });
}

// The most distinct blocks that one group must serve.
unsigned deepest(Blocks& blocks, uint32_t groups) {
    std::sort(blocks.begin(), blocks.end());
    blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
    std::vector<unsigned> depths(groups);
    for (const uint32_t block : blocks) ++depths[block % groups];
    return *std::max_element(depths.begin(), depths.end());
}

}  // namespace

double conflictCycles(const Instruction& instruction, double cyclesPerRepeat, const spec::Costs& costs) {
    const uint64_t examined = std::min(instruction.work, repeatsExamined);
    if (examined == 0) return 0;
    std::vector<Blocks> reads(examined), writes(examined);
    for (const Operand& operand : instruction) {
        if (operand.empty() || operand.memory != Memory::UB || operand.content == Content::Junk) continue;
        if (operand.reads()) deal(operand, instruction.work, reads);
        if (operand.writes()) deal(operand, instruction.work, writes);
    }
    const uint32_t groups = std::max(costs.bankGroups, 1.0), span = std::max(costs.bankSpanBytes / blockBytes, 1.0);
    const auto shareBank = [&](uint32_t a, uint32_t b) { return a % groups == b % groups && a / span == b / span; };
    double lost = 0;
    for (uint64_t repeat = 0; repeat < examined; ++repeat) {
        double cycles = std::max(deepest(reads[repeat], groups), deepest(writes[repeat], groups));
        // The write trails by one repeat, so an operation in place is free.
        if (repeat != 0 && cycles == 1 &&
            std::find_first_of(reads[repeat].begin(), reads[repeat].end(), writes[repeat - 1].begin(),
                               writes[repeat - 1].end(), shareBank) != reads[repeat].end()) {
            cycles += costs.readWriteConflictCycles;
        }
        lost += std::max(cycles - cyclesPerRepeat, 0.0);
    }
    return lost * instruction.work / examined;
}

}  // namespace ascsim::timing
