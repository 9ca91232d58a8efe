#include "api/vector/convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "api/vector/simd.h"
#include "api/vector/small_reals.h"
#include "ascsim/core/small_types.h"
#include "machine/types.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ascsim::vector {

namespace {

template <typename To, typename From, typename Each>
ASCSIM_LOOP void transform(void* dst, const void* src, size_t count, Each each) {
    To* to = static_cast<To*>(dst);
    const From* from = static_cast<const From*>(src);
    ASCSIM_INDEPENDENT
    for (size_t i = 0; i < count; ++i) to[i] = each(from[i]);
}

bool roundsToEven(RoundMode mode) { return mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT; }

// These two convert whole registers, and return how many elements that was.
#ifdef __x86_64__
ASCSIM_WIDE size_t widenHalves(float* dst, const uint16_t* src, size_t count) {
    for (size_t i = 0; i + 8 <= count; i += 8) {
        _mm256_storeu_ps(dst + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(src + i))));
    }
    return count / 8 * 8;
}

ASCSIM_WIDE size_t narrowHalves(uint16_t* dst, const float* src, size_t count) {
    for (size_t i = 0; i + 8 <= count; i += 8) {
        _mm_storeu_si128(reinterpret_cast<__m128i*>(dst + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(src + i), _MM_FROUND_TO_NEAREST_INT));
    }
    return count / 8 * 8;
}
#else
size_t widenHalves(float*, const uint16_t*, size_t) { return 0; }
size_t narrowHalves(uint16_t*, const float*, size_t) { return 0; }
#endif

void saturate(uint16_t* values, size_t count, uint16_t infinity) {
    transform<uint16_t, uint16_t>(values, values, count, [=](uint16_t bits) {
        const uint16_t magnitude = bits & 0x7FFF;
        return magnitude > infinity ? 0 : bits - (magnitude == infinity);
    });
}

ASCSIM_LOOP void toWholeNumbers(float* dst, const float* src, size_t count, RoundMode mode) {
    // Adding zero turns -0 into +0, as the device does.
    switch (mode) {
        case RoundMode::CAST_FLOOR:
            return transform<float, float>(dst, src, count, [](float x) { return std::floor(x) + 0.0f; });
        case RoundMode::CAST_CEIL:
            return transform<float, float>(dst, src, count, [](float x) { return std::ceil(x) + 0.0f; });
        case RoundMode::CAST_TRUNC:
            return transform<float, float>(dst, src, count, [](float x) { return std::trunc(x) + 0.0f; });
        case RoundMode::CAST_ROUND:
            return transform<float, float>(dst, src, count, [](float x) { return std::round(x) + 0.0f; });
        default:
            return transform<float, float>(dst, src, count, [](float x) { return std::nearbyint(x) + 0.0f; });
    }
}

template <typename T>
T saturated(float whole) {
    using Limits = std::numeric_limits<T>;
    if (whole >= static_cast<float>(Limits::max())) return Limits::max();
    if (whole <= static_cast<float>(Limits::min())) return Limits::min();
    return whole == whole ? static_cast<T>(whole) : 0;
}

void toIntegers(Type to, void* dst, const float* wholes, size_t count, bool saturates) {
    if (to == Type::Int4) {
        const auto nibble = [&](size_t i) {
            const int64_t value = i < count ? saturated<int64_t>(wholes[i]) : 0;
            return (saturates ? std::clamp<int64_t>(value, -8, 7) : value) & 0xF;
        };
        for (size_t i = 0; i < count; i += 2) static_cast<uint8_t*>(dst)[i / 2] = nibble(i) | nibble(i + 1) << 4;
        return;
    }
    withInteger(to, [&](auto zero) {
        using T = decltype(zero);
        if (saturates) return transform<T, float>(dst, wholes, count, [](float x) { return saturated<T>(x); });
        transform<T, float>(dst, wholes, count, [](float x) { return static_cast<T>(saturated<int64_t>(x)); });
    });
}

void betweenIntegers(Type to, void* dst, Type from, const void* src, size_t count, bool saturates) {
    int64_t wide[chunkElements];
    withInteger(from,
                [&](auto zero) { transform<int64_t, decltype(zero)>(wide, src, count, [](auto x) { return x; }); });
    withInteger(to, [&](auto zero) {
        using T = decltype(zero);
        const int64_t low = saturates ? std::numeric_limits<T>::min() : INT64_MIN;
        const int64_t high = saturates && sizeof(T) < 8 ? std::numeric_limits<T>::max() : INT64_MAX;
        transform<T, int64_t>(dst, wide, count, [=](int64_t x) { return static_cast<T>(std::clamp(x, low, high)); });
    });
}

}  // namespace

void toFloats(float* dst, Type from, const void* src, size_t count, RoundMode mode) {
    if (from == Type::Float) {
        std::memmove(dst, src, count * sizeof(float));
    } else if (from == Type::Half) {
        const uint16_t* halves = static_cast<const uint16_t*>(src);
        for (size_t i = hasWideRegisters() ? widenHalves(dst, halves, count) : 0; i < count; ++i)
            dst[i] = widenHalf(halves[i]);
    } else if (from == Type::BFloat16) {
        transform<uint32_t, uint16_t>(dst, src, count, [](uint32_t bits) { return bits << 16; });
    } else if (from == Type::Int4) {
        for (size_t i = 0; i < count; ++i)
            dst[i] = int4b_t(static_cast<const uint8_t*>(src)[i / 2] >> (i % 2 * 4)).value;
    } else if (isSmallReal(from)) {
        const auto* bytes = static_cast<const uint8_t*>(src);
        const float* values = valuesOfSmallReal(from);
        const bool isByte = machine::widthInBits(from) == 8;
        for (size_t i = 0; i < count; ++i) dst[i] = values[isByte ? bytes[i] : bytes[i / 2] >> i % 2 * 4 & 0xF];
    } else {
        withInteger(from, [&](auto zero) {
            using T = decltype(zero);
            if (sizeof(T) <= 2 || roundsToEven(mode))
                return transform<float, T>(dst, src, count, [](T x) { return static_cast<float>(x); });
            transform<float, T>(dst, src, count, [=](T x) { return roundToFloat(x, mode); });
        });
    }
}

void fromFloats(Type to, void* dst, const float* src, size_t count, const Rounding& rounding) {
    const RoundMode mode = rounding.mode;
    uint16_t* narrow = static_cast<uint16_t*>(dst);
    if (to == Type::Float) {
        std::memmove(dst, src, count * sizeof(float));
    } else if (to == Type::Half) {
        const size_t done = hasWideRegisters() && roundsToEven(mode) ? narrowHalves(narrow, src, count) : 0;
        for (size_t i = done; i < count; ++i) narrow[i] = roundToHalf(src[i], mode);
        if (rounding.saturatesFloats) saturate(narrow, count, 0x7C00);
    } else if (to == Type::BFloat16) {
        if (roundsToEven(mode)) {
            transform<uint16_t, float>(dst, src, count, [](float x) { return bfloat16_t(x).bits; });
        } else {
            transform<uint16_t, float>(dst, src, count, [=](float x) { return roundToBFloat16(x, mode); });
        }
        if (rounding.saturatesFloats) saturate(narrow, count, 0x7F80);
    } else if (isSmallReal(to)) {
        const auto rounded = [&](size_t i) { return i < count ? roundToSmallReal(to, src[i], rounding) : 0; };
        const size_t perByte = 8 / machine::widthInBits(to);
        for (size_t i = 0; i < count; i += perByte)
            static_cast<uint8_t*>(dst)[i / perByte] = rounded(i) | (perByte == 2 ? rounded(i + 1) << 4 : 0);
    } else {
        float wholes[chunkElements];
        fastest<toWholeNumbers>()(wholes, src, count, mode);
        toIntegers(to, dst, wholes, count, rounding.saturatesIntegers);
    }
}

void roundAs(Type type, float* values, size_t count, const Rounding& rounding) {
    if (type == Type::Float) return;
    uint16_t narrow[chunkElements];
    fromFloats(type, narrow, values, count, rounding);
    toFloats(values, type, narrow, count);
}

void convert(Type to, void* dst, Type from, const void* src, size_t count, const Rounding& rounding) {
    if (to == Type::Float && from != Type::Float)
        return toFloats(static_cast<float*>(dst), from, src, count, rounding.mode);
    if (from == Type::Float && to != Type::Float)
        return fromFloats(to, dst, static_cast<const float*>(src), count, rounding);
    if (to > Type::Int4 && from > Type::Int4 && isInteger(to) && isInteger(from)) {
        return betweenIntegers(to, dst, from, src, count, rounding.saturatesIntegers);
    }
    float values[chunkElements];
    // An integer is rounded twice, and the first time must not hide that anything was lost.
    toFloats(values, from, src, count, RoundMode::CAST_ODD);
    if (to == from) fastest<toWholeNumbers>()(values, values, count, rounding.mode);
    fromFloats(to, dst, values, count, rounding);
}

}  // namespace ascsim::vector

uint64_t ascsim_convert_bits(ascsim::Type to, ascsim::Type from, uint64_t bits, AscendC::RoundMode mode,
                             bool saturates) {
    uint64_t result = 0;
    ascsim::vector::convert(to, &result, from, &bits, 1, {mode, saturates, saturates});
    return result;
}
