// Lowers reductions. Sums are pairwise trees, rounded to the element type at each level.
#include <vector>

#include "api/sync/pipes.h"
#include "api/vector/convert.h"
#include "api/vector/lanes.h"
#include "api/vector/overlap.h"
#include "ascsim/vector/reduce.h"
#include "machine/constraint.h"
#include "machine/core/core.h"

namespace ascsim::vector {

namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

struct Extreme {
    float value = 0;
    uint32_t index = UINT32_MAX;

    // The first NaN wins, and otherwise the first of equals.
    void offer(ReduceType kind, float other, uint32_t otherIndex) {
        const bool better = kind == ReduceType::MAX ? !(other <= value) : !(other >= value);
        if (index == UINT32_MAX || (better && value == value)) *this = {other, otherIndex};
    }
};

class Reducer {
public:
    Reducer(Call call, const Reduction& reduction, const Strided& source, const Sweep& sweep, int64_t repeatLimit)
        : call(call),
          kind(reduction.kind),
          type(reduction.from),
          order(kind == ReduceType::SUM ? ReduceOrder::ORDER_ONLY_VALUE : reduction.order),
          size(movedBytes(call, type)),
          lanes(Lanes::of(call, sweep, lanesPerRepeat(8 * size), repeatLimit)),
          src(call, "src", source, 8 * size, lanes.perRepeat, sweep.form),
          rounding{RoundMode::CAST_RINT, core().vector.arithmeticSaturates},
          computable(reduction.to == type && (type == Type::Half || type == Type::Float)) {}

    void requireComputable() const {
        if (!computable) unsupportedTypes(call, type);
    }

    bool mayOverflow() const { return kind == ReduceType::SUM && type == Type::Half; }

    uint32_t resultBytes() const {
        if (order == ReduceOrder::ORDER_ONLY_INDEX) return sizeof(uint32_t);
        return order == ReduceOrder::ORDER_ONLY_VALUE ? size : 2 * size;
    }

    // One repeat's lanes, with zero in those that are masked off.
    void load(uint64_t repeat, float* values) const {
        alignas(32) uint8_t raw[repeatBytes] = {};
        src.load(repeat, lanes.at(repeat), raw);
        toFloats(values, type, raw, lanes.perRepeat);
    }

    // Leaves the sum of each `group` values at the front.
    void addPairwise(float* values, uint32_t count, uint32_t group) const {
        for (; group > 1; group /= 2) {
            count /= 2;
            for (uint32_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
            roundAs(type, values, count, rounding);
        }
    }

    float add(float a, float b) const {
        float sum = a + b;
        roundAs(type, &sum, 1, rounding);
        return sum;
    }

    Extreme extremeOf(const float* values, LaneSet set, uint32_t first, uint32_t count) const {
        Extreme extreme;
        for (uint32_t lane = first; lane < first + count; ++lane) {
            if (has(set, lane)) extreme.offer(kind, values[lane], lane);
        }
        return extreme;
    }

    uint64_t encode(float value) const {
        uint64_t bits = 0;
        fromFloats(type, &bits, &value, 1, rounding);
        return bits;
    }

    void store(uint8_t* address, const Extreme& result) const {
        const uint64_t value = encode(result.value), index = result.index & ((uint64_t{1} << 8 * size) - 1);
        const uint64_t arranged[] = {value | index << 8 * size, index | value << 8 * size, value, index};
        std::memcpy(address, &arranged[indexOf(order) % std::size(arranged)], resultBytes());
    }

    void publish(const Extreme& result) const {
        uint64_t* results = core().vector.results;
        results[indexOf(kind == ReduceType::SUM ? VectorResult::Sum : VectorResult::Extreme)] = encode(result.value);
        if (kind == ReduceType::SUM) return;
        results[indexOf(VectorResult::ExtremeIndex)] = result.index;
        VectorRegisters& registers = core().vector;
        registers.hasExtreme = true;
        registers.isPlainExtreme =
            !registers.counterMode && src.blocksAdjoin() && (lanes.repeats == 1 || src.repeatStep == repeatBytes);
    }

    const Call call;
    const ReduceType kind;
    const Type type;
    const ReduceOrder order;
    const uint32_t size;
    const Lanes lanes;
    Layout src;

private:
    const Rounding rounding;
    const bool computable;
};

// Adds the repeats' sums as further trees, or in sequence.
float total(const Reducer& reducer, std::vector<float>& sums, bool asTree) {
    const uint32_t width = reducer.lanes.perRepeat;
    while (asTree && sums.size() > 1) {
        const size_t groups = (sums.size() + width - 1) / width;
        sums.resize(groups * width, 0.0f);
        for (size_t group = 0; group < groups; ++group) {
            reducer.addPairwise(&sums[group * width], width, width);
            sums[group] = sums[group * width];
        }
        sums.resize(groups);
    }
    float sum = sums[0];
    for (size_t i = 1; i < sums.size(); ++i) sum = reducer.add(sum, sums[i]);
    return sum;
}

Extreme reduceAll(const Reducer& reducer, bool sumsAsTree) {
    struct Sums : std::vector<float> {};
    std::vector<float>& sums = workersScratch().get<Sums>();
    sums.clear();
    const Lanes& lanes = reducer.lanes;
    Extreme result;
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        float values[maxLanes];
        reducer.load(repeat, values);
        if (reducer.kind == ReduceType::SUM) {
            reducer.addPairwise(values, lanes.perRepeat, lanes.perRepeat);
            sums.push_back(values[0]);
        } else {
            const Extreme best = reducer.extremeOf(values, lanes.at(repeat), 0, lanes.perRepeat);
            // The index counts elements from the start of the source, gaps included.
            result.offer(reducer.kind, best.value, reducer.src.offset(repeat, best.index) / reducer.size);
        }
    }
    if (reducer.kind == ReduceType::SUM) result.value = total(reducer, sums, sumsAsTree);
    return result;
}

// Each round leaves a value and an index for each repeat of the last, and the final index is traced back through all.
void checkIndexed(Call call, const Reducer& reducer, const Tensor& work) {
    const int64_t size = reducer.size, repeats = reducer.lanes.repeats;
    if (repeats < 2) return;
    int64_t bytes = blockBytes;
    for (int64_t pairs = repeats; pairs > 1; pairs = divideUp(2 * pairs * size, repeatBytes))
        bytes += roundUp(2 * pairs * size, blockBytes);
    checkConstraints(call,
                     constraints::ExtremeWithIndex{.elements = static_cast<int64_t>(reducer.lanes.count()),
                                                   .bytesPerElement = size,
                                                   .bytesGiven = static_cast<int64_t>(roundUp(work.bytes, blockBytes)),
                                                   .bytesOfRounds = bytes});
}

}  // namespace

}  // namespace ascsim::vector

using namespace ascsim;
using namespace ascsim::vector;

void ascsim_reduce_groups(Call call, Group group, Reduction reduction, const Tensor* dst, int64_t dstStride,
                          const Strided& src, const Sweep& sweep) {
    Reducer reducer(call, reduction, src, sweep, maxRepeats);
    const Lanes& lanes = reducer.lanes;
    const uint32_t width = group == Group::Pair    ? 2
                           : group == Group::Block ? reducer.src.lanesPerBlock
                                                   : lanes.perRepeat;
    const uint32_t groups = lanes.perRepeat / width, bytes = reducer.resultBytes();
    const int64_t step = narrowed(call, "dstRepStride", dstStride, UINT16_MAX) * groups * bytes;
    // A group with no active lane has no result.
    const auto forEachResult = [&](uint64_t repeat, auto visit) {
        for (uint32_t i = 0; i < groups; ++i) {
            const LaneSet active = lanes.at(repeat) & firstLanes(width) << i * width;
            if (active != 0) visit(i, active, static_cast<int64_t>(repeat) * step + i * bytes);
        }
    };

    const Op operation = group == Group::Pair    ? Op::ReducePairs
                         : group == Group::Block ? Op::ReduceBlocks
                                                 : Op::ReduceRepeats;
    Instruction instruction(call, operation, Pipe::V, reduction.to, ifDifferent(reduction.from, reduction.to));
    instruction.work = lanes.repeats;
    instruction.variant = indexOf(reducer.kind);
    instruction.mayOverflow = reducer.mayOverflow();
    Operand& to = instruction.write("dst", *dst).aligned(std::min(groups * bytes, blockBytes));
    for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        forEachResult(repeat, [&](uint32_t, LaneSet, int64_t offset) { to.add(offset, bytes); });
    }
    reducer.src.declare(instruction, Access::Read, lanes);

    const auto links = [&](Link link) {
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            forEachResult(repeat, [&](uint32_t, LaneSet active, int64_t offset) {
                reducer.src.forEachSpan(active, [&](uint32_t lane, uint32_t count) {
                    link(to.start + offset, bytes, reducer.src.at(repeat, lane), count * reducer.size);
                });
            });
        }
    };
    const auto body = [&] {
        reducer.requireComputable();
        checkReductionOverlap(call, lanes, to, reducer.src, [&](uint64_t repeat, Written written) {
            forEachResult(repeat, [&](uint32_t, LaneSet, int64_t offset) { written(to.start + offset, bytes); });
        });
        const bool sums = reducer.kind == ReduceType::SUM;
        Extreme overall;
        for (uint64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
            float values[maxLanes];
            reducer.load(repeat, values);
            if (sums) reducer.addPairwise(values, lanes.perRepeat, width);
            forEachResult(repeat, [&](uint32_t i, LaneSet active, int64_t offset) {
                const Extreme result = sums ? Extreme{values[i]} : reducer.extremeOf(values, active, i * width, width);
                reducer.store(to.start + offset, result);
                if (!sums) overall.offer(reducer.kind, result.value, repeat * lanes.perRepeat + result.index);
            });
        }
        if (group == Group::Repeat && !sums && lanes.repeats != 0) {
            reducer.publish(overall);
            core().vector.hasExactIndex = true;
        }
    };
    instruction.issue(body, links);
}

void ascsim_reduce_all(Call call, Reduction reduction, const Tensor* dst, const Strided& src, const Tensor* work,
                       const Sweep& sweep) {
    Reducer reducer(call, reduction, src, sweep, maxWideRepeats);
    const Lanes& lanes = reducer.lanes;
    const bool sums = reducer.kind == ReduceType::SUM;
    const uint32_t bytes = lanes.repeats == 0 ? 0 : reducer.resultBytes();

    if (work != nullptr && !sums && reducer.order == ReduceOrder::ORDER_VALUE_INDEX) checkIndexed(call, reducer, *work);

    Instruction instruction(call, Op::ReduceAll, Pipe::V, reducer.type);
    instruction.work = lanes.repeats;
    instruction.variant = indexOf(reducer.kind);
    instruction.mayOverflow = reducer.mayOverflow();
    // The first round leaves a sum, or a value and an index, for each repeat. The result may lie on top of them.
    if (work != nullptr)
        instruction.write("sharedTmpBuffer", *work, lanes.repeats * reducer.size * (sums ? 1 : 2)).holds(Content::Junk);
    uint8_t* to = dst == nullptr ? nullptr
                                 : instruction.write("dst", *dst, bytes)
                                       .aligned(reducer.resultBytes())
                                       .grain(8 * reducer.resultBytes())
                                       .start;
    reducer.src.declare(instruction, Access::Read, lanes)
        .grain(std::max<uint32_t>(lanes.count(), 1) * 8 * reducer.size);
    instruction.issue([&] {
        reducer.requireComputable();
        if (lanes.repeats == 0) return;
        const Extreme result = reduceAll(reducer, work != nullptr);
        if (to != nullptr) reducer.store(to, result);
        reducer.publish(result);
        if (sums) core().vector.hasSum = work == nullptr;
        if (!sums) core().vector.hasExactIndex = false;
    });

    // These forms fetch their result into the scalar unit, and store it from there.
    if (dst != nullptr && (work == nullptr || reducer.order == ReduceOrder::ORDER_VALUE_INDEX)) {
        orderPipes(call, Pipe::V, Pipe::S);
        orderPipes(call, Pipe::S, Pipe::V);
        orderPipes(call, Pipe::S, Pipe::MTE3);
    }
}
