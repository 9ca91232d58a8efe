// The Ascend C kernel API, on ascsim.
#pragma once

// Kernels that link a tikicpulib target count on its standard headers.
#ifdef ASCSIM_BUILT_FOR
#include "tikicpulib.h"
#endif

#include "ascsim/copy/copy.h"
#include "ascsim/core/block_local.h"
#include "ascsim/core/checked.h"
#include "ascsim/core/constants.h"
#include "ascsim/core/coverage.h"
#include "ascsim/core/debug.h"
#include "ascsim/core/internals.h"
#include "ascsim/core/layout.h"
#include "ascsim/core/pipe.h"
#include "ascsim/core/round_mode.h"
#include "ascsim/core/scalar.h"
#include "ascsim/core/sync.h"
#include "ascsim/core/system.h"
#include "ascsim/core/tensor_list.h"
#include "ascsim/core/watchpoint.h"
#include "ascsim/core/work.h"
#include "ascsim/cpu_debug.h"
#include "ascsim/cube/cube.h"
#include "ascsim/cube/intrinsics.h"
#include "ascsim/data_types.h"
#include "ascsim/entry_points.h"
#include "ascsim/keywords.h"
#include "ascsim/launch.h"
#include "ascsim/library.h"
#include "ascsim/vector/vector.h"

#if __NPU_ARCH__ == 3510
#include "ascsim/chip_950.h"
#endif

// Last, because it calls the others.
#include "ascsim/signatures.h"
