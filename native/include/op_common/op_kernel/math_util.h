// The small helpers that the operator libraries share among their kernels.
#pragma once

#include "kernel_operator.h"

namespace Ops {
namespace Base {

template <typename T>
__aicore__ constexpr T CeilDiv(T a, T b) {
    return b == 0 ? a : a / b + (a % b != 0);
}

template <typename T>
__aicore__ constexpr T FloorDiv(T a, T b) {
    return b == 0 ? a : a / b;
}

template <typename T>
__aicore__ constexpr T CeilAlign(T a, T b) {
    return CeilDiv(a, b) * b;
}

template <typename T>
__aicore__ constexpr T FloorAlign(T a, T b) {
    return FloorDiv(a, b) * b;
}

__aicore__ constexpr uint32_t GetUbBlockSize() { return 32; }
__aicore__ constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Base
}  // namespace Ops
