// The calls whose n-th result depends on the n-th lane of each source.
#include <cmath>

#include "api/reg/lanes.h"
#include "api/reg/rates.h"
#include "api/vector/computation.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::reg;
using AscendC::CMPMODE;

namespace {

[[noreturn]] void refuseType(Call call, Type type) {
    unsupported(call, std::string(call.api) + " on registers of " + nameOf(type));
}

void fillLanes(Lanes& lanes, Format format, uint64_t scalar) {
    withWord(format.width, [&](auto zero) {
        for (uint32_t lane = 0; lane < lanesOf(format); ++lane) setLane(lanes.bytes, lane, decltype(zero)(scalar));
    });
}

bool isSound(const Register* source) { return source == nullptr || source->origin == Register::sound; }

// A byte that is 0 in one source is 0 in the result, whatever the other holds.
void inheritForAnd(Lanes& result, const Lanes& own, const Lanes& other, uint32_t bytes) {
    result.loads |= own.loads;
    for (uint32_t byte = 0; own.origin != Register::sound && byte < bytes; ++byte) {
        if (own.isDoubted(byte, 1) && (other.bytes[byte] != 0 || other.isDoubted(byte, 1)))
            result.doubt(byte, 1, own.origin);
    }
}

template <typename T>
void compareAs(CMPMODE mode, const uint8_t* a, const uint8_t* b, uint32_t count, uint8_t* truths) {
    for (uint32_t lane = 0; lane < count; ++lane) {
        const T x = laneOf<T>(a, lane), y = laneOf<T>(b, lane);
        truths[lane] = mode == CMPMODE::LT   ? x < y
                       : mode == CMPMODE::GT ? x > y
                       : mode == CMPMODE::EQ ? x == y
                       : mode == CMPMODE::LE ? x <= y
                       : mode == CMPMODE::GE ? x >= y
                                             : x != y;
    }
}

// Truth values, one to a byte, become a mask for lanes of this format. A lane of 8 bytes counts as two of 4.
void deliverTruths(Function& function, Call call, Register* dst, Format format, const Lanes& truths,
                   const LaneMask& mask) {
    const int step = format.width / format.registers, shift = __builtin_ctz(step), gaps = std::min(step, 4) - 1;
    Lanes bits;
    bits.take(truths, 1, registerBytes, [=](int bit) { return (bit & gaps) == 0 ? bit >> shift : -1; });
    deliver(function, call, dst, {Type::None, static_cast<uint8_t>(step), 1}, bits, mask);
}

}  // namespace

void ascsim_reg_compute(Call call, VectorOp op, Format format, Manner manner, Register* dst, const Register* a,
                        const Register* b, uint64_t scalar, const Register* given) {
    Function& function = functionOf(call);
    const bool isBitwise =
        op == VectorOp::Move || op == VectorOp::Not || op == VectorOp::And || op == VectorOp::Or || op == VectorOp::Xor;
    constexpr Type words[] = {Type::UInt8, Type::UInt16, Type::UInt32, Type::UInt64};
    const Type type = isBitwise ? words[__builtin_ctz(format.width)] : format.type;
    Operation operation{op, type, type};
    operation.keepsSubnormals = manner.keepsSubnormals;
    const vector::Computation compute(operation, scalar, core().vector);
    if (!compute.exists()) refuseType(call, type);
    const LaneMask mask(function, call, given, format);
    const uint32_t count = lanesOf(format);
    function.demand.halfCycles += halfCycles::of(op, format);
    if (function.isTimed && isIterative(op)) function.schedule.isSlow(halfCycles::ofIteration);
    const Register* old = readsDestination(op) ? dst : nullptr;
    if (format.registers == 1 && mask.isFull() && isSound(a) && isSound(b) && isSound(old) && !function.teller) {
        uint64_t loads = mask.loads();
        for (const Register* each : {a, b, old}) {
            if (each == nullptr) continue;
            loads |= each->loads, function.hazards.pass(each->loads, registerBytes);
            if (function.isTimed) function.schedule.reads(*each);
        }
        compute(dst->bytes, a == nullptr ? nullptr : a->bytes, b == nullptr ? nullptr : b->bytes, count);
        dst->home = nullptr, dst->loads = loads, dst->origin = Register::sound, dst->maker = function.schedule.call();
        return;
    }
    const Lanes x(function, call, a, format), y(function, call, b, format);
    Lanes result(function, call, old, format);
    if (result.origin != Register::sound)
        std::memset(result.doubted + count * format.width, 0, (2 - format.registers) * registerBytes);
    for (const uint64_t loads : {x.loads, y.loads, result.loads}) function.hazards.pass(loads, mask.extent());
    compute(result.bytes, a == nullptr ? nullptr : x.bytes, b == nullptr ? nullptr : y.bytes, count);
    // Kernels clear a register by taking it from itself.
    const bool givesZero = a == b && (op == VectorOp::Xor || (op == VectorOp::Sub && vector::isInteger(type)));
    if (op == VectorOp::And && b != nullptr) {
        inheritForAnd(result, x, y, count * format.width), inheritForAnd(result, y, x, count * format.width);
    } else if (!givesZero) {
        const unsigned grain = isBitwise ? 1 : format.width;
        for (const Lanes* each : {&x, &y}) result.inherit(grain, *each, grain, count * format.width / grain);
    }
    if (function.teller) {
        const Lanes before(function, call, old, format);
        const auto read = [&](const Register* given, const Lanes& lanes) {
            return given == nullptr || givesZero ? nullptr : &lanes;
        };
        const Teller::Step step{givesZero ? Op::RegisterLanes : Op::Elementwise, format.type, Type::None,
                                static_cast<uint16_t>(op), scalar};
        function.teller->computed(step, result, format.width, count,
                                  {{"src0", read(a, x), format.width}, {"src1", read(b, y), format.width}},
                                  old == nullptr ? nullptr : &before);
    }
    deliver(function, call, dst, format, result, mask, manner.merges);
}

void ascsim_reg_compare(Call call, CMPMODE mode, Format format, Register* dst, const Register* a, const Register* b,
                        uint64_t scalar, const Register* given) {
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, format);
    const Lanes x(function, call, a, format);
    Lanes y(function, call, b, format), truths;
    if (b == nullptr) fillLanes(y, format, scalar);
    const uint32_t count = lanesOf(format);
    if (vector::isFloating(format.type)) {
        float left[registerBytes / 2], right[registerBytes / 2];
        vector::toFloats(left, format.type, x.bytes, count), vector::toFloats(right, format.type, y.bytes, count);
        compareAs<float>(mode, reinterpret_cast<uint8_t*>(left), reinterpret_cast<uint8_t*>(right), count,
                         truths.bytes);
    } else if (format.type == Type::Double) {
        compareAs<double>(mode, x.bytes, y.bytes, count, truths.bytes);
    } else if (vector::isInteger(format.type) || format.type == Type::Bool) {
        vector::withInteger(format.type == Type::Bool ? Type::UInt8 : format.type,
                            [&](auto zero) { compareAs<decltype(zero)>(mode, x.bytes, y.bytes, count, truths.bytes); });
    } else {
        refuseType(call, format.type);
    }
    for (const Lanes* each : {&x, static_cast<const Lanes*>(&y)}) {
        function.hazards.pass(each->loads, mask.extent());
        truths.inherit(1, *each, format.width, count);
    }
    function.demand.halfCycles += halfCycles::paired * format.registers;
    if (function.teller) {
        function.teller->computed({Op::RegisterLanes, Type::Bool, format.type, 0, scalar}, truths, 1, count,
                                  {{"src0", &x, format.width}, {"src1", b == nullptr ? nullptr : &y, format.width}});
    }
    deliverTruths(function, call, dst, format, truths, mask);
}

void ascsim_reg_select(Call call, Format format, Register* dst, const Register* a, const Register* b,
                       const Register* given) {
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, format);
    const Lanes x(function, call, a, format), y(function, call, b, format);
    function.hazards.pass(x.loads, mask.extent()), function.hazards.pass(y.loads, registerBytes);
    Lanes result;
    result.loads = x.loads | y.loads | mask.loads();
    withWord(format.width, [&](auto zero) {
        for (uint32_t lane = 0; lane < lanesOf(format); ++lane)
            setLane(result.bytes, lane, laneOf<decltype(zero)>((mask.isOn(lane) ? x : y).bytes, lane));
    });
    for (uint32_t lane = 0; (x.origin | y.origin | mask.origin()) != Register::sound && lane < lanesOf(format);
         ++lane) {
        const Lanes& chosen = mask.isOn(lane) ? x : y;
        if (mask.isDoubted(lane)) result.doubt(lane, format.width, mask.origin());
        if (chosen.isDoubted(lane, format.width)) result.doubt(lane, format.width, chosen.origin);
    }
    function.demand.halfCycles += halfCycles::paired * format.registers;
    if (function.teller) {
        for (uint32_t lane = 0; lane < lanesOf(format); ++lane)
            result.comeFrom(mask.isOn(lane) ? x : y, lane * format.width, format.width);
        function.teller->chosen(result, format.width, lanesOf(format), mask.home(), mask.bytesPerLane(), 1);
    }
    result.copyTo(dst, format);
}

void ascsim_reg_add_with_carry(Call call, bool subtracts, Register* carry, Register* dst, const Register* a,
                               const Register* b, const Register* carryIn, const Register* given) {
    constexpr Format format{Type::UInt32, 4, 1};
    Function& function = functionOf(call);
    // The mask may be the one that takes the carries.
    const Register kept = *given;
    const LaneMask mask(function, call, &kept, format);
    const Lanes x(function, call, a, format), y(function, call, b, format), in(function, call, carryIn, format);
    Lanes result, truths;
    for (uint32_t lane = 0; lane < lanesOf(format); ++lane) {
        const uint32_t second = laneOf<uint32_t>(y.bytes, lane);
        const uint64_t sum = uint64_t{laneOf<uint32_t>(x.bytes, lane)} + (subtracts ? ~second : second) +
                             (carryIn == nullptr ? subtracts : in.bytes[4 * lane] != 0);
        setLane(result.bytes, lane, static_cast<uint32_t>(sum));
        truths.bytes[lane] = sum >> 32;
    }
    for (const Lanes* each : {&x, &y, &in}) result.inherit(4, *each, 4, lanesOf(format));
    truths.inherit(1, result, 4, lanesOf(format));
    function.demand.halfCycles += 2 * halfCycles::paired;
    if (function.teller) {
        const std::initializer_list<Teller::Source> sources{
            {"src0", &x, 4}, {"src1", &y, 4}, {"carry", carryIn == nullptr ? nullptr : &in, 4}};
        function.teller->computed({Op::RegisterLanes, format.type}, result, 4, lanesOf(format), sources);
        function.teller->computed({Op::RegisterLanes, Type::Bool}, truths, 1, lanesOf(format), sources);
    }
    deliver(function, call, dst, format, result, mask);
    deliverTruths(function, call, carry, format, truths, mask);
}

void ascsim_reg_multiply_long(Call call, Format format, Register* low, Register* high, const Register* a,
                              const Register* b, const Register* given) {
    if (format.type != Type::Int32 && format.type != Type::UInt32) refuseType(call, format.type);
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, format);
    const Lanes x(function, call, a, format), y(function, call, b, format);
    for (Register* dst : {low, high}) {
        Lanes result;
        for (uint32_t lane = 0; lane < lanesOf(format); ++lane) {
            const uint64_t product = format.type == Type::Int32
                                         ? int64_t{laneOf<int32_t>(x.bytes, lane)} * laneOf<int32_t>(y.bytes, lane)
                                         : uint64_t{laneOf<uint32_t>(x.bytes, lane)} * laneOf<uint32_t>(y.bytes, lane);
            setLane(result.bytes, lane, static_cast<uint32_t>(dst == high ? product >> 32 : product));
        }
        for (const Lanes* each : {&x, &y}) result.inherit(4, *each, 4, lanesOf(format));
        if (function.teller)
            function.teller->computed({Op::RegisterLanes, format.type}, result, 4, lanesOf(format),
                                      {{"src0", &x, 4}, {"src1", &y, 4}});
        deliver(function, call, dst, format, result, mask);
    }
    function.demand.halfCycles += 2 * halfCycles::paired;
}

void ascsim_reg_modulus(Call call, Format format, Register* dst, const Register* src, const Register* given) {
    const Type part = format.type == Type::Complex32 ? Type::Half : Type::Float;
    const Format to{part, static_cast<uint8_t>(format.width / 2), 1};
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, format);
    const Lanes x(function, call, src, format);
    function.hazards.use(x.loads, mask.extent());
    float parts[registerBytes], moduli[registerBytes / 2] = {};
    vector::toFloats(parts, part, x.bytes, 2 * lanesOf(format));
    Lanes result;
    result.loads = x.loads;
    mask.forEachRun([&](uint32_t first, uint32_t end) {
        for (uint32_t lane = first; lane < end; ++lane) {
            moduli[lane] = std::hypot(parts[2 * lane], parts[2 * lane + 1]);
            if (x.isDoubted(lane, format.width)) result.doubt(lane, to.width, x.origin);
        }
    });
    vector::fromFloats(part, result.bytes, moduli, lanesOf(to), {});
    function.demand.halfCycles += halfCycles::of(VectorOp::Sqrt, to) + 3 * halfCycles::paired;
    if (function.teller)
        function.teller->computed({Op::RegisterLanes, part}, result, to.width, lanesOf(format),
                                  {{"src", &x, format.width}});
    result.copyTo(dst, to);
}

// The wider type fixes the number of lanes, and the mask is read at the source's element.
void ascsim_reg_convert(Call call, const Conversion* conversion, Register* dst, const Register* src,
                        const Register* given) {
    Format to = conversion->to, from = conversion->from;
    if (!vector::isConvertible(to.type) || !vector::isConvertible(from.type)) refuseType(call, from.type);
    Function& function = functionOf(call);
    // Elements of 4 bits go in pairs.
    const bool isPaired = widthInBits(to.type) == 4 || widthInBits(from.type) == 4;
    if (isPaired) (widthInBits(to.type) == 4 ? from : to).width *= 2;
    const uint32_t count = std::min(lanesOf(to), lanesOf(from));
    const int toSlots = lanesOf(to) / count, fromSlots = lanesOf(from) / count, slot = conversion->slot;
    if (slot >= std::max(toSlots, fromSlots) && toSlots != fromSlots)
        requireRange(call, "layoutMode", slot, 0, std::max(toSlots, fromSlots) - 1);
    const auto sourceOf = [=](int lane) { return lane * fromSlots + slot % fromSlots; };

    const LaneMask mask(function, call, given, from);
    const Lanes x(function, call, src, conversion->from);
    function.hazards.pass(x.loads, roundUp(mask.extent(), registerBytes / count));
    Lanes narrow, converted, result;
    narrow.take(x, from.width, count, sourceOf);
    const VectorRegisters& state = core().vector;
    const bool isOwn = !state.castFollowsControl && conversion->saturates >= 0;
    const vector::Rounding rounding{
        conversion->rounding, isOwn ? conversion->saturates != 0 : state.arithmeticSaturates,
        (isOwn ? conversion->saturates != 0 : state.castSaturates) || to.width > from.width};
    vector::convert(to.type, converted.bytes, from.type, narrow.bytes, count << isPaired, rounding);
    converted.inherit(to.width, narrow, from.width, count);
    converted.loads |= mask.loads();
    if (function.teller) {
        const Teller::Step step{isPaired ? Op::RegisterLanes : Op::Elementwise, to.type, from.type,
                                static_cast<uint16_t>(VectorOp::Cast)};
        function.teller->computed(step, converted, to.width, count, {{"src", &narrow, from.width}});
    }
    const Lanes old(function, call, conversion->merges ? dst : nullptr, conversion->to);
    for (uint32_t lane = 0; !mask.isFull() && lane < count; ++lane) {
        if (!mask.isOn(sourceOf(lane))) {
            std::memset(converted.bytes + lane * to.width, 0, to.width);
            std::memset(converted.doubted + lane * to.width, 0, to.width);
            converted.comeFrom(nullptr, lane * to.width, to.width);
        }
        if (mask.isDoubted(sourceOf(lane))) converted.doubt(lane, to.width, mask.origin());
    }
    if (function.teller && mask.home() != nullptr) {
        const uint32_t step = mask.bytesPerLane();
        function.teller->chosen(converted, to.width, count, mask.home() + sourceOf(0) * step, fromSlots * step, 1);
    }
    const int shift = __builtin_ctz(toSlots), own = slot % toSlots;
    result.take(converted, to.width, lanesOf(to),
                [=](int lane) { return (lane & (toSlots - 1)) == own ? lane >> shift : -1; });
    for (uint32_t lane = 0; conversion->merges && lane < lanesOf(to); ++lane) {
        if (int(lane) % toSlots == own && mask.isOn(sourceOf(lane >> shift))) continue;
        std::memcpy(result.bytes + lane * to.width, old.bytes + lane * to.width, to.width);
        result.comeFrom(old, lane * to.width, to.width);
        if (old.isDoubted(lane, to.width)) result.doubt(lane, to.width, old.origin);
    }
    result.loads |= old.loads;
    function.demand.halfCycles += halfCycles::of(*conversion);
    result.copyTo(dst, conversion->to);
}

void ascsim_reg_count(Call call, Format format, bool descends, Register* dst, uint64_t first) {
    const uint32_t count = lanesOf(format);
    const auto stepOf = [&](uint32_t lane) { return descends ? count - 1 - lane : lane; };
    Lanes result;
    if (vector::isFloating(format.type)) {
        float start, values[registerBytes / 2];
        vector::toFloats(&start, format.type, &first, 1);
        for (uint32_t lane = 0; lane < count; ++lane) values[lane] = start + stepOf(lane);
        vector::fromFloats(format.type, result.bytes, values, count, {});
    } else {
        withWord(format.width, [&](auto zero) {
            for (uint32_t lane = 0; lane < count; ++lane)
                setLane(result.bytes, lane, decltype(zero)(first + stepOf(lane)));
        });
    }
    Function& function = functionOf(call);
    function.demand.halfCycles += halfCycles::paired;
    if (function.teller)
        function.teller->computed({Op::Indices, format.type, Type::None, 0, first}, result, format.width, count, {});
    result.copyTo(dst, format);
}
