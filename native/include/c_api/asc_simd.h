// The whole C API.
#pragma once

#include "c_api/atomic/atomic.h"
#include "c_api/cache_ctrl/cache_ctrl.h"
#include "c_api/cube_compute/cube_compute.h"
#include "c_api/cube_datamove/cube_datamove.h"
#include "c_api/misc/misc.h"
#include "c_api/scalar_compute/scalar_compute.h"
#include "c_api/sync/sync.h"
#include "c_api/sys_var/sys_var.h"
#include "c_api/vector_compute/vector_compute.h"
#include "c_api/vector_datamove/vector_datamove.h"

#if __NPU_ARCH__ == 3510
#include "ascsim/c_api/copies_950.h"
#include "ascsim/c_api/cube_950.h"
#include "ascsim/c_api/sync_950.h"
#include "ascsim/reg/c_calls.h"
#endif
