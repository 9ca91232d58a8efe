// Lowers sorting and merging. Scores descend, and equal ones keep their order.
#include <numeric>

#include "api/vector/moves.h"
#include "api/vector/overlap.h"
#include "api/vector/ranking.h"
#include "api/vector/rounding.h"
#include "ascsim/vector/sort.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

namespace {

constexpr uint32_t pairBytes = 8, pairsPerRepeat = 32;
constexpr uint32_t proposalFields = 8, scoreField = 4, proposalsPerRepeat = 16;
constexpr uint32_t listCount = AscendC::MRG_SORT_ELEMENT_LEN;

uint32_t scoreBytes(Call call, Type type) {
    if (type != Type::Half && type != Type::Float) unsupportedTypes(call, type);
    return widthInBits(type) / 8;
}

bool ranksAbove(const uint8_t* first, const uint8_t* second, uint32_t size) {
    const float a = size == 2 ? widenHalf(loadAs<uint16_t>(first)) : loadAs<float>(first);
    const float b = size == 2 ? widenHalf(loadAs<uint16_t>(second)) : loadAs<float>(second);
    return vector::ranksAbove(a, b);
}

// Calls place(rank, position) for each of `count` scores, within each group.
template <uint32_t group, typename Place>
void forEachRank(const uint8_t* scores, uint32_t spacing, uint32_t size, uint64_t count, Place place) {
    for (uint64_t first = 0; first < count; first += group) {
        uint64_t order[group];
        std::iota(order, order + group, first);
        std::sort(order, order + group, [&](uint64_t a, uint64_t b) {
            const uint8_t *x = scores + a * spacing, *y = scores + b * spacing;
            return a < b ? !ranksAbove(y, x, size) : ranksAbove(x, y, size);
        });
        for (uint32_t i = 0; i < group; ++i) place(first + i, order[i]);
    }
}

struct Merge {
    const uint8_t* lists[listCount] = {};
    uint32_t lengths[listCount] = {};
    uint32_t recordBytes, scoreOffset, scoreSize;
    bool stopsEarly;

    // Calls take(record) in order. Returns how many came from each list, 16 bits for each.
    template <typename Take>
    uint64_t run(uint64_t skipped, Take take) const {
        uint32_t taken[listCount] = {};
        const auto head = [&](uint32_t list) { return lists[list] + skipped + taken[list] * recordBytes; };
        for (bool going = true; going;) {
            uint32_t best = listCount;
            for (uint32_t list = 0; list < listCount; ++list) {
                if (taken[list] == lengths[list]) continue;
                if (best == listCount || ranksAbove(head(list) + scoreOffset, head(best) + scoreOffset, scoreSize))
                    best = list;
            }
            if (best == listCount) break;
            take(head(best));
            going = ++taken[best] < lengths[best] || !stopsEarly;
        }
        uint64_t counts = 0;
        for (uint32_t list = 0; list < listCount; ++list) counts |= uint64_t{taken[list]} << 16 * list;
        return counts;
    }
};

}  // namespace

}  // namespace ascsim::vector

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_sort_pairs(Call call, Type type, const Tensor* dst, const Tensor* scores, const Tensor* indices,
                       int64_t repeats) {
    const uint32_t size = scoreBytes(call, type);
    Instruction instruction(call, Op::Sort, Pipe::V, type);
    instruction.work = narrowed(call, "repeatTime", repeats, maxRepeats);
    const uint64_t count = instruction.work * pairsPerRepeat;
    uint8_t* to = instruction.write("dst", *dst, count * pairBytes).start;
    const uint8_t* score = instruction.read("src0", *scores, count * size).start;
    const uint8_t* index = instruction.read("src1", *indices, count * sizeof(uint32_t)).start;
    const auto forEachMove = [&](auto move) {
        forEachRank<pairsPerRepeat>(score, size, size, count, [&](uint64_t rank, uint64_t position) {
            move(to + rank * pairBytes, score + position * size, size);
            move(to + rank * pairBytes + 4, index + position * sizeof(uint32_t), sizeof(uint32_t));
        });
    };
    issueMoves(instruction, forEachMove, [] {});
    // The two bytes after a half score are reserved.
    for (uint64_t rank = 0; size == 2 && rank < count; ++rank) std::memset(to + rank * pairBytes + 2, 0, 2);
}

void ascsim_sort_proposals(Call call, Type type, const Tensor* dst, const Tensor* src, int64_t repeats) {
    const uint32_t size = scoreBytes(call, type), bytes = proposalFields * size;
    Instruction instruction(call, Op::Sort, Pipe::V, type);
    instruction.work = narrowed(call, "repeatTime", repeats, maxRepeats);
    const uint64_t count = instruction.work * proposalsPerRepeat;
    uint8_t* to = instruction.write("dst", *dst, count * bytes).start;
    const uint8_t* from = instruction.read("src", *src, count * bytes).start;
    const auto forEachMove = [&](auto move) {
        forEachRank<proposalsPerRepeat>(from + scoreField * size, bytes, size, count,
                                        [&](uint64_t rank, uint64_t position) {
                                            for (uint32_t at = 0; at < bytes; at += size)
                                                move(to + rank * bytes + at, from + position * bytes + at, size);
                                        });
    };
    issueMoves(instruction, forEachMove, [] {});
}

void ascsim_merge(Call call, Type type, SortRecord record, const Tensor* dst, const Tensor* const lists[4],
                  const AscendC::MrgSort4Info& params) {
    constexpr const char* names[] = {"src1", "src2", "src3", "src4"};
    const bool pairs = record == SortRecord::Pair;
    Merge merge;
    merge.scoreSize = scoreBytes(call, type);
    merge.recordBytes = pairs ? pairBytes : proposalFields * merge.scoreSize;
    merge.scoreOffset = pairs ? 0 : scoreField * merge.scoreSize;
    merge.stopsEarly = params.ifExhaustedSuspension;
    if (params.validBit != 3 && params.validBit != 7 && params.validBit != 15) {
        Finding(call, "invalid-argument/merge-lists", Outcome::WrongData).fact("value", params.validBit).report();
    }
    uint64_t totalBytes = 0;
    for (uint32_t list = 0; list < listCount; ++list) {
        if (!has(params.validBit, list)) continue;
        merge.lengths[list] = narrowed(call, "elementLengths", params.elementLengths[list], 4095);
        totalBytes += merge.lengths[list] * merge.recordBytes;
    }
    // Only a full merge of four lists is repeated.
    uint64_t repeats = narrowed(call, "repeatTimes", params.repeatTimes, maxRepeats);
    checkConstraints(call, constraints::Merge{.repeatTimes = params.repeatTimes,
                                              .validBit = params.validBit,
                                              .hasEqualLengths = std::equal(merge.lengths + 1,
                                                                            merge.lengths + listCount, merge.lengths),
                                              .stopsEarly = merge.stopsEarly});
    if (merge.stopsEarly || params.validBit != 15) repeats = std::min<uint64_t>(repeats, 1);

    for (uint32_t list = 0; list < listCount && repeats != 0; ++list) {
        if (merge.lengths[list] != 0)
            merge.lists[list] = peek(call, names[list], *lists[list], merge.lengths[list] * merge.recordBytes);
    }
    uint64_t written = 0, taken = 0;
    if (repeats != 0) taken = merge.run(0, [&](const uint8_t*) { written += merge.recordBytes; });

    Instruction instruction(call, Op::Merge, Pipe::V, type);
    instruction.work = repeats * written / merge.recordBytes;
    Operand& to = instruction.write("dst", *dst, repeats * written).aligned(pairs ? blockBytes : merge.recordBytes);
    for (uint32_t list = 0; list < listCount; ++list) {
        if (merge.lists[list] == nullptr) continue;
        instruction.read(names[list], *lists[list], merge.lengths[list] * merge.recordBytes)
            .strided(repeats, totalBytes)
            .aligned(merge.recordBytes);
    }
    const auto forEachMove = [&](auto move) {
        uint8_t* next = to.start;
        const uint32_t field = pairs ? sizeof(uint32_t) : merge.scoreSize;
        for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
            merge.run(repeat * totalBytes, [&](const uint8_t* from) {
                for (uint32_t at = 0; at < merge.recordBytes; at += field, next += field) move(next, from + at, field);
            });
        }
    };
    issueMoves(instruction, forEachMove, [&] {
        for (const Operand& source : instruction) {
            if (source.reads()) requireDisjoint(call, to, source);
        }
    });
    core().vector.results[indexOf(VectorResult::Merged)] = taken;
    core().vector.hasMerged = merge.stopsEarly;
}

void ascsim_proposal_field(Call call, Type type, bool extract, const Tensor* dst, const Tensor* src, int64_t repeats,
                           int64_t field) {
    const uint32_t size = scoreBytes(call, type);
    if (!requireRange(call, "modeNumber", field, 0, 5)) return;
    Instruction instruction(call, Op::MoveProposals, Pipe::V, type);
    instruction.work = narrowed(call, "repeatTime", repeats, maxRepeats);
    const uint64_t count = instruction.work * proposalsPerRepeat;
    Operand& to = instruction.write("dst", *dst, extract ? count * size : 0);
    Operand& from = instruction.read("src", *src, extract ? 0 : count * size);
    const auto inProposal = [&](uint64_t i) { return (i * proposalFields + field) * size; };
    for (uint64_t i = 0; i < count; ++i) (extract ? from : to).add(inProposal(i), size);
    instruction.issue([&] {
        for (uint64_t i = 0; i < count; ++i)
            std::memmove(to.start + (extract ? i * size : inProposal(i)),
                         from.start + (extract ? inProposal(i) : i * size), size);
    });
}
