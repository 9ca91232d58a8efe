// Mathematics and activations, element by element. A part of library.h.
#pragma once

#define ASCSIM_REUSABLE template <typename T, bool isReuseSource = false>
#define ASCSIM_APPLY(Name, tmp, ...) \
    ascsim_formula(ASCSIM_REQUEST(Name, T, tmp, isReuseSource), {&dst.view, __VA_ARGS__})

#define ASCSIM_COUNTED(TMP, tmp, Name)                                                                  \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() uint32_t calCount) { \
        ASCSIM_APPLY(Name, tmp, &src.view, nullptr, calCount);                                          \
    }
#define ASCSIM_WHOLE(Name)                                                     \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src) { \
        ASCSIM_APPLY(Name, nullptr, &src.view, nullptr, src.GetSize());        \
    }
#define ASCSIM_UNARY(Name)                                                                                         \
    ASCSIM_BOTH(ASCSIM_COUNTED, Name)                                                                              \
    ASCSIM_WHOLE(Name)                                                                                             \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, ASCSIM_OF(uint8_t) sharedTmpBuffer) { \
        ASCSIM_APPLY(Name, &sharedTmpBuffer.view, &src.view, nullptr, src.GetSize());                              \
    }

// The arguments after `size` are the parameters between the destination and the temporary buffer.
#define ASCSIM_OPERANDS(...) __VA_ARGS__
#define ASCSIM_BINARY_COUNTED(TMP, tmp, Name, sources, scalar, ...)                                \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, __VA_ARGS__, TMP() uint32_t calCount) { \
        ASCSIM_APPLY(Name, tmp, ASCSIM_OPERANDS sources, calCount, static_cast<double>(scalar));   \
    }
#define ASCSIM_BINARY_FORMS(Name, sources, scalar, size, ...)                                                        \
    ASCSIM_BOTH(ASCSIM_BINARY_COUNTED, Name, sources, scalar, __VA_ARGS__)                                           \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, __VA_ARGS__) {                                            \
        ASCSIM_APPLY(Name, nullptr, ASCSIM_OPERANDS sources, size.GetSize(), static_cast<double>(scalar), {}, true); \
    }                                                                                                                \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, __VA_ARGS__, ASCSIM_OF(uint8_t) sharedTmpBuffer) {        \
        ASCSIM_APPLY(Name, &sharedTmpBuffer.view, ASCSIM_OPERANDS sources, size.GetSize(),                           \
                     static_cast<double>(scalar), {}, true);                                                         \
    }
#define ASCSIM_BINARY(Name) \
    ASCSIM_BINARY_FORMS(Name, (&src0.view, &src1.view), 0, src0, ASCSIM_OF(T) src0, ASCSIM_OF(T) src1)

#define ASCSIM_CLAMP(TMP, tmp, Name)                                                               \
    ASCSIM_REUSABLE ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() const T scalar, \
                                         uint32_t calCount) {                                      \
        ASCSIM_APPLY(Name, tmp, &src.view, nullptr, calCount, static_cast<double>(scalar));        \
    }
#define ASCSIM_GELU(TMP, tmp, Name)                                                             \
    template <typename T, bool highPrecision = false, bool highPerformance = false>             \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() uint32_t dataSize) {         \
        ascsim_formula(ASCSIM_REQUEST(Name, T, tmp),                                            \
                       {&dst.view, &src.view, nullptr, dataSize, 0, {}, false, highPrecision}); \
    }
#define ASCSIM_EXP(TMP, tmp, Name)                                                      \
    template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false>        \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, TMP() uint32_t calCount) { \
        ASCSIM_APPLY(Name, tmp, &src.view, nullptr, calCount, taylorExpandLevel);       \
    }
#define ASCSIM_CUMULATIVE(TMP, tmp, Name)                                                                              \
    template <typename T, const CumSumConfig& given = defaultCumSumConfig>                                             \
    ASCSIM_API void Name(ASCSIM_OF(T) dst, ASCSIM_OF(T) lastRow, ASCSIM_OF(T) src, TMP() const CumSumInfo& info) {     \
        constexpr auto config = given;                                                                                 \
        ascsim_cumulative_sum(ASCSIM_REQUEST(Name, T, tmp), &dst.view, config.outputLastRow ? &lastRow.view : nullptr, \
                              &src.view, info, config.isLastAxis);                                                     \
    }

namespace AscendC {

// clang-format off
ASCSIM_UNARY(Acos) ASCSIM_UNARY(Acosh) ASCSIM_UNARY(Asin) ASCSIM_UNARY(Asinh) ASCSIM_UNARY(Atan) ASCSIM_UNARY(Atanh)
ASCSIM_UNARY(Cos) ASCSIM_UNARY(Cosh) ASCSIM_UNARY(Erf) ASCSIM_UNARY(Erfc) ASCSIM_UNARY(Frac) ASCSIM_UNARY(Log2)
ASCSIM_UNARY(Sigmoid) ASCSIM_UNARY(Sign) ASCSIM_UNARY(Sin) ASCSIM_UNARY(Sinh) ASCSIM_UNARY(Tan) ASCSIM_UNARY(Tanh)
ASCSIM_UNARY(Trunc)
ASCSIM_BOTH(ASCSIM_COUNTED, Ceil) ASCSIM_BOTH(ASCSIM_COUNTED, Floor) ASCSIM_BOTH(ASCSIM_COUNTED, Round)
ASCSIM_BOTH(ASCSIM_COUNTED, Digamma) ASCSIM_BOTH(ASCSIM_COUNTED, Lgamma)
ASCSIM_COUNTED(ASCSIM_TMP_ABSENT, nullptr, Log) ASCSIM_WHOLE(Log)
ASCSIM_COUNTED(ASCSIM_TMP_ABSENT, nullptr, Log10) ASCSIM_WHOLE(Log10)
ASCSIM_COUNTED(ASCSIM_TMP_ABSENT, nullptr, Silu)
ASCSIM_BOTH(ASCSIM_CLAMP, ClampMax) ASCSIM_BOTH(ASCSIM_CLAMP, ClampMin)
ASCSIM_BOTH(ASCSIM_GELU, Gelu) ASCSIM_BOTH(ASCSIM_GELU, FasterGelu) ASCSIM_BOTH(ASCSIM_GELU, FasterGeluV2)
ASCSIM_BOTH(ASCSIM_EXP, Exp) ASCSIM_BOTH(ASCSIM_CUMULATIVE, CumSum)

ASCSIM_BINARY(Fmod) ASCSIM_BINARY(GeGLU) ASCSIM_BINARY(Power) ASCSIM_BINARY(Xor)
ASCSIM_BINARY_FORMS(Power, (&src0.view, nullptr), src1, src0, ASCSIM_OF(T) src0, const T& src1)
ASCSIM_BINARY_FORMS(Power, (nullptr, &src1.view), src0, src1, const T& src0, ASCSIM_OF(T) src1)
ASCSIM_BINARY_FORMS(SwiGLU, (&src0.view, &src1.view), beta, src0, ASCSIM_OF(T) src0, ASCSIM_OF(T) src1, float beta)
ASCSIM_BOTH(ASCSIM_BINARY_COUNTED, ReGlu, (&src0.view, &src1.view), 0, ASCSIM_OF(T) src0, ASCSIM_OF(T) src1)
    // clang-format on

    ASCSIM_REUSABLE ASCSIM_API void Swish(ASCSIM_OF(T) dst, ASCSIM_OF(T) src, uint32_t dataSize, const T scalarValue) {
    ASCSIM_APPLY(Swish, nullptr, &src.view, nullptr, dataSize, static_cast<double>(scalarValue));
}

template <typename T, typename U, bool isReuseSource = false>
ASCSIM_API void Axpy(ASCSIM_OF(T) dst, ASCSIM_OF(U) src, const U scalarValue, ASCSIM_OF(uint8_t) sharedTmpBuffer,
                     uint32_t calCount) {
    ASCSIM_APPLY(Axpy, &sharedTmpBuffer.view, &src.view, nullptr, calCount, static_cast<double>(scalarValue),
                 ascsim::elementOf<U>);
}

}  // namespace AscendC

#undef ASCSIM_REUSABLE
#undef ASCSIM_APPLY
#undef ASCSIM_COUNTED
#undef ASCSIM_WHOLE
#undef ASCSIM_UNARY
#undef ASCSIM_OPERANDS
#undef ASCSIM_BINARY_COUNTED
#undef ASCSIM_BINARY_FORMS
#undef ASCSIM_BINARY
#undef ASCSIM_CLAMP
#undef ASCSIM_GELU
#undef ASCSIM_EXP
#undef ASCSIM_CUMULATIVE
