// The high-level calls that the 950 alone has. They need no temporary space.
#pragma once

#include "ascsim/library.h"
#include "ascsim/vector/math_950.h"

#define ASCSIM_OF(T) const LocalTensor<T>&
#define ASCSIM_CONFIG(Name, DEFAULT) \
    struct Name##Config {            \
        bool isReuseSource;          \
    };                               \
    inline constexpr Name##Config DEFAULT_##DEFAULT##_CONFIG{};
#define ASCSIM_MAP(Name, mapping, ...) \
    ascsim_map(ASCSIM_CALL(#Name), ascsim::Mapping::mapping, ascsim::mapped<T>(dst), {__VA_ARGS__}, count)
// A form with temporary space, and one without. The parameters are those between `dst` and that space.
#define ASCSIM_SPREAD(...) __VA_ARGS__
#define ASCSIM_FORMS(head, Name, mapping, parameters, ...)                                                 \
    template <ASCSIM_SPREAD head>                                                                          \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_SPREAD parameters, uint32_t count) {                     \
        ASCSIM_MAP(Name, mapping, __VA_ARGS__);                                                            \
    }                                                                                                      \
    template <ASCSIM_SPREAD head>                                                                          \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_SPREAD parameters, ASCSIM_OF(uint8_t), uint32_t count) { \
        ASCSIM_MAP(Name, mapping, __VA_ARGS__);                                                            \
    }
#define ASCSIM_CONFIGURED(Name, DEFAULT, mapping, types, ...) \
    ASCSIM_CONFIG(Name, DEFAULT)                              \
    ASCSIM_FORMS((const Name##Config& = DEFAULT_##DEFAULT##_CONFIG, ASCSIM_SPREAD types), Name, mapping, __VA_ARGS__)
#define ASCSIM_TEST(Name, DEFAULT) \
    ASCSIM_CONFIGURED(Name, DEFAULT, Name, (typename T, typename U), (ASCSIM_OF(U) src), ascsim::mapped<U>(src))
#define ASCSIM_LOGIC(Name, DEFAULT)                                                                          \
    ASCSIM_CONFIGURED(Name, DEFAULT, Name, (typename T, typename U), (ASCSIM_OF(U) src0, ASCSIM_OF(U) src1), \
                      ascsim::mapped<U>(src0), ascsim::mapped<U>(src1))
#define ASCSIM_LOGIC_WITH_SCALAR(Name, DEFAULT)                                                                    \
    struct Name##sConfig {                                                                                         \
        bool isReuseSource;                                                                                        \
        int8_t scalarTensorIndex;                                                                                  \
    };                                                                                                             \
    inline constexpr Name##sConfig DEFAULT_##DEFAULT##S_CONFIG{false, 1};                                          \
    template <const Name##sConfig& given = DEFAULT_##DEFAULT##S_CONFIG, typename T, typename U, typename S>        \
    ASCSIM_API void Name##s(ASCSIM_OF(T) dst, const U& src0, const S& src1, uint32_t count) {                      \
        constexpr auto config = given;                                                                             \
        const ascsim::Call call = ASCSIM_CALL(#Name "s");                                                          \
        const auto combine = [&](const auto& tensor, const auto& scalar) ASCSIM_UNCHECKED {                        \
            using V = typename std::decay_t<decltype(tensor)>::PrimType;                                           \
            ascsim_map(                                                                                            \
                call, ascsim::Mapping::Name, ascsim::mapped<T>(dst),                                               \
                {ascsim::mapped<V>(tensor), {ascsim::elementOf<V>, nullptr, ascsim::scalarBits<V>(call, scalar)}}, \
                count);                                                                                            \
        };                                                                                                         \
        if constexpr (ascsim::isScalarFirst<config.scalarTensorIndex, U, S>) {                                     \
            combine(src1, src0);                                                                                   \
        } else {                                                                                                   \
            combine(src0, src1);                                                                                   \
        }                                                                                                          \
    }

// These choose how the device approximates a function. ascsim gives the exact value for each.
#define ASCSIM_FORMULA(Name, second, count, ...)                                                    \
    template <typename T, bool isReuseSource, const Name##Config&>                                  \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, ##__VA_ARGS__) {                       \
        ascsim_formula({ASCSIM_CALL(#Name), ascsim::Function::Name, ascsim::elementOf<T>, nullptr}, \
                       {&dst.view, &src.view, second, count, 0, {}, false, true});                  \
    }
#define ASCSIM_BY_ALGORITHM(Name, DEFAULT, usual, other)             \
    enum class Name##Algo{usual, other};                             \
    struct Name##Config {                                            \
        Name##Algo algo = Name##Algo::usual;                         \
    };                                                               \
    inline constexpr Name##Config DEFAULT{};                         \
    ASCSIM_FORMULA(Name, nullptr, src.GetSize())                     \
    ASCSIM_FORMULA(Name, nullptr, src.GetSize(), ASCSIM_OF(uint8_t)) \
    ASCSIM_FORMULA(Name, nullptr, count, uint32_t count)             \
    ASCSIM_FORMULA(Name, nullptr, count, ASCSIM_OF(uint8_t), uint32_t count)
#define ASCSIM_OF_PAIRS(Name)                                                              \
    ASCSIM_FORMULA(Name, &src1.view, src.GetSize(), ASCSIM_OF(T) src1)                     \
    ASCSIM_FORMULA(Name, &src1.view, src.GetSize(), ASCSIM_OF(T) src1, ASCSIM_OF(uint8_t)) \
    ASCSIM_FORMULA(Name, &src1.view, count, ASCSIM_OF(T) src1, uint32_t count)             \
    ASCSIM_FORMULA(Name, &src1.view, count, ASCSIM_OF(T) src1, ASCSIM_OF(uint8_t), uint32_t count)

namespace AscendC {

// clang-format off
ASCSIM_BY_ALGORITHM(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCSIM_BY_ALGORITHM(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCSIM_BY_ALGORITHM(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
ASCSIM_BY_ALGORITHM(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
ASCSIM_BY_ALGORITHM(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
ASCSIM_TEST(IsInf, IS_INF) ASCSIM_TEST(IsNan, IS_NAN) ASCSIM_TEST(LogicalNot, LOGICAL_NOT)
ASCSIM_LOGIC(LogicalAnd, LOGICAL_AND) ASCSIM_LOGIC(LogicalOr, LOGICAL_OR) ASCSIM_LOGIC(LogicalXor, LOGICAL_XOR)
ASCSIM_LOGIC_WITH_SCALAR(LogicalAnd, LOGICAL_AND) ASCSIM_LOGIC_WITH_SCALAR(LogicalOr, LOGICAL_OR)
ASCSIM_FORMS((typename U, typename T), IsFinite, IsFinite, (ASCSIM_OF(U) src), ascsim::mapped<U>(src))
ASCSIM_FORMS((typename T, bool = false), Hypot, Hypot, (ASCSIM_OF(T) src0, ASCSIM_OF(T) src1),
             ascsim::mapped<T>(src0), ascsim::mapped<T>(src1))
ASCSIM_CONFIGURED(Rint, RINT, Whole, (typename T), (ASCSIM_OF(T) src), ascsim::mapped<T>(src))
ASCSIM_CONFIGURED(Fma, FMA, Fma, (typename T), (ASCSIM_OF(T) src0, ASCSIM_OF(T) src1, ASCSIM_OF(T) src2),
                  ascsim::mapped<T>(src0), ascsim::mapped<T>(src1), ascsim::mapped<T>(src2))
ASCSIM_CONFIGURED(Clamp, CLAMP, Clamp, (typename T, typename U, typename S), (ASCSIM_OF(T) src, const U& min, const S& max),
                  ascsim::mapped<T>(src), ascsim::mapped<T>(min), ascsim::mapped<T>(max))
ASCSIM_FORMS((typename T, typename U, typename S, typename V), Where, Where,
             (const U& src0, const S& src1, ASCSIM_OF(V) condition),
             ascsim::mapped<T>(src0), ascsim::mapped<T>(src1), ascsim::mapped<V>(condition))
ASCSIM_CONFIG(SinCos, SINCOS)

enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
struct PowerConfig { PowerAlgo algo = PowerAlgo::INTRINSIC; };
inline constexpr PowerConfig defaultPowerConfig{};
ASCSIM_OF_PAIRS(Power)

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig { FmodAlgo algo = FmodAlgo::NORMAL; uint32_t iterationNum = FMOD_ITERATION_NUM_MAX; };
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};
ASCSIM_OF_PAIRS(Fmod)
// clang-format on

#define ASCSIM_POWER(first, second, scalar, count, ...)                                                \
    template <typename T, bool isReuseSource, const PowerConfig&>                                      \
    ASCSIM_API void Power(ASCSIM_OF(T) dst, __VA_ARGS__) {                                             \
        ascsim_formula({ASCSIM_CALL("Power"), ascsim::Function::Power, ascsim::elementOf<T>, nullptr}, \
                       {&dst.view, first, second, count, static_cast<double>(scalar)});                \
    }
#define ASCSIM_POWERS(first, second, ...)                                               \
    ASCSIM_POWER(first, second, scalar, src.GetSize(), __VA_ARGS__)                     \
    ASCSIM_POWER(first, second, scalar, src.GetSize(), __VA_ARGS__, ASCSIM_OF(uint8_t)) \
    ASCSIM_POWER(first, second, scalar, count, __VA_ARGS__, uint32_t count)             \
    ASCSIM_POWER(first, second, scalar, count, __VA_ARGS__, ASCSIM_OF(uint8_t), uint32_t count)
ASCSIM_POWERS(&src.view, nullptr, ASCSIM_OF(T) src, const T& scalar)
ASCSIM_POWERS(nullptr, &src.view, const T& scalar, ASCSIM_OF(T) src)
#undef ASCSIM_POWERS
#undef ASCSIM_POWER

template <const SinCosConfig& = DEFAULT_SINCOS_CONFIG, typename T>
ASCSIM_API void SinCos(ASCSIM_OF(T) dst0, ASCSIM_OF(T) dst1, ASCSIM_OF(T) src, uint32_t count) {
    ascsim_map(ASCSIM_CALL("SinCos"), ascsim::Mapping::Sin, ascsim::mapped<T>(dst0), {ascsim::mapped<T>(src)}, count,
               RoundMode::CAST_RINT, &dst1.view);
}
template <const SinCosConfig& = DEFAULT_SINCOS_CONFIG, typename T>
ASCSIM_API void SinCos(ASCSIM_OF(T) dst0, ASCSIM_OF(T) dst1, ASCSIM_OF(T) src, ASCSIM_OF(uint8_t), uint32_t count) {
    ascsim_map(ASCSIM_CALL("SinCos"), ascsim::Mapping::Sin, ascsim::mapped<T>(dst0), {ascsim::mapped<T>(src)}, count,
               RoundMode::CAST_RINT, &dst1.view);
}

#define ASCSIM_SCALING(Name, offsetsFirst, rounding, ...)                             \
    enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP}; \
    struct Name##Config {                                                             \
        Name##Policy policy;                                                          \
        bool hasOffset = false;                                                       \
        __VA_ARGS__ int32_t kDim = 1;                                                 \
    };                                                                                \
    struct Name##Params {                                                             \
        uint32_t m, n, groupSize = 0;                                                 \
    };                                                                                \
    ASCSIM_SCALING_FORM(Name, offsetsFirst, rounding, const Name##Params& params)     \
    ASCSIM_SCALING_FORM(Name, offsetsFirst, rounding, ASCSIM_OF(uint8_t), const Name##Params& params)
#define ASCSIM_SCALING_FORM(Name, offsetsFirst, rounding, ...)                                                        \
    template <const Name##Config& given, typename T, typename U, typename Scale, typename Offset>                     \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(U) src, const Scale& scale, const Offset& offset, __VA_ARGS__) { \
        constexpr auto config = given;                                                                                \
        constexpr bool isGrouped = config.policy == Name##Policy::PER_GROUP;                                          \
        const uint32_t rows = isGrouped                                  ? (config.kDim == 0 ? params.groupSize : 1)  \
                              : config.policy == Name##Policy::PER_TOKEN ? 1                                          \
                                                                         : params.m;                                  \
        const uint32_t columns = isGrouped ? (config.kDim == 0 ? 1 : params.groupSize)                                \
                                 : config.policy == Name##Policy::PER_CHANNEL ? 1                                     \
                                                                              : params.n;                             \
        ascsim_scale(                                                                                                 \
            ASCSIM_CALL(#Name), ascsim::mapped<T>(dst), ascsim::mapped<U>(src),                                       \
            {ascsim::mapped<float>(scale), config.hasOffset ? ascsim::mapped<float>(offset) : ascsim::Mapped{},       \
             params.m, params.n, rows, columns, offsetsFirst, rounding});                                             \
    }
ASCSIM_SCALING(Quantize, false, config.roundMode, RoundMode roundMode = RoundMode::CAST_RINT;)
ASCSIM_SCALING(AntiQuantize, true, RoundMode::CAST_RINT)
ASCSIM_SCALING(Dequantize, false, RoundMode::CAST_RINT)
#undef ASCSIM_SCALING_FORM
#undef ASCSIM_SCALING

inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

#define ASCSIM_SORT_FORM(head, dstIndices, srcIndices, ...)                                                       \
    template <ASCSIM_SPREAD head, bool isReuseSource = false, const SortConfig& given = DEFAULT_SORT_CONFIG>      \
    ASCSIM_API void Sort(ASCSIM_OF(T) dst, __VA_ARGS__, uint32_t calCount) {                                      \
        constexpr auto config = given;                                                                            \
        if (config.type != SortType::RADIX_SORT) ascsim_unsupported(ASCSIM_CALL("Sort"), "SortType::MERGE_SORT"); \
        ascsim_sort_values(ASCSIM_CALL("Sort"), ascsim::mapped<T>(dst), dstIndices, ascsim::mapped<T>(src),       \
                           srcIndices, calCount, config.isDescend);                                               \
    }
#define ASCSIM_SORT(...) ASCSIM_SORT_FORM(__VA_ARGS__) ASCSIM_SORT_FORM(__VA_ARGS__, ASCSIM_OF(uint8_t))
ASCSIM_SORT((typename T), {}, {}, ASCSIM_OF(T) src)
ASCSIM_SORT((typename T), ascsim::mapped<uint32_t>(dstIndex), {}, ASCSIM_OF(uint32_t) dstIndex, ASCSIM_OF(T) src)
ASCSIM_SORT((typename T, typename U), ascsim::mapped<U>(dstIndex), ascsim::mapped<U>(srcIndex), ASCSIM_OF(U) dstIndex,
            ASCSIM_OF(T) src, ASCSIM_OF(U) srcIndex)
#undef ASCSIM_SORT
#undef ASCSIM_SORT_FORM

struct BroadcastTiling {
    uint32_t rank;
};

template <typename T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
ASCSIM_API void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool srcInnerPad,
                                       BroadcastTiling& tiling) {
    if (srcInnerPad) ascsim_unsupported(ASCSIM_CALL("GetBroadcastTilingInfo"), "Broadcast with srcInnerPad");
    tiling.rank = rank;
}

template <typename T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
ASCSIM_API void Broadcast(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, const uint32_t* dstShape, const uint32_t* srcShape,
                          BroadcastTiling* tiling) {
    ascsim_broadcast_shapes(ASCSIM_CALL("Broadcast"), ascsim::elementOf<T>, &dst.view, &src.view, tiling->rank,
                            dstShape, srcShape);
}

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
    uint32_t stride, row, column;
};

template <uint16_t Rounds = 7, typename T>
ASCSIM_API void PhiloxRandom(ASCSIM_OF(T) dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
    ascsim_philox(ASCSIM_CALL("PhiloxRandom"), ascsim::elementOf<T>, &dst.view,
                  {key, counter, Rounds, count, 1, count});
}
template <uint16_t Rounds = 7, typename T>
ASCSIM_API void PhiloxRandom(ASCSIM_OF(T) dst, const PhiloxKey& key, const PhiloxCounter& counter,
                             const PhiloxRandomParams& params) {
    ascsim_philox(ASCSIM_CALL("PhiloxRandom"), ascsim::elementOf<T>, &dst.view,
                  {key, counter, Rounds, params.stride, params.row, params.column});
}

}  // namespace AscendC

#undef ASCSIM_OF
#undef ASCSIM_CONFIG
#undef ASCSIM_MAP
#undef ASCSIM_SPREAD
#undef ASCSIM_FORMS
#undef ASCSIM_CONFIGURED
#undef ASCSIM_TEST
#undef ASCSIM_LOGIC
#undef ASCSIM_LOGIC_WITH_SCALAR
#undef ASCSIM_FORMULA
#undef ASCSIM_BY_ALGORITHM
#undef ASCSIM_OF_PAIRS
