#include "api/vector/small_reals.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ascsim::vector {

namespace {

constexpr uint8_t hiNan = 0x80, hiInfinity = 0x6F, scaleNan = 0xFF;

// A format with a sign, an exponent and a fraction, as IEEE 754 has them. The codes are without the sign.
struct SmallFormat {
    uint8_t sign;
    int fractionBits, bias;
    uint8_t largest, overflow, nan;
};

SmallFormat formatOf(Type type) {
    if (type == Type::Float8E4M3) return {0x80, 3, 7, 0x7E, 0x7F, 0x7F};
    if (type == Type::Float8E5M2) return {0x80, 2, 15, 0x7B, 0x7C, 0x7F};
    return {0x8, type == Type::Float4E2M1 ? 1 : 2, 1, 0x7, 0x7, 0};
}

// A prefix says how many of hifloat8's bits are the exponent: its sign, and its magnitude without the leading one.
struct HiLayout {
    int exponentBits, fractionBits;
    uint8_t prefix;
};
constexpr HiLayout hiLayouts[] = {{0, 3, 0x08}, {1, 3, 0x10}, {2, 3, 0x20}, {3, 2, 0x40}, {4, 1, 0x60}};

float widenHiFloat(uint8_t bits) {
    const uint8_t code = bits & 0x7F;
    const float sign = bits == code ? 1.0f : -1.0f;
    if (code == 0) return bits == hiNan ? NAN : 0.0f;
    if (code == hiInfinity) return sign * INFINITY;
    if (code < hiLayouts[0].prefix) return std::ldexp(sign, code - 23);
    const HiLayout* layout = std::end(hiLayouts) - 1;
    while (code < layout->prefix) --layout;
    const int field = (code - layout->prefix) >> layout->fractionBits, one = 1 << layout->exponentBits >> 1;
    const int magnitude = one == 0 ? 0 : one | (field & (one - 1));
    const int steps = 1 << layout->fractionBits;
    return std::ldexp(sign * (steps + code % steps) / steps, (field & one) != 0 ? -magnitude : magnitude);
}

const HiLayout& hiLayoutOf(int exponent) {
    return hiLayouts[exponent == 0 ? 0 : 32 - __builtin_clz(std::abs(exponent))];
}

uint8_t roundToHiFloat(float value, const Rounding& rounding) {
    if (std::isnan(value)) return rounding.saturatesFloats ? 0 : hiNan;
    const uint32_t bits = bitsOfFloat(value), fraction = bits & 0x7FFFFF;
    const uint8_t sign = bits >> 24 & 0x80, overflow = sign | (hiInfinity - rounding.saturatesFloats);
    int exponent = static_cast<int>(bits >> 23 & 0xFF) - 127;
    if (exponent > 15) return overflow;
    if (exponent < -23) return 0;
    // Away from 1, hybrid rounding takes the source's lowest bits for a random threshold.
    const bool isHybrid = rounding.mode == RoundMode::CAST_HYBRID && std::abs(exponent) >= 4;
    const auto roundsUp = [&](uint32_t lost) { return isHybrid ? lost >= (bits & 0x3FFF) : lost >= 0x2000; };
    if (exponent == -23) return roundsUp(0x2000 | fraction >> 10) ? sign | 1 : 0;
    const int kept = exponent < -15 ? 0 : hiLayoutOf(exponent).fractionBits;
    uint32_t steps = (fraction >> (23 - kept)) + roundsUp(fraction >> (9 - kept) & 0x3FFF);
    if (steps >> kept != 0) ++exponent, steps = 0;
    if (exponent < -15) return sign | (exponent + 23);
    if (exponent > 15 || (exponent == 15 && steps != 0)) return overflow;
    const HiLayout& layout = hiLayoutOf(exponent);
    const int one = 1 << layout.exponentBits >> 1;
    const int field = one == 0 ? 0 : (exponent < 0 ? one : 0) | (std::abs(exponent) & (one - 1));
    return sign | layout.prefix | field << layout.fractionBits | steps;
}

}  // namespace

float widenSmallReal(Type type, uint8_t bits) {
    if (type == Type::HiFloat8) return widenHiFloat(bits);
    if (type == Type::Float8E8M0) return bits == scaleNan ? NAN : std::ldexp(1.0f, bits - 127);
    const SmallFormat format = formatOf(type);
    const int code = bits & (format.sign - 1), exponent = code >> format.fractionBits, one = 1 << format.fractionBits;
    const float sign = (bits & format.sign) != 0 ? -1.0f : 1.0f;
    if (code > format.largest) return code == format.overflow && code != format.nan ? sign * INFINITY : NAN;
    return std::ldexp(sign * (code % one + (exponent != 0 ? one : 0)),
                      std::max(exponent, 1) - format.bias - format.fractionBits);
}

const float* valuesOfSmallReal(Type type) {
    constexpr int first = static_cast<int>(Type::Float8E4M3), count = static_cast<int>(Type::Float4E1M2) - first + 1;
    static const auto tables = [] {
        std::array<std::array<float, 256>, count> all;
        for (int i = 0; i < count * 256; ++i)
            all[i / 256][i % 256] = widenSmallReal(static_cast<Type>(first + i / 256), i);
        return all;
    }();
    return tables[static_cast<int>(type) - first].data();
}

uint8_t roundToSmallReal(Type type, float value, const Rounding& rounding) {
    if (type == Type::HiFloat8) return roundToHiFloat(value, rounding);
    const uint32_t magnitude = bitsOfFloat(value) & 0x7FFFFFFF;
    if (type == Type::Float8E8M0) return std::isnan(value) ? scaleNan : std::min<uint32_t>(magnitude >> 23, 0xFE);
    const SmallFormat format = formatOf(type);
    if (std::isnan(value)) return rounding.saturatesFloats ? 0 : format.nan;
    const bool isNegative = std::signbit(value);
    const int exponent = static_cast<int>(magnitude >> 23) - 127 + format.bias, lost = 23 - format.fractionBits;
    const uint32_t significand = (magnitude & 0x7FFFFF) | (magnitude >> 23 != 0 ? 0x800000 : 0);
    const uint64_t code = exponent >= 1
                              ? shiftRounded(magnitude - ((127u - format.bias) << 23), lost, isNegative, rounding.mode)
                              : shiftRounded(significand, std::min(lost + 1 - exponent, 30), isNegative, rounding.mode);
    const uint8_t beyond = rounding.saturatesFloats ? format.largest : format.overflow;
    return (isNegative ? format.sign : 0) | (code > format.largest ? beyond : code);
}

}  // namespace ascsim::vector
