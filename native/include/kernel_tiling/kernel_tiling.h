// The tiling structures that kernels read.
#pragma once

#include "ascsim/cube_tiling.h"
#include "ascsim/library/tilings.h"

using AscendC::tiling::TCubeTiling;
