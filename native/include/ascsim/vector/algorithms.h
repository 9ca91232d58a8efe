// On the 950, the calls that iterate flush subnormal numbers to zero, unless they are given a slower algorithm.
#pragma once

#include <type_traits>

// clang-format off
#define ASCSIM_ALGORITHMS(Name, DEFAULT, ...)                                                               \
    namespace AscendC {                                                                                     \
    enum class Name##Algo { INTRINSIC, __VA_ARGS__ };                                                       \
    struct Name##Config { Name##Algo algo = Name##Algo::INTRINSIC; };                                       \
    inline constexpr Name##Config DEFAULT_##DEFAULT##_CONFIG{};                                             \
    }
// clang-format on
#define ASCSIM_WITHIN_ONE_UNIT PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE
#define ASCSIM_OF_ROOTS FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE
ASCSIM_ALGORITHMS(Exp, EXP, ASCSIM_WITHIN_ONE_UNIT)
ASCSIM_ALGORITHMS(Ln, LN, ASCSIM_WITHIN_ONE_UNIT)
ASCSIM_ALGORITHMS(Log, Log, ASCSIM_WITHIN_ONE_UNIT)
ASCSIM_ALGORITHMS(Log2, Log2, ASCSIM_WITHIN_ONE_UNIT)
ASCSIM_ALGORITHMS(Log10, Log10, ASCSIM_WITHIN_ONE_UNIT)
ASCSIM_ALGORITHMS(Reciprocal, RECIPROCAL, ASCSIM_WITHIN_ONE_UNIT)
ASCSIM_ALGORITHMS(Sqrt, SQRT, ASCSIM_OF_ROOTS)
ASCSIM_ALGORITHMS(Rsqrt, RSQRT, ASCSIM_OF_ROOTS)
ASCSIM_ALGORITHMS(Div, DIV, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
                  PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
#undef ASCSIM_OF_ROOTS
#undef ASCSIM_WITHIN_ONE_UNIT
#undef ASCSIM_ALGORITHMS

namespace ascsim {

template <typename Algorithm>
constexpr bool keepsSubnormals(Algorithm algorithm) {
    if constexpr (std::is_same_v<Algorithm, AscendC::DivAlgo>) {
        return algorithm >= Algorithm::PRECISION_0ULP_FTZ_FALSE;
    } else {
        return algorithm != Algorithm::INTRINSIC && algorithm != Algorithm::PRECISION_1ULP_FTZ_TRUE;
    }
}

}  // namespace ascsim
