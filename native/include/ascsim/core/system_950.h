// The 950's figures, limits of types, and atomic updates by the scalar unit.
#pragma once

#include <limits>

#include "ascsim/memory_sizes.h"
#include "ascsim/simt/threads.h"
#include "ascsim/vector/math.h"

namespace AscendC {

#define ASCSIM_LIMIT(Name, standard, ofHalf, ofBFloat16)                                                          \
    ASCSIM_INLINE static constexpr T Name() {                                                                     \
        if constexpr (std::is_arithmetic_v<T>) {                                                                  \
            return std::numeric_limits<T>::standard;                                                              \
        } else {                                                                                                  \
            return __builtin_bit_cast(T, uint16_t(std::is_same_v<T, half> ? ofHalf : ofBFloat16));                \
        }                                                                                                         \
    }                                                                                                             \
    ASCSIM_API static void Name(const LocalTensor<T>& dst, uint32_t count) {                                      \
        ascsim_vector_count(ASCSIM_CALL(#Name), ascsim::operation<ascsim::VectorOp::Move, T>, &dst.view, nullptr, \
                            nullptr, ascsim::toBits(Name()), count);                                              \
    }

template <typename T>
struct NumericLimits {
    ASCSIM_LIMIT(Max, max(), 0x7BFF, 0x7F7F)
    ASCSIM_LIMIT(Lowest, lowest(), 0xFBFF, 0xFF7F)
    ASCSIM_LIMIT(Min, min(), 0x0400, 0x0080)
    ASCSIM_LIMIT(Infinity, infinity(), 0x7C00, 0x7F80)
    ASCSIM_LIMIT(NegativeInfinity, infinity() * -1, 0xFC00, 0xFF80)
    ASCSIM_LIMIT(QuietNaN, quiet_NaN(), 0x7E00, 0x7FC0)
    ASCSIM_LIMIT(SignalingNaN, signaling_NaN(), 0x7D00, 0x7FA0)
    ASCSIM_LIMIT(DeNormMin, denorm_min(), 1, 1)
};
#undef ASCSIM_LIMIT

constexpr uint32_t GetUBSizeInBytes() { return ascsim::ubBytes; }

#define ASCSIM_SCALAR_ATOMIC(Name, ...)                                                                         \
    template <typename T>                                                                                       \
    ASCSIM_API T Name(T* address, ascsim::Plain<T> value) {                                                     \
        return ascsim::updatedAtomically(ASCSIM_CALL(#Name), address,                                           \
                                         [&]([[maybe_unused]] T old) ASCSIM_UNCHECKED { return __VA_ARGS__; }); \
    }
ASCSIM_SCALAR_ATOMIC(AtomicAdd, ascsim::wrappedSum(old, value, false))
ASCSIM_SCALAR_ATOMIC(AtomicMax, ascsim::larger(old, value))
ASCSIM_SCALAR_ATOMIC(AtomicMin, ascsim::smaller(old, value))
ASCSIM_SCALAR_ATOMIC(AtomicExch, value)
#undef ASCSIM_SCALAR_ATOMIC

template <typename T>
ASCSIM_API T AtomicCas(T* address, ascsim::Plain<T> expected, ascsim::Plain<T> value) {
    return ascsim::updatedAtomically(ASCSIM_CALL("AtomicCas"), address,
                                     [&](T old) ASCSIM_UNCHECKED { return old == expected ? value : old; });
}

}  // namespace AscendC
