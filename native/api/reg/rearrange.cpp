// The calls that move lanes within registers, and those that make masks.
#include "api/reg/lanes.h"
#include "api/reg/rates.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::reg;

namespace {

constexpr Format singleOf(Format format) { return {format.type, format.width, 1}; }

// A call moves its sources' lanes, so each of them may end up anywhere.
Function& moving(Call call, const Register* src, Format format) {
    Function& function = functionOf(call);
    function.prepare(call, src, format.registers);
    for (unsigned i = 0; i < format.registers; ++i) function.hazards.use(src[i].loads, registerBytes);
    function.demand.halfCycles += halfCycles::alone * format.registers;
    return function;
}

// A lane of 8 bytes counts as two of 4.
template <typename IsOn>
void setMask(Register& mask, unsigned width, IsOn isOn) {
    std::memset(mask.bytes, 0, registerBytes);
    for (uint32_t bit = 0; bit < registerBytes; bit += std::min(width, 4u)) mask.bytes[bit] = isOn(bit / width);
    mask.home = nullptr, mask.loads = mask.maker = 0, mask.origin = Register::sound;
    measureMask(mask);
}

}  // namespace

void ascsim_reg_interleave(Call call, Format format, bool splits, Register* dst0, Register* dst1, const Register* src0,
                           const Register* src1) {
    moving(call, src0, format);
    Function& function = moving(call, src1, format);
    const unsigned width = format.width / format.registers;
    const int count = registerBytes / width;
    // The low halves of a pair's elements move as its high ones do.
    for (unsigned part = 0; part < format.registers; ++part) {
        const Lanes both(function, call, src0[part], src1[part]);
        Lanes result;
        if (splits)
            result.take(both, width, 2 * count,
                        [=](int lane) { return lane < count ? 2 * lane : 2 * (lane - count) + 1; });
        if (!splits) result.take(both, width, 2 * count, [=](int lane) { return lane % 2 * count + lane / 2; });
        result.copyTo(dst0 + part, singleOf(format), 0), result.copyTo(dst1 + part, singleOf(format), 1);
    }
}

void ascsim_reg_pack(Call call, Format from, bool isHigh, Register* dst, const Register* src) {
    Function& function = moving(call, src, from);
    const Lanes source(function, call, src, from);
    const int count = lanesOf(from), first = isHigh && from.registers == 1 ? count : 0;
    Lanes result;
    result.take(source, from.width / 2, 2 * registerBytes / from.width,
                [=](int lane) { return lane >= first && lane < first + count ? 2 * (lane - first) : -1; });
    result.copyTo(dst, singleOf(from));
}

void ascsim_reg_unpack(Call call, Format to, Format from, bool isHigh, Register* dst, const Register* src) {
    Function& function = functionOf(call);
    const Lanes source(function, call, src, from);
    const int count = lanesOf(to), first = isHigh && to.registers == 1 ? count : 0;
    function.hazards.use(source.loads, (first + count) * from.width);
    function.demand.halfCycles += halfCycles::alone;
    Lanes result;
    result.take(source, from.width, 2 * count, [=](int lane) { return lane % 2 == 0 ? first + lane / 2 : -1; });
    const bool isSigned = from.type == Type::Int8 || from.type == Type::Int16 || from.type == Type::Int32;
    for (int lane = 0; isSigned && lane < count; ++lane) {
        uint8_t* high = result.bytes + (2 * lane + 1) * from.width;
        std::memset(high, high[-1] >= 0x80 ? 0xFF : 0, from.width);
    }
    result.copyTo(dst, to);
}

void ascsim_reg_spread(Call call, Format format, bool isHighest, bool merges, Register* dst, const Register* src,
                       const Register* given) {
    Function& function = functionOf(call);
    const Lanes source(function, call, src, format);
    function.hazards.use(source.loads, isHighest ? registerBytes : format.width / format.registers);
    function.demand.halfCycles += halfCycles::alone;
    Lanes result;
    result.take(source, format.width, lanesOf(format), [=](int) { return isHighest ? lanesOf(format) - 1 : 0; });
    deliver(function, call, dst, format, result, LaneMask(function, call, given, format), merges);
}

void ascsim_reg_permute(Call call, Format format, Register* dst, const Register* src, const Register* indices) {
    Function& function = moving(call, src, format);
    const Lanes source(function, call, src, format), index(function, call, indices, format);
    const uint32_t count = lanesOf(format);
    Lanes result;
    result.take(source, format.width, count, [&](int lane) { return int(index.bytes[lane * format.width] % count); });
    if (result.origin != Register::sound)
        std::memset(result.doubted + count * format.width, 0, (2 - format.registers) * registerBytes);
    result.inherit(format.width, index, format.width, count);
    function.demand.halfCycles += halfCycles::permutation - halfCycles::alone;
    if (function.teller)
        function.teller->chosen(result, format.width, count, index.homeOf(0, count * format.width), format.width,
                                format.width);
    result.copyTo(dst, format);
}

void ascsim_reg_squeeze(Call call, Format format, bool keepsCount, Register* dst, const Register* src,
                        const Register* given) {
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, format);
    const Lanes source(function, call, src, format);
    function.hazards.use(source.loads | mask.loads(), mask.extent());
    function.demand.halfCycles += halfCycles::squeeze;
    int chosen[registerBytes], count = 0, soundCount = registerBytes;
    for (uint32_t lane = 0; lane < lanesOf(format); ++lane) {
        if (mask.isDoubted(lane)) soundCount = std::min(soundCount, count);
        if (mask.isOn(lane)) chosen[count++] = lane;
    }
    Lanes result;
    result.take(source, format.width, lanesOf(format), [&](int lane) { return lane < count ? chosen[lane] : -1; });
    for (uint32_t lane = soundCount; lane < lanesOf(format); ++lane) result.doubt(lane, format.width, mask.origin());
    result.loads |= mask.loads();
    if (function.teller) function.teller->chosen(result, format.width, lanesOf(format), mask.home(), 0, registerBytes);
    result.copyTo(dst, format);
    if (!keepsCount) return;
    if (function.squeezed) {
        Finding(call, "register-misuse/squeeze-twice", Outcome::Hang)
            .goesOn()
            .related("other", function.squeezed->first)
            .report();
    }
    function.squeezed.emplace(call, count * format.width);
}

void ascsim_reg_unsqueeze(Call call, Format format, Register* dst, const Register* given) {
    Function& function = functionOf(call);
    const LaneMask mask(function, call, given, format);
    function.hazards.use(mask.loads(), registerBytes);
    function.demand.halfCycles += halfCycles::squeeze;
    Lanes result;
    result.loads = mask.loads();
    bool isSpoiled = false;
    uint64_t count = 0;
    for (uint32_t lane = 0; lane < lanesOf(format); count += mask.isOn(lane++)) {
        std::memcpy(result.bytes + lane * format.width, &count, format.width);
        if (isSpoiled) result.doubt(lane, format.width, mask.origin());
        isSpoiled |= mask.isDoubted(lane);
    }
    if (function.teller) function.teller->chosen(result, format.width, lanesOf(format), mask.home(), 0, registerBytes);
    result.copyTo(dst, format);
}

void ascsim_reg_mask_first(Call, unsigned width, uint32_t lanes, Register* dst) {
    const unsigned step = std::min(width, 4u), bits = std::min<uint64_t>(uint64_t{lanes} * width, registerBytes);
    const uint32_t pattern = step == 4 ? 1 : step == 2 ? 0x00010001 : 0x01010101;
    using Row = uint32_t __attribute__((vector_size(16)));
    for (uint32_t row = 0; row < registerBytes / sizeof(Row); ++row) setLane(dst->bytes, row, Row{} + pattern);
    if (bits != registerBytes) std::memset(dst->bytes + bits, 0, registerBytes - bits);
    dst->home = nullptr, dst->loads = dst->maker = 0, dst->origin = Register::sound;
    dst->extent = bits == 0 ? 0 : bits - step + 1, dst->prefixWidth = step;
}

void ascsim_reg_mask_pattern(Call call, unsigned width, unsigned pattern, Register* dst) {
    const uint32_t all = registerBytes / width;
    const uint32_t firsts[] = {all, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, all / 2, all / 4, 0, 0};
    constexpr unsigned thirds = 10, fourths = 11;
    if (pattern != thirds && pattern != fourths) return ascsim_reg_mask_first(call, width, firsts[pattern % 16], dst);
    setMask(*dst, width, [&](uint32_t lane) { return lane % (pattern == thirds ? 3 : 4) == 0; });
}

void ascsim_reg_mask_from_bits(Call call, unsigned width, int part, Register* dst, const Register* src) {
    Function& function = functionOf(call);
    const uint32_t bytes = registerBytes / width / 8;
    if (!requireRange(call, "offset", part, 0, registerBytes / bytes - 1)) return;
    Lanes source(function, call, src, maskFormat), result;
    if (src == nullptr) std::memcpy(source.bytes, core().vector.mask, sizeof core().vector.mask);
    function.hazards.use(source.loads, (part + 1) * bytes);
    function.demand.halfCycles += halfCycles::maskFromBits;
    result.take(source, 1, registerBytes, [=](int bit) { return part * bytes + bit / width / 8; });
    for (uint32_t bit = 0; bit < registerBytes; ++bit) result.bytes[bit] = result.bytes[bit] >> bit / width % 8 & 1;
    result.copyTo(dst, maskFormat);
}

void ascsim_reg_mask_logic(Call call, VectorOp op, Register* dst, const Register* a, const Register* b,
                           const Register* given) {
    Function& function = functionOf(call);
    const Lanes x(function, call, a, maskFormat), y(function, call, b == nullptr ? a : b, maskFormat);
    Lanes result;
    for (uint32_t bit = 0; bit < registerBytes; ++bit) {
        const bool p = x.bytes[bit] != 0, q = y.bytes[bit] != 0;
        result.bytes[bit] = op == VectorOp::And   ? p && q
                            : op == VectorOp::Or  ? p || q
                            : op == VectorOp::Xor ? p != q
                                                  : p != (op == VectorOp::Not);
    }
    result.loads = x.loads | y.loads;
    for (uint32_t bit = 0; (x.origin | y.origin) != Register::sound && bit < registerBytes; ++bit) {
        // One sound bit may decide it.
        const auto decides = [&](const Lanes& each) {
            return !each.isDoubted(bit, 1) && op == (each.bytes[bit] != 0 ? VectorOp::Or : VectorOp::And);
        };
        for (const Lanes* each : {&x, &y}) {
            if (each->isDoubted(bit, 1) && !decides(x) && !decides(y)) result.doubt(bit, 1, each->origin);
        }
    }
    function.demand.halfCycles += halfCycles::paired;
    if (function.teller)
        function.teller->computed({Op::RegisterLanes, Type::Bool}, result, 1, registerBytes,
                                  {{"src0", &x, 1}, {"src1", &y, 1}});
    deliver(function, call, dst, maskFormat, result, LaneMask(function, call, given, 1));
}
