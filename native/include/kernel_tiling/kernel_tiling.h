// The tiling structures that kernels read.
#pragma once

#include "ascsim/cube/tiling.h"
#include "ascsim/library/tilings.h"

using AscendC::tiling::TCubeTiling;
