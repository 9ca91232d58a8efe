// What host code calls to size and tile the high-level API.
#pragma once

#include "ascsim/library/host_sizes.h"
#include "ascsim/library/host_tilings.h"
#include "ascsim/library/tiling_data.h"
#include "ascsim/matmul/tiler.h"
#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"

// Kernels have these too, with other types.
#ifndef ASCSIM_BLOCK_SIZES
#define ASCSIM_BLOCK_SIZES
namespace AscendC {
constexpr uint32_t BLOCK_CUBE = 16;
constexpr uint32_t ONE_BLK_SIZE = 32;
constexpr int32_t CUBE_MAX_SIZE = 256;
}  // namespace AscendC
#endif
