// The small helpers that the operator libraries share among their kernels.
#pragma once

#include <cstdint>

// Tiling functions include this too, and have their own stand-ins for the kernel API.
#ifdef __CCE_AICORE__
#include "kernel_operator.h"
#endif

namespace AscendC {}

namespace Ops {
namespace Base {

template <typename T>
constexpr T CeilDiv(T a, T b) {
    return b == 0 ? a : a / b + (a % b != 0);
}

template <typename T>
constexpr T FloorDiv(T a, T b) {
    return b == 0 ? a : a / b;
}

template <typename T>
constexpr T CeilAlign(T a, T b) {
    return CeilDiv(a, b) * b;
}

template <typename T>
constexpr T FloorAlign(T a, T b) {
    return FloorDiv(a, b) * b;
}

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Base
}  // namespace Ops
