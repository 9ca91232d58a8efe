// Masks, repeats and strides: which elements a vector instruction works on, and where each one lies.
#pragma once

#include <algorithm>
#include <cstring>

#include "ascsim/vector/abi.h"
#include "machine/instruction.h"

namespace ascsim::vector {

using namespace machine;

constexpr uint32_t repeatBytes = 256;
constexpr uint32_t blocksPerRepeat = repeatBytes / blockBytes;
constexpr uint32_t maxLanes = 128;
constexpr int64_t maxRepeats = UINT8_MAX;
// Far more than fits in a buffer, for the forms whose repeat count is wide or comes from a count.
constexpr int64_t maxWideRepeats = UINT16_MAX;

// One bit for each lane of a repeat.
using LaneSet = __uint128_t;

constexpr LaneSet firstLanes(uint64_t count) { return count >= maxLanes ? ~LaneSet{0} : (LaneSet{1} << count) - 1; }
constexpr bool has(LaneSet set, uint32_t lane) { return ((set >> lane) & 1) != 0; }
constexpr bool isPrefix(LaneSet set) { return (set & (set + 1)) == 0; }

inline uint32_t lowestLane(LaneSet set) {
    if (static_cast<uint64_t>(set) != 0) return __builtin_ctzll(static_cast<uint64_t>(set));
    return set == 0 ? maxLanes : 64 + __builtin_ctzll(static_cast<uint64_t>(set >> 64));
}

inline uint32_t laneCount(LaneSet set) {
    return __builtin_popcountll(static_cast<uint64_t>(set)) + __builtin_popcountll(static_cast<uint64_t>(set >> 64));
}

// The widest operand sets how many lanes a repeat has.
constexpr uint32_t lanesPerRepeat(uint32_t widestBits) { return repeatBytes * 8 / std::max(widestBits, 16u); }

struct Lanes {
    uint32_t perRepeat;
    uint64_t repeats;
    LaneSet mask;
    LaneSet lastMask;  // Differs from `mask` when a count ends inside a repeat.

    static Lanes counted(uint32_t perRepeat, uint64_t count);
    static Lanes whole(uint32_t perRepeat, uint64_t repeats) { return counted(perRepeat, repeats * perRepeat); }
    // Checks the call's arguments and leaves the mask register as the call does.
    static Lanes of(Call call, const Sweep& sweep, uint32_t perRepeat, int64_t repeatLimit = maxRepeats);

    LaneSet at(uint64_t repeat) const { return repeat + 1 == repeats ? lastMask : mask; }
    uint64_t count() const { return repeats == 0 ? 0 : (repeats - 1) * laneCount(mask) + laneCount(lastMask); }
};

// An operand's lanes in memory.
struct Layout {
    const char* name;
    const Tensor* tensor;
    uint32_t bits;
    uint32_t lanesPerBlock;
    int64_t blockStep, repeatStep;  // In bytes.
    uint32_t skip = 0;              // Bytes left alone at the start of each block.
    uint8_t* start = nullptr;       // Set by declare().

    // Checks the strides. A count form ignores them and packs the lanes.
    Layout(Call call, const char* name, const Strided& operand, uint32_t bits, uint32_t perRepeat, Form form);

    uint64_t bytes(uint64_t lanes) const { return (lanes * bits + 7) / 8; }
    int64_t offset(uint64_t repeat, uint32_t lane) const {
        return static_cast<int64_t>(repeat) * repeatStep + lane / lanesPerBlock * blockStep + skip +
               lane % lanesPerBlock * bits / 8;
    }
    uint8_t* at(uint64_t repeat, uint32_t lane) const { return start + offset(repeat, lane); }
    bool blocksAdjoin() const { return blockStep == blockBytes && lanesPerBlock * bits == blockBytes * 8; }
    // Whether the lanes are one run.
    bool isPacked(const Lanes& lanes) const;

    // Calls visit(firstLane, laneCount) for each set of lanes that lie side by side.
    template <typename Visit>
    void forEachSpan(LaneSet set, Visit&& visit) const {
        const uint32_t unit = blocksAdjoin() ? maxLanes : lanesPerBlock;
        while (set != 0) {
            const uint32_t first = lowestLane(set);
            const uint32_t count = std::min(lowestLane(~(set >> first)), unit - first % unit);
            visit(first, count);
            set &= ~firstLanes(first + count);
        }
    }

    Operand& declare(Instruction& instruction, Access access, const Lanes& lanes);

    // Copy one repeat's active lanes between memory and an array of all its lanes.
    void load(uint64_t repeat, LaneSet set, void* lanes) const;
    void store(uint64_t repeat, LaneSet set, const void* lanes) const;
};

// Reports an argument that does not fit its parameter, and wraps it as the device's call would.
int64_t narrowed(Call call, const char* parameter, int64_t value, int64_t maximum);

// Loads the mask register from a call's argument.
void loadMask(Call call, const Mask& mask, uint32_t perRepeat);

// Whether the chip is of the generation whose restrictions we know in detail.

// Stops as "unsupported" for a call on a type that we cannot compute.
[[noreturn]] void unsupportedTypes(Call call, Type to, Type from = Type::None);

// The width of an element that is only moved, which must be whole bytes.
uint32_t movedBytes(Call call, Type type);

inline Type ifDifferent(Type from, Type to) { return from == to ? Type::None : from; }

template <typename T>
T loadAs(const uint8_t* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

}  // namespace ascsim::vector
