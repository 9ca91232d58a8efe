// Reductions and histograms of a register.
#include <cmath>
#include <limits>

#include "api/reg/lanes.h"
#include "api/reg/rates.h"
#include "api/vector/convert.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::reg;
using AscendC::ReduceType;

namespace {

template <typename T>
bool beats(ReduceType kind, T challenger, T best) {
    if constexpr (std::is_same_v<T, float>) {
        if (std::isnan(best) || std::isnan(challenger)) return !std::isnan(best);
        if (challenger == best)
            return std::signbit(kind == ReduceType::MAX ? best : challenger) >
                   std::signbit(kind == ReduceType::MAX ? challenger : best);
    }
    return kind == ReduceType::MAX ? challenger > best : challenger < best;
}

// Leaves each group's extreme at the front, and returns the index of the last group's.
template <typename T>
uint32_t findExtremes(ReduceType kind, T* values, uint32_t count, uint32_t group, const LaneMask& mask) {
    using Limits = std::numeric_limits<T>;
    const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    uint32_t index = 0;
    for (uint32_t first = 0; first < count; first += group) {
        T best = kind == ReduceType::MAX ? lowest : highest;
        bool hasAny = false;
        for (uint32_t lane = first; lane < first + group; ++lane) {
            if (mask.isOn(lane) && (!std::exchange(hasAny, true) || beats(kind, values[lane], best)))
                best = values[lane], index = lane;
        }
        values[first / group] = best;
    }
    return index;
}

// As a tree of neighbouring pairs. `round` is called on each level.
template <typename T, typename Round>
void addUp(T* values, uint32_t count, uint32_t group, const LaneMask& mask, Round round) {
    for (uint32_t lane = 0; lane < count; ++lane) values[lane] = mask.isOn(lane) ? values[lane] : 0;
    for (; group > 1; group /= 2) {
        count /= 2;
        for (uint32_t lane = 0; lane < count; ++lane) values[lane] = values[2 * lane] + values[2 * lane + 1];
        round(count);
    }
}

}  // namespace

void ascsim_reg_reduce(Call call, ReduceType kind, Span span, Format to, Format from, Register* dst,
                       const Register* src, const Register* given) {
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, from);
    const Lanes source(function, call, src, from);
    function.hazards.use(source.loads | mask.loads(), mask.extent());
    const uint32_t count = lanesOf(from);
    const uint32_t group = span == Span::Whole ? count : span == Span::Pairs ? 2 : blockBytes / from.width;
    const uint32_t results = count / group;
    Lanes result;
    std::memset(result.bytes, 0, sizeof result.bytes);
    uint32_t index = 0;
    if (vector::isFloating(from.type)) {
        float values[registerBytes / 2];
        const vector::Rounding rounding{AscendC::RoundMode::CAST_RINT, core().vector.arithmeticSaturates};
        vector::toFloats(values, from.type, source.bytes, count);
        if (kind == ReduceType::SUM) {
            addUp(values, count, group, mask, [&](uint32_t left) { vector::roundAs(to.type, values, left, rounding); });
        } else {
            index = findExtremes(kind, values, count, group, mask);
        }
        vector::fromFloats(to.type, result.bytes, values, results, {});
    } else if (vector::isInteger(from.type) && from.type != Type::Int4) {
        uint64_t wide[registerBytes];
        vector::withInteger(from.type, [&](auto zero) {
            decltype(zero) values[2 * registerBytes / sizeof zero];
            std::memcpy(values, source.bytes, count * sizeof zero);
            if (kind != ReduceType::SUM) index = findExtremes(kind, values, count, group, mask);
            std::copy_n(values, count, wide);
        });
        if (kind == ReduceType::SUM) addUp(wide, count, group, mask, [](uint32_t) {});
        for (uint32_t lane = 0; lane < results; ++lane)
            std::memcpy(result.bytes + lane * to.width, wide + lane, to.width);
    } else {
        unsupported(call, std::string(call.api) + " on registers of " + nameOf(from.type));
    }
    const bool hasIndex = span == Span::Whole && kind != ReduceType::SUM;
    if (hasIndex) std::memcpy(result.bytes + to.width, &index, std::min<size_t>(to.width, sizeof index));
    for (uint32_t lane = 0; (source.origin | mask.origin()) != Register::sound && lane < count; ++lane) {
        const bool isSpoiled = mask.isOn(lane) && source.isDoubted(lane, from.width);
        if ((!isSpoiled && !mask.isDoubted(lane)) || result.isDoubted(lane / group, to.width)) continue;
        result.doubt(lane / group, to.width << hasIndex,
                     function.mixedOrigin(call, isSpoiled ? source.origin : mask.origin()));
    }
    result.loads = source.loads | mask.loads();
    function.demand.halfCycles += halfCycles::alone * from.registers;
    function.schedule.isSlow(halfCycles::ofReduction);
    if (function.teller) {
        function.teller->reduced({Op::ReduceBlocks, to.type, from.type, static_cast<uint16_t>(kind)}, result,
                                 to.width << hasIndex, results, source, from.width, group, mask);
    }
    result.copyTo(dst, to);
}

void ascsim_reg_histogram(Call call, unsigned half, bool accumulates, Register* dst, const Register* src,
                          const Register* given) {
    constexpr Format counts{Type::UInt16, 2, 1}, values{Type::UInt8, 1, 1};
    if (!requireRange(call, "mode", half, 0, 1)) return;
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, values);
    const Lanes source(function, call, src, values), old(function, call, dst, counts);
    function.hazards.use(source.loads | mask.loads(), mask.extent());
    Lanes result;
    result.inherit(2, old, 2, lanesOf(counts));
    uint16_t seen[registerBytes] = {};
    for (uint32_t lane = 0; lane < registerBytes; ++lane) {
        seen[source.bytes[lane]] += mask.isOn(lane);
        const uint32_t why = mask.isDoubted(lane)                           ? mask.origin()
                             : mask.isOn(lane) && source.isDoubted(lane, 1) ? source.origin
                                                                            : 0;
        if (why != Register::sound) result.doubt(0, registerBytes, function.mixedOrigin(call, why));
    }
    for (uint32_t value = 1; accumulates && value < registerBytes; ++value) seen[value] += seen[value - 1];
    for (uint32_t lane = 0; lane < lanesOf(counts); ++lane)
        setLane<uint16_t>(result.bytes, lane, laneOf<uint16_t>(old.bytes, lane) + seen[half * lanesOf(counts) + lane]);
    result.loads |= source.loads | mask.loads();
    function.demand.halfCycles += 2 * halfCycles::alone;
    if (function.teller) {
        // Any value may fall into any bin.
        function.teller->chosen(result, 2, lanesOf(counts), source.homeOf(0, registerBytes), 0, registerBytes);
        const Lanes counted = result;
        function.teller->computed({Op::RegisterLanes, counts.type}, result, 2, lanesOf(counts), {{"src", &counted, 2}},
                                  &old);
    }
    result.copyTo(dst, counts);
}
