// `dst = a + b` and `bits = a < b`, over whole tensors.
#pragma once

#include "ascsim/vector/select.h"

#define ASCSIM_OPERATOR(symbol, Expression, name, ...)                                              \
    template <typename T>                                                                           \
    struct Expression {                                                                             \
        using IsTensorExpression = void;                                                            \
        static constexpr const char* api = name;                                                    \
        template <typename U>                                                                       \
        ASCSIM_HELPER void assignTo(ascsim::Call call, const LocalTensor<U>& dst) const {           \
            __VA_ARGS__;                                                                            \
        }                                                                                           \
        LocalTensor<T> a, b;                                                                        \
    };                                                                                              \
    template <typename T>                                                                           \
    ASCSIM_HELPER Expression<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        return {a, b};                                                                              \
    }

#define ASCSIM_ARITHMETIC(symbol, op)                                                                                  \
    ASCSIM_OPERATOR(symbol, SymbolOverride##op, #op, static_assert(std::is_same_v<T, U>, "the tensors' types differ"); \
                    ascsim_vector_count(call, ascsim::operation<ascsim::VectorOp::op, T>, &dst.view, &a.view, &b.view, \
                                        0, dst.GetSize()))

// On the device a 32-bit And or Or counts 16-bit halves, which the operator allows for.
#define ASCSIM_BITWISE(symbol, op)                                                                                     \
    ASCSIM_OPERATOR(                                                                                                   \
        symbol, SymbolOverride##op, #op, static_assert(std::is_same_v<T, U>, "the tensors' types differ");             \
        ascsim_vector_count(                                                                                           \
            call,                                                                                                      \
            ascsim::operation<ascsim::VectorOp::op,                                                                    \
                              std::conditional_t<sizeof(PrimT<T>) == 4 && std::is_integral_v<PrimT<T>>, uint16_t, T>>, \
            &dst.view, &a.view, &b.view, 0, dst.GetLength() / 2))

#define ASCSIM_COMPARISON(symbol, mode)                                                                                \
    ASCSIM_OPERATOR(                                                                                                   \
        symbol, SymbolOverride##mode, "Compare",                                                                       \
        ascsim_compare(call, ascsim::elementOf<T>, CMPMODE::mode, ascsim::operandsOf(&dst.view, &a.view, &b.view, {}), \
                       ascsim::firstElements(a.GetSize())))

namespace AscendC {

ASCSIM_ARITHMETIC(+, Add)
ASCSIM_ARITHMETIC(-, Sub)
ASCSIM_ARITHMETIC(*, Mul)
ASCSIM_ARITHMETIC(/, Div)
ASCSIM_BITWISE(&, And)
ASCSIM_BITWISE(|, Or)
ASCSIM_COMPARISON(<, LT)
ASCSIM_COMPARISON(>, GT)
ASCSIM_COMPARISON(==, EQ)
ASCSIM_COMPARISON(<=, LE)
ASCSIM_COMPARISON(>=, GE)
ASCSIM_COMPARISON(!=, NE)

}  // namespace AscendC

#undef ASCSIM_OPERATOR
#undef ASCSIM_ARITHMETIC
#undef ASCSIM_BITWISE
#undef ASCSIM_COMPARISON
