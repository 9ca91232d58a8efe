// The tiling structures that kernels read.
#pragma once

#include "ascsim/library/tilings.h"
