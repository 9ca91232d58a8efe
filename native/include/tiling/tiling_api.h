// What host code calls to size and tile the high-level API.
#pragma once

#include "ascsim/library/host_sizes.h"
#include "ascsim/library/host_tilings.h"
#include "ascsim/library/tiling_data.h"
#include "ascsim/matmul_tiler.h"
#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/platform/platform_ascendc.h"
