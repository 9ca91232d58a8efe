// What the kernel API has on the 950 alone.
#pragma once

#include "ascsim/copy/dimensions.h"
#include "ascsim/core/mutex.h"
#include "ascsim/core/system_950.h"
#include "ascsim/cube/cube_950.h"
#include "ascsim/library/library_950.h"
#include "ascsim/reg/transfer.h"
#include "ascsim/simt/constants.h"
#include "ascsim/simt/narrow_math.h"
#include "ascsim/vector/math_950.h"

// The vendor's TopK leaves these in every kernel's scope, and production kernels count on that.
namespace {
[[maybe_unused]] constexpr uint32_t TWO = 2, THREE = 3, FOUR = 4;
}

// Its Matmul leaves these.
namespace AscendC {
template <typename T, typename... Others>
inline constexpr bool IsTypeOneOfV = (std::is_same_v<T, Others> || ...);
template <typename T, typename U>
inline constexpr bool IsSameTypeV = std::is_same_v<T, U>;
}  // namespace AscendC
