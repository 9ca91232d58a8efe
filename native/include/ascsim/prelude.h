// What the driver precompiles.
#define ASCSIM_PRELUDE

#include "acl/acl.h"
#include "cpu_debug_launch.h"
#include "kernel_operator.h"

#ifdef ASCSIM_TILING_HEADERS
#include "tiling/tiling_api.h"
#endif

// Host code nearly always has some of these, and they take longer to compile than any kernel.
#ifdef ASCSIM_STANDARD_HEADERS
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>
#endif
